"""Route the draws of Python's and numpy's generators to a `Draws`, and notice all other chance."""

import _random
import ctypes
import gc
import random
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import date, datetime
from functools import partial
from importlib.machinery import ModuleSpec, PathFinder
from threading import get_ident
from types import ModuleType
from typing import Any

from perfectplay.agents.adapters.functions.clock import CLOCKS, is_reading, watched_clock
from perfectplay.agents.adapters.functions.doubts import Doubt
from perfectplay.agents.adapters.functions.draws import Draws
from perfectplay.agents.adapters.functions.origins import in_library_import
from perfectplay.agents.adapters.functions.surroundings import READINGS, watched_reading

_SHARED: random.Random = random.choice.__self__  # type: ignore[attr-defined]


class RngWatcher(ExitStack):
    """While it is entered, the generators and clocks of this thread report to it.

    During a call, `draws` is that call's. While the user's file is `loading`, draws are real, and
    one from a generator that the file did not seed is chance on import.
    """

    def __init__(self, seed: int) -> None:
        super().__init__()
        self.draws: Draws | None = None
        self.loading = False
        self.drew_on_import = False
        self.read_clock = False
        self.replacements: dict[int, Any] = {}  # for each function that was patched, by its id
        self.unlisted: dict[int, Doubt] = {}  # what those mean whose outcomes cannot be listed
        self._seeds = _random.Random(seed)
        self._thread = get_ident()
        self._seeded: dict[int, object] = {}  # on import, by the user
        self._reseeded: set[int] = set()  # in some call, so that its state tells nothing
        self._naming_files: dict[int, object] = {}  # tempfile's, which decide no move
        self._module_count = 0  # when a call last drew; until it grows, no import is under way
        self._clock_on_import = False
        self._states: dict[int, Callable[[], object]] = {}
        self._twins: dict[int, Any] = {}
        self.twin_of: Callable[[Any], Any] = lambda _generator: None

    def __enter__(self) -> "RngWatcher":
        self._patch_random()
        self._patch_unlisted()
        if "numpy.random" in sys.modules:
            self._patch_numpy()
        else:
            sys.meta_path.insert(0, finder := _AfterImport("numpy.random", self._patch_numpy))
            self.callback(sys.meta_path.remove, finder)
        return self

    @property
    def chance_on_import(self) -> bool:
        return self.drew_on_import or self._clock_on_import

    def patch(self, owner: object, name: str, replacement: object) -> None:
        """Replace an attribute of a library until the watcher is left."""
        original = getattr(owner, name)
        if name in vars(owner):
            self.callback(setattr, owner, name, original)
        else:
            self.callback(delattr, owner, name)
        self.replacements[id(original)] = replacement
        setattr(owner, name, replacement)

    def source_for(self, generator: object) -> Draws | None:
        """What decides a draw from this generator; None if the generator itself does."""
        if id(generator) in self._naming_files:
            return None
        if get_ident() != self._thread:
            self.notice(Doubt.OTHER_GENERATOR)
            return None
        if self.draws is not None:
            if len(sys.modules) != self._module_count:
                if in_library_import():
                    return None
                self._module_count = len(sys.modules)
            return None if id(generator) in self.draws.seeded else self.draws
        if self.loading and not self.drew_on_import and id(generator) not in self._seeded:
            self.drew_on_import = not in_library_import()
        return None

    def seed_for(self, generator: object, seed: Any) -> Any:
        """Note that a generator is being seeded, and give the seed to use."""
        if get_ident() != self._thread or not (self.draws or self.loading):
            return seed
        if sys._getframe(3).f_globals.get("__name__") == "tempfile":
            self._naming_files[id(generator)] = generator
            return seed
        seeded = self.draws.seeded if self.draws else self._seeded
        by_chance = seed is None or is_reading(seed) or (self.loading and self._clock_on_import)
        self._clock_on_import &= seed is None  # the clock was read only to make this seed
        self._reseeded.add(id(generator))
        if by_chance:
            seeded.pop(id(generator), None)
            return self.new_seed()
        seeded[id(generator)] = generator
        return seed

    @contextmanager
    def paused(self) -> Iterator[None]:
        """For work of our own in the middle of the agent's."""
        kept, (self.draws, self.loading) = (self.draws, self.loading), (None, False)
        try:
            yield
        finally:
            self.draws, self.loading = kept

    def new_seed(self) -> int:
        return self._seeds.getrandbits(32)

    def notice(self, doubt: Doubt) -> None:
        if (self.draws or self.loading) and not in_library_import():
            if self.draws:
                self.draws.give_up(doubt)
            elif doubt == Doubt.CLOCK:
                self._clock_on_import = True
            else:
                self.drew_on_import = True

    def watched(self, value: Any) -> Any:
        """What reports to the watcher in place of a generator or function that does not."""
        if id(value) in self.replacements:
            return self.replacements[id(value)]
        owner = getattr(value, "__self__", None) if callable(value) else None
        if isinstance(owner, random.Random) and value.__name__ in ("random", "getrandbits", "seed"):
            return getattr(owner, value.__name__)
        generator = value if owner is None else owner
        if id(generator) not in self._twins and (twin := self.twin_of(generator)):
            self._twins[id(generator)] = twin, generator
        if id(generator) not in self._twins:
            return value
        twin = self._twins[id(generator)][0]
        return twin if owner is None else getattr(twin, value.__name__)

    def follow(self, generator: object, state: Callable[[], object]) -> None:
        """Include a generator in `states`."""
        self._states[id(generator)] = state

    def follow_all(self, generators: Iterable[Any]) -> None:
        for generator in generators:
            if isinstance(generator, random.Random):
                if not isinstance(generator, random.SystemRandom):
                    self.follow(generator, generator.getstate)
            elif hasattr(generator, "get_state"):
                self.follow(generator, lambda each=generator: _plain(each.get_state()))  # type: ignore[misc]
            else:
                source = getattr(generator, "bit_generator", generator)
                self.follow(generator, lambda each=source: _plain(each.state))  # type: ignore[misc]

    def states(self) -> dict[int, object]:
        """The generators' states. A draw that goes through the watcher changes none of them."""
        if torch := sys.modules.get("torch"):
            self.follow(torch, lambda: _plain(torch.get_rng_state()))
        return {key: state() for key, state in self._states.items()}

    def drew_unseen(self, before: dict[int, object]) -> bool:
        """Whether a generator has moved on since these `states`, but not by being seeded."""
        now, reseeded = self.states(), self._reseeded
        self._reseeded = set()
        return any(now[key] != state for key, state in before.items() if key not in reseeded)

    def _patch_random(self) -> None:
        kind: Any = random.Random
        real_seed, real_below = kind.seed, kind._randbelow
        real_random, real_bits = kind.random, kind.getrandbits

        def seed(generator: Any, a: Any = None, version: int = 2) -> None:
            real_seed(generator, self.seed_for(generator, a), version)

        def below(generator: Any, count: int) -> Any:
            draws = self.source_for(generator)
            return draws.below(count) if draws else real_below(generator, count)

        def uniform(generator: Any) -> Any:
            draws = self.source_for(generator)
            return draws.uniform() if draws else real_random(generator)

        def bits(generator: Any, count: int) -> Any:
            draws = self.source_for(generator)
            return draws.below(1 << count) if draws else real_bits(generator, count)

        self.callback(_SHARED.setstate, _SHARED.getstate())
        real_seed(_SHARED, self.new_seed())
        self.follow_all([_SHARED])
        self.patch(kind, "_randbelow", below)
        for name, method in (("seed", seed), ("random", uniform), ("getrandbits", bits)):
            self.patch(kind, name, method)
            self.patch(random, name, getattr(_SHARED, name))

    def _patch_unlisted(self) -> None:
        """The sources of chance that can only be noticed."""
        clock = partial(watched_clock, on_read=self._on_read, on_use=self._on_use)
        reading = partial(watched_reading, on_read=partial(self.notice, Doubt.SURROUNDINGS))
        sources: list[tuple[str, Sequence[str], Callable[[Any], object], Doubt]] = [
            ("os", ["urandom", "getrandom"], self._noticing, Doubt.OTHER_GENERATOR),
            ("random", ["_urandom"], self._noticing, Doubt.OTHER_GENERATOR),
            ("timeit", ["default_timer"], clock, Doubt.CLOCK),
            ("time", CLOCKS, clock, Doubt.CLOCK),
            *((module, names, reading, Doubt.SURROUNDINGS) for module, names in READINGS.items()),
        ]
        for module, names, watch, doubt in sources:
            for name in names:
                if original := getattr(sys.modules.get(module), name, None):
                    self.unlisted[id(original)] = doubt
                    self.patch(sys.modules[module], name, watch(original))
        for kind, name in ((datetime, "now"), (datetime, "utcnow"), (date, "today")):
            real = vars(kind)[name]
            self.callback(_set_on_built_in, kind, name, real)
            _set_on_built_in(kind, name, _WatchedClassMethod(real, clock))

    def _patch_numpy(self) -> None:
        from perfectplay.agents.adapters.functions.numpy_rng import watch_numpy

        with self.paused():
            watch_numpy(self)

    def _noticing(self, entropy: Callable[..., bytes]) -> Callable[..., bytes]:
        def urandom(*arguments: int) -> bytes:
            self.notice(Doubt.OTHER_GENERATOR)
            return entropy(*arguments)

        return urandom

    def _on_read(self) -> bool:
        watched = get_ident() == self._thread and bool(self.draws or self.loading)
        self.read_clock |= watched and self.draws is not None
        return watched

    def _on_use(self) -> None:
        self.notice(Doubt.CLOCK)


def _plain(state: Any) -> object:
    """A generator's state in a form that `==` compares."""
    if isinstance(state, dict | tuple):
        return [_plain(part) for part in (state.values() if isinstance(state, dict) else state)]
    return state.tolist() if hasattr(state, "tolist") else state


def _set_on_built_in(kind: type, name: str, value: object) -> None:
    """`setattr` for a type that is written in C, and refuses it."""
    gc.get_referents(vars(kind))[0][name] = value
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(kind))


class _WatchedClassMethod:
    def __init__(self, real: Any, watch: Callable[[Any], object]) -> None:
        self._real, self._watch = real, watch

    def __get__(self, instance: object, kind: type) -> object:
        return self._watch(self._real.__get__(instance, kind))


class _AfterImport:
    """An import hook that calls `then` as soon as one module has been imported."""

    def __init__(self, name: str, then: Callable[[], None]) -> None:
        self._name, self._then = name, then

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == self._name else None
        if spec and spec.loader:
            run = spec.loader.exec_module

            def run_and_report(module: ModuleType) -> None:
                run(module)
                parent, _, child = name.rpartition(".")
                setattr(sys.modules[parent], child, module)  # as the import is about to
                self._then()

            spec.loader.exec_module = run_and_report  # type: ignore[method-assign]
        return spec
