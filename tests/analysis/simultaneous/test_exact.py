from dataclasses import astuple

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.linalg import spsolve

import perfectplay as pp
from perfectplay.solver.simultaneous.duel import INPUTS, Duel
from perfectplay.solver.simultaneous.solution import solution_of


class Drawn(pp.Strategy):
    """Random probabilities, other ones in each level and seat."""

    def __init__(self, game, seed=0):
        super().__init__(game, "drawn")
        self.seed = seed

    def probabilities(self, seat, level):
        rng = np.random.default_rng([self.seed, seat, *level])
        return rng.dirichlet(np.full(15, 0.5), self.game.layouts)


class Always(pp.Strategy):
    sees_lives = False

    def __init__(self, game, **chances):
        super().__init__(game, "always")
        self.row = [chances.get(name, 0.0) for name in INPUTS]

    def probabilities(self, seat, level):
        return np.tile(self.row, (self.game.layouts, 1))


@pytest.mark.parametrize(
    ("game", "odds"),
    [
        ("duel:1", (0.422653, 0.154694, 0.422653)),
        ("duel:3", (0.458642, 0.082716, 0.458642)),
        ("duel:1:left-first", (0.420088, 0.159964, 0.419948)),
        ("duel:3:left-first", (0.459346, 0.081595, 0.459059)),
    ],
)
def test_the_known_odds_of_random_play(game, odds):
    found = astuple(pp.match("random", "random", game=game))
    assert found == pytest.approx((*odds, 0, True), abs=5e-7)


def test_odds_agree_with_a_sparse_solve_and_with_simulation():
    duel = Duel(2, left_first=True)
    x, o = Drawn(duel, 1), Drawn(duel, 2)
    wins, after = duel.table(float), duel.frames.after.astype(int)
    wins[1:, 0] = 1
    for level in duel.levels:
        joint = x.probabilities(0, level)[:, :, None] * o.probabilities(1, level)[:, None, :]
        rows = np.arange(duel.layouts).repeat(225)
        chain = sparse.csc_array((joint.ravel(), (rows, after.ravel())), (duel.layouts,) * 2)
        staying = chain @ sparse.diags_array(1.0 - duel.frames.hits.any(axis=1))
        system = (sparse.eye_array(duel.layouts) - staying).tocsc()
        wins[level] = spsolve(system, chain @ wins[duel.arrivals(level)])
    odds = pp.match(x, o)
    assert odds.x_wins == pytest.approx(wins[duel.start], abs=1e-12)
    counts = pp.simulate(x, o, 40_000)
    assert np.array(astuple(counts)) / 40_000 == pytest.approx(astuple(odds)[:4], abs=0.01)
    assert counts == pp.simulate(x, o, 40_000) != pp.simulate(x, o, 40_000, seed=1)


def test_a_match_that_never_ends_is_told_from_one_that_is_only_slow():
    duel = Duel(2)
    waits = Always(duel, nothing=1)
    assert pp.match(waits, waits).unfinished == 1
    slow = Always(duel, nothing=1 - 2e-12, right=1e-12, punch=1e-12)
    assert pp.match(slow, waits).x_wins == pytest.approx(1)
    assert pp.simulate(slow, waits, 10, max_frames=50).unfinished == 10


def test_a_match_that_only_sometimes_ends():
    class Opening(Always):
        """It tosses a coin at the start: wait for ever from one step back, or go on attacking."""

        def probabilities(self, seat, level):
            table = super().probabilities(seat, level)
            table[self.game.fighters[:, 0, 0] < 3] = np.equal(INPUTS, "nothing")
            table[0] = np.isin(INPUTS, ["left", "right"]) / 2
            return table

    x, o = Opening(Duel(2), right=0.5, punch=0.5), Always(Duel(2), nothing=0.9, kick=0.1)
    odds = astuple(pp.match(x, o))[:4]
    assert (odds[3], sum(odds)) == pytest.approx((0.5, 1)) and min(odds) > 0
    assert np.array(astuple(pp.simulate(x, o, 5000))) / 5000 == pytest.approx(odds, abs=0.025)


@pytest.mark.parametrize("seat", [0, 1])
def test_an_audit_agrees_with_plain_value_iteration(seat):
    duel = Duel(1, left_first=True)
    agent, sign = Drawn(duel), (1, -1)[seat]
    played, hits = agent.probabilities(seat, (1, 1)), duel.frames.hits.astype(float)
    after = duel.frames.after.transpose(0, 2, 1) if seat else duel.frames.after

    def secured(values):
        ahead = np.where(hits.any(axis=1), sign * (hits[:, 1] - hits[:, 0]), values)
        return 0.99 * (played[:, None, :] @ ahead[after])[:, 0].min(axis=1)

    values = np.zeros(duel.layouts)
    for _ in range(80):
        values = secured(values)
    truth = sign * solution_of(duel).values[1, 1]
    audit = pp.audit(agent, seat="XO"[seat])
    assert audit.exploitability == pytest.approx(truth[0] - values[0], abs=1e-6)
    assert pp.best_response(agent, "XO"[seat]).score == pytest.approx(-values[0], abs=1e-6)
    table = audit.positions
    assert table.regret.to_numpy() == pytest.approx(truth - secured(truth), abs=1e-9)
    assert table.p_optimal[table.critical].mean() == pytest.approx(audit.critical_optimality)
    assert (table.p_optimal < 1).sum() == audit.faulty and table.value.tolist() == truth.tolist()
    assert audit.mistakes(1)[0].regret == table.regret[table.reachable].max()
    assert (audit.optimal, audit.sound, audit.unbeatable) == (False, False, False)


@pytest.mark.parametrize("game", ["duel", "duel:3:left-first"])
def test_perfect_play_cannot_be_exploited(game):
    audit = pp.audit("perfect", game)
    assert audit.exploitability < 1e-9 and audit.optimal and audit.sound
    assert audit.critical_optimality == 1


def test_perfect_is_even_among_safe_inputs_and_else_mixes():
    perfect, table = (
        pp.agent("perfect", "duel:1"),
        pp.audit("perfect", "duel:1", seat="X").positions,
    )
    safe = table.optimal_moves[0].split()
    assert perfect.move_probabilities() == pytest.approx(dict.fromkeys(safe, 1 / len(safe)))
    mixed = table.position[table.optimal_moves == ""]
    assert len(mixed) and all(len(perfect.move_probabilities(p)) > 1 for p in mixed[:5])


def test_the_best_response_collects_what_the_audit_promises():
    assert pp.match("rules", "best-response", game="duel:2").o_wins == pytest.approx(1)
    response = pp.best_response("rules", game="duel:2")
    assert response.score == pytest.approx(pp.audit("rules", "duel:2").exploitability)
    assert pp.match(response, "rules").x_wins == pytest.approx(1)


def test_a_strategy_that_gives_no_probabilities_is_refused():
    with pytest.raises(pp.InputError, match="sum to 1"):
        pp.audit(Always(Duel(1), punch=0.5))
    blind = Drawn(Duel(2))
    blind.sees_lives = False
    with pytest.raises(pp.InputError, match="same in every level"):
        pp.match(blind, "random")


def test_fairness_passes_fair_movement_and_finds_the_bug():
    fair, unfair = pp.fairness("duel"), pp.fairness("duel:10:left-first")
    assert (fair.fair, fair.unequal_positions, fair.unequal_frames) == (True, 0, 0)
    assert (unfair.fair, unfair.unequal_at_full_lives, unfair.value) == (False, 64, 0)
    assert (fair.positions, unfair.unequal_positions) == (497_400, 14_246)
    case, solution = unfair.smallest_position, pp.solve("duel:1:left-first")
    assert (case.x_value, case.o_value) == (
        solution.value(case.position),
        -solution.value(case.mirror),
    )
    assert case.favours == "O" and case.o_value > case.x_value + 0.1
