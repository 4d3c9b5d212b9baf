"""Remake the pictures in docs/images: python examples/pictures.py [FOLDER]

The picture of the page needs playwright, and chromium on PATH.
"""

import shutil
import sys
import tempfile
from io import BytesIO
from pathlib import Path

from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image
from playwright.sync_api import sync_playwright

import perfectplay as pp

WIDTH = 1600  # pixels, as the figures have


def photograph(page_file: Path) -> bytes:
    """The page's graph, coloured by the mistakes of `rules`, with one of them open."""
    with sync_playwright() as driver:
        chromium = shutil.which("chromium") or shutil.which("chromium-browser")
        browser = driver.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        window = {"width": 1400, "height": 800}
        page = browser.new_page(viewport=window, device_scale_factor=WIDTH / window["width"])
        page.goto(page_file.as_uri())
        page.wait_for_selector("body[data-ready]")
        page.select_option("#colouring", "agent")
        page.dispatch_event("#map [data-position='X...O...X']", "click")
        page.evaluate("document.querySelector('#graph').scrollIntoView()")
        return page.screenshot()


def drawn(**choice: object) -> Image.Image:
    canvas = FigureCanvasAgg(pp.plot_graph(**choice))
    pixels, size = canvas.print_to_buffer()
    return Image.frombytes("RGBA", size, pixels)


def main(folder: Path) -> None:
    fork = {"root": "X...O...X", "depth": 3, "reachable_only": True}
    pictures = {
        "graph.png": drawn(),
        "mistake.png": drawn(agent="rules", seat="O", **fork),
        "tree.png": drawn(root="XOX.O..X.", tree=True, alpha_beta=True),
    }
    with tempfile.TemporaryDirectory() as drafts:
        report = pp.report("rules").write(drafts)
        pictures["page.png"] = Image.open(BytesIO(photograph(report / "report.html")))
    folder.mkdir(parents=True, exist_ok=True)
    for name, picture in pictures.items():
        # k-means stops when fewer pixels than this change their colour, so it takes few rounds.
        small = picture.convert("RGB").quantize(192, Image.Quantize.MAXCOVERAGE, kmeans=50_000)
        small.save(folder / name)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parents[1] / "docs/images")
