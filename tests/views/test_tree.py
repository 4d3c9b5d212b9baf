import json
import re
from itertools import combinations
from math import inf

import networkx as nx
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

import perfectplay as pp
from naive import Naive

NAIVE = Naive()
ROOTS = ["XOX.O..X.", "X.O.X...O", "XX..O...."]


@pytest.fixture
def tree_of(tmp_path):
    def read_back(**choice):
        pp.export(tmp_path / "tree.json", tree=True, **choice)
        return nx.node_link_graph(json.loads((tmp_path / "tree.json").read_text()), edges="edges")

    return read_back


def children(board):
    return list(NAIVE.children(board).values()) if NAIVE.solve(board)[1] else []


def for_x(board):
    return NAIVE.solve(board)[0] * (1 if NAIVE.mover(board) == "X" else -1)


def lines(board, depth):
    below = [line for child in children(board)[: depth * 9] for line in lines(child, depth - 1)]
    return [(board, *line) for line in [(), *below]]


def searched(line, depth, alpha, beta, seen):
    """Russell and Norvig's alpha-beta, which notes each line that it looks at."""
    seen.append(line)
    if not depth or not children(line[-1]):
        return for_x(line[-1])
    maximising = NAIVE.mover(line[-1]) == "X"
    best = -inf if maximising else inf
    for child in children(line[-1]):
        value = searched((*line, child), depth - 1, alpha, beta, seen)
        best = max(best, value) if maximising else min(best, value)
        if best >= beta if maximising else best <= alpha:
            break
        alpha, beta = (max(alpha, best), beta) if maximising else (alpha, min(beta, best))
    return best


@pytest.mark.parametrize("root", ROOTS)
def test_a_tree_has_every_line_and_the_textbooks_cuts(tree_of, root):
    tree, seen = tree_of(root=root, depth=4, alpha_beta=True), []
    paths = nx.shortest_path(tree, "0")
    by_line = {tuple(tree.nodes[n]["position"] for n in path): node for node, path in paths.items()}
    assert nx.is_arborescence(tree)
    assert sorted(by_line) == sorted(lines(root, 4))
    searched((root,), 4, -inf, inf, seen)
    assert {line for line, node in by_line.items() if not tree.nodes[node]["cut"]} == set(seen)
    best = max((line for line, node in by_line.items() if tree.nodes[node]["best"]), key=len)
    assert best in seen
    assert {for_x(board) for board in best} == {for_x(root)}
    assert len(best) == 5 or not children(best[-1])


def test_the_best_line_takes_the_quickest_win(tree_of):
    tree = tree_of(root="OO.....XX", depth=3)
    best = [node["position"] for node in tree.nodes.values() if node["best"]]
    assert best == ["OO.....XX", "OO....XXX"]


def test_an_agent_is_shown_wherever_a_position_stands(tree_of):
    tree, rules = tree_of(root=ROOTS[1], depth=4, agent="rules"), pp.agent("rules")
    for (parent, _), edge in tree.edges.items():
        chances = rules.move_probabilities(tree.nodes[parent]["position"])
        assert edge["probability"] == chances[int(edge["moves"])]


def test_a_drawn_tree_has_max_and_min_rows_and_values():
    axes = Figure().subplots()
    figure = pp.plot_graph(root="XOXOO.X..", tree=True, ax=axes, title="Lecture $3")
    texts = [text.get_text() for text in axes.texts]
    assert figure is axes.figure
    assert texts[0] == "Lecture $3"
    assert [text for text in texts if text in ("MAX", "MIN")] == ["MAX", "MIN", "MAX"]
    values = [text.replace("\N{MINUS SIGN}", "-") for text in texts[-len(lines("XOXOO.X..", 3)) :]]
    assert sorted(map(int, values)) == sorted(for_x(line[-1]) for line in lines("XOXOO.X..", 3))


def test_a_trees_moves_do_not_cover_its_values():
    texts = pp.plot_graph("nim:1,2,2", tree=True).axes[0].texts
    renderer = FigureCanvasAgg(texts[0].figure).get_renderer()
    moves, values = (
        [text.get_window_extent(renderer) for text in texts if re.fullmatch(form, text.get_text())]
        for form in (r"\(\d, \d\)", r"\W1")
    )
    assert min(len(moves), len(values)) > 12
    assert not any(move.overlaps(value) for move in moves for value in values)


def test_edge_labels_do_not_collide():
    figure = pp.plot_graph(agent="rules", depth=3)
    labels = [text for text in figure.axes[0].texts if text.get_text().endswith("%")]
    renderer = FigureCanvasAgg(figure).get_renderer()
    boxes = [label.get_window_extent(renderer) for label in labels]
    assert len(boxes) > 12
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--tree --out a.svg", "--depth 3 would fit"),
        ("--alpha-beta --out a.svg", "add --tree"),
        ("--tree --agent rules --reachable-only --out a.svg", "every move"),
    ],
)
def test_bad_options_are_refused(cli, arguments, cause):
    assert cli("export", *arguments.split()).refused(cause)
