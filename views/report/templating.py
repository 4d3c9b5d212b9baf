"""Fill the templates. Whatever a user wrote stays text."""

import re
from functools import cache
from pathlib import Path

import jinja2
from markupsafe import Markup, escape

from perfectplay.support.errors import printable
from perfectplay.views import wording
from perfectplay.views.positions import picture_of
from perfectplay.views.report import comparison, story

_FOLDER = Path(__file__).parent / "templates"


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(**values)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER),
        undefined=jinja2.StrictUndefined,
        autoescape=jinja2.select_autoescape(["html.jinja"]),
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"text": _as_text, "fenced": _fenced, "breakable": _breakable}
    environment.filters |= {"percent": wording.percent, "printable": printable}
    environment.globals |= {"wording": wording, "comparison": comparison, "inline": _inline}
    environment.globals |= {"stories": story.stories, "picture_of": picture_of}
    return environment


def _inline(*names: str) -> Markup:
    """Our own styles or scripts, as they stand."""
    return Markup("\n".join((_FOLDER / name).read_text(encoding="utf-8") for name in names))


def _as_text(value: object) -> str:
    """Escape what Markdown or HTML would act on."""
    line = printable(" ".join(str(value).split()))
    escaped = line.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"([\\`*_\[\]|#~$!])", r"\\\1", escaped)


def _fenced(lines: list[str]) -> str:
    """A block of code in Markdown, in a fence that none of its lines can close."""
    text = "\n".join(map(printable, lines))
    fence = "`" * (1 + max(map(len, ["``", *re.findall("`+", text)])))
    return f"{fence}text\n{text}\n{fence}"


def _breakable(name: str) -> Markup:
    """A name that, if it is long, goes on to the next line after a slash, a colon and the like."""
    pieces = map(escape, re.split(r"(?<=[/\\_:,=])", printable(name)))
    return Markup('<span class="name">{}</span>').format(Markup("<wbr>").join(pieces))
