"""Positions in which to try an adapter."""

import random
from functools import cache
from itertools import product

from perfectplay.agents.adapters.programs.layouts import Shape
from perfectplay.agents.adapters.programs.trials import Probe
from perfectplay.solver.games.lines import LineGame

_WANTED = {False: 16, True: 5}  # for each seat: others, and those in which both sides could win
_TRIES = 400


def probes_of(game: LineGame) -> dict[int, list[Probe]]:
    """For each seat. They are late, where a search is quick and a legal move is seldom luck.

    None is lost, for many programs have no move to give when every move loses.
    """
    rules, rng = Rules(Shape(game.width, game.height, game.k, game.gravity)), random.Random(0)
    found: dict[tuple[int, bool], set[Probe]] = {key: set() for key in product((0, 1), _WANTED)}
    for _ in range(_TRIES):
        position, free = "." * game.cells, rng.randint(1, 10 if game.gravity else 7)
        while position.count(".") > free and (quiet := rules.quiet_moves(position)):
            position = rules.after(position, rng.choice(quiet))
        mark, landing = _mover(position), rules.landing(position)
        wins, losses = (rules.winning(position, each) for each in (mark, "XO".replace(mark, "")))
        is_sharp = bool(wins and losses and not wins & losses)
        alike = found["XO".index(mark), is_sharp]
        if (
            position.count(".") <= free
            and len(alike) < _WANTED[is_sharp]
            and not rules.is_lost(position)
        ):
            alike.add(Probe(position, mark, tuple(landing), tuple(landing.values()), wins, losses))
        if all(len(alike) == _WANTED[is_sharp] for (_, is_sharp), alike in found.items()):
            break
    return {seat: sorted(found[seat, False] | found[seat, True], key=_quickest) for seat in (0, 1)}


def _quickest(probe: Probe) -> tuple[int, str]:
    return abs(probe.position.count(".") - 3), probe.position


def _mover(position: str) -> str:
    return "XO"[position.count("X") - position.count("O")]


class Rules:
    """A game's stacks and lines, applied to positions as text: no board needs to be solvable."""

    def __init__(self, shape: Shape) -> None:
        game = LineGame(*shape)
        self._stacks, lines = game.stacks.tolist(), game.lines.tolist()
        self._lines_through = [[ln for ln in lines if cell in ln] for cell in range(game.cells)]
        self.is_lost = cache(self._is_lost)

    def landing(self, position: str) -> dict[int, int]:
        free = ([cell for cell in stack if position[cell] == "."] for stack in self._stacks)
        return {move: cells[0] for move, cells in enumerate(free) if cells}

    def after(self, position: str, move: int) -> str:
        cell = self.landing(position)[move]
        return position[:cell] + _mover(position) + position[cell + 1 :]

    def winning(self, position: str, mark: str) -> frozenset[int]:
        return frozenset(
            move
            for move, cell in self.landing(position).items()
            for line in self._lines_through[cell]
            if all(position[each] == mark or each == cell for each in line)
        )

    def quiet_moves(self, position: str) -> list[int]:
        return sorted(self.landing(position).keys() - self.winning(position, _mover(position)))

    def _is_lost(self, position: str) -> bool:
        if "." not in position or self.winning(position, _mover(position)):
            return False
        return all(self._is_won(self.after(position, move)) for move in self.landing(position))

    def _is_won(self, position: str) -> bool:
        replies = (self.after(position, move) for move in self.landing(position))
        return bool(self.winning(position, _mover(position))) or any(map(self.is_lost, replies))
