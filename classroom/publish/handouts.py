"""Write lectures as web pages that need no network, and that read well on a phone and on paper."""

import base64
import html
import io
import json
import re
import shutil
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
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
from .masters import read, tags, text_of

MATHJAX = Path(jupyter_server_mathjax.__file__).parent / "static"
TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")), autoescape=True
)
INDEX = "index.html"
LABEL = re.compile(r'<meta name="handout" content="([^"]*)">')
NEIGHBOURS = re.compile(r'<nav class="neighbours".*?</nav>', re.S)
LEFT_OUT = Markup('<p class="left-out">Run this cell in your notebook to see what it prints.</p>')


@dataclass
class Label:
    """Each page carries its own, so a later build can list the page without making it again."""

    file: str
    edition: str
    title: str
    question: str = ""


class Renderer(IPythonRenderer):
    def __init__(self) -> None:
        super().__init__(escape=True)
        self.sections: dict[str, Markup] = {}  # the headings, by anchor

    def heading(self, text: str, level: int, **attributes: object) -> str:
        anchor = re.sub(r"\W+", "-", Markup(text).striptags().lower()).strip("-")
        if anchor in self.sections:
            anchor += f"-{len(self.sections)}"
        if level == 2:
            self.sections[anchor] = Markup(text)
        return f'<h{level} id="{anchor}"><a href="#{anchor}">{text}</a></h{level}>\n'

    def block_code(self, code: str, info: str | None = None) -> str:
        return listing(code, "code" if info == "python" else "recipe")


def listing(text: str, kind: str) -> Markup:
    """A block for each line, so that a line which wraps can hang under its own start."""
    text = text.strip("\n")
    marked = highlight(text, PythonLexer(), HtmlFormatter(nowrap=True)) if kind == "code" else escape(text)
    blocks = []
    for plain, line in zip(text.splitlines(), marked.splitlines(), strict=False):
        indent = len(plain) - len(plain.lstrip())
        blocks.append(f'<span class="line" style="--indent: {indent}ch">{line}\n</span>')
    return Markup(f'<pre class="{kind}">{"".join(blocks)}</pre>')


def picture(data: str, description: str) -> Markup:
    """An animation's first image is its outcome, which stands in for it on paper and with reduced motion."""
    tag = Markup('<img class="{}" alt="{}" src="data:image/png;base64,{}">')
    image = Image.open(io.BytesIO(base64.b64decode(data)))
    if not getattr(image, "is_animated", False):
        return tag.format("figure", description, data)
    first = io.BytesIO()
    image.save(first, "PNG")
    still = base64.b64encode(first.getvalue()).decode()
    return tag.format("moving", description, data) + tag.format("still", description, still)


def output(shown: NotebookNode, cell: NotebookNode) -> Markup:
    data = shown.get("data", {})
    if "image/png" in data:
        if not cell.metadata.get("alt"):
            raise EditionError(
                'its figure has no description. Give the cell the metadata "alt": "what it shows"'
            )
        return picture(data["image/png"], cell.metadata.alt)
    if data.get("text/html", "").startswith("<table"):
        return Markup(data["text/html"])
    return listing(text_of(shown), "output")


def parts_of(cell: NotebookNode, original: NotebookNode, renderer: Renderer) -> list[Markup]:
    """`original` is the master's cell, which has the results that this edition leaves out."""
    if cell.cell_type == "markdown":
        renderer.attachments = cell.get("attachments", {})
        return [Markup(MarkdownWithMath(renderer=renderer).render(cell.source))]
    if cell.cell_type != "code" or not cell.source.strip():
        return []
    parts = [listing(cell.source, "code")]
    if len(cell.outputs) < len(original.outputs):
        parts.append(LEFT_OUT)
    return parts + [output(shown, cell) for shown in cell.outputs]


def label_for(master: Path, opening: str, edition: str) -> Label:
    """The title is the opening's heading, and the question is its first bold text."""
    heading = re.match(r"#+ (.+)", opening)
    bold = re.search(r"\*\*(.+?)\*\*", opening, re.S)
    title = heading[1] if heading else master.stem
    return Label(f"{master.stem}.html", edition, title, bold[1] if bold else "")


def render(template: str, label: Label, **values: object) -> str:
    return TEMPLATES.get_template(template).render(label=label, stored=json.dumps(asdict(label)), **values)


def page_of(master: Path, edition: str, course: str) -> tuple[Label, str]:
    cells = edition_of(master, edition).cells
    renderer, parts = Renderer(), []
    for number, (cell, original) in enumerate(zip(cells, read(master).cells, strict=True), 1):
        try:
            parts += parts_of(cell, original, renderer)
        except EditionError as error:
            raise EditionError(f"{master.name}: cell {number}: {error}") from None
    opens_with_text = bool(cells) and cells[0].cell_type == "markdown"
    label = label_for(master, cells[0].source if opens_with_text else "", edition)
    return label, render(
        "lecture.html",
        label,
        course=course,
        notebook=master.name,
        has_exercise=any("exercise" in tags(cell) for cell in cells),
        parts=parts,
        sections=renderer.sections,
        colours=Markup(HtmlFormatter(style="default").get_style_defs(".code")),
    )


def pages_in(folder: Path, pattern: str = "*.html") -> dict[Path, tuple[Label, str]]:
    """What earlier builds wrote there. A page that somebody renamed is theirs."""
    pages = {}
    for path in folder.glob(pattern):
        text = path.read_text(encoding="utf-8", errors="replace")
        if stored := LABEL.search(text):
            label = Label(**json.loads(html.unescape(stored[1])))
            if label.file == path.name:
                pages[path] = label, text
    return pages


def check_folder(folder: Path, earlier: Collection[Path], edition: str, new: Collection[Path]) -> None:
    """A folder holds one edition, at any depth, and nothing is overwritten that a build did not write."""
    above = [pages_in(parent, INDEX) for parent in folder.resolve().parents]
    for pages in [*above, pages_in(folder, "**/*.html")]:
        for path, (label, _) in pages.items():
            if label.edition != edition:
                raise EditionError(f"{path} is a {label.edition} page. Keep the {edition} pages apart.")
    ours = [*earlier, folder / "mathjax"] if earlier else []
    for path in [*new, folder / INDEX, folder / "mathjax"]:
        if path not in ours and path.exists():
            raise EditionError(
                f"{path} is in the way, and is not marked as a handout. Move it, or choose another folder."
            )


def build(
    folder: Path,
    masters: Sequence[Path],
    solutions: bool = False,
    course: str = "Lecture notes",
    about: str = "",
) -> None:
    """Adds these lectures to the folder. In the pages already there, only the links to neighbours change."""
    edition = "solutions" if solutions else "student"
    made = [page_of(master, edition, course) for master in masters]
    new = {folder / label.file: (label, text) for label, text in made}
    earlier = pages_in(folder)
    check_folder(folder, earlier, edition, new)
    earlier.pop(folder / INDEX, None)
    pages = earlier | new
    labels = [pages[path][0] for path in sorted(pages)]

    befores, afters = [None, *labels], [*labels[1:], None]
    for before, label, after in zip(befores, labels, afters, strict=False):
        links = TEMPLATES.get_template("neighbours.html").render(before=before, after=after)
        _, text = pages[folder / label.file]
        write_whole(folder / label.file, links.join(NEIGHBOURS.split(text)).encode())
    index = render("index.html", Label(INDEX, edition, course), about=about, labels=labels)
    write_whole(folder / INDEX, index.encode())
    unwanted = shutil.ignore_patterns("SVG", "localization")
    shutil.copytree(MATHJAX, folder / "mathjax", dirs_exist_ok=True, ignore=unwanted)
