"""Programs whose turn cannot be read from their text: their own game must give the rule's moves."""

from textwrap import dedent

import pytest
from one_rule import RULE, by_rule, job_of

import perfectplay as pp
from perfectplay.agents.adapters.programs.adapter import AdaptedProgram, Program
from perfectplay.agents.adapters.programs.adapting import game_of
from perfectplay.agents.adapters.programs.finding import find
from perfectplay.agents.adapters.programs.playing.played import played
from perfectplay.support.errors import InputError

WON = """
def won(cells):
    return any(cells[a] == cells[b] == cells[c] in ("X", "O") for a, b, c in LINES)
"""

GAMES = {
    "any answer but one lets the computer start": ("XO", """
        board = [" "] * 9
        if input("Type Z to start: ") != "Z":
            board[best(board, "#", "@")] = "#"
        while True:
            board[int(input())] = "@"
            board[best(board, "#", "@")] = "#"
    """),
    "a search that its opening has left in a table": ("XO", """
        from itertools import combinations
        table = {}
        def solve(cells):
            for size in range(5) if not cells else ():
                table.update(dict.fromkeys(combinations(range(9), size), 0))
                solve("done")
        def reply(board):
            if not table:
                solve("")
            board[best(board, "O", "X")] = "O"
        board = [" "] * 9
        if input("Do you start? (y/n) ") == "n":
            reply(board)
        while True:
            board[int(input())] = "X"
            reply(board)
    """),
    "a default search, and a slow opening among many settings": ("XO", """
        import tkinter as tk
        def search(depth):
            return sum(search(depth - 1) for _ in range(2) if depth)
        def reply():
            cells = [button["text"] for button in buttons]
            search(15 if not any(cells) else 1)
            i = best(cells, "O", "X") if kind.get() == "pruned" else cells.index("")
            buttons[i].config(text="O")
        def click(i):
            buttons[i].config(text="X")
            reply()
        def start():
            menu.destroy()
            buttons.extend(tk.Button(root, text="", command=lambda i=i: click(i)) for i in range(9))
            if first.get() == "AI":
                reply()
        root, buttons = tk.Tk(), []
        menu, kind, first = tk.Frame(root), tk.StringVar(value="pruned"), tk.StringVar(value="")
        tk.Radiobutton(menu, text="Minimax", variable=kind, value="plain")
        tk.Radiobutton(menu, text="AI first", variable=first, value="AI")
        tk.Button(menu, text="Start", command=start)
        for _ in range(6):
            tk.Checkbutton(menu, text="Frill", variable=tk.IntVar())
        root.mainloop()
    """),
    "nine variables, and a row and a column": ("O", """
        a1 = a2 = a3 = b1 = b2 = b3 = c1 = c2 = c3 = " "
        NAMES = [row + column for row in "abc" for column in "123"]
        def ask(prompt):
            return input(prompt).lower()
        while True:
            globals()[ask("Row? ") + ask("Column? ")] = "X"
            globals()[NAMES[best([a1, a2, a3, b1, b2, b3, c1, c2, c3], "O", "X")]] = "O"
    """),
    "menus for a name, a level and who starts": ("XO", """
        def main():
            input("Your name? ")
            print("1. Hard  2. Easy  3. Quit")
            level = input("> ")
            starts = input("Do you start? (y/n) ") == "y"
            board = [" "] * 9
            for turn in range(9):
                if (turn % 2 == 0) == starts:
                    board[int(input()) - 1] = "X"
                else:
                    board[best(board, "O", "X") if level == "1" else board.index(" ")] = "O"
        main()
    """),
    "odd keys, a list of free cells and a counter": ("O", """
        board = {10 * r + c: {"mark": None} for r in (1, 2, 3) for c in (1, 2, 3)}
        free, count = list(board), 0
        def put(key, mark):
            global count
            board[key]["mark"] = mark
            free.remove(key)
            count += 1
        while True:
            put(int(input()), "X")
            cells = [cell["mark"] for cell in board.values()]
            assert len(free) == 9 - count == cells.count(None)
            put(list(board)[best(cells, "O", "X")], "O")
    """),
    "rows, of which a loop has left one in a variable": ("O", """
        row = None
        board = [[" "] * 3 for _ in range(3)]
        while True:
            for row in board:
                print(row)
            r, c = map(int, input().split(","))
            board[r][c] = "X"
            r, c = divmod(best(sum(board, []), "O", "X"), 3)
            board[r][c] = "O"
    """),
    "other code for each round": ("O", """
        board = [" "] * 9
        def round_(taken):
            board[int(input())] = "X"
            assert 9 - board.count(" ") == taken
            board[best(board, "O", "X")] = "O"
        round_(1)
        round_(3)
        round_(5)
        round_(7)
    """),
    "a toss, and a board that is wiped at the end": ("XO", """
        import random
        def play():
            board, is_mine = "." * 9, random.random() < 0.5
            while "." in board and not won(board):
                i = best(board, "O", "X") if is_mine else int(input())
                board = board[:i] + "XO"[is_mine] + board[i + 1:]
                is_mine = not is_mine
                print(board)
            board = "." * 9
        play()
    """),
    "a window with a list of levels, closures, and a wipe": ("O", """
        import tkinter as tk
        def build(root):
            level, is_busy = tk.StringVar(value="Easy"), False
            tk.OptionMenu(root, level, "Easy", "Hard")
            def reply():
                nonlocal is_busy
                cells = [button["text"] for button in buttons]
                i = best(cells, "O", "X") if level.get() == "Hard" else cells.index("")
                buttons[i].config(text="O", state="disabled")
                is_busy = False
                for button in buttons * won([button["text"] for button in buttons]):
                    button.config(text="", state="normal")
            def click(i):
                nonlocal is_busy
                if not is_busy:
                    buttons[i].config(text="X", state="disabled")
                    is_busy = True
                    root.after(300, reply)
            buttons = [tk.Button(root, text="", command=lambda i=i: click(i)) for i in range(9)]
        root = tk.Tk()
        build(root)
        root.mainloop()
    """),
    "a loop of events, with a menu": ("O", """
        import pygame
        screen = pygame.display.set_mode((300, 400))
        start, board, is_on = pygame.Rect(100, 320, 60, 20), [0] * 9, False
        while True:
            for event in pygame.event.get():
                if event.type == pygame.MOUSEBUTTONDOWN:
                    x, y = event.pos
                    if not is_on:
                        is_on = start.collidepoint(event.pos)
                    elif y < 300:
                        board[y // 100 * 3 + x // 100] = 1
            if board.count(1) > board.count(2):
                board[best(board, 2, 1)] = 2
    """),
    "Python 2": ("O", """
        board = [" "] * 9
        while True:
            print "Your move",
            try:
                board[input()] = "X"
            except IndexError, error:
                raise SystemExit, "no such cell"
            cells = map(lambda (i, cell): cell, enumerate(board))
            board[best(cells, "O", "X") * 2 / 2] = "O"
    """),
}  # fmt: skip


def assert_plays_by_rule(program, adapter, seats):
    agent, _ = AdaptedProgram("", program, adapter, seats).load()
    probes = [probe for seat in seats for probe in job_of("tictactoe").probes[seat]]
    assert [agent(p.position, p.mark) for p in probes] == list(map(by_rule, probes)), adapter
    return agent


@pytest.mark.parametrize(("seats", "text"), GAMES.values(), ids=GAMES)
def test_the_game_gives_the_programs_moves_in_its_seats(write, seats, text):
    path = write(RULE + WON + dedent(text))
    program = Program(path, path.parent)
    game = played(program, job_of("tictactoe"))
    assert "".join("XO"[seat] for seat in game.seats) == seats
    agent = assert_plays_by_rule(program, game.adapter(), game.seats)
    assert "X" not in seats or agent("." * 9, "X") == 5


PLAYER = """
class Player:
    def __init__(self, rules, foe):
        self.rules, self.foe = rules, foe
    def choose(self, game):
        return best(game.cells, self.rules.other(self.foe), self.foe)
"""
SCRIPT = """
    from engine.player import Player
    class Game:
        def __init__(self):
            self.cells = ["-"] * 9
        def other(self, mark):
            return "#" if mark == "@" else "@"
    if __name__ == "__main__":
        game = Game()
        while True:
            game.cells[int(input())] = "@"
            game.cells[Player(game, "@").choose(game)] = "#"
"""


def test_a_script_above_the_file_starts_its_game(write, tmp_path):
    (tmp_path / "engine").mkdir()
    path = write(RULE + PLAYER, "engine/player.py")
    write(SCRIPT, "start.py")
    program = Program(path, path.parent)
    found = find(program, job_of("tictactoe"))
    assert (found.name, found.seats) == ("choose", (1,))
    assert "Its game is started by start.py." in found.notes
    assert_plays_by_rule(program, found.adapter, found.seats)


def test_the_game_corrects_a_reading_of_the_file_alone(write):
    """The script hands the computer the person's mark, which is a bug to be reported."""
    text = 'def choose_move(board, mark):\n    return best(board, mark, "XO".replace(mark, ""))'
    path = write(RULE + text)
    script = """
        from student import choose_move
        board = [" "] * 9
        while True:
            board[int(input())] = "X"
            board[choose_move(board, "X")] = "O"
    """
    write(script, "start.py")
    found = find(Program(path, path.parent), job_of("tictactoe"))
    agent, _ = AdaptedProgram("", Program(path, path.parent), found.adapter, found.seats).load()
    assert (found.seats, agent("XX.OO.X..", "O")) == ((1,), 2)


def test_a_search_that_only_training_uses_is_not_missed(write):
    library = """
        def minimax(cells):
            return sum(minimax(cells[:i]) for i in range(len(cells)))
        def practise():
            return minimax("...")
        if __name__ == "__main__":
            practise()
    """
    write(RULE.replace("best", "pick") + dedent(library), "library.py")
    text = GAMES["nine variables, and a row and a column"][1]
    path = write("from library import pick\n" + dedent(text).replace("best", "pick"))
    program = Program(path, path.parent)
    assert_plays_by_rule(program, find(program, job_of("tictactoe")).adapter, (1,))


def test_columns_with_heights_are_connect_four_by_the_script(write):
    path = write("def pick(heights): return heights.index(min(heights))")
    script = """
        from student import pick
        board, heights = [[0] * 6 for _ in range(7)], [0] * 7
        def drop(column, piece):
            board[column][heights[column]] = piece
            heights[column] += 1
        while True:
            drop(int(input()) - 1, 1)
            drop(pick(heights), 2)
    """
    write(script, "start.py")
    assert game_of(path) == "connect4"
    program = Program(path, path.parent)
    agent, _ = AdaptedProgram("", program, find(program, job_of("connect4")).adapter, (1,)).load()
    assert agent("." * 35 + "XO.X...", "O") == 2


def test_a_player_that_goes_by_the_order_of_moves_is_refused(write):
    path = write("""
        board, history = [" "] * 9, []
        while True:
            history.append(int(input()))
            board[history[-1]] = "X"
            free = [i for i in range(9) if board[i] == " "]
            board[free[(history[0] + 2 * history[-1]) % len(free)]] = "O"
    """)
    with pytest.raises(InputError, match="may depend on the order of the moves"):
        find(Program(path, path.parent), job_of("tictactoe"))


@pytest.mark.parametrize("order", [[0, 8, 1], [4, 3, 1], [8, 0, 1]])
def test_a_slip_after_one_order_of_moves_is_not_lost(write, order):
    path = write(RULE + WON + dedent(f"""
        board, history = [" "] * 9, []
        def computer_move():
            return best(board, "O", "X") if history != {order} else None
        while True:
            history.append(cell := int(input()))
            board[cell] = "X"
            if (move := computer_move()) is None:
                move = [i for i in range(9) if board[i] == " "][-1]
            board[move] = "O"
    """))  # fmt: skip
    with pytest.raises(InputError, match=r"order of the moves|as it did in a real game"):
        find(Program(path, path.parent), job_of("tictactoe"))


def test_a_game_cannot_delete_a_file(write):
    kept = write("", "table.txt")
    path = write("import pathlib\ninput('Reset? (y/n)')\npathlib.Path('table.txt').unlink()")
    assert played(Program(path, path.parent), job_of("tictactoe")) is None
    assert kept.exists()


def test_a_game_is_proved_with_its_toss_and_its_draws(write):
    write("""
        import functools, random
        LINES = "012 345 678 036 147 258 048 246".split()
        @functools.cache
        def value(cells, mark):  # for the side that has just put down its mark
            if any(all(cells[int(i)] == mark for i in line) for line in LINES):
                return 1
            return -max(values(cells, "XO"[mark == "X"]).values(), default=0)
        def values(cells, mark):
            free = [i for i in range(9) if cells[i] == " "]
            return {i: value(cells[:i] + mark + cells[i + 1:], mark) for i in free}
        a1 = a2 = a3 = b1 = b2 = b3 = c1 = c2 = c3 = " "
        NAMES = [row + column for row in "abc" for column in "123"]
        if random.randint(0, 1):
            globals()[random.choice(["a1", "b2"])] = "O"
        while True:
            globals()[input()] = "X"
            found = values(a1 + a2 + a3 + b1 + b2 + b3 + c1 + c2 + c3, "O")
            globals()[NAMES[max(found, key=found.get)]] = "O"
    """)
    audit = pp.audit("student.py")
    assert "OwnGame" in audit.adapter
    assert {name: seat.optimal for name, seat in audit.seats.items()} == {"X": True, "O": True}
