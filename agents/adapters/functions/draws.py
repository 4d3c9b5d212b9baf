"""List the outcomes of a call's random draws, by running it once for each.

The draws of one call are a path in a tree. `Draws` follows a given start of a path, then takes
the first option of each further draw; `next_path` gives the path after it, in depth-first order.
"""

import _random
import math
from collections.abc import Callable, Sequence
from itertools import accumulate
from numbers import Real
from typing import Any, TypeAlias

from perfectplay.agents.adapters.functions.doubts import Doubt

# The option to take at each of the first draws, or a seed from which to draw at random.
Path: TypeAlias = tuple[int, ...] | int
_MAX_DRAWS = 200  # in one call; more is a loop that ends only by chance
_SLIVER = 1e-14  # a part of the unit interval this narrow is rounding error


class Draws:
    """The source of chance for one call.

    Once the outcomes prove too many or not discrete, it notes a `doubt` and draws at random from
    there on, so that the call can still finish.
    """

    def __init__(self, path: Path, max_outcomes: int) -> None:
        self.listing = not isinstance(path, int)
        self._seed, self._path = (path, ()) if isinstance(path, int) else (0, path)
        self._max_outcomes = max_outcomes
        self._generator: _random.Random | None = None
        self.taken: list[tuple[int, int]] = []  # each draw's option, and its number of options
        self.probability = 1.0
        self.outcomes = 1.0  # of the even draws that were made, listed or not
        self.doubt = Doubt.NONE
        self.seeded: dict[int, object] = {}  # generators that the call seeded, by id
        self.left_open = False  # whether it handed out a `Uniform`
        self.numpy_generators: dict[type, Any] = {}

    @property
    def strayed(self) -> bool:
        """Whether the call ended before its path did, so that it did not repeat itself."""
        return len(self.taken) < len(self._path)

    @property
    def drew(self) -> bool:
        """Whether anything was drawn at random."""
        return self._generator is not None

    def give_up(self, doubt: Doubt) -> None:
        self.listing, self.doubt = False, max(self.doubt, doubt)

    def random(self) -> float:
        """A real pseudo-random number, for when outcomes are not being listed."""
        if self._generator is None:
            self._generator = _random.Random(self._seed)
        return self._generator.random()

    def below(self, count: int) -> int:
        """One of `count` equally likely options."""
        self.outcomes *= min(count, 1e300)
        if self.listing and self.outcomes > self._max_outcomes:
            self.give_up(Doubt.TOO_MANY_OUTCOMES)
        if not self.listing:
            parts = count.bit_length() // 53 + 2
            return sum(int(self.random() * 2**53) << 53 * part for part in range(parts)) % count
        self.probability /= count
        return self._take(count)

    def weighted(self, weights: Sequence[float]) -> int:
        """An index, with a chance in proportion to its weight."""
        total = sum(weights)
        possible = [index for index, weight in enumerate(weights) if weight > 0]
        if not self.listing:
            point = self.random() * total
            ends = accumulate(weights[index] for index in possible)
            return next(
                (i for i, end in zip(possible, ends, strict=True) if point < end), possible[-1]
            )
        index = possible[self._take(len(possible))]
        self.probability *= weights[index] / sum(weights[each] for each in possible)
        return index

    def uniform(self) -> "Uniform | float":
        """A number from 0 to 1."""
        self.left_open |= self.listing
        return Uniform(_Interval(self)) if self.listing else self.random()

    def _take(self, count: int) -> int:
        if count == 1:
            return 0
        depth = len(self.taken)
        option = self._path[depth] if depth < len(self._path) else 0
        if option >= count or depth >= _MAX_DRAWS:
            self.give_up(Doubt.CHANGED_ANSWER if option >= count else Doubt.TOO_MANY_OUTCOMES)
            return 0
        self.taken.append((option, count))
        return option


def next_path(taken: list[tuple[int, int]]) -> tuple[int, ...] | None:
    """The path that follows the one `taken`; None after the last."""
    for depth in reversed(range(len(taken))):
        option, count = taken[depth]
        if option + 1 < count:
            return (*[earlier for earlier, _ in taken[:depth]], option + 1)
    return None


class _Interval:
    """What is known of one uniform draw: it lies from `low` to `high`."""

    def __init__(self, draws: Draws) -> None:
        self.draws, self.low, self.high = draws, 0.0, 1.0

    def is_below(self, point: float) -> bool:
        if self.low + _SLIVER < point < self.high - _SLIVER:
            below = self.draws.weighted([point - self.low, self.high - point]) == 0
            self.low, self.high = (self.low, point) if below else (point, self.high)
        return (self.low + self.high) / 2 < point

    def settle(self) -> float:
        """Fix its value, which has too many outcomes to list."""
        if self.low < self.high:
            self.draws.give_up(Doubt.CONTINUOUS_DRAW)
            self.low = self.high = self.low + (self.high - self.low) * self.draws.random()
        return self.low


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not math.isnan(value)


def _settled(name: str) -> Callable[..., Any]:
    def method(self: "Uniform", *arguments: Any) -> Any:
        others = [float(each) if isinstance(each, Uniform) else each for each in arguments]
        return getattr(float(self), name)(*others)

    return method


class Uniform:
    """`scale * u + shift`, for a uniform draw u whose value is left open.

    Comparing it with a number, or rounding it to a whole one, is a draw with few outcomes. Any
    other use settles its value. It is no subclass of float, so that no use can go unseen.
    """

    def __init__(self, interval: _Interval, scale: float = 1.0, shift: float = 0.0) -> None:
        self._interval, self._scale, self._shift = interval, scale, shift

    def __float__(self) -> float:
        return self._scale * self._interval.settle() + self._shift

    def __lt__(self, other: Any) -> Any:
        if not _is_number(other):
            return float(self) < other
        return self._interval.is_below((float(other) - self._shift) / self._scale) == (
            self._scale > 0
        )

    def __gt__(self, other: Any) -> Any:
        return not self < other if _is_number(other) else float(self) > other

    __le__, __ge__ = __lt__, __gt__  # it equals any one number with probability 0

    def __add__(self, other: Any) -> Any:
        if not _is_number(other) or math.isinf(other):
            return float(self) + other
        return Uniform(self._interval, self._scale, self._shift + float(other))

    def __mul__(self, other: Any) -> Any:
        if not _is_number(other) or math.isinf(other):
            return float(self) * other
        factor = float(other)
        return (
            Uniform(self._interval, self._scale * factor, self._shift * factor) if factor else 0.0
        )

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Any:
        return self * -1

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __truediv__(self, other: Any) -> Any:
        return self * (1 / other)

    def __floordiv__(self, other: Any) -> Any:
        is_plain = _is_number(other) and not math.isinf(other)
        return float(math.floor(self / other)) if is_plain else float(self) // other

    def __floor__(self) -> int:
        ends = [
            self._scale * end + self._shift for end in (self._interval.low, self._interval.high)
        ]
        low, high = math.floor(min(ends)), math.floor(max(ends))
        while low < high:
            middle = (low + high + 1) // 2
            low, high = (low, middle - 1) if self < middle else (middle, high)
        return low

    def __ceil__(self) -> int:
        return self.__floor__() + 1

    def __int__(self) -> int:
        return self.__ceil__() if self < 0 else self.__floor__()

    __trunc__ = __int__

    def __round__(self, digits: int | None = None) -> Any:
        return math.floor(self + 0.5) if digits is None else round(float(self), digits)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(float(self), name)

    def __array__(self, *_: object, **__: object) -> Any:
        import numpy as np

        return np.array(float(self))

    __array_priority__ = 100  # numpy's scalars leave a comparison to us


for _name in (
    "eq", "ne", "hash", "bool", "abs", "pos", "pow", "rpow", "mod", "rmod",
    "rfloordiv", "rtruediv", "divmod", "format", "repr", "str",
):  # fmt: skip
    setattr(Uniform, f"__{_name}__", _settled(f"__{_name}__"))
