"""Run every example in the README and docs/, page by page, each page in an empty folder.

```python             is run; with `title="name"` after it, any block is saved to that file instead
```pycon              is run as a doctest
```console            has each `$ ` line run, and its output compared, with ... for anything
```sh, ```text        are not run

A command that is meant to fail ends in `# exit status N`. A page that needs an extra says so with
`<!-- needs: module -->`. `examples/` is there to be used.
"""

import doctest
import io
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import pytest

from perfectplay.cli.main import run

ROOT = Path(__file__).parents[1]
FENCE = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```$', re.DOTALL | re.MULTILINE)
PLAIN = re.compile(r"perfectplay [^|<>&;*$`#]*")  # a command that needs nothing of a shell
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def in_a_shell(command):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    finished = subprocess.run(
        command,
        shell=True,
        env=os.environ | {"PATH": path, "PYTHONUNBUFFERED": "1"},
        text=True,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    return finished.returncode, finished.stdout


def in_this_process(command):
    """Saves the second or two that a new interpreter takes to import numba and pandas."""
    with redirect_stdout(output := io.StringIO()), redirect_stderr(output):
        return run(shlex.split(command)[1:]), output.getvalue()


def run_commands(block, page):
    for entry in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, _, expected = entry.partition("\n")
        command, _, status = command.partition("# exit status ")
        is_plain = PLAIN.fullmatch(command) and page.name != "README.md"
        ended, output = (in_this_process if is_plain else in_a_shell)(command)
        shown = f"$ {command}\n{output}"
        assert ended == int(status or 0), shown
        if expected.strip():
            assert doctest.OutputChecker().check_output(expected, output, FLAGS), shown


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    text = page.read_text(encoding="utf-8")
    for module in re.findall(r"<!-- needs: (\S+) -->", text):
        pytest.importorskip(module)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")
    monkeypatch.syspath_prepend(tmp_path)
    names = {"__name__": "example"}
    for language, title, block in FENCE.findall(text):
        if title:
            Path(title).parent.mkdir(parents=True, exist_ok=True)
            Path(title).write_text(block, encoding="utf-8")
        elif language == "python":
            exec(compile(block, page.name, "exec"), names)
        elif language == "pycon":
            example = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
            assert (
                not doctest.DocTestRunner(optionflags=FLAGS).run(example, clear_globs=False).failed
            )
            names |= example.globs
        elif language == "console":
            run_commands(block, page)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text("utf-8")):
        target = page.parent / (file or page.name)
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], file
