"""What an adapter imports to get a move from a program's own game."""

from perfectplay.agents.adapters.programs.playing.replaying import OwnGame
from perfectplay.agents.adapters.programs.playing.windows import Click

__all__ = ["Click", "OwnGame"]
