"""Programs of many kinds, which all play by one rule: each adapter must make that rule's moves."""

from textwrap import dedent

import pytest
from one_rule import RULE, by_rule, job_of

from perfectplay.agents.adapters.programs.adapter import AdaptedProgram, Program
from perfectplay.agents.adapters.programs.finding import find
from perfectplay.support.errors import InputError

KINDS = {
    "a class alone, whose default level is the easiest": ("XO", """
        class Computer:
            def __init__(self, mark, level="easy"):
                self.mark, self.level = mark, level
            def get_move(self, board):
                if self.level == "hard":
                    return best(board, self.mark, "X" if self.mark == "O" else "O")
                return board.index(" ")
    """),
    "a mark whose parameter is named for the board": ("XO", """
        from enum import Enum
        class BoardValue(Enum):
            X, O, EMPTY = range(3)
        class Board:
            def __init__(self):
                self.values = [BoardValue.EMPTY] * 9
        class Player:
            def __init__(self, board_value: BoardValue):
                self.board_value = board_value
                is_o = self.board_value == BoardValue.O
                self.other_board_value = BoardValue.X if is_o else BoardValue.O
            def get_move(self, board: Board):
                i = best(board.values, self.board_value, self.other_board_value)
                board.values[i] = self.board_value
                board.values[i] = self.other_board_value
                board.values[i] = BoardValue.EMPTY
                return i
    """),
    "a function that plays a whole game against itself": ("XO", """
        def choose_slot(board, player):
            board[best(board, player, 3 - player)] = player
            return board
        def lets_go():
            board = [0] * 9
            while 0 in board:
                for player in [1, 2]:
                    board = choose_slot(board, player) if 0 in board else board
            return board
        print(lets_go())
    """),
    "a player, and the weak one that it is shown against": ("O", """
        class EasyPlayer:
            def get_move(self, board):
                return board.index(" ")
        class Player:
            def get_move(self, board):
                return best(board, "O", "X")
        def play(x_player, o_player):
            board, letter = [" "] * 9, "X"
            while " " in board:
                if letter == "O":
                    square = o_player.get_move(board)
                else:
                    square = x_player.get_move(board)
                board[square] = letter
                letter = "O" if letter == "X" else "X"
        if __name__ == "__main__":
            play(EasyPlayer(), Player())
    """),
    "a function alone, which reads the numbers of free cells": ("XO", """
        def best_move(board, mark):
            cells = [cell for row in board for cell in row]
            return int(cells[best(cells, mark, "X" if mark == "O" else "O")])
    """),
    "a textbook's game and state": ("XO", """
        class Game:
            def initial_state(self):
                return 0, {}
            def actions(self, state):
                return [(r, c) for r in (1, 2, 3) for c in (1, 2, 3) if (r, c) not in state[1]]
            def result(self, state, action):
                return 1 - state[0], {**state[1], action: state[0]}
        def random_player(game, state):
            return game.actions(state)[-1]
        def alpha_beta_search(state, game):
            cells = game.actions(game.initial_state())
            return cells[best([state[1].get(cell) for cell in cells], state[0], 1 - state[0])]
    """),
    "a global board": ("O", """
        board = [" "] * 9
        def computer():
            board[best(board, "O", "X")] = "O"
        while " " in board:
            board[int(input())] = "X"
            computer()
    """),
    "the computer starts, and writes O": ("X", """
        def main():
            board = ["-"] * 9
            while "-" in board:
                board[best(board, "O", "X")] = "O"
                board[int(input())] = "X"
        main()
    """),
    "a person says who starts": ("XO", """
        board = [" "] * 9
        turn = "computer" if input("May I start?") == "y" else "human"
        while " " in board:
            if turn == "human":
                board[int(input())] = "X"
                turn = "computer"
            else:
                board[best(board, "O", "X")] = "O"
                turn = "human"
    """),
    "a mark that is drawn, and the other that follows from it": ("XO", """
        import random
        class Game:
            def __init__(self, ai_player=None):
                self.board = [" "] * 9
                self.ai_player = ai_player or random.choice(["X", "O"])
                self.human_player = "O" if self.ai_player == "X" else "X"
            def best_move(self):
                return best(self.board, self.ai_player, self.human_player)
    """),
    "ten slots": ("O", """
        def think(slots):
            return best(slots[1:], "O", "X") + 1
        slots = ["#"] + [" "] * 9
        while True:
            slots[int(input())] = "X"
            slots[think(slots)] = "O"
    """),
    "numbered cells": ("O", """
        board = list(range(1, 10))
        while True:
            board[int(input()) - 1] = "X"
            number = board[best(board, "O", "X")]
            board[number - 1] = "O"
    """),
    "a dict": ("O", """
        board = {key: " " for key in range(1, 10)}
        def put(letter, key):
            board[key] = letter
        def bot():
            put("O", best(list(board.values()), "O", "X") + 1)
        while True:
            put("X", int(input()))
            bot()
    """),
    "rows of numbers, and a move with a score": ("O", """
        HUMAN, COMP = -1, 1
        grid = [[0] * 3 for _ in range(3)]
        def search(state, player):
            return [*divmod(best(sum(state, []), player, -player), 3), 0]
        while True:
            row, column = divmod(int(input()), 3)
            grid[row][column] = HUMAN
            row, column, score = search(grid, COMP)
            grid[row][column] = COMP
    """),
    "an array in an attribute": ("O", """
        import numpy as np
        class Game:
            def __init__(self):
                self.squares = np.zeros((3, 3), int)
            def reply(self):
                row, column = divmod(best(self.squares.ravel(), 2, 1), 3)
                self.squares[row, column] = 2
            def play(self):
                while True:
                    self.squares[int(input()), int(input())] = 1
                    self.reply()
        Game().play()
    """),
    "player objects, with enums for marks": ("O", """
        from enum import Enum
        class Mark(Enum):
            EMPTY, X, O = 0, 1, 2
        class Human:
            def __init__(self, mark): self.mark = mark
            def get_move(self, board): return int(input())
        class Computer:
            def __init__(self, mark): self.mark = mark
            def get_move(self, board): return best(board, self.mark, Mark.X)
        class Game:
            def __init__(self):
                self.board = [Mark.EMPTY] * 9
                self.players, self.current = [Human(Mark.X), Computer(Mark.O)], 0
            def play(self):
                while True:
                    player = self.players[self.current]
                    self.board[player.get_move(self.board)] = player.mark
                    self.current = 1 - self.current
        Game().play()
    """),
    "buttons": ("O", """
        import tkinter as tk
        def press(i):
            buttons[i].config(text="X")
            root.after(100, reply)
        def reply():
            buttons[best([button["text"] for button in buttons], "O", "X")].config(text="O")
        root = tk.Tk()
        buttons = [tk.Button(root, text="", command=lambda i=i: press(i)) for i in range(9)]
        root.mainloop()
    """),
    "a counter of moves": ("O", """
        board, moves = [" "] * 9, 0
        def computer():
            return best(board, "O", "X") if moves == 9 - board.count(" ") else board.index(" ")
        while moves < 9:
            board[int(input())] = "X"
            moves += 1
            board[computer()] = "O"
            moves += 1
    """),
    "levels": ("O", """
        def computer(board, level):
            return best(board, "O", "X") if level == "hard" else board.index(" ")
        board = [" "] * 9
        level = input("easy or hard?")
        while True:
            board[int(input())] = "X"
            board[computer(board, level)] = "O"
    """),
    "a function that nothing calls": ("XO", """
        def choose_move(board, player):
            cells = [cell for row in board for cell in row]
            return divmod(best(cells, player, "O" if player == "X" else "X"), 3)
    """),
    "a new board": ("O", """
        def computer(board):
            i = best(board, "O", "X")
            return board[:i] + "O" + board[i + 1:]
        board = "." * 9
        while True:
            i = int(input())
            board = board[:i] + "X" + board[i + 1:]
            board = computer(board)
    """),
}  # fmt: skip


def found_in(path, game="tictactoe", **given):
    """What was found, and its moves in the positions of its seats."""
    program, job = Program(path, path.parent), job_of(game)._replace(**given)
    found = find(program, job)
    agent, _ = AdaptedProgram(found.name, program, found.adapter, found.seats).load()
    probes = [probe for seat in found.seats for probe in job.probes[seat]]
    return found, {probe: agent(probe.position, probe.mark) for probe in probes}


def cell_of(move):
    return 3 * move[0] + move[1] if isinstance(move, tuple | list) else move


@pytest.mark.parametrize(("seats", "text"), KINDS.values(), ids=KINDS)
def test_the_adapter_makes_the_programs_moves_in_its_seats(write, seats, text):
    found, moves = found_in(write(RULE + dedent(text)))
    assert "".join("XO"[seat] for seat in found.seats) == seats
    assert [cell_of(move) for move in moves.values()] == list(map(by_rule, moves)), found.adapter


def test_a_swap_of_row_and_column_is_not_mended(write):
    path = write("""
        board = [[" "] * 3 for _ in range(3)]
        def pick():
            return next((c, r) for r in range(3) for c in range(3) if board[r][c] == " ")
        while True:
            board[int(input())][int(input())] = "X"
            row, column = pick()
            board[row][column] = "O"
    """)
    for probe, move in found_in(path)[1].items():
        row, column = divmod(probe.position.index("."), 3)
        swapped = 3 * column + row
        assert cell_of(move) == swapped or (move is None and swapped not in probe.legal)


@pytest.mark.parametrize("rows", ["range(4)", "range(3, -1, -1)"], ids=["first", "last"])
def test_the_floor_is_the_row_that_fills_first(write, rows):
    path = write(f"""
        grid = [[0] * 5 for _ in range(4)]
        def drop(column, piece):
            for row in {rows}:
                if grid[row][column] == 0:
                    grid[row][column] = piece
                    return
        def computer():
            def worth(column):
                stack = [grid[row][column] for row in {rows}]
                return stack[-1] == 0, stack[0] == 2
            return max(range(5), key=worth)
        while True:
            drop(int(input()), 1)
            drop(computer(), 2)
    """)
    for (position, mark, *_), move in found_in(path, "connect4:5x4")[1].items():
        assert move == max(range(5), key=lambda c: (position[c] == ".", position[15 + c] == mark))


def test_a_kaggle_submission_is_its_last_agent(write):
    path = write("""
        def first(obs, config): return obs.board.index(0)
        def last(obs, config): return max(c for c in range(config.columns) if not obs["board"][c])
    """)
    found, moves = found_in(path, "connect4:5x4")
    assert (found.name, found.seats) == ("last", (0, 1))
    assert all(move == max(probe.legal) for probe, move in moves.items())


def test_a_player_is_made_once_for_a_game(write):
    text = """
        made = []
        class Computer:
            def __init__(self):
                made.append(self)
                self.seen = []
            def choose(self, board):
                self.seen.append(len(made))
                return best(board, "O", "X") if len(set(self.seen)) == 1 else None
        def main():
            board, computer = [" "] * 9, Computer()
            while True:
                board[int(input())] = "X"
                board[computer.choose(board)] = "O"
        main()
    """
    path = write(RULE + dedent(text))
    found, moves = found_in(path)
    assert list(moves.values()) == list(map(by_rule, moves))
    agent, _ = AdaptedProgram("", Program(path, path.parent), found.adapter, found.seats).load()
    for position in ("X........", "X....O.X."):
        agent(position, "O")
    assert agent.args[0].made[-1].seen == [len(agent.args[0].made)] * 2


def test_a_player_that_ignores_the_board_is_audited_as_it_is(write):
    assert set(found_in(write("def move(board): return 4"))[1].values()) == {4}


def test_a_script_that_needs_no_person_shows_the_call(write):
    path = write(RULE + "def pick(game, sides):\n    return best(game.cells, *sides)")
    script = """
        from student import pick
        class Game:
            cells = None
        game = Game()
        game.cells = [" "] * 9
        if __name__ == "__main__":
            while " " in game.cells:
                game.cells[game.cells.index(" ")] = "X"
                game.cells[pick(game, ("O", "X"))] = "O"
    """
    write(script, "match.py")
    found, moves = found_in(path)
    assert "SCRIPT = 'match.py'" in found.adapter
    assert list(moves.values()) == list(map(by_rule, moves))


def test_a_seat_that_the_file_does_not_show_comes_from_its_script(write):
    path = write(RULE + 'def find_best_move(board):\n    return best(board, "X", "O")')
    assert found_in(path)[0].notes[-1].startswith("Nothing in student.py shows who starts")
    script = """
        import streamlit as st
        from student import find_best_move
        if "board" not in st.session_state:
            st.session_state.board = [" "] * 9
        for i in range(9):
            if st.button(st.session_state.board[i], key=i):
                st.session_state.board[i] = "O"
                if " " in st.session_state.board:
                    st.session_state.board[find_best_move(st.session_state.board)] = "X"
    """
    write(script, "app.py")
    found, moves = found_in(path)
    assert found.seats == (1,)
    assert list(moves.values()) == list(map(by_rule, moves))


def test_a_script_that_explores_does_not_stand_for_the_player(write):
    path = write(RULE + "def pick(game, sides):\n    return best(game.cells, *sides)")
    script = """
        import random
        from student import pick
        class Game:
            cells = None
        game = Game()
        game.cells = [" "] * 9
        if __name__ == "__main__":
            while " " in game.cells:
                free = [i for i in range(9) if game.cells[i] == " "]
                move = random.choice(free) if random.random() < 0.2 else pick(game, ("O", "X"))
                game.cells[move] = "O"
    """
    write(script, "samples.py")
    with pytest.raises(InputError, match="Finish this adapter"):
        found_in(path)


def test_a_scripts_own_textbook_player_does_not_stand_for_the_files(write):
    path = write("def choose_move(game, state, weights): return max(state, key=weights.get)")
    script = """
        import student
        class Game:
            initial = ()
            def actions(self, state): return [i for i in range(9) if i not in state]
            def result(self, state, action): return (*state, action)
        def first_player(game, state): return game.actions(state)[0]
    """
    write(script, "main.py")
    with pytest.raises(InputError, match="Finish this adapter"):
        found_in(path)


def test_a_given_seat_overrides_the_programs_own(write):
    found, moves = found_in(write(RULE + dedent(KINDS["a global board"][1])), seats=(0,))
    assert found.seats == (0,)
    assert list(moves.values()) == list(map(by_rule, moves))


def test_a_given_board_binds_the_search(write):
    with pytest.raises(InputError, match="Finish this adapter"):
        found_in(write(RULE + dedent(KINDS["a global board"][1])), board="grid")


REFUSED = {
    "get_move never uses minimax; set its level": """
        def minimax(cells):
            return sum(minimax(cells[1:]) for _ in cells[:1])
        def get_move(board, clever=False):
            return minimax(board) if clever else board.index(" ")
    """,
    "imports tensorflight, which is not installed": """
        import tensorflight as tf
        def get_action(grid):
            return tf.argmax(grid)
    """,
    "reads table.pkl, which is not there": """
        import pandas as pd
        if __name__ == "__main__":
            table, board = pd.read_pickle("table.pkl"), [" "] * 9
            while True:
                board[int(input())] = "X"
                board[table[str(board)]] = "O"
    """,
    "No computer player was found": """
        board, turn = [" "] * 9, "X"
        while " " in board:
            board[int(input())] = turn
            turn = "O" if turn == "X" else "X"
    """,
    r"(?s)play differently \(\w+ and \w+\)\. Which do you mean.*def move.*\nor\n.*def move": """
        def ada(board): return board.index(" ")
        def ben(board): return max(i for i in range(9) if board[i] == " ")
    """,
    "is 4x4; name its game, as in --game mnk:4x4:4": """
        board = [[" "] * 4 for _ in range(4)]
        def computer():
            return next((r, c) for r in range(4) for c in range(4) if board[r][c] == " ")
        while True:
            board[int(input())][int(input())] = "X"
            row, column = computer()
            board[row][column] = "O"
    """,
    "(?s)it depends on weights.*Finish this adapter": """
        def choose_move(board, weights):
            return max((i for i in range(9) if board[i] == " "), key=weights.get)
    """,
}


@pytest.mark.parametrize(
    ("cause", "text"),
    REFUSED.items(),
    ids=["level", "library", "file", "two people", "two players", "size", "parameter"],
)
def test_a_miss_is_a_question_or_a_refusal(write, cause, text):
    with pytest.raises(InputError, match=cause):
        found_in(write(text))
