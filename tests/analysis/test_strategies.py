import pytest
from hypothesis import Phase, find, given, settings
from hypothesis import strategies as st

import perfectplay as pp
from naive import GAMES, TICTACTOE, Naive
from perfectplay.testing import assert_legal, games, policies, positions, symmetries

FOUR = Naive(4, 4, 4)


def marks(position):
    return len(position) - position.count(".")


@pytest.mark.parametrize("name", GAMES)
@settings(max_examples=20)
@given(st.data())
def test_positions_have_a_move_due_and_games_run_to_their_end(name, data):
    naive = GAMES[name]
    assert naive.result(data.draw(positions(name))) is None
    board = naive.start
    for move in data.draw(games(name)):
        assert naive.result(board) is None
        board = naive.children(board)[move]
    assert naive.result(board) is not None


@given(
    positions(seat="o", value=-1),
    positions(ply=range(5, 8), critical=False),
    positions(terminal=True, value=0),
    positions(ply=2, value=1, critical=True),
)
def test_each_condition_holds(lost, calm, drawn, early):
    assert (
        TICTACTOE.mover(lost) == "O"
        and TICTACTOE.solve(lost)[0] == -1
        and TICTACTOE.result(lost) is None
    )
    assert 5 <= marks(calm) <= 7 and TICTACTOE.optimal_moves(calm) == list(TICTACTOE.children(calm))
    assert TICTACTOE.result(drawn) == 0
    assert marks(early) == 2 and TICTACTOE.solve(early)[0] == 1


def draw_until(strategy, count):
    """The first so many different values. `find` raises an error if they never come."""
    seen, patience = set(), settings(max_examples=20_000, phases=[Phase.generate])
    find(strategy, lambda value: seen.add(value) or len(seen) >= count, settings=patience)
    return seen


def test_every_position_of_a_kind_can_be_drawn_and_all_plies_are():
    assert draw_until(positions(ply=2), 72) == {b for b in TICTACTOE.boards() if marks(b) == 2}
    plies = set()

    @settings(max_examples=400)
    @given(positions("mnk:4x4:4"))
    def collect(position):
        plies.add(marks(position))

    collect()
    assert plies == set(range(16))


def test_conditions_that_nothing_meets_are_an_error():
    with pytest.raises(pp.InputError, match="No position"):
        positions(ply=1, seat="X")


def test_a_failing_property_shrinks_to_few_moves():
    solution = pp.solve("mnk:4x4:4")
    assert marks(find(positions(), lambda p: p.index(".") not in TICTACTOE.optimal_moves(p))) == 1
    assert marks(find(positions("mnk:4x4:4"), lambda p: p[5] == "O")) == 2
    assert (
        marks(
            find(positions("mnk:4x4:4"), lambda p: solution.distance(p) == 1 and solution.value(p))
        )
        <= 8
    )
    assert len(find(games(), lambda moves: len(moves) % 2 == 0)) == 6
    assert find(policies(), lambda agent: True).share == 0


@given(
    positions("mnk:4x4:4", value=1, ply=6) | positions("mnk:4x4:4", critical=True, seat="O"),
    games("mnk:4x4:4"),
    symmetries("mnk:4x4:4"),
    policies("mnk:4x4:4"),
)
def test_no_health_check_trips_on_4x4(position, moves, symmetry, agent):
    solution = pp.solve("mnk:4x4:4")
    assert solution.optimal_moves(symmetry(position)) == sorted(
        map(symmetry.move, solution.optimal_moves(position))
    )
    final = solution.game.replay(moves)[-1]
    assert FOUR.result(final) is not None
    assert solution.game.replay(map(symmetry.move, moves))[-1] == symmetry(final)
    assert sum(agent.move_probabilities(position).values()) == pytest.approx(1)


@settings(max_examples=30)
@given(policies(), policies())
def test_what_must_hold_for_any_policies(agent, opponent):
    assert_legal(agent)
    audit = pp.audit(agent)
    assert pp.match(agent, opponent).o_wins <= audit.seats["X"].worst_case_loss + 1e-12
    assert audit.unbeatable or not audit.optimal
    assert audit.optimal or agent.share
