"""Write the student edition as web pages that need no network, and that print well."""

import base64
import io
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import jinja2
import jupyter_server_mathjax
from markupsafe import Markup, escape
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode
from PIL import Image
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from ..files import write_whole
from . import EditionError
from .editions import edition_of

MATHJAX = Path(jupyter_server_mathjax.__file__).parent / "static"
TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")), autoescape=True
)


@dataclass
class Page:
    file: str
    title: str
    question: str
    parts: list[Markup]
    sections: list[tuple[str, str]]  # anchor and heading


class Renderer(IPythonRenderer):
    def __init__(self) -> None:
        super().__init__(escape=True)
        self.sections: list[tuple[str, str]] = []

    def heading(self, text: str, level: int, **attributes: object) -> str:
        anchor = re.sub(r"\W+", "-", Markup(text).striptags().lower()).strip("-")
        anchor += f"-{len(self.sections)}" * (anchor in dict(self.sections))
        self.sections += [(anchor, Markup(text))] * (level == 2)
        return f'<h{level} id="{anchor}"><a href="#{anchor}">{text}</a></h{level}>\n'


def code(source: str) -> Markup:
    """A block for each line, so that a line which wraps can hang under its own start."""
    lines = highlight(source, PythonLexer(), HtmlFormatter(nowrap=True)).splitlines()
    indents = (len(line) - len(line.lstrip()) for line in source.strip("\n").splitlines())
    blocks = (
        f'<span class="line" style="--indent: {n}ch">{line}\n</span>'
        for n, line in zip(indents, lines, strict=False)
    )
    return Markup(f'<pre class="code">{"".join(blocks)}</pre>')


def picture(data: str, description: str) -> Markup:
    """An animation's first image is its outcome, which stands in for it on paper and with reduced motion."""
    tag = Markup('<img class="{}" alt="{}" src="data:image/png;base64,{}">')
    image, still = Image.open(io.BytesIO(base64.b64decode(data))), io.BytesIO()
    if not getattr(image, "is_animated", False):
        return tag.format("figure", description, data)
    image.save(still, "PNG")
    return tag.format("moving", description, data) + tag.format(
        "still", description, base64.b64encode(still.getvalue()).decode()
    )


def output(shown: NotebookNode, cell: NotebookNode) -> Markup:
    if png := shown.get("data", {}).get("image/png"):
        if not cell.metadata.get("alt"):
            raise EditionError(
                'its figure has no description. Give the cell the metadata "alt": "what it shows"'
            )
        return picture(png, cell.metadata.alt)
    if (html := shown.get("data", {}).get("text/html", "")).startswith("<table"):
        return Markup(html)
    text = shown.get("text") or shown.get("data", {}).get("text/plain", "")
    width = max(map(len, text.splitlines()), default=1)
    return Markup(f'<pre class="output" style="--columns: {width}">{escape(text)}</pre>')


def page_of(master: Path) -> Page:
    notebook, renderer, parts = edition_of(master, "student"), Renderer(), []
    for number, cell in enumerate(notebook.cells, 1):
        try:
            if cell.cell_type == "markdown":
                renderer.attachments = cell.get("attachments", {})
                parts.append(Markup(MarkdownWithMath(renderer=renderer).render(cell.source)))
            elif cell.cell_type == "code":
                parts += [code(cell.source), *(output(shown, cell) for shown in cell.outputs)]
        except EditionError as error:
            raise EditionError(f"{master.name}: cell {number}: {error}") from None
    opening = notebook.cells[0].source
    title, question = opening.partition("\n")[0].lstrip("# "), re.search(r"\*\*(.+?)\*\*", opening, re.S)
    return Page(f"{master.stem}.html", title, question[1] if question else "", parts, renderer.sections)


def build(folder: Path, masters: Sequence[Path], solutions: bool = False) -> None:
    pages = [page_of(master) for master in masters]
    unwanted = shutil.ignore_patterns("SVG", "localization")
    shutil.copytree(MATHJAX, folder / "mathjax", dirs_exist_ok=True, ignore=unwanted)
    colours = Markup(HtmlFormatter(style="default").get_style_defs(".code"))
    for before, page, after in zip([None, *pages], pages, [*pages[1:], None], strict=False):
        text = TEMPLATES.get_template("lecture.html").render(
            page=page, before=before, after=after, colours=colours
        )
        write_whole(folder / page.file, text.encode())
    write_whole(folder / "index.html", TEMPLATES.get_template("index.html").render(pages=pages).encode())
