"""What an agent can read, besides the clock and generators, that differs from run to run."""

import sys
from collections.abc import Callable
from typing import Any

from perfectplay.agents.adapters.functions.bytecode import facts_of
from perfectplay.agents.adapters.functions.clock import as_key
from perfectplay.agents.adapters.functions.origins import is_library
from perfectplay.agents.adapters.functions.reach import Reach, has_fixed_hash

# The functions of each module that tell of the process or the machine as they are just now.
READINGS = {
    "os": ("getpid", "getppid", "getpgid", "getpgrp", "getsid", "times", "getloadavg"),
    "threading": ("get_ident", "get_native_id"),
    "sys": ("getallocatedblocks", "getrefcount"),
    "gc": ("get_count", "get_stats"),
}
# The same in libraries that may not be loaded yet. To name one is to use it.
LIBRARIES = {"psutil", "resource"}
NAMES = {"uuid1", "st_mtime", "st_mtime_ns", "st_atime", "getmtime", "getatime", "disk_usage"}


def watched_reading(read: Callable[..., Any], on_read: Callable[[], None]) -> Callable[..., Any]:
    """`read`, which calls `on_read` when a user's own code calls it."""

    def watched(*given: object) -> Any:
        if not is_library(sys._getframe(1).f_globals.get("__name__")):
            on_read()
        return read(*given)

    return watched


def watch_hashes(reach: Reach, on_use: Callable[[], object]) -> None:
    """Hide the built-in `hash` and `id` from a copy of an agent, behind ones that are watched."""

    def watched_hash(value: object) -> int:
        is_for_a_dict = sys._getframe(1).f_code.co_name == "__hash__"
        return (
            hash(value) if is_for_a_dict or has_fixed_hash(value) else as_key(hash(value), on_use)
        )

    watched = {"hash": watched_hash, "id": lambda value: as_key(id(value), on_use)}
    for function in reach.functions:
        for name in watched.keys() & facts_of(function.__code__).names:
            function.__globals__.setdefault(name, watched[name])
