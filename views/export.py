"""Write the state graph, or a part of it, as a graph file, a picture or a page."""

from __future__ import annotations

from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from perfectplay.agents.adapters.conventions import parse_conventions
from perfectplay.agents.line_up import settle_game
from perfectplay.agents.policy import Policy
from perfectplay.agents.resolve import Agent, require_fit, resolve, to_policy
from perfectplay.analysis.excerpts.agent_play import overlay, within_reach
from perfectplay.analysis.excerpts.boards import Boards
from perfectplay.analysis.excerpts.excerpt import Excerpt, walk
from perfectplay.analysis.excerpts.tree import alpha_beta_cuts, best_line, unfold
from perfectplay.solver.games.base import parse_seats
from perfectplay.solver.games.names import GameLike
from perfectplay.solver.graphs.limits import require_listed
from perfectplay.support.errors import InputError, printable, whole_number
from perfectplay.support.files import PathLike, atomic, check_not_input, check_writable, write_text
from perfectplay.views.graph.formats import WRITERS
from perfectplay.views.graph.scene import MAX_DRAWN, Scene, TreeMarks
from perfectplay.views.positions import shortened

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

PICTURES = (".svg", ".png", ".pdf", ".html")
MAX_LISTED = 500_000  # nodes
MAX_TREE = 1_000


@dataclass(frozen=True)
class _Choice:
    """The keywords of `export`, but for the conventions."""

    agent: Agent = None
    name: str | None = None
    seat: str | None = None
    root: object = None
    depth: int | None = None
    unreduced: bool = False
    optimal_only: bool = False
    reachable_only: bool = False
    tree: bool = False
    alpha_beta: bool = False
    title: str | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        about_agent = {
            "--reachable-only": self.reachable_only,
            "--seat": self.seat is not None,
            "--name": self.name is not None,
        }
        for option, given in about_agent.items():
            if given and self.agent is None:
                raise InputError(f"{option} is about an agent, so name one with --agent.")
        if self.alpha_beta and not self.tree:
            raise InputError("--alpha-beta marks the branches of a tree, so add --tree.")
        if self.tree and self.reachable_only:
            raise InputError("A tree shows every move, so leave out --reachable-only.")
        if self.depth is not None:
            whole_number("The depth", self.depth, 0, 1000)


def export(path: PathLike, game: GameLike = None, **choice: Any) -> None:
    """Write the graph as .graphml, .gexf, .dot, .json, .svg, .png, .pdf or .html.

    `agent` adds an agent's play, in one `seat` or both, under its own name or `name`. `root` and
    `depth` choose a part. `unreduced` gives a node for each board, `optimal_only` keeps the moves
    that keep the value, and `reachable_only` keeps what an opponent can lead the agent to. `tree`
    draws a game tree, with `alpha_beta` its cuts. `title` replaces the heading. `seed` and the
    conventions are those of `audit`.
    """
    suffix = Path(path).suffix.lower()
    if suffix not in WRITERS and suffix not in PICTURES:
        formats = ", ".join([*WRITERS, *PICTURES[:-1]])
        raise InputError(f"Cannot tell the format of {path}: end its name in {formats} or .html.")
    check_writable(path)
    check_not_input(path, [choice.get("agent"), game])
    scene = _scene(game, choice, drawn=suffix in PICTURES)
    if suffix in WRITERS:
        with atomic(path) as file:
            file.writelines(piece.encode() for piece in WRITERS[suffix](scene))
    elif suffix == ".html":
        from perfectplay.views.report.page import graph_page

        write_text(path, graph_page(scene))
    else:
        from perfectplay.views.figures import save_figure
        from perfectplay.views.graph.picture import draw_scene

        save_figure(draw_scene(scene), path, dpi=200)


def plot_graph(game: GameLike = None, *, ax: Axes | None = None, **choice: Any) -> Figure:
    """The picture that `export` would write, as a matplotlib figure or on the axes `ax`."""
    from perfectplay.views.graph.picture import draw_scene

    return draw_scene(_scene(game, choice, drawn=True), ax)


def _scene(game: GameLike, keywords: dict[str, Any], *, drawn: bool) -> Scene:
    own = {field.name for field in fields(_Choice)}
    choice = _Choice(**{name: value for name, value in keywords.items() if name in own})
    conventions = {name: value for name, value in keywords.items() if name not in own}
    parse_conventions(conventions)  # a misspelt keyword is an error also without an agent
    game, (agent,) = settle_game(game, [choice.agent])
    wanted = None if choice.seat is None else parse_seats(choice.seat)
    asking = {"seats": wanted, "seed": choice.seed, **conventions}
    root = Boards.reached(game, game.opening if choice.root is None else choice.root)
    if choice.reachable_only:
        agent = resolve(agent, game, **asking)
    excerpt = _excerpt(root, choice, agent, drawn)
    play = None
    if agent is not None:
        policy = require_fit(to_policy(agent, game, **asking))
        seats = _seats_of(policy, choice)
        if choice.reachable_only:
            excerpt = excerpt.along(overlay(policy, seats, excerpt).playable)
        play = overlay(policy, seats, excerpt)
    marks = None
    if choice.tree:
        cuts = alpha_beta_cuts(excerpt) if choice.alpha_beta else None
        marks = TreeMarks(best_line(excerpt, by_distance=not choice.alpha_beta), cuts)
    return Scene(excerpt, play, _scope(root, choice), marks, choice.title, choice.name)


def _seats_of(policy: Policy, choice: _Choice) -> tuple[int, ...]:
    return tuple(seat for seat in parse_seats(choice.seat) if seat in policy.seats)


def _excerpt(root: Boards, choice: _Choice, agent: Agent, drawn: bool) -> Excerpt:
    limit = MAX_TREE if choice.tree else MAX_DRAWN if drawn else MAX_LISTED
    part: dict[str, Any] = {"depth": choice.depth, "optimal_only": choice.optimal_only}
    if choice.reachable_only and choice.root is not None:
        require_listed(root.game, "--reachable-only with a --root")
    if choice.reachable_only and not agent.on_demand:
        part["only"] = within_reach(agent, _seats_of(agent, choice), reduced=not choice.unreduced)
        if not part["only"](root)[0]:
            raise InputError(f"No game was found that leads {agent.name} to {root.positions[0]}.")
    if choice.tree:
        excerpt = unfold(root, limit, **part)
    else:
        excerpt = walk(root, limit, reduced=not choice.unreduced, canonical=not drawn, **part)
    if excerpt.cut_short:
        raise InputError(
            f"This {'tree' if choice.tree else 'graph'} has over {limit:,} nodes, too many to "
            f"{'draw' if drawn else 'export'}; --depth {excerpt.plies} would fit, with "
            f"{len(excerpt):,}, or start from a later --root."
        )
    return excerpt


def _scope(root: Boards, choice: _Choice) -> str:
    scope = {
        f"from {shortened(printable(root.positions[0]), 64)}": choice.root is not None,
        f"to depth {choice.depth}": choice.depth is not None,
        "optimal moves only": choice.optimal_only,
        "only where it can be led": choice.reachable_only,
    }
    return ", ".join(text for text, applies in scope.items() if applies)
