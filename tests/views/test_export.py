import json
import shutil
import subprocess
from collections import defaultdict
from functools import cache
from itertools import combinations
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from PIL import Image

import perfectplay as pp
from naive import GAMES, Naive
from perfectplay.analysis.excerpts.boards import Boards
from perfectplay.analysis.excerpts.excerpt import walk
from perfectplay.solver.games.names import parse_game
from perfectplay.views.export import plot_graph
from perfectplay.views.graph.layout import lay_out

NAIVE = Naive()
HOSTILE = ["<script>alert(1)</script>", "=1+1", 'a"b\\N &lt; $x^$ ]]> -->\\']
READERS = {
    "graphml": nx.read_graphml,
    "gexf": nx.read_gexf,
    "json": lambda path: nx.node_link_graph(json.loads(path.read_text()), edges="edges"),
}
needs_dot = pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")


def first_free(board):
    return board.index(".")


def named(name):
    agent = pp.agent("rules")
    agent.name = name
    return agent


@pytest.fixture
def exported(tmp_path):
    def read_back(game=None, kind="json", **choice):
        pp.export(tmp_path / f"graph.{kind}", game, **choice)
        return READERS[kind](tmp_path / f"graph.{kind}")

    return read_back


@pytest.mark.parametrize("agent", [None, "rules"])
def test_networkx_reads_the_same_graph_from_every_format(exported, agent):
    def without(extras, attributes):
        return {name: (type(v), v) for name, v in attributes.items() if name not in extras}

    contents = []
    for kind in READERS:
        graph = exported(kind=kind, agent=agent)
        assert (len(graph), graph.number_of_edges(), graph.is_directed()) == (765, 2096, True)
        nodes = {node: without(("label", "viz"), data) for node, data in graph.nodes.items()}
        contents.append((nodes, {edge: without(("id",), d) for edge, d in graph.edges.items()}))
    assert contents[0] == contents[1] == contents[2]


def test_the_file_is_the_solutions_graph(exported):
    graph, truth = exported(), pp.solve().to_networkx()
    assert all(data.items() <= graph.nodes[node].items() for node, data in truth.nodes.items())
    assert dict(graph.edges.items()) == {
        edge: {"moves": " ".join(map(str, data["moves"])), "optimal": data["optimal"]}
        for edge, data in truth.edges.items()
    }
    assert len({(data["x"], data["y"]) for data in graph.nodes.values()}) == 765
    assert len({(data["ply"], data["y"]) for data in graph.nodes.values()}) == 10


@pytest.mark.parametrize(
    ("game", "naive"),
    [
        ("tictactoe", NAIVE),
        ("misere:3x2:2", Naive(3, 2, 2, misere=True)),
        ("connect4:3x3:3", Naive(gravity=True)),
    ],
)
def test_the_unreduced_graph_follows_the_rules(exported, game, naive):
    graph = exported(game, unreduced=True)
    assert {n: (d["value"], d["distance"]) for n, d in graph.nodes.items()} == {
        board: naive.solve(board) for board in naive.boards()
    }
    assert dict(graph.edges.items()) == {
        (board, child): {"moves": str(move), "optimal": move in naive.optimal_moves(board)}
        for board in naive.open_boards()
        for move, child in naive.children(board).items()
    }


def test_a_root_a_depth_and_optimal_moves_choose_a_part(exported):
    graph = exported(root="x../.../...", depth=2, optimal_only=True, unreduced=True)
    assert set(graph) == {"X........", "X...O....", *NAIVE.children("X...O....").values()}
    assert len(exported(root="XXXOO....")) == len(exported(depth=0)) == 1


def test_a_class_sums_up_its_boards(exported):
    graph, rows = exported(agent=first_free), pp.audit(first_free).positions
    classes = rows.assign(faulty=rows["p_optimal"] < 1).groupby("canonical")
    sums = classes[["faulty", "reachable", "regret", "p_reach"]].sum().assign(size=classes.size())
    for boards in sums.itertuples():
        node = graph.nodes[boards.Index]
        assert (node["faulty"], node["faulty_boards"]) == (boards.faulty > 0, boards.faulty)
        assert node["reachable"] == (boards.reachable > 0)
        assert node["regret"] == pytest.approx(boards.regret / boards.size)
        assert node["p_reach"] == pytest.approx(boards.p_reach)
    assert len(sums.query("0 < faulty < size"))
    chances, canonical = defaultdict(float), cache(pp.solve().canonical)
    for board in NAIVE.open_boards():
        ends = board, NAIVE.children(board)[first_free(board)]
        parent, child = map(canonical, ends)
        chances[parent, child] += 1 / graph.nodes[parent]["class_size"]
    for edge, data in graph.edges.items():
        assert data["probability"] == pytest.approx(chances[edge])
        assert data["mistake"] == (chances[edge] > 0 and not data["optimal"])


def test_a_symmetric_agent_is_turned_to_fit_each_board(exported):
    graph, rules = exported(agent="rules", unreduced=True, depth=4), pp.agent("rules")
    for (board, _), data in graph.edges.items():
        assert data["probability"] == rules.move_probabilities(board)[int(data["moves"])]


@pytest.mark.parametrize("seat", ["X", "O"])
def test_only_what_the_agent_can_reach(exported, seat):
    boards = set(NAIVE.reachable(lambda board: {first_free(board): 1}, seat))
    choice = {"agent": first_free, "seat": seat, "reachable_only": True}
    graph = exported(unreduced=True, **choice)
    assert set(graph) == boards
    assert all(data.get("probability", 1) == 1 for data in graph.edges.values())
    assert {data["seat"] for data in graph.nodes.values() if "regret" in data} == {seat}
    assert set(exported(**choice)) == set(map(pp.solve().canonical, boards))


def test_what_was_not_asked_is_left_out(exported):
    graph = exported(agent=first_free, positions=200)
    nodes = [data for data in graph.nodes.values() if not data["terminal"]]
    assert graph.graph["exact"] is False
    assert sum(data["asked_boards"] for data in nodes) == 200
    assert not any("p_reach" in data or data.get("reachable") is False for data in nodes)
    for data in nodes:
        assert ("regret" in data) == (data["asked_boards"] > 0)
        assert data.get("faulty") is not False or data["asked_boards"] == data["class_size"]


def test_the_layout_has_few_crossings_and_no_overlaps():
    excerpt = walk(Boards.at(parse_game(None), ["........."]), 765)
    layout = lay_out(excerpt, 1)

    def crossings(x):
        tops, bottoms = x[excerpt.parents], x[excerpt.children]
        level = excerpt.levels[excerpt.parents]
        crossed = (tops[:, None] < tops) & (bottoms[:, None] > bottoms)
        return (crossed & (level[:, None] == level)).sum()

    assert crossings(layout.x) < crossings(np.random.default_rng(0).permutation(765)) / 2.5
    gaps = np.maximum(abs(layout.x[:, None] - layout.x), abs(layout.y[:, None] - layout.y))
    assert all(gaps[a, b] > layout.size[a] for a, b in combinations(range(765), 2))


@needs_dot
@pytest.mark.parametrize("name", HOSTILE)
def test_graphviz_renders_the_dot(tmp_path, name):
    pp.export(tmp_path / "graph.dot", agent=named(name))
    drawn = subprocess.run(["dot", "-Tsvg", tmp_path / "graph.dot"], capture_output=True)
    assert (drawn.returncode, drawn.stderr) == (0, b"")
    picture = ElementTree.fromstring(drawn.stdout)
    assert [len(picture.findall(f".//*[@class='{k}']")) for k in ("node", "edge")] == [765, 2096]
    assert f"{name} in tictactoe" in "".join(picture.itertext())


@pytest.mark.parametrize("name", [*HOSTILE, "bell\a"])
def test_an_agents_name_stays_text(exported, tmp_path, name):
    choice, shown = {"agent": named(name), "depth": 1}, name.replace("\a", "?")
    assert exported(kind="graphml", **choice).graph["agent"] == shown
    assert exported(kind="json", **choice).graph["agent"] == shown
    exported(kind="gexf", **choice)
    gexf = ElementTree.parse(tmp_path / "graph.gexf")
    assert gexf.find(".//{*}description").text.startswith(f"{shown} in tictactoe")
    assert "name" not in gexf.find("{*}graph").attrib  # GEXF 1.2 forbids it
    pp.export(tmp_path / "graph.svg", **choice)
    texts = ElementTree.parse(tmp_path / "graph.svg").findall(".//{*}text")
    assert f"{shown} in tictactoe" in [text.text for text in texts]


def test_a_picture_is_a_slide_with_mistakes_in_red(tmp_path):
    def red(agent):
        pp.export(tmp_path / "graph.PNG", agent=agent, depth=2)
        pixels = np.asarray(Image.open(tmp_path / "graph.PNG"))
        assert pixels.shape[:2] == (1800, 3200)
        return (pixels[..., 0].astype(np.int16) - pixels[..., 1] > 127).sum()

    assert red("perfect") == 0 < red("rules")
    assert isinstance(plot_graph(root="XXXOO...."), Figure)


@pytest.mark.parametrize("game", ["mnk:1x1:1", "mnk:1x5:2", "misere:4x2:2", "connect4:1x4"])
def test_narrow_boards_are_drawn_too(exported, tmp_path, game):
    assert set(exported(game, unreduced=True)) == set(GAMES[game].boards())
    for name in ("graph.svg", "graph.html"):
        pp.export(tmp_path / name, game, agent="rules", reachable_only=True)
        assert f"rules in {game}" in (tmp_path / name).read_text()


def test_the_same_svg_comes_out_twice(tmp_path):
    for name in ("a.svg", "b.svg"):
        pp.export(tmp_path / name, depth=1)
    assert (tmp_path / "a.svg").read_bytes() == (tmp_path / "b.svg").read_bytes()


def test_a_graph_too_large_to_draw_names_a_depth_that_fits(cli, tmp_path):
    command = "export", "--game", "connect4:4x4", "--out", "graph.html"
    assert cli(*command).refused("--depth 8 would fit")
    assert not list(tmp_path.iterdir())
    assert cli(*command, "--depth", 9).refused("too many to draw")
    assert cli(*command, "--depth", 8).status == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--out graph.eps", ".graphml, .gexf, .dot, .json, .svg, .png, .pdf or .html"),
        ("--out a.svg --depth -1", "depth"),
        ("--out a.svg --root XX.......", "impossible"),
        ("--out a.svg --root XXXOOO...", "no order of moves"),
        ("--out a.svg --reachable-only", "--agent"),
        ("--out a.svg --seat O", "--agent"),
        ("--out a.svg --agent rules --seat X --reachable-only --root X........", "No game"),
    ],
)
def test_bad_options_are_refused(cli, arguments, cause):
    assert cli("export", *arguments.split()).refused(cause)


@settings(max_examples=60)
@given(st.text() | st.text("XOxo./", min_size=9, max_size=11) | st.sampled_from(NAIVE.boards()))
def test_any_root_is_read_or_refused(tmp_path_factory, root):
    path = tmp_path_factory.getbasetemp() / "root.json"
    board = root.strip().upper().replace("/", "")
    try:
        pp.export(path, root=root, depth=0, unreduced=True)
    except pp.InputError:
        assert root not in NAIVE.boards()
    else:
        assert READERS["json"](path).nodes[board]["value"] == NAIVE.solve(board)[0]
