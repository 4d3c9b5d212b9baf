"""Enough of pygame's rectangles and surfaces to tell where a click fell."""

from collections.abc import Callable, Iterator
from typing import Any

from perfectplay.agents.adapters.programs.standins import StandIn, Widget


class Rect(StandIn):
    def __init__(self, *numbers: Any) -> None:
        flat = [n for each in numbers for n in (each if hasattr(each, "__iter__") else [each])]
        known = [n if isinstance(n, int | float) else 0 for n in flat]
        vars(self).update(zip(("x", "y", "w", "h"), [*known, 0, 0, 0, 0], strict=False))

    def __getattr__(self, name: str) -> Any:
        if name not in _ANCHORS:
            return getattr(self, name[0]) if name in _SIDES else super().__getattr__(name)
        across, down = _ANCHORS[name]
        point = [self.x + self.w * (across or 0), self.y + self.h * (down or 0)]
        return int(point[across is None]) if None in (across, down) else tuple(map(int, point))

    def __setattr__(self, name: str, value: Any) -> None:
        across, down = _ANCHORS.get(name, (None, None))
        x, y = value if None not in (across, down) else (value, value)
        if across is not None and isinstance(x, int | float):
            vars(self)["x"] = x - self.w * across
        if down is not None and isinstance(y, int | float):
            vars(self)["y"] = y - self.h * down
        if name not in _ANCHORS:
            vars(self)[name[0] if name in _SIDES else name] = value

    def __iter__(self) -> Iterator[Any]:
        return iter((self.x, self.y, self.w, self.h))

    def moved(self, anchors: dict[str, Any]) -> "Rect":
        for name, value in anchors.items():
            setattr(self, name, value)
        return self

    def collidepoint(self, *point: Any) -> bool:
        x, y = point if len(point) == 2 else point[0]
        if Widget._window:
            Widget._window.targets[self.center] = None
        return bool(self.x <= x < self.x + self.w and self.y <= y < self.y + self.h)


_SIDES = ("width", "height")
_ANCHORS: dict[str, tuple[float | None, float | None]] = {
    **{"left": (0, None), "centerx": (0.5, None), "right": (1, None)},
    **{"top": (None, 0), "centery": (None, 0.5), "bottom": (None, 1)},
    **{"topleft": (0, 0), "midtop": (0.5, 0), "topright": (1, 0), "center": (0.5, 0.5)},
    **{"bottomleft": (0, 1), "midbottom": (0.5, 1), "bottomright": (1, 1)},
}


def surface(size: tuple[int, ...]) -> StandIn:
    made = StandIn()
    methods: dict[str, Callable[..., Any]] = {
        "get_size": lambda: size,
        "get_width": lambda: size[0],
        "get_height": lambda: size[1],
        "convert": lambda *_: made,
        "convert_alpha": lambda *_: made,
        "get_rect": lambda **anchors: Rect(0, 0, size).moved(anchors),
    }
    vars(made).update(methods)
    return made
