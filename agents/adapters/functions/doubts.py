"""The reasons for which something about a user's agent cannot be proved."""

from enum import IntEnum


class Doubt(IntEnum):
    NONE = 0
    # Chance whose outcomes were sampled and not listed:
    REQUESTED = 1  # by --samples
    TOO_MANY_OUTCOMES = 2
    CONTINUOUS_DRAW = 3
    OTHER_GENERATOR = 4
    CLOCK = 5
    SURROUNDINGS = 6  # such as the number of its process
    CHANCE_ON_IMPORT = 7
    HASH_ORDER = 8
    # Memory that could not be followed:
    CHANGED_ANSWER = 9
    OTHER_BOARDS = 10  # its answer depends on the rest of the batch
    MEMORY_IN_PLACE = 11  # it cannot be copied, and so cannot be started anew
    USED_BEFORE = 12
    FILES = 13
    OTHER_PROCESS = 14
    HISTORY = 15  # its answer depends on the order of the earlier moves
    # Questions that got no answer, or were not asked:
    TOO_MANY_GAMES = 16
    TIMEOUT = 17
    STOPPED_EARLY = 18
    SOME_POSITIONS = 19
    REACHABLE_ONLY = 20
    DROPPED_IN = 21  # it goes wrong only where it lacks the memory that a game would give it
    NOT_RESTARTED = 22  # it has memory, and a new agent was not asked in every position
