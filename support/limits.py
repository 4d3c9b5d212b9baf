"""Refuse work that cannot fit in memory, before any of it is done."""

from perfectplay.support.cgroups import memory_limit
from perfectplay.support.errors import InputError

SMALL_GAME = 200_000  # positions; beyond it, reports and assertions leave out what grows with them
ALWAYS_FITS = 256 * 2**20


def fits(size: float) -> bool:
    """Whether so many bytes are there. Asking the system would take longer than a small job."""
    return bool(size <= ALWAYS_FITS or size <= 0.7 * memory())


def check_fits(size: float, what: str, advice: str) -> None:
    """Refuse something that needs `size` bytes, unless they are there."""
    if not fits(size):
        raise InputError(
            f"{what} needs about {size / 1e9:.1f} GB, too much for this machine's "
            f"{memory() / 1e9:.0f} GB; {advice}."
        )


def memory_is_short() -> bool:
    """Whether this process has grown so far that work of unknown size should stop."""
    import psutil

    return bool(psutil.Process().memory_info().rss > 0.5 * memory())


def memory() -> int:
    """The bytes that this process may use: the machine's, or its container's."""
    import psutil

    return int(min(psutil.virtual_memory().total, memory_limit()))
