"""The package as a stranger gets it."""

import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

import perfectplay as pp
from perfectplay.cli import commands

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
FOLDERS = PROJECT["tool"]["setuptools"]["package-dir"]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    source = tmp_path_factory.mktemp("source")
    for folder in FOLDERS.values():
        shutil.copytree(
            ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    build = "import setuptools.build_meta as backend; backend.build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as built:
        yield built


def test_the_wheel_has_every_source_file_and_no_other_top_level_name(wheel):
    expected = {
        f"{package.replace('.', '/')}/{path.relative_to(ROOT / folder).as_posix()}"
        for package, folder in FOLDERS.items()
        for path in (ROOT / folder).rglob("*.*")
        if "__pycache__" not in path.parts
    }
    assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected


def test_it_runs_with_nowhere_to_cache_beside_files_named_like_its_folders(wheel, tmp_path):
    wheel.extractall(site := tmp_path / "site")
    for folder in [path.parent for path in site.rglob("__init__.py")]:
        (folder / "__pycache__").touch()  # a file in the way stops even root from writing there
    for name in ("solver", "analysis"):
        (tmp_path / f"{name}.py").write_text("FREE = '.'")
    (tmp_path / "agents.py").write_text(
        "import solver\nmove = lambda board: board.index(solver.FREE)"
    )
    (tmp_path / "mine.py").write_text(
        "import perfectplay as pp\nprint(pp.__file__, pp.audit('agents.py:move').faulty)"
    )
    blocked = str(tmp_path / "mine.py" / "cache")
    environment = os.environ | {"PYTHONPATH": str(site), "XDG_CACHE_HOME": blocked}
    environment.pop("NUMBA_CACHE_DIR", None)
    printed = subprocess.check_output(
        [sys.executable, "mine.py"], cwd=tmp_path, env=environment, text=True
    )
    assert printed.split() == [str(site / "perfectplay" / "__init__.py"), "1869"]


@pytest.mark.parametrize(
    ("module", "use", "extra"),
    [
        ("pyarrow", "pp.audit('rules').write('table.parquet')", "parquet"),
        ("distributed", "pp.sweep('q', scheduler='tcp://127.0.0.1:1')", "dask"),
        ("gymnasium", "pp.GameEnv('rules')", "gymnasium"),
        ("pyspiel", "pp.audit(lambda state: 0, style='openspiel')", "openspiel"),
        (
            "hypothesis",
            "import perfectplay.testing as t; t.assert_legal('rules'); t.games()",
            "testing",
        ),
    ],
)
def test_a_missing_extra_names_its_install_command(module, use, extra, tmp_path):
    program = f"import sys; sys.modules[{module!r}] = None; import perfectplay as pp; {use}"
    finished = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True
    )
    assert f'pip install -e ".[{extra}]"' in finished.stderr.splitlines()[-1]
    assert extra in PROJECT["project"]["optional-dependencies"]


def test_every_public_name_exists():
    assert len(pp.__all__) > 20 and all(callable(getattr(pp, name)) for name in pp.__all__)


def test_all_names_can_be_listed_without_the_extras():
    code = """
import pydoc, sys
sys.modules.update(dict.fromkeys(["gymnasium", "pyspiel", "torch", "dask", "hypothesis"]))
import perfectplay
from perfectplay import *
print(audit.__name__ in pydoc.render_doc(perfectplay))
perfectplay.GameEnv
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout == "True\n" and "This needs gymnasium" in done.stderr


@pytest.mark.parametrize(
    "name", sorted(path.stem for path in Path(commands.__path__[0]).glob("[a-z]*.py"))
)
def test_each_command_has_an_example_in_its_help(cli, name):
    assert f"Example: perfectplay {name}" in cli(name, "--help").out
    assert f"\n  {name} " in cli("--help").out
