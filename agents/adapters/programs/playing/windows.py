"""What the stand-ins do while a game is played: take clicks, keep timers, and hand out events."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from types import SimpleNamespace
from typing import Any, NamedTuple, Protocol

from perfectplay.agents.adapters.programs.playing.rectangles import Rect, surface
from perfectplay.agents.adapters.programs.standins import DIALOGS, StandIn, Widget, key_code

_LOOPS = {"mainloop", "exec", "exec_", "done", "exitonclick", "wait_window"}
_TIMERS = {"after", "after_idle", "singleShot", "ontimer", "Timer"}
_QUESTIONS = {"askyesno", "askokcancel", "askquestion", "askyesnocancel"}
_FIELDS = {"askstring": str, "askinteger": int, "textinput": str, "numinput": float}
_FIELDS |= {"getch": str, "getMouse": str}
_LEFT_BUTTON = ("Button-1>", "<1>", "Press-1>", "Release-1>", "<Button>", "<ButtonPress>")
_PATIENCE = 5_000  # milliseconds of timers that are run after a click
_TURTLE = "turtle"


class Click(NamedTuple):
    """On one of the controls, counted as they were made, or on a window that has none."""

    control: int | None
    at: Any = None  # a point, or an entry of its list


class Person(Protocol):
    def type(self, prompt: Any = "") -> str: ...
    def click(self) -> Any: ...
    def poll(self) -> Any: ...
    def look(self, *, may_stop: bool = False) -> None: ...


class Window:
    """All of a program's windows. Its state is `controls` and `state`, which can be put back."""

    def __init__(self, person: Person) -> None:
        self._person = person
        self.controls: list[Widget] = []
        self.state = SimpleNamespace(timers=[], now=0, size=(600, 600))
        self.mouse, self._is_down = (-1, -1), False
        self.targets: dict[tuple[int, int], None] = {}  # the middles of what a click might have hit

    def changed(self, widget: Widget, options: dict[str, Any]) -> None:
        is_control = any(name in options for name in ("command", "click", "variable", "values"))
        if is_control and not any(widget is each for each in self.controls):
            self.controls.append(widget)
        self._person.look()

    def clicks(self) -> Iterator[tuple[Click, str]]:
        """What can be clicked, with its label. A click on a canvas still needs a point."""
        for number, widget in enumerate(self.controls):
            if _is_shown(widget) and any(
                map(widget.cget, ("command", "click", "variable", "values"))
            ):
                for entry in widget["values"] or [None]:
                    yield Click(number, entry), str(entry or widget["text"] or widget["label"])

    def shown(self) -> list[int]:
        return [number for number, widget in enumerate(self.controls) if _is_shown(widget)]

    def is_canvas(self, control: int | None) -> bool:
        widget = self.controls[control or 0]
        return bool(widget["click"]) and not widget["text"]

    def points(self, control: int | None, columns: int, rows: int) -> list[Click]:
        """A lattice of clicks over a canvas, or over the whole window."""
        widget = Widget() if control is None else self.controls[control]
        width, height = self._size_of(widget)
        left, top = (-width // 2, -height // 2) if widget[_TURTLE] else (0, 0)
        xs = [left + int(width * (i + 0.5) / columns) for i in range(columns)]
        ys = [top + int(height * (i + 0.5) / rows) for i in range(rows)]
        return [Click(control, (x, y)) for y in ys for x in xs]

    def loop(self, root: Widget | None = None) -> None:
        """Take clicks until the window is closed."""
        while True:
            self._run_timers()
            if root is not None and (not _is_shown(root) or root._options.pop("quit", False)):
                return
            self._press(self._person.click())

    def respond(self, function: StandIn, arguments: tuple[Any, ...], options: Any) -> Any:
        """What a call of a stand-in gives, or NotImplemented if it is of no account."""
        owner, path = vars(function).get("_owner"), vars(function).get("_path", "")
        name = path.rpartition(".")[2]
        callback = next((each for each in arguments if _is_code(each)), None)
        if name in _LOOPS:
            return self.loop(arguments[0] if arguments and name == "wait_window" else owner)
        if name == "wait_variable":
            self._run_timers()
            return self._press(self._person.click())
        if name in DIALOGS or name in _QUESTIONS:
            return self._dialog(name, " ".join(map(str, [*arguments, *options.values()])))
        if name in _TIMERS and callback:
            delay = next((each for each in arguments if isinstance(each, int | float)), 0)
            given = arguments[arguments.index(callback) + 1 :] * name.startswith("after")
            self.state.timers.append((self.state.now + max(delay, 10), callback, given))
        elif callback and owner is not None:
            self._bind(owner, name, arguments, callback)
        elif name.endswith("Entry"):  # such as for a name
            entry = StandIn(*arguments[:1], **options)
            if not getattr(entry["textvariable"], "get", bool)():
                _choose(entry, "Ann")
            return entry
        elif name == "Thread":
            work, given = options.get("target", bool), options.get("args", ())
            return SimpleNamespace(start=lambda: work(*given), join=bool, is_alive=bool)
        elif path.startswith("pygame") or name == "get_rect":
            return self._pygame(path, name, arguments, options)
        elif owner is not None:
            return self._method(owner, name, arguments, options)
        return NotImplemented

    def _dialog(self, name: str, text: str) -> Any:
        self._person.look(may_stop=True)
        if name in _FIELDS:
            return _FIELDS[name](self._person.type(text))
        if name in _QUESTIONS:
            answer = self._person.type(f"{text} (yes/no)")
            return answer if name == "askquestion" else answer == "yes"
        return "ok"

    def _bind(self, owner: Widget, name: str, arguments: tuple[Any, ...], callback: Any) -> None:
        event = "".join(each for each in arguments if isinstance(each, str))
        if name == "tag_bind":
            owner = StandIn()
        if name.endswith("bind") and event.endswith(_LEFT_BUTTON):
            owner.configure(click=callback)
        elif name == "bind" and event.endswith("Selected>>"):
            owner.configure(command=lambda *_: callback(StandIn()))
        elif name in ("onscreenclick", "onclick"):
            click = lambda event: callback(event.x, event.y)  # noqa: E731
            StandIn(click=click, callback=callback, **{_TURTLE: True})
        elif name == "on_click":
            owner.configure(click=lambda _: callback(owner), callback=callback)
        elif name == "connect" and vars(owner).get("_path", "").endswith("clicked"):
            vars(owner)["_owner"].configure(command=callback)

    def _method(self, owner: Widget, name: str, arguments: tuple[Any, ...], options: Any) -> Any:
        if name in ("destroy", "quit"):
            owner[name] = True
        elif name == "unbind" and str(arguments[0]).endswith(_LEFT_BUTTON):
            owner["click"] = ""
        elif name == "winfo_children":
            lines = (_with_masters(each) for each in self.controls)
            return [a for line in lines for a, b in pairwise(line) if b is owner]
        elif name == "grid":
            owner._options.update(row=options.get("row"), column=options.get("column"))
        elif name == "grid_info":
            return owner._options
        elif name == "grid_slaves":
            place = dict(zip(("row", "column"), arguments, strict=False)) | options
            inside = (each for each in self.controls[::-1] if vars(each).get("_master") is owner)
            return [each for each in inside if all(each[k] == v for k, v in place.items())]
        elif name == "setText":
            owner["text"] = arguments[0]
        elif name == "text" and not arguments:
            return owner["text"]
        elif name == "insert" and len(arguments) == 2:
            owner.set(str(arguments[1]))
        elif name == "current" and arguments and owner["values"]:
            _choose(owner, owner["values"][arguments[0]])
        elif name in ("winfo_width", "winfo_height"):
            return self._size_of(owner)[name == "winfo_height"]
        return NotImplemented

    def _size_of(self, widget: Widget) -> tuple[int, int]:
        size = widget["width"], widget["height"]
        is_given = all(isinstance(side, int | float) for side in size)
        return size if is_given else self.state.size

    def _press(self, click: Click) -> None:
        widget = self.controls[click.control or 0]
        if str(widget["state"]) == "disabled":
            return
        if widget["click"]:
            x, y = click.at or (1, 1)
            widget["click"](SimpleNamespace(x=x, y=y, widget=widget, num=1))
        elif click.at is not None:
            _choose(widget, click.at)
            if widget["command"]:
                widget["command"](click.at)
        else:
            if isinstance(variable := widget["variable"], Widget):
                variable.set(widget._options.get("value", not variable.get()))
            if widget["command"]:
                widget["command"]()

    def _run_timers(self) -> None:
        state = self.state
        end = state.now + _PATIENCE
        self._person.look(may_stop=True)
        while state.timers and (timer := min(state.timers, key=lambda each: each[0]))[0] <= end:
            state.timers[:] = [each for each in state.timers if each is not timer]
            state.now, callback, given = timer
            callback(*given)
            self._person.look(may_stop=True)

    def _pygame(self, path: str, name: str, arguments: tuple[Any, ...], options: Any) -> Any:
        if path.endswith(("event.get", "event.wait", "event.poll")):
            events = self._events(self._person.poll())
            return events if name == "get" else events[-1]
        if name in ("flip", "update", "wait", "delay"):
            self._person.look()
        elif name == "set_mode":
            given = arguments[0] if arguments else options["size"]
            self.state.size = size = tuple(int(side) or 800 for side in given)
            return surface(size)
        elif name in ("Surface", "scale", "smoothscale") and arguments:
            return surface(tuple(arguments[name != "Surface"]))
        elif name == "Info":
            return SimpleNamespace(current_w=1280, current_h=800)
        elif name == "get_pos":
            return self.mouse
        elif name == "get_pressed":
            return defaultdict(bool) if ".key." in path else (self._is_down, False, False)
        elif name == "get_ticks":
            return self.state.now
        elif name in ("Rect", "rect"):
            return Rect(*(arguments if name == "Rect" else arguments[2:3]))
        elif name == "get_rect":
            return Rect(0, 0, 80, 40).moved(options)
        return NotImplemented

    def _events(self, action: Click | str | None) -> list[Any]:
        """A click takes two frames. The mouse also stirs in each, as some loops wait for that."""
        self.state.now += 100
        kinds = ["MOUSEMOTION", *["MOUSEBUTTONUP"] * self._is_down]
        self._is_down = isinstance(action, Click)
        if isinstance(action, Click):
            self.mouse, kinds = action.at, [*kinds, "MOUSEBUTTONDOWN"]
        key = action if isinstance(action, str) else ""
        kinds += ["KEYDOWN", "KEYUP"] * bool(key)
        fields = {"pos": self.mouse, "button": 1, "key": key_code(key), "unicode": key}
        return [SimpleNamespace(type=kind.lower(), **fields) for kind in kinds]

    def rest(self) -> None:
        self.mouse, self._is_down = (1, 1), False


def _choose(widget: Widget, entry: Any) -> None:
    for each in (widget, widget["variable"], widget["textvariable"]):
        if isinstance(each, Widget):
            each.set(entry)


def _is_shown(widget: Any) -> bool:
    return not any(each["destroy"] for each in _with_masters(widget))


def _with_masters(widget: Any) -> Iterator[Widget]:
    while isinstance(widget, Widget):
        yield widget
        widget = vars(widget).get("_master")


def _is_code(value: Any) -> bool:
    return callable(value) and not isinstance(value, Widget | type)
