"""What the tests of the pages do in a browser."""

from perfectplay.views.report.page import report_page

SCRIPT = "</script><script>alert(1)</script>"
# The elements whose text does not fit in them, or that stick out of the page.
OVERFLOWING = """() => [...document.querySelectorAll("td, th, .move")].filter((cell) =>
  cell.offsetWidth && (cell.scrollWidth > cell.clientWidth + 1
    || cell.scrollHeight > cell.clientHeight + 2
    || cell.getBoundingClientRect().right > document.documentElement.clientWidth)
).map((cell) => cell.textContent)"""


def first_free(board):
    return board.index(".")


def page_of(report, folder):
    (folder / "report.html").write_text(report_page(report), encoding="utf-8")
    return folder / "report.html"


def position(page, where):
    return page.locator(f"{where} .board").first.get_attribute("data-position")


def chances(page, where):
    return page.locator(f"{where} .chance").all_inner_texts()


def your_turn(page):
    """Wait for the agent, and say whether the game goes on."""
    page.wait_for_selector("#status:not(:has-text('choosing'))")
    return page.inner_text("#status").startswith("Your move")


def play(page, *columns):
    for column in columns:
        assert your_turn(page)
        page.click(f"#game [data-key=move-{column}]")
    return your_turn(page)


def box_of(page, selector):
    page.locator(selector).first.scroll_into_view_if_needed()
    box = page.locator(selector).first.bounding_box()
    return box["x"], box["y"], box["width"], box["height"]
