"""The values that a game's variables must have at the computer's turn: marks, levels, counters."""

import ast
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from perfectplay.agents.adapters.programs import words
from perfectplay.agents.adapters.programs.layouts import Shape, literal
from perfectplay.agents.adapters.programs.outline import BLANKS, GLOBAL, Variable, Write
from perfectplay.agents.adapters.programs.sides import Order, Pair, is_among, is_side
from perfectplay.agents.adapters.programs.structure import line_of
from perfectplay.agents.adapters.programs.syntax import (
    Function,
    Loop,
    calls_in,
    dotted,
    last_name,
    walk,
)
from perfectplay.agents.adapters.programs.turns import encloses
from perfectplay.agents.adapters.programs.values import UNKNOWN, Values, known

_WHOSE_TURN = [{"player"}, {"current", "player"}, {"whose", "turn"}, {"to", "move"}]
_OWN_MOVES, _FREE = "position.count(mark)", 'position.count(".")'


class ProgramSettings:
    """Works out code for a variable. `own` and `other` are the two marks in that code."""

    def __init__(
        self,
        values: Values,
        roots: list[ast.AST],
        shape: Shape,
        marks: Pair,
        order: Order,
        flipped: bool = False,
    ) -> None:
        self.values, self.outline, self.roots = values, values.outline, roots
        self.shape, self.marks, self.order = shape, marks, order
        self.flipped = flipped  # where a variable's name leaves a doubt, take the second guess
        self.has_doubts = False
        self.follows_choice = any(  # the computer may have either mark
            words.words_of(f.name) in _WHOSE_TURN
            for root in roots
            for f in self.outline.reached(root)
        )
        self.sides: dict[Variable, Any] = {}  # guesses at what says "the computer's turn"
        self.notes: list[str] = []
        self.closure = set(self.outline.everything_run_by(roots))
        self.given_marks = list(self._given_marks())  # those that a call gives the computer

    def _given_marks(self) -> Iterator[Any]:
        calls = [call for root in self.roots for call in calls_in(root)]
        for function in self.roots + [f for call in calls[-1:] for f in self.outline.callees(call)]:
            placed = self.outline.marks_placed(function) if isinstance(function, Function) else []
            tried = known(value for mark in placed if mark for value in self.values.of(mark))
            yield from tried * (len(tried) == 1 and type(tried[0]) is type(self.marks[0]))
        for call in calls:
            for function in self.outline.callees(call):
                for name, argument in self.outline.arguments(call, function).items():
                    held = self.values.of(argument) if argument else []
                    is_mark = words.says(name, words.MARK) and not words.says(
                        name, words.HUMAN | {"max", "maximizing", "maximising", "is"}
                    )
                    if (
                        is_mark
                        and len(held) == 1
                        and type(held[0]) is type(self.marks[0])
                        and call is calls[-1]
                    ):
                        yield held[0]

    def code_for(self, variable: Variable) -> str | None:
        if variable.home == GLOBAL and not self.outline.writes[variable]:
            return None
        if self.values.is_asked_in_play(variable):
            return None
        held = self.values.of_variable(variable)
        if counter := self._counter(variable):
            return counter
        if variable in self.order.pinned:
            return literal(self.order.pinned[variable])
        if self._is_mark(variable, held):
            self.follows_choice |= not is_side(self.values, variable)
            return "own" if self._is_own(variable) else "other"
        if is_side(self.values, variable) and not self.is_private(variable):
            return self._side(variable, known(held))
        name, is_asked = words.words_of(variable.name), self._is_asked(variable)
        if is_asked and name & {"n", "size"}:
            return str(self.shape.width)
        if is_asked and "name" in name:
            return "'Someone'"
        given = [write.value for write in self.outline.writes[variable] if write.value]
        if "depth" in name and any(
            words.says(v.name, words.LEVEL) for v in self.outline.reads(*given)
        ):
            return None  # it follows from the level
        if name & (words.LEVEL | {"depth", "mode"}) or (is_asked and self._is_menu(variable)):
            return self.level(variable, held)
        return None

    def _is_menu(self, variable: Variable) -> bool:
        """Whether a person's answer is one of a few, and so no move."""
        options = self.values.compared_with([variable])
        subscripts = (n for n in self.outline.parents if isinstance(n, ast.Subscript))
        stores = (n.slice for n in subscripts if isinstance(n.ctx, ast.Store))
        is_index = any(variable in self.outline.reads(index) for index in stores)
        is_small = all(len(str(option)) > 1 or str(option) not in "056789" for option in options)
        is_move = is_index or words.says(variable.name, words.MOVE | {"x", "y", "r", "c"})
        return len(options) < 7 and is_small and not is_move

    def level(self, variable: Variable, held: list[Any]) -> str | None:
        """The hardest of the levels that a person can choose."""
        if len(held) < 2 and UNKNOWN not in held:
            return None
        options = known(held)
        if UNKNOWN in held or words.says(variable.name, words.LEVEL):
            alike = [v for v in self._read if words.says(v.name, words.LEVEL)]
            is_level = words.says(variable.name, words.LEVEL)
            compared = self.values.compared_with([variable, *alike * is_level])
            kinds = {type(option) for option in options if option not in BLANKS}
            options = known([*options, *(c for c in compared if not kinds or type(c) in kinds)])
        options = [o for o in options if isinstance(o, str | int | float) or hasattr(o, "name")]
        options = [o for o in options if o not in ("", "q", "quit")]
        if len(options) < 2 and (not options or UNKNOWN not in held):
            return None
        if "depth" in words.words_of(variable.name) and UNKNOWN in held:
            return None
        chosen = max(options, key=_hardness)
        if (
            UNKNOWN in held
            and words.says(variable.name, words.LEVEL)
            and self._has_last_level(options)
        ):
            chosen = "hard" if not str(chosen).isdigit() else type(chosen)(int(chosen) + 1)
            options.append(chosen)
        listed = ", ".join(literal(option).removeprefix("program.") for option in options)
        if (
            words.says(variable.name, words.LEVEL | {"depth"})
            or str(chosen).isdigit()
            or words.strength(str(chosen))
        ):
            self.notes.append(
                f"Its {variable.name} can be {listed}; this audit is of {literal(chosen)}."
            )
        return literal(chosen)

    def _has_last_level(self, options: list[Any]) -> bool:
        """Whether each of these levels has its branch, and an `else` is left for a harder one."""
        if words.strength(*map(str, options)) > 0 or any(
            words.strength(str(o)) > 0 for o in options
        ):
            return False
        for node in self.outline.parents:
            tested = []
            while isinstance(node, ast.If) and node.orelse:
                if any(words.says(last_name(n), words.LEVEL) for n in walk(node.test)):
                    tested += [n.value for n in walk(node.test) if isinstance(n, ast.Constant)]
                *_, node = node.orelse
            is_search = (
                any(map(self.outline.searches, self.outline.reached(node))) if tested else False
            )
            if is_search and all(option in tested for option in options):
                return True
        return False

    def is_private(self, variable: Variable) -> bool:
        """Whether only the computer's turn changes it, so that it is the program's memory."""
        moving = [w for w in self.values.changes(variable) if not self.values.is_initial(w)]
        return all(self.only_in_turn(write.node) for write in moving)

    def in_turn(self, node: ast.AST) -> bool:
        return any(each in self.closure for each in (node, *self.outline.ancestors(node)))

    def only_in_turn(self, node: ast.AST, seen: frozenset[ast.AST] = frozenset()) -> bool:
        """Whether nothing but a turn of the computer leads to this code."""
        outline = self.outline
        if any(each in self.roots for each in (node, *outline.ancestors(node))):
            return True
        function = outline.function_of(node)
        if function is None or function not in self.closure:
            return False
        if function in seen or self._chooses(function):
            return True
        return all(self.only_in_turn(call, seen | {function}) for call in outline.callers(function))

    def _chooses(self, function: Function) -> bool:
        is_named = words.says(function.name, words.COMPUTER | {"best", "minimax"})
        return is_named or self.outline.searches(function)

    @cached_property
    def _read(self) -> set[Variable]:
        return {variable for node in self.closure for variable in self.outline.reads(node)}

    def _is_asked(self, variable: Variable) -> bool:
        given = [write.value for write in self.outline.writes[variable] if write.kind == "bind"]
        return any(value is not None and self.outline.asks(value) for value in given)

    def _counter(self, variable: Variable) -> str | None:
        values, outline = self.values, self.outline
        steps = [write for write in outline.writes[variable] if _step(write)]
        starts = (
            values.of_variable(variable, at_start=True) if steps else self._loop_start(variable)
        )
        others = [
            w for w in outline.writes[variable] if w.kind == "step" or not values.is_initial(w)
        ]
        is_tally = words.says(variable.name, words.TALLY - {"count", "counter"} | {"games", "win"})
        if len(starts) != 1 or type(starts[0]) is not int or is_tally:
            return None
        if steps and (self.is_private(variable) or any(_wraps(write) for write in others)):
            return None
        sign = (
            "-"
            if (steps and all(_step(w) < 0 for w in steps)) or starts[0] >= self.shape.cells
            else "+"
        )
        played = f"({self.shape.cells} - {_FREE})"
        if len(steps) < 2:
            node = steps[0].node if steps else outline.writes[variable][-1].node
            loop = next((n for n in outline.ancestors(node) if isinstance(n, Loop)), None)
            if loop and not self.order.takes_turns:  # once in each round of two moves
                early = steps and line_of(node) < min(map(line_of, self.roots))
                played = f"({_OWN_MOVES} + 1)" if early else _OWN_MOVES
            elif steps and not loop and not self.in_turn(node) and not self.order.takes_turns:
                played = f"({self.shape.cells} - {_FREE} - {_OWN_MOVES})"
        return f"{starts[0]} {sign} {played}" if starts[0] or sign == "-" else played

    def _loop_start(self, variable: Variable) -> list[Any]:
        """Where `for turn in range(9)` starts, if that is the loop of the game."""
        loops = [self.outline.parents[write.node] for write in self.outline.writes[variable]]
        is_inside = any(encloses(self.outline, loop, self.roots[-1]) for loop in loops)
        return known(self.values.of_variable(variable, at_start=True)) if is_inside else []

    def _is_mark(self, variable: Variable, held: list[Any]) -> bool:
        name = variable.name
        if words.says(
            name, words.OVER | words.BOARD | words.LEVEL | words.SCORE | words.MOVE | {"name"}
        ):
            return False
        is_named = words.says(name, words.MARK | words.TURN | words.COMPUTER | words.HUMAN)
        marks = [value for value in known(held) if is_among(value, self.marks)]
        strays = [v for v in known(held) if v not in marks and v not in BLANKS]
        if any(str(value).swapcase() not in self.marks for value in strays):
            return False
        if len(marks) == 2:
            return is_named or isinstance(marks[0], str)
        if UNKNOWN not in held or self.values.origins(self._some_target(variable)):
            return False
        compared = self.values.compared_with([variable])
        is_tested = any(is_among(v, self.marks) or str(v).upper() in self.marks for v in compared)
        if isinstance(self.marks[0], str):
            is_letter = words.says(name, words.MARK - {"player", "turn"}) or name in (
                "player",
                "human",
                "user",
            )
            return (
                is_tested or (is_named and bool(marks)) or (is_letter and self._is_asked(variable))
            )
        return is_named and (is_tested or bool(marks))

    def _some_target(self, variable: Variable) -> ast.AST | None:
        return next((write.node for write in self.outline.writes[variable]), None)

    def _is_own(self, variable: Variable) -> bool:
        name, values = variable.name, self.values
        if words.says(name, {"human", "user", "min"}):
            return False
        if words.says(name, words.COMPUTER | words.TURN | {"max"}):
            return True
        self.has_doubts = True
        if words.says(name, words.HUMAN):  # a person's opponent is the computer
            last = filter(None, self.outline.marks_placed(self.roots[-1])[-1:])
            return (variable in map(self.outline.variable, last)) != self.flipped
        rivals = [
            each
            for each in {*self._read, *self.outline.writes} - {variable}
            if each.home == variable.home and not words.says(each.name, words.TURN)
            if self._is_mark(each, values.of_variable(each))
        ]
        placed = {
            self.outline.variable(mark)
            for node in self.closure
            for mark in self.outline.marks_placed(node)
            if mark and not self.outline.asks(node)
        }
        if any(words.says(each.name, words.COMPUTER) for each in rivals):
            is_own = False
        elif is_side(values, variable) or any(words.says(r.name, words.HUMAN) for r in rivals):
            is_own = True
        elif any(each in placed for each in rivals) != (variable in placed):
            is_own = variable in placed
        elif self._is_asked(variable) != any(map(self._is_asked, rivals)):
            is_own = not self._is_asked(variable)
        else:
            is_own = all(name > each.name for each in rivals)  # player2 after player1
        return is_own != self.flipped

    def _side(self, variable: Variable, options: list[Any]) -> str | None:
        """A variable that says whose turn it is, and holds no mark."""
        if len(options) != 2:
            return None
        self.has_doubts = True
        named = [o for o in options if words.says(str(o), words.COMPUTER)]
        if isinstance(options[0], bool):
            named = [words.says(variable.name, words.COMPUTER)]
        chosen = (named or options)[-1]
        self.sides[variable] = next(o for o in options if (o == chosen) != self.flipped)
        return literal(self.sides[variable])


def _step(write: Write) -> int:
    """1 for `x += 1` or `x = x + 1`, -1 for the reverse, and otherwise 0."""
    value = write.value
    if not isinstance(value, ast.BinOp) or getattr(value.right, "value", None) != 1:
        return 0
    if dotted(value.left) != dotted(write.node) or write.kind == "store":
        return 0
    return {ast.Add: 1, ast.Sub: -1}.get(type(value.op), 0)


def _wraps(write: Write) -> bool:
    return write.value is not None and any(isinstance(node, ast.Mod) for node in walk(write.value))


def _hardness(option: Any) -> tuple[int, bool, float]:
    text = getattr(option, "name", str(option))
    number = float(text) if text.replace(".", "", 1).isdigit() else 0.0
    return words.strength(text), words.says(text, words.COMPUTER | {"single", "pvc", "pve"}), number
