"""The course's notebook, run in a Jupyter kernel."""

from pathlib import Path

import pytest

LAB = Path(__file__).parents[1] / "examples" / "course" / "lab.ipynb"
ANSWER = """
def mine(position):
    me, other = "XO" if position.count(".") % 2 else "OX"

    def after(board, cell, mark):
        return board[:cell] + mark + board[cell + 1 :]

    def is_safe(cell):
        board = after(position, cell, me)
        replies = completing(board, me) or [c for c in range(9) if board[c] == "."]
        return all(len(set(completing(after(board, c, other), other))) < 2 for c in replies)

    free = [cell for cell in (4, 0, 2, 6, 8, 1, 3, 5, 7) if position[cell] == "."]
    urgent = completing(position, me) + completing(position, other)
    return [*urgent, *filter(is_safe, free), *free][0]
"""


def test_the_lab_shows_what_its_text_says_and_its_exercise_can_be_done(tmp_path):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    notebook = nbformat.read(LAB, as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    exercise = next(cell.source for cell in cells if cell.source.startswith("def mine"))
    answered = nbformat.v4.new_code_cell(ANSWER + exercise.partition("\n\n\n")[2])
    notebook.cells.append(answered)
    nbclient.execute(notebook, cwd=str(tmp_path), startup_timeout=600)
    install, truth, odds, audit, faults, unmended, table, plot, teachers = (
        cell.outputs for cell in cells
    )
    assert install == []
    assert "4: (0, 8)" in truth[-1].data["text/plain"]
    assert "loses 1.27%" in printed(odds)
    assert "Can be beaten as O" in audit[-1].data["text/html"]
    assert faults[-1].data["text/plain"].count("fork") == 7
    assert printed(unmended).startswith("Unbeatable: False. Faulty positions: 215.")
    assert table[-1].data["text/plain"].split()[-2:] == ["True", "True"]
    assert "image/png" in plot[-1].data
    assert "perfect 0.667754 3020.0" in " ".join(teachers[-1].data["text/plain"].split())
    assert printed(answered.outputs).startswith("Unbeatable: True.")


def printed(outputs):
    return "".join(output.text for output in outputs if output.get("name") == "stdout")
