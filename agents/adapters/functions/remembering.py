"""Judge an agent that has memory as its owner would run it: newly started, for whole games."""

from time import monotonic

import numpy as np

from perfectplay.agents.adapters.findings import WholeGames
from perfectplay.agents.adapters.functions.asking import Asker, Manner, joined, mixture
from perfectplay.agents.adapters.functions.doubts import Doubt
from perfectplay.agents.adapters.functions.games import MAX_WIDTH, GamePlayer, Limits
from perfectplay.agents.adapters.functions.ledger import Ledger
from perfectplay.agents.adapters.functions.messages import Mode, Turn
from perfectplay.agents.adapters.functions.starts import Starts
from perfectplay.solver.games.base import States, for_seat
from perfectplay.solver.minimax import values_of
from perfectplay.support.arrays import Bools, Floats, Ints
from perfectplay.support.progress import progress

_TRIAL = 32  # positions in which a new agent is asked, before it is known what that costs
_SECONDS_TO_BE_SURE = 300  # for asking a new agent everywhere, if its memory seems harmless
_SECONDS_IF_SETTLED = 10  # and if that is only to load the same things each time
_MAX_SECONDS = 900
_RESTARTED_WIDTH = 5_000
_SAMPLE_WIDTH = 50  # games, where only a sample of positions was asked for
_ON_DEMAND_WIDTH = 4  # and where the audit will search its games itself


def games_against(
    ledger: Ledger,
    asker: Asker,
    seat: int,
    manner: Manner,
    limits: Limits,
    suspect: Bools | None = None,
) -> GamePlayer:
    """A player for one seat's games. Where it cannot follow all, it keeps to those in which the
    agent stands worst, and then to the nodes that are `suspect`.
    """
    graph = ledger.graph

    def values(states: States) -> Floats:
        nodes = graph.nodes_of(states)
        for_agent = values_of(graph, nodes) * for_seat(graph.game.movers(states)) * for_seat(seat)
        return np.asarray(for_agent - (0.0 if suspect is None else suspect[nodes] / 2))

    if ledger.record.coverage == "some":
        width = _ON_DEMAND_WIDTH if ledger.record.on_demand else _SAMPLE_WIDTH
        limits = limits._replace(width=min(limits.width, width))
    limits = limits._replace(values=values, by_history=asker.sees_history)
    return GamePlayer(asker, seat, manner, limits)


class MemoryCheck:
    """It does nothing for an agent that was not seen to remember anything."""

    def __init__(self, ledger: Ledger, starts: Starts, asker: Asker, manner: Manner) -> None:
        self.manner = manner  # in which the agent now has to be asked
        self.players: dict[int, GamePlayer] = {}
        self.asked_anew: Ints | None = None  # the nodes whose answers are known to be a new agent's
        self._ledger, self._starts, self._asker = ledger, starts, asker
        self._record, self._findings = ledger.record, ledger.findings

    def ask_new_agents(self) -> None:
        """Play the games. Then ask a new agent everywhere, unless that would take too long."""
        runner = self._asker.runner
        if not runner.observed.remembers or runner.patience.exhausted:
            return
        if not runner.restarts:
            self.withhold(Doubt.MEMORY_IN_PLACE)
            return
        for mode in (Mode.RESTORED, Mode.RESTARTED):
            if mode is Mode.RESTARTED or not runner.observed.unrestorable:
                self._play_games(mode)
                if not runner.observed.unrestorable:
                    break
        self._ask_positions()

    def check_leftovers(self) -> None:
        """A callable that has been used must play as it would have when it was new."""
        names, ledger = self._starts.leftovers, self._ledger
        if not names or not self._findings.faults_repeat or self._findings.cut_short:
            return
        if not self._asker.runner.restarts:
            self.withhold(Doubt.USED_BEFORE, ", ".join(sorted(names)))
            return
        manner = self.manner._replace(mode=Mode.RESTORED)
        with self._starts.start(forget=True) as runner:
            asker = Asker(runner, self._asker.game, self._starts.setup, self._asker.how.pair)
            heard = [*ledger.hear(asker, self._trial_nodes(), manner, "Restarting")]
            for seat in self._record.seats:
                player = games_against(ledger, asker, seat, manner, Limits(_RESTARTED_WIDTH))
                player.play()
                heard += [(ledger.graph.nodes_of(v.states), v.heard) for v in player.visits]
        if any(ledger.differs(nodes, answers).any() for nodes, answers in heard):
            self.withhold(Doubt.USED_BEFORE, ", ".join(sorted(names)))

    def withhold(self, doubt: Doubt, detail: str = "") -> None:
        """Give no verdict at all, since nothing that was seen is known of a new agent."""
        self._ledger.doubt(doubt, detail=detail)
        self._findings.faults_repeat = False
        self._findings.games = {seat: WholeGames({}, False, None) for seat in self._record.seats}

    def record_games(self) -> None:
        """Where a game can lead it, its play is that of the games, by how often they come there."""
        ledger, record = self._ledger, self._record
        for seat, player in self.players.items():
            nodes = [ledger.graph.nodes_of(visit.states) for visit in player.visits]
            for own, (_, _, heard) in zip(nodes, player.visits, strict=True):
                ledger.note_failures(own, heard)
                self._findings.answers += int(heard.calls.sum())
                for doubt in np.unique(heard.doubts[heard.doubts > 0]).tolist():
                    ledger.doubt(Doubt(doubt), np.unique(own[heard.doubts == doubt]))
            if record.coverage == "some" or not nodes:
                continue
            if any((visit.heard.doubts >= Doubt.TIMEOUT).any() for visit in player.visits):
                self._findings.unanswered_seats.add(seat)
            elif not player.complete:
                ledger.doubt(Doubt.TOO_MANY_GAMES)
            self._store_mean(reached := np.concatenate(nodes), player)
            if self._findings.memory_matters and not ledger.is_faulty(np.unique(reached)).any():
                own = ledger.answered[ledger.graph.seat_of(ledger.answered) == seat]
                if ledger.is_faulty(own).any():
                    self._findings.dropped_in_seats.add(seat)
                    ledger.doubt(Doubt.DROPPED_IN)

    def _play_games(self, mode: Mode) -> None:
        self.manner = self.manner._replace(mode=mode)
        limits = Limits(MAX_WIDTH if mode is Mode.RESTORED else _RESTARTED_WIDTH)
        with progress(
            f"Playing games against {self._record.name}", len(self._record.seats)
        ) as advance:
            for seat in self._record.seats:
                player = games_against(self._ledger, self._asker, seat, self.manner, limits)
                self.players[seat], self._findings.games[seat] = player, player.play()
                advance(1)

    def _ask_positions(self) -> None:
        ledger, findings = self._ledger, self._findings
        strayed = np.flatnonzero(ledger.doubts == Doubt.CHANGED_ANSWER)  # its draws did not repeat
        findings.memory_matters = len(strayed) > 0 or self._plays_games_otherwise()
        nodes, self.asked_anew, began = ledger.answered, self._trial_nodes(), monotonic()
        self._ask_anew(self.asked_anew)
        seconds = (monotonic() - began) * len(nodes) / max(1, len(self.asked_anew))
        rest = np.setdiff1d(nodes, self.asked_anew)
        if seconds > _SECONDS_IF_SETTLED and (turn := self._settling_turn()):
            self.manner, seconds = self.manner._replace(after=turn), 0
        if seconds < (_MAX_SECONDS if findings.memory_matters else _SECONDS_TO_BE_SURE):
            self._ask_anew(rest)
            self.asked_anew = nodes
        elif findings.memory_matters:
            self._record.forget(rest)
            self._record.coverage = "reachable" if self._record.coverage != "some" else "some"
        else:
            ledger.doubt(Doubt.NOT_RESTARTED)
        findings.memory_matters |= self._plays_games_otherwise()
        self._replay_endings()

    def _settling_turn(self) -> Turn | None:
        """A first turn, if all its games leave it with one memory, as when it loads a table once.

        Past a game's first turn, its owner never meets it with any other.
        """
        players = self.players.values()
        memories = {key: turn for player in players for key, turn in player.memories.items()}
        settles = len(memories) == 1 and all(player.complete for player in players)
        return memories.popitem()[1] if settles and not self._findings.memory_matters else None

    def _plays_games_otherwise(self) -> bool:
        """Than the answers that are kept."""
        ledger = self._ledger
        visits = (visit for player in self.players.values() for visit in player.visits)
        return any(ledger.differs(ledger.graph.nodes_of(v.states), v.heard).any() for v in visits)

    def _trial_nodes(self) -> Ints:
        """Some at random, and the first in which it was at fault."""
        nodes = self._ledger.answered
        drawn = np.random.default_rng(0).choice(nodes, min(_TRIAL, len(nodes)), replace=False)
        return np.union1d(drawn, nodes[self._ledger.is_faulty(nodes)][:4])

    def _ask_anew(self, nodes: Ints) -> None:
        for piece, heard in self._ledger.hear(self._asker, nodes, self.manner, "Restarting"):
            self._findings.memory_matters |= bool(self._ledger.differs(piece, heard).any())
            self._ledger.keep(piece, heard)

    def _replay_endings(self) -> None:
        """A game that is to be shown against it must go the same way in a process that is new."""
        for seat, player in self.players.items():
            games = self._findings.games[seat]
            below = max(0, self._record.value(seat))
            for outcome in [each for each in games.endings if each < below]:
                if not player.repeats(outcome, self.manner):
                    del games.endings[outcome]
                    self._findings.games[seat] = games._replace(
                        complete=False, worst_case_loss=None
                    )
                    self._ledger.doubt(Doubt.CHANGED_ANSWER)

    def _store_mean(self, nodes: Ints, player: GamePlayer) -> None:
        play = joined([visit.heard.play for visit in player.visits])
        reach = np.concatenate([visit.reach for visit in player.visits]) * (play.outcomes > 0)
        distinct, rows = np.unique(nodes, return_inverse=True)
        mean = mixture(play, rows, reach, len(distinct))
        self._record.store(distinct, mean)
        # Its play then depends on more than the position, and a table can only come near it.
        self._record.sampled |= not np.allclose(mean.chances[rows], play.chances, atol=1e-9)
