import runpy
import shutil
from pathlib import Path

import pytest


def test_the_script_remakes_the_pictures_in_the_docs(tmp_path):
    pytest.importorskip("playwright.sync_api")
    if not (shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("the picture of the page needs chromium on PATH")
    runpy.run_path(str(Path(__file__).parents[2] / "examples/pictures.py"))["main"](tmp_path)
    sizes = {path.name: path.stat().st_size for path in tmp_path.iterdir()}
    assert sizes.keys() == {"graph.png", "mistake.png", "tree.png", "page.png"}
    assert all(10_000 < size < 400_000 for size in sizes.values())
