"""Judge an agent's play in each position against the solution."""

import numpy as np

from perfectplay.agents.policy import Answers
from perfectplay.solver.games.base import Game
from perfectplay.solver.games.lines import LineGame
from perfectplay.solver.graphs.base import Block
from perfectplay.solver.minimax import move_scores
from perfectplay.solver.oracle import ILLEGAL, WIN
from perfectplay.support.arrays import Array
from perfectplay.support.jit import helper, simple_kernel

MOTIFS = ("missed-win", "missed-block", "missed-fork", "allowed-fork", "deep", "failure")
MISTAKES = ("win-to-draw", "win-to-loss", "draw-to-loss")
FAILURE = len(MISTAKES)  # in place of a mistake
NONE = -1

JUDGEMENT = np.dtype(
    [
        ("p_optimal", "f8"),
        ("p_slow", "f8"),
        ("regret", "f8"),
        ("critical", "?"),
        # These describe the likeliest way not to play optimally, and are NONE if there is none.
        ("mistake", "i1"),
        ("motif", "i1"),
        ("wrong_move", "i2"),  # its column; NONE for a failure too
    ],
    align=True,
)


def motifs_of(game: Game) -> tuple[str, ...]:
    """Only a game of lines has forks."""
    return tuple(m for m in MOTIFS if isinstance(game, LineGame) or not m.endswith("fork"))


def judge(block: Block, answers: Answers) -> Array:
    """[node]: a JUDGEMENT."""
    judged = np.empty(len(block), JUDGEMENT)
    forks = isinstance(block.game, LineGame)
    _judge(move_scores(block), answers.probabilities, answers.failure, forks, judged)
    return judged


@helper
def _motif(best: int, played: int, forks: bool) -> int:
    """From the score of the best move, and that of a wrong one."""
    if best == WIN - 1:
        return 0
    if played == 2 - WIN:
        return 1
    if forks and best == WIN - 3:
        return 2
    return 3 if forks and played == 4 - WIN else 4


@simple_kernel
def _judge(scores: Array, probabilities: Array, failure: Array, forks: bool, judged: Array) -> None:
    for row in range(len(scores)):
        best = ILLEGAL
        for move in range(scores.shape[1]):
            best = max(best, scores[row, move])
        value = (best > 0) - (best < 0)
        good, slow, bad, regret = 0.0, 0.0, failure[row], failure[row] * (value + 1)
        critical = False
        # A tie goes to the lower score. That is the costliest move, and the same in every image.
        wrong, wrong_p, wrong_score = NONE, failure[row], ILLEGAL
        for move in range(scores.shape[1]):
            p, score = probabilities[row, move], scores[row, move]
            lost = (value - ((score > 0) - (score < 0))) * (score != ILLEGAL)
            critical |= lost > 0
            good += p * (lost == 0)
            bad += p * (lost > 0)
            slow += p * ((score > 0) & (score < best))
            regret += p * lost
            if (lost > 0) & ((p > wrong_p) | ((p == wrong_p) & (score < wrong_score))):
                wrong, wrong_p, wrong_score = move, p, score

        out = judged[row]
        out.p_optimal = good / (good + bad) if good else 0.0  # exactly 1 if nothing is bad
        out.p_slow, out.regret, out.critical, out.wrong_move = slow, regret, critical, wrong
        out.mistake = out.motif = NONE
        if wrong != NONE:
            out.mistake = 0 if wrong_score == 0 else 2 - value
            out.motif = _motif(best, wrong_score, forks)
        elif bad > 0:
            out.mistake, out.motif = FAILURE, len(MOTIFS) - 1
