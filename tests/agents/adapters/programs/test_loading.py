"""A program's definitions are loaded, and its game is not."""

import json
import sys

import pytest

from perfectplay.agents.adapters.programs.loading import load_program
from perfectplay.support.errors import InputError

GAMES = {
    "loop": "while True:\n    move(input())",
    "call": "def main():\n    while True:\n        move(input())\nmain()",
    "guard": "if __name__ == '__main__':\n    ORDER.clear()",
    "catching": "while True:\n    try:\n        int(input())\n    except:\n        pass",
    "tkinter": "from tkinter import *\nroot = Tk()\nButton(root).grid(row=0)\nroot.mainloop()",
    "pygame": "import pygame\npygame.init()\nwhile True:\n    for e in pygame.event.get(): pass",
    "exit": "import sys\nsys.exit()",
    "broken demonstration": "print(move(missing))",
    "unused import": "import a_library_that_nobody_has",
}


@pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
def test_definitions_on_both_sides_of_a_game_are_loaded(write, game):
    path = write(f"ORDER = [4]\ndef move(b): return ORDER + LATER\n{game}\nLATER = [0]\n")
    assert load_program(path, "move").move("") == [4, 0]
    assert "pygame" not in sys.modules


def test_training_is_run(write):
    path = write("""
        table = {}
        def train():
            for episode in range(3):
                table[episode] = episode
                print(episode)
        def move(board): return len(table)
        train()
    """)
    assert load_program(path, "move").move("") == 3


def test_a_neighbour_is_loaded_without_its_game(write):
    write("CENTRE = 4\nwhile True:\n    input()", "rules_of_mine.py")
    path = write("from rules_of_mine import CENTRE\ndef move(board): return CENTRE")
    assert load_program(path, "move").move("") == 4


def test_a_notebook_runs_without_its_magics(write):
    cells = [
        ("markdown", "# Not code"),
        ("code", "!pip install nothing\n%matplotlib inline\nCENTRE = 3"),
        ("code", "%%bash\nls"),
        ("code", "some words in a code cell"),
        ("code", "%%time\nCENTRE += 1\ndef move(board): return CENTRE"),
    ]
    notebook = {"cells": [{"cell_type": kind, "source": [text]} for kind, text in cells]}
    assert load_program(write(json.dumps(notebook), "student.ipynb"), "move").move("") == 4


def test_python_2_divides_as_it_did(write):
    path = write("print 'Hello'\ndef move(board): return [i / 3 for i in xrange(3, 5)]")
    assert load_program(path, "move").move("") == [1, 1]


@pytest.mark.parametrize(
    ("text", "name", "cause"),
    [
        ("T = open('lost.pkl')\ndef move(b): return T[b]", "student.py", "FileNotFoundError"),
        ("import absent\ndef move(b): return absent.move(b)", "student.py", "ModuleNotFoundError"),
        ("def move(b) return 0", "student.py", "SyntaxError"),
        ("{}", "student.ipynb", "not a Jupyter notebook"),
        (
            "T = {}\ndef move(b): return T[b]\ndef main():\n    T['.'] = 1\n    input()\nmain()",
            "student.py",
            "fills T in code that also plays the game",
        ),
    ],
)
def test_what_the_player_needs_and_lacks_is_reported(write, text, name, cause):
    with pytest.raises(InputError, match=cause):
        load_program(write(text, name), "move")


def test_for_an_adapter_it_neither_sleeps_nor_overwrites(write):
    saved = write("learned", "table.txt")
    path = write("""
        import os, time
        time.sleep(10_000)
        with open("table.txt", "w") as file:
            file.write("new")
        with open("table.txt") as file:
            TABLE = file.read()
        os.remove("table.txt")
    """)
    assert load_program(path).TABLE == "new"
    assert saved.read_text() == "learned"


def test_a_game_of_the_computer_against_itself_is_not_played(write):
    path = write("""
        def free(board):
            found = []
            found.extend(i for i in range(9) if board[i] == " ")
            return found
        def game_is_over(board):
            return not free(board)
        board = [" "] * 9
        while not game_is_over(board):
            board[free(board)[0]] = "X"
            print(board)
    """)
    assert load_program(path).board == [" "] * 9


def test_an_adapter_can_name_the_enums_of_the_modules_beside_it(write):
    write("import enum\nMark = enum.Enum('Mark', 'X O')", "marks.py")
    assert load_program(write("import marks")).Mark.O.value == 2


@pytest.mark.parametrize("step", ["ORDER.append(0)", "add_to(ORDER)"])
def test_a_table_that_is_filled_until_it_is_full_is_loaded(write, step):
    path = write(f"""
        ORDER = []
        def add_to(table):
            table.append(0)
        def is_full():
            return len(ORDER) == 9
        while not is_full():
            {step}
            print(ORDER)
    """)
    assert load_program(path).ORDER == [0] * 9
