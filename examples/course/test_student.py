"""A student's own tests. Run them with: pytest examples/course/test_student.py"""

from hypothesis import given, settings
from student import minimax, terminal, winner

from perfectplay.testing import assert_optimal, assert_rules, assert_takes_wins, positions


def test_my_rules_are_right():
    assert_rules(winner, terminal, style="cs50")


def test_my_agent_is_perfect():
    assert_optimal(minimax, style="cs50")
    assert_takes_wins(minimax, style="cs50")


@settings(deadline=None)  # a search may be slow the first time
@given(positions())
def test_my_agent_leaves_the_board_alone(position):
    board = [[None if cell == "." else cell for cell in position[i : i + 3]] for i in (0, 3, 6)]
    before = [row.copy() for row in board]
    minimax(board)
    assert board == before
