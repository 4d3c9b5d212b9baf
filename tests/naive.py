"""The plainest possible rules, minimax and odds, on strings, sharing no code with ours."""

from functools import cache


class Naive:
    def __init__(self, width=3, height=3, k=3, gravity=False, misere=False):
        self.width, self.height, self.k = width, height, k
        self.gravity, self.misere = gravity, misere
        self.start = "." * (width * height)
        self.lines = tuple(
            (row * width + column, max(1, down * width + right))  # first cell, and step
            for row in range(height)
            for column in range(width)
            for down, right in [(0, 1), (1, 0), (1, 1), (1, -1)]
            if row + (k - 1) * down < height and 0 <= column + (k - 1) * right < width
        )
        self.result, self.solve = cache(self.result), cache(self.solve)

    def has_line(self, board, mark):
        return any(board[first::step].startswith(mark * self.k) for first, step in self.lines)

    def mover(self, board):
        return "X" if board.count("X") == board.count("O") else "O"

    def result(self, board):
        """For the side that would move next; None while the game goes on."""
        if self.has_line(board, "O" if self.mover(board) == "X" else "X"):
            return 1 if self.misere else -1
        return None if "." in board else 0

    def children(self, board, mark=None):
        cells = [cell for cell, held in enumerate(board) if held == "."]
        landing = {cell % self.width if self.gravity else cell: cell for cell in cells}
        mark = mark or self.mover(board)
        return {m: board[:cell] + mark + board[cell + 1 :] for m, cell in sorted(landing.items())}

    def boards(self):
        found, layer = [], {self.start}
        while layer:
            found += sorted(layer)
            layer = {c for b in layer if self.result(b) is None for c in self.children(b).values()}
        return found

    def open_boards(self):
        return [board for board in self.boards() if self.result(board) is None]

    def solve(self, board):
        """(value, distance)."""
        if self.result(board) is not None:
            return self.result(board), 0
        options = [(-v, d + 1) for v, d in map(self.solve, self.children(board).values())]
        return max(options, key=lambda option: (option[0], -option[0] * option[1]))

    def optimal_moves(self, board):
        value = self.solve(board)[0]
        return [m for m, child in self.children(board).items() if -self.solve(child)[0] == value]

    def best_move(self, board):
        return self.optimal_moves(board)[0]

    def random(self, board):
        moves = self.children(board)
        return dict.fromkeys(moves, 1 / len(moves))

    def odds(self, x, o):
        """(X wins, draw, O wins) for functions from a board to {move: probability}."""

        @cache
        def odds(board):
            x_moves = self.mover(board) == "X"
            if (result := self.result(board)) is not None:
                return [int(result == (each if x_moves else -each)) for each in (1, 0, -1)]
            policy, children = (x if x_moves else o)(board), self.children(board)
            total = [0, 0, 0]
            total[2 if x_moves else 0] = 1 - sum(policy.values())  # a forfeit
            for move in filter(policy.get, policy):
                after = odds(children[move])
                total = [a + policy[move] * b for a, b in zip(total, after, strict=True)]
            return total

        return tuple(map(float, odds(self.start)))

    def worst_case_loss(self, policy, seat):
        @cache
        def loss(board):
            if (result := self.result(board)) is not None:
                return int(result == (-1 if self.mover(board) == seat else 1))
            children = self.children(board)
            if self.mover(board) != seat:
                return max(map(loss, children.values()))
            moves = {move: p for move, p in policy(board).items() if p}
            return 1 - sum(moves.values()) + sum(p * loss(children[m]) for m, p in moves.items())

        return float(loss(self.start))

    def reachable(self, policy, seat):
        """Every board that an opponent can lead the agent to, earliest first."""
        found, layer = [], {self.start}
        while layer:
            found += sorted(layer)
            layer = {
                child
                for board in layer
                if self.result(board) is None
                for move, child in self.children(board).items()
                if self.mover(board) != seat or policy(board).get(move)
            }
        return found


TICTACTOE = Naive()
GAMES = {
    "tictactoe": TICTACTOE,
    "misere": Naive(misere=True),
    "mnk:3x3:2": Naive(k=2),
    "mnk:4x2:3": Naive(4, 2, 3),
    "mnk:2x3:2": Naive(2, 3, 2),
    "mnk:1x5:2": Naive(1, 5, 2),
    "mnk:1x1:1": Naive(1, 1, 1),
    "misere:4x2:2": Naive(4, 2, 2, misere=True),
    "connect4:3x3:3": Naive(3, 3, 3, gravity=True),
    "connect4:4x3:3": Naive(4, 3, 3, gravity=True),
    "connect4:2x5:3": Naive(2, 5, 3, gravity=True),
    "connect4:1x4": Naive(1, 4, 4, gravity=True),
}
