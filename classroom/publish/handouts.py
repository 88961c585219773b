"""Write the student edition as HTML pages that need no network."""

import html
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

import jupyter_server_mathjax
from jinja2 import DictLoader
from nbconvert import HTMLExporter

from .editions import edition_of

MATHJAX = Path(jupyter_server_mathjax.__file__).parent / "static"
# JupyterLab's look, less the scripts that it would fetch. STIX-Web is the one font in this MathJax.
PAGE = """{% extends "lab/index.html.j2" %}
{% block html_head_js %}{% endblock %}
{% block html_head_js_mermaidjs %}{% endblock %}
{% block html_head_js_mathjax %}<script type="text/x-mathjax-config">
MathJax.Hub.Config({
  tex2jax: {inlineMath: [["$", "$"]], processEscapes: true},
  "HTML-CSS": {availableFonts: [], preferredFont: null, webFont: "STIX-Web", imageFont: null},
  showMathMenu: false
});
</script><script src="mathjax/MathJax.js?config=TeX-AMS-MML_HTMLorMML-full,Safe"></script>{% endblock %}
{% block html_head_css %}<link rel="icon" href="data:,"><style>
main { max-width: 62em; margin: auto; }
math * { font-family: serif !important; }  /* the hidden copy for screen readers */
:root { --jp-content-font-size1: 16px; }
</style>{% endblock %}
{% block body_header %}{{ super() }}<nav><a href="index.html">← All lectures</a></nav>{% endblock %}"""
INDEX = """<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Policy gradients</title><link rel="icon" href="data:,">
<style>body {{ font: 18px/1.5 sans-serif; max-width: 42em; margin: 3em auto; padding: 0 1em; }}
a {{ color: #007070; font-weight: bold; }}</style>
<h1>Policy gradients</h1>
{entries}
</html>
"""


def build(folder: Path, masters: Sequence[Path]) -> None:
    editions = {path.stem: edition_of(path, "student") for path in masters}
    exporter = HTMLExporter(
        extra_loaders=[DictLoader({"handout": PAGE})],
        template_file="handout",
        exclude_input_prompt=True,
        exclude_output_prompt=True,
    )
    exporter.log.setLevel("ERROR")  # it warns once per page about pictures with no alt text
    shutil.copytree(
        MATHJAX, folder / "mathjax", dirs_exist_ok=True, ignore=shutil.ignore_patterns("SVG", "localization")
    )
    entries = []
    for name, notebook in editions.items():
        opening = notebook.cells[0].source
        title, question = opening.partition("\n")[0].lstrip("# "), re.search(r"\*\*(.+?)\*\*", opening, re.S)
        page, _ = exporter.from_notebook_node(notebook, {"metadata": {"name": title}})
        (folder / f"{name}.html").write_text(page, encoding="utf-8")
        summary = html.escape(question[1]) if question else ""
        entries.append(f'<p><a href="{name}.html">{html.escape(title)}</a><br>{summary}</p>')
    (folder / "index.html").write_text(INDEX.format(entries="\n".join(entries)), encoding="utf-8")
