"""The peers' side of each comparison, in the same form as ours.py."""

import re
import runpy
import subprocess
from pathlib import Path
from time import perf_counter
from types import SimpleNamespace

OPENSPIEL_GAMES = {
    "mnk:4x3:3": "mnk(m=4,n=3,k=3)",
    "connect4:4x4": "connect_four(rows=4,columns=4)",
    "openspiel:clobber(rows=3,columns=4)": "clobber(rows=3,columns=4)",
}
EXAMPLES = Path(__file__).parents[1] / "examples"


def openspiel_solve(game):
    import pyspiel
    from open_spiel.python.algorithms.minimax_solver import MinimaxSolver

    start = str(pyspiel.load_game(OPENSPIEL_GAMES[game]).new_initial_state())

    def work():
        return {"value": MinimaxSolver(OPENSPIEL_GAMES[game]).solve()[start].value}

    return work


def python_rules(game):
    from perfectplay.solver.games.hexapawn import Hexapawn
    from perfectplay.solver.games.nim import Nim

    if game.endswith(".py"):
        rules = runpy.run_path(str(EXAMPLES / game))
    else:
        own = Hexapawn(4, 4) if game == "hexapawn:4x4" else Nim((5, 7, 9, 11))
        rules = {name: getattr(own, name) for name in dir(own)}
    six = "initial_state", "player", "actions", "result", "terminal", "utility"
    return SimpleNamespace(**{name: rules[name] for name in six})


def all_states(rules):
    states, seen = [rules.initial_state()], set()
    for state in states:
        for action in () if rules.terminal(state) else rules.actions(state):
            if (key := repr(child := rules.result(state, action))) not in seen:
                seen.add(key)
                states.append(child)
    return states


def each_rule_once(game):
    """The least that any solver must ask, of states that are known beforehand."""
    rules = python_rules(game)
    states = all_states(rules)

    def work():
        for state in states:
            if rules.terminal(state):
                rules.utility(state)
            else:
                rules.player(state)
                for action in rules.actions(state):
                    rules.result(state, action)
        return {"positions": len(states)}

    return work


def bare_listing(game):
    """The same calls, and the one look-up a move by which a solver must know a state again."""
    rules = python_rules(game)

    def work():
        states = [rules.initial_state()]
        seen = set(states)
        for state in states:
            if rules.terminal(state):
                rules.utility(state)
            else:
                rules.player(state)
                for action in rules.actions(state):
                    if (child := rules.result(state, action)) not in seen:
                        seen.add(child)
                        states.append(child)
        return {"positions": len(states)}

    return work


def one_pass_of_minimax():
    """The seconds that calling the example once in each position takes."""
    import perfectplay as pp

    minimax = runpy.run_path(str(EXAMPLES / "cs50_minimax.py"))["minimax"]
    cells = [[None if c == "." else c for c in p] for p in pp.audit("random").positions.position]
    began = perf_counter()
    for board in cells:
        minimax([board[:3], board[3:6], board[6:]])
    return perf_counter() - began


def openspiel_best_response():
    import pyspiel

    game, policy = pyspiel.load_game("tic_tac_toe"), pyspiel.UniformPolicy()

    def work():
        solver = pyspiel.TabularBestResponseMDP(game, policy)
        return dict(zip("OX", solver.compute_best_responses().br_values, strict=True))

    return work


def openspiel_q_learning(games, game="tic_tac_toe"):
    from open_spiel.python.algorithms.tabular_qlearner import QLearner
    from open_spiel.python.rl_environment import Environment

    def work():
        environment = Environment(game)
        learners = [QLearner(seat, environment.action_spec()["num_actions"]) for seat in (0, 1)]
        for _ in range(games):
            step = environment.reset()
            while not step.last():
                mover = learners[step.observations["current_player"]]
                step = environment.step([mover.step(step).action])
            for learner in learners:
                learner.step(step)
        return game, learners

    return work


def openspiel_wins_against_random(trained, games=2000):
    import random

    from open_spiel.python.rl_environment import Environment

    game, (learner, _) = trained
    environment, dice, wins = Environment(game), random.Random(0), 0
    for _ in range(games):
        step = environment.reset()
        while not step.last():
            if step.observations["current_player"] == 0:
                move = learner.step(step, is_evaluation=True).action
            else:
                move = dice.choice(step.observations["legal_actions"][1])
            step = environment.step([move])
        wins += step.rewards[0] > 0
    return wins / games


def ttt_rl(binary, games):
    def work():
        # After training it plays one game against its input, which these moves see out.
        printed = subprocess.check_output(
            [binary, str(games)], input="0 1 2 3 4 5 6 7 8 n", text=True
        )
        return sum(map(int, re.findall(r"Wins: (\d+)", printed))) / games

    return work


def connect4_strong_solver(binary, game):
    def work():
        # 2^24 nodes is the table that its README uses for these boards.
        printed = subprocess.check_output([binary, "24", *re.findall(r"\d+", game)[1:]], text=True)
        plies = [
            list(map(int, found))
            for found in re.findall(r"win=(\d+) draw=\d+ loss=(\d+) .*total=(\d+)", printed)
        ]
        return {"value": plies[-1][0] - plies[-1][1], "positions": sum(ply[2] for ply in plies)}

    return work
