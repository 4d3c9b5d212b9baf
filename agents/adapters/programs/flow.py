"""Where a program's variables get their values, at the start of a game or in play."""

import ast

from perfectplay.agents.adapters.programs import words
from perfectplay.agents.adapters.programs.outline import (
    Outline,
    Variable,
    Write,
)
from perfectplay.agents.adapters.programs.structure import remember
from perfectplay.agents.adapters.programs.syntax import (
    Definition,
    Function,
    calls_in,
    parameters_of,
    walk,
)
from perfectplay.agents.adapters.programs.turns import Guard, after, before, encloses


class Flow:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        remember(
            self, "origins changes is_initial sources constructions is_asked_in_play _passed_to"
        )

    def is_initial(self, write: Write) -> bool:
        """Whether it sets a game up, and is not a step of its play."""
        outline, (variable, kind, node, value) = self.outline, write
        if kind != "bind" or (value and variable in map(outline.variable, walk(value))):
            return False
        function = outline.function_of(node)
        if function and isinstance(variable.home, str) and self._is_part_of_play(function):
            return False
        for each in before(outline, node):
            if isinstance(each, Guard):
                tests_itself = variable in map(outline.variable, walk(each.test))
                if tests_itself and value and self._is_alternation(each, write):
                    return False
            elif encloses(outline, each, node):
                if outline.places(each):
                    break
            elif not isinstance(each, Definition) and self._makes_a_move(each):
                return False
        if function and value and isinstance(variable.home, str) and outline.marks_placed(function):
            is_given = any(each.home is function for each in outline.reads(value))
            return not is_given or words.says(function.name, words.RESET)
        return True

    def _is_part_of_play(self, function: Function) -> bool:
        is_about_turns = words.says(function.name, words.TURN | {"player", "players", "states"})
        switches = words.says(function.name, words.SWITCH)
        return self.outline.searches(function) or (switches and is_about_turns)

    def is_asked_in_play(self, variable: Variable) -> bool:
        """Whether it holds a person's move, and not a choice that is made before the game."""
        outline = self.outline
        for write in outline.writes[variable]:
            if write.kind == "bind" and write.value and outline.asks(write.value):
                later = [each for each in after(outline, write.node) if outline.places(each)]
                if later and not any(map(outline.holds_game, later)):
                    return True
        return False

    def _is_alternation(self, guard: Guard, write: Write) -> bool:
        """`if turn == "X": turn = "O"`, and not `while mark not in "XO": mark = input()`."""
        is_branch = isinstance(self.outline.parents[guard.test], ast.If)
        is_within = encloses(self.outline, self.outline.parents[guard.test], write.node)
        return is_branch and is_within and not self.outline.may_ask(write.value or guard.test)

    def _makes_a_move(self, statement: ast.stmt) -> bool:
        """Whether it puts a mark on the board, and does not only build one or lay an opening."""
        outline = self.outline
        if not outline.places(statement) or isinstance(outline.parents[statement], ast.Module):
            return False
        if any(outline.trains(f) for call in calls_in(statement) for f in outline.callees(call)):
            return False
        if isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Call):
            return not outline.class_named(statement.value.func)
        return not isinstance(statement, ast.For) or outline.may_ask(statement)

    def changes(self, variable: Variable) -> list[Write]:
        """Its writes, with those made to it in place by functions that it is passed to."""
        found, names = list(self.outline.writes[variable]), [variable]
        for each in names:
            for parameter in self._passed_to(each):
                if parameter not in names:
                    names.append(parameter)
                    writes = self.outline.writes[parameter]
                    found += [w for w in writes if w.kind not in ("bind", "step")]
        return found

    def _passed_to(self, variable: Variable) -> list[Variable]:
        return [
            Variable(name, function)
            for call in self.outline.calls
            for function in self.outline.callees(call)
            for name, argument in self.outline.arguments(call, function).items()
            if argument and self.outline.variable(argument) == variable
        ]

    def sources(self, variable: Variable) -> list[ast.expr | None]:
        """The arguments that a parameter is given."""
        name, home = variable
        if isinstance(home, ast.Lambda):
            return [None]
        if not isinstance(home, Function) or name not in parameters_of(home):
            return []
        calls = self.outline.callers(home)
        return [self.outline.arguments(c, home)[name] for c in calls] or [parameters_of(home)[name]]

    def origins(self, node: ast.AST | None, depth: int = 0) -> list[ast.Call]:
        """The calls of the program's classes that may have made this object."""
        outline = self.outline
        if node is None or depth > 6:
            return []
        if isinstance(node, ast.Call):
            return [node] if outline.class_named(node.func) else []
        if not (variable := outline.variable(node)):
            return []
        if isinstance(home := variable.home, Function) and variable.name == outline.receiver_of(
            home
        ):
            return self.constructions(outline.class_of(home))
        given = [w.value for w in outline.writes[variable] if w.kind == "bind"]
        found = (self.origins(each, depth + 1) for each in given + self.sources(variable))
        return list(dict.fromkeys(call for calls in found for call in calls))

    def constructions(self, kind: ast.ClassDef | None) -> list[ast.Call]:
        made = ((call, self.outline.class_named(call.func)) for call in self.outline.calls)
        return [call for call, its in made if its and kind in self.outline.lineage(its)]
