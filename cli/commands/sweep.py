import json
from typing import Annotated, Any

import typer

from perfectplay.agents.registry import LEARNERS
from perfectplay.cli.conventions import with_conventions
from perfectplay.cli.options import GameOption, JsonOption, SeatOption, SeedOption
from perfectplay.cli.output import print_json, print_table, tell
from perfectplay.support.errors import printable


@with_conventions
def sweep(
    learner: Annotated[
        str,
        typer.Argument(
            metavar="LEARNER",
            help=f"{', '.join(LEARNERS)}; or file.py:function, which trains an agent.",
        ),
    ],
    seeds: Annotated[int, typer.Option(metavar="N", help="How many seeds, from --seed on.")] = 10,
    games: Annotated[
        list[int] | None, typer.Option(metavar="N", help="Repeat to try several.")
    ] = None,
    against: Annotated[
        list[str] | None, typer.Option(metavar="AGENT|self", help="Repeat to try several.")
    ] = None,
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=A,B,...", help="A setting's values; repeat for more."),
    ] = None,
    seat: SeatOption = None,
    out: Annotated[
        str | None,
        typer.Option(
            metavar="DIR",
            help="Where runs are kept and resumed; by default reports/sweep-<learner>.",
        ),
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
    ] = None,
    game: GameOption = None,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
    **conventions: Any,
) -> None:
    """Train and audit a learner over many seeds and settings.

    Example: perfectplay sweep q --games 2000 --games 10000 --set symmetry=true,false
    """
    from perfectplay.agents.settings import parse_assignments
    from perfectplay.analysis.sweeps.sweep import sweep
    from perfectplay.views.sweeps import sweep_table

    grid: dict[str, list[str]] = {}
    for assignment in assignments or []:
        for key, values in parse_assignments([assignment]).items():
            grid.setdefault(key, []).extend(values.split(","))
    name = learner.partition(":")[0].strip().lower()
    folder = out or f"reports/sweep-{name if name in LEARNERS else learner.rpartition(':')[2]}"
    try:
        result = sweep(
            learner, seeds, games=games or None, against=against or None, seat=seat, game=game,
            seed=seed, out=folder, scheduler=scheduler, settings=grid, conventions=conventions,
        )  # fmt: skip
    except KeyboardInterrupt:
        tell(f"Interrupted. Finished runs are kept in {folder}; the same command resumes.")
        raise
    if as_json:
        tables = {"summary": result.summary, "runs": result.runs}
        print_json(
            {
                name: json.loads(table.to_json(orient="records", double_precision=12))
                for name, table in tables.items()
            }
        )
    else:
        print_table(*sweep_table(result))
    tell(
        f"\nWrote {folder}/runs.csv and intervals.csv; {result.resumed:,} runs were there already."
    )
    if result.failed:
        first = printable(result.runs["error"].dropna().iloc[0])
        runs, them = ("run", "it") if result.failed == 1 else ("runs", "them")
        tell(f"{result.failed:,} {runs} failed, and the same command tries {them} again. {first}")
        raise typer.Exit(1)
