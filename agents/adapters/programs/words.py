"""What programmers' names usually mean. Names only ever choose among readings that fit."""

import re
from collections.abc import Set
from functools import cache


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


BOARD = vocabulary(
    """board boards gameboard grid state cells squares field matrix position slots spots brd b
    tablero tabuleiro plateau grille brett plansza boxes tiles buttons"""
)
COMPUTER = vocabulary("ai comp computer cpu bot machine pc robot agent ia com aiplayer")
HUMAN = vocabulary("human user opp opponent enemy other rival foe person hu oppo adversary")
MARK = vocabulary(
    """mark marker letter symbol smbl sym sign piece token player side turn color colour char disc
    chip"""
)
TURN = vocabulary("turn turns current cur curr active whose next mover first starts starter go")
LEVEL = vocabulary("difficulty level diff dificultad lvl skill")
FREE = vocabulary("available free empty legal valid possible remaining open actions moves")
SCORE = vocabulary("score value val eval evaluation utility reward")
TALLY = vocabulary("wins losses draws ties results stats score scores count counter nodes")
RESET = vocabulary("init reset restart new start setup clear create again replay")
SWITCH = vocabulary("switch toggle swap change flip next alternate")
CHECK = vocabulary("check is has print display show render evaluate")
OVER = vocabulary("over running done finished end ended winner won playing run mode gamemode")
BLANK = vocabulary("empty blank none free")
LEARNING = vocabulary("train training")
TRAINING = vocabulary("train training learn simulate simulation test tests benchmark evaluate")
LABEL = vocabulary("label lbl status message msg title info result")
FIELD = vocabulary(
    "position score move index value state bg fg row col font image command relief color background"
)
MOVE = vocabulary("move pos row col column index cell square spot action")
HANDLER = vocabulary("on click clicked press pressed event handle route")
SEARCH = vocabulary("minimax minmax negamax alphabeta mcts best")
ALGORITHMS = vocabulary("minimax minmax negamax alphabeta alpha pruning mcts")
ENDING = vocabulary("over terminal winner won full")
NO_MOVE = vocabulary("depth size level difficulty name game board self")
SIZE = vocabulary("row rows col cols column columns width height w h size")
WEAK = vocabulary("random rand easy dumb naive simple medium normal beginner stupid weak")
MIDDLING = vocabulary("medium normal")
HARDEST_FIRST = ("impossible", "unbeatable", "expert", "master", "hard", "h", "minimax", "smart")
LOOKS = vocabulary(
    """bg fg state image relief background foreground fg_color text_color font width height bd padx
    pady activebackground destroy"""
)
CHARTS = vocabulary("matplotlib seaborn IPython streamlit gradio flask flask_cors")
LEARNED = vocabulary("pkl pickle npy npz pt pth keras h joblib")  # the endings of saved models
LOADING = vocabulary("load fit train update mainloop")
DRAWS = vocabulary("random choice choices randint randrange shuffle sample uniform rand integers")


@cache
def words_of(name: str) -> frozenset[str]:
    return frozenset(word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name))


def says(name: str, vocabulary: Set[str]) -> bool:
    return not vocabulary.isdisjoint(words_of(name))


def strength(*names: str) -> int:
    """How hard a level sounds: above 0 for "hard" and the like, and below for "easy"."""
    found = frozenset().union(*map(words_of, names))
    ranks = [rank for rank, word in enumerate(HARDEST_FIRST[::-1], 1) if word in found]
    return (
        max(ranks)
        if ranks and not found & WEAK
        else -len(found & WEAK) - bool(found & WEAK - MIDDLING)
    )
