"""The handouts on a phone, a laptop and paper, and working copies in JupyterLab, in headless Chromium."""

import contextlib
import io
import json
import os
import re
import shutil
import subprocess
import sys
from urllib.parse import unquote

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from classroom.marking.report import Mistake, Report, Verdict
from classroom.publish import handouts
from classroom.publish.copies import bring_up_to_date
from classroom.publish.editions import edition_of
from classroom.publish.store import KERNEL
from lectures import notebooks
from lectures.cli import students_zip
from tests.helpers.notebooks import ROOT, path_of, read, tagged
from tests.helpers.working_copies import edit

pytestmark = pytest.mark.elsewhere
expect.set_options(timeout=120_000)
PHONE, TURNED, LAPTOP, A4_TEXT_WIDTH = 390, 844, 1280, 672  # pixels
CLIPPED = """() => [...document.querySelectorAll('pre, img, table, p, li, .MathJax .math')]
    .filter(e => e.getBoundingClientRect().right > innerWidth + 1
        || (e.matches('pre, table') && e.scrollWidth > e.clientWidth + 1))
    .map(e => (e.alt || e.textContent).slice(0, 70))"""
TOO_SMALL = """() => [...document.querySelectorAll('p, li, a, td, th, .interval, code, .line, .math')]
    .filter(e => parseFloat(getComputedStyle(e).fontSize) < 12)
    .map(e => e.textContent.slice(0, 70))"""
ROW_STARTS = """lines => lines.map(line => {
    const text = line.firstChild, letter = document.createRange(), starts = new Map();
    for (let at = 0; at < text.length; at++) {
        letter.setStart(text, at);
        letter.setEnd(text, at + 1);
        const box = letter.getBoundingClientRect(), row = Math.round(box.top / box.height);
        if (/\\S/.test(text.data[at]) && !starts.has(row))
            starts.set(row, Math.round((box.left - line.getBoundingClientRect().left) / box.width));
    }
    return [...starts.values()] })"""


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    assert program, "These tests need Chromium or Chrome on the PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-background-networking"])


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    handouts.build(folder := tmp_path_factory.mktemp("handouts"), notebooks())
    return folder


def show(page, width, medium="screen"):
    """Waits until the formulas have been set for that width."""
    page.emulate_media(media=medium)
    page.set_viewport_size({"width": width, "height": 800})
    page.evaluate("() => new Promise(done => requestAnimationFrame(() => MathJax.Hub.Queue(done)))")


@pytest.mark.parametrize("name", [path.stem for path in notebooks()])
def test_a_handout_is_whole_on_a_laptop_a_phone_and_paper(browser, pages, name):
    with browser.new_page(viewport={"width": LAPTOP, "height": 800}) as page:
        page.goto((pages / f"{name}.html").as_uri())
        for width, medium in [(LAPTOP, "screen"), (PHONE, "screen"), (A4_TEXT_WIDTH, "print")]:
            show(page, width, medium)
            assert page.evaluate(CLIPPED) == [], f"These are too wide for {width} px."
            if medium == "screen":
                assert page.evaluate(TOO_SMALL) == [], f"These are under 12 px, at a width of {width}."
            hidden = "img.moving" if medium == "print" else "img.still"
            assert not page.locator(f"{hidden}:visible").count()
        assert page.locator(".merror, .noError").all_inner_texts() == [], "MathJax cannot read these."
        assert not re.search("### (BEGIN|END)", page.inner_text("main"))
        prose = page.locator("main > :is(p, ul, ol):not(:has(code))").all_inner_texts()
        assert not [text for text in prose if "$" in text], "A formula is not closed; or put the $ in `code`."
        for link in page.locator("nav a").all():
            target = link.get_attribute("href")
            if target.startswith("#"):
                assert page.locator(f'[id="{target[1:]}"]').count() == 1
            else:
                assert (pages / unquote(target)).exists()


def test_formulas_are_broken_again_whenever_the_phone_is_turned(browser, pages):
    with browser.new_page(viewport={"width": PHONE, "height": 800}) as page:
        page.goto((pages / "02_reinforce_cartpole.html").as_uri())
        widest = []
        for width in [PHONE, TURNED, PHONE]:
            show(page, width)
            assert page.evaluate(CLIPPED) == []
            widest.append(max(formula.bounding_box()["width"] for formula in page.locator(".math").all()))
        assert widest[0] == widest[2] < PHONE < widest[1]


def test_on_a_phone_results_keep_their_columns_and_recipes_their_nesting(browser, pages):
    with browser.new_page(viewport={"width": PHONE, "height": 800}) as page:
        page.goto((pages / "06_ppo.html").as_uri())
        show(page, PHONE)
        rows = page.locator("table").first.locator("tr").all()
        columns = [[entry.bounding_box()["x"] for entry in row.locator("th, td").all()] for row in rows]
        assert len(set(columns[0])) == 4 and columns == [columns[0]] * 3

        # Where each row of a line starts, counted in spaces. The recipe's lines are indented by 0, 4 or 8.
        lines = page.locator(".recipe .line").evaluate_all(ROW_STARTS)
        assert [rows[0] for rows in lines] == [0, 4, 4, 4, 8, 8, 4]
        hangs = {start - rows[0] for rows in lines for start in rows[1:]}
        assert hangs == {2}


@contextlib.contextmanager
def jupyterlab(home, course, *arguments):
    """Runs a command of the course in that folder, and gives JupyterLab's address and token."""
    command = [sys.executable, "-m", "lectures", *arguments, "--no-browser", "--ServerApp.ip=127.0.0.1"]
    settings = {"JUPYTER_CONFIG_DIR": str(home), "JUPYTER_RUNTIME_DIR": str(home), "PYTHONPATH": str(course)}
    offline = ["--LabApp.news_url=", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    with subprocess.Popen(
        [*command, *offline], cwd=course, stderr=subprocess.PIPE, text=True, env=os.environ | settings
    ) as server:
        try:
            addresses = (re.search(r"(http://127\S+/lab)(\?token=\w+)", line) for line in server.stderr)
            yield next(filter(None, addresses)).groups()
        finally:
            server.terminate()
            server.communicate()


def open_notebook(page, address):
    """JupyterLab shows a blank notebook until the file has loaded. The kernel starts after that."""
    page.goto(address)
    expect(page.get_by_text("| Idle")).to_be_visible()


def test_the_live_edition_fits_a_projector_and_its_folds_open(browser, tmp_path):
    with (
        jupyterlab(tmp_path, ROOT, "live", tmp_path / "live") as (base, token),
        browser.new_page(viewport={"width": 1280, "height": 720}) as page,
    ):
        open_notebook(page, f"{base}/tree/02_reinforce_cartpole.ipynb{token}")
        editor = page.locator(".jp-CodeCell .cm-content", has_text="import gymnasium").first
        expect(editor).to_be_visible()
        room = editor.evaluate("""e => {
            const pen = document.createElement('canvas').getContext('2d');
            pen.font = getComputedStyle(e).font;
            return e.parentElement.clientWidth / pen.measureText('0').width }""")
        assert room > 89  # ruff holds every line to 88
        open_notebook(page, f"{base}/tree/03_baselines.ipynb{token}")
        expect(page.locator("p", has_text="One episode gives one estimate")).to_be_visible()
        fold = page.locator("details").filter(has_text="But no episode ever says that")
        expect(fold).to_be_visible()
        assert not fold.locator("p").first.is_visible()
        fold.locator("summary").click()
        expect(fold.locator("p").first).to_be_visible()
        assert not page.locator("[data-command^='nbdime']").count()


def contrast(element):
    """WCAG's ratio between the lightest and the darkest pixel, as the element is really drawn."""
    darkest, lightest = Image.open(io.BytesIO(element.screenshot())).convert("L").getextrema()
    return ((lightest / 255) ** 2.2 + 0.05) / ((darkest / 255) ** 2.2 + 0.05)


def test_marks_tables_and_figures_can_be_read_in_the_dark_theme(browser, tmp_path):
    theme = tmp_path / "lab/user-settings/@jupyterlab/apputils-extension/themes.jupyterlab-settings"
    theme.parent.mkdir(parents=True)
    theme.write_text(json.dumps({"theme": "JupyterLab Dark"}))
    report = Report((Verdict("first", 1, ()), Verdict("second", 1, (Mistake("A slip", "Mend it."),))))
    marks = new_output("display_data", {"text/html": report._repr_html_()})
    [control] = [cell for cell in read("07").cells if "judge=by_time" in cell.source]
    cell = new_code_cell(outputs=[marks, *control.outputs])
    (tmp_path / "work").mkdir()
    nbformat.write(new_notebook(cells=[cell], metadata=KERNEL), tmp_path / "work/results.ipynb")
    with (
        jupyterlab(tmp_path, ROOT, "lab", tmp_path / "work", "--only", "1") as (base, token),
        browser.new_page(viewport={"width": 1280, "height": 1000}) as page,
    ):
        open_notebook(page, f"{base}/tree/results.ipynb{token}")
        page.locator("body[data-jp-theme-light=false] .jp-OutputArea img").wait_for(timeout=120_000)
        page.locator("#jupyterlab-splash").wait_for(state="detached")
        outputs = page.locator(".jp-OutputArea")
        for text in ["pass", "fail", "last 50 episodes", "baseline", "by time"]:
            assert contrast(outputs.get_by_text(text, exact=True)) > 4.5, text
        # A figure's labels are black, so it has to bring its own white paper.
        figure = Image.open(io.BytesIO(outputs.locator("img").screenshot())).convert("L")
        assert figure.getpixel((3, 3)) == 255


def test_a_correction_opens_in_the_tab_that_the_student_left_open(browser, tmp_path):
    students_zip.build_zip(tmp_path / "course.zip", [path_of("04")])
    shutil.unpack_archive(tmp_path / "course.zip", tmp_path)
    course, name = tmp_path / "policy-gradients", path_of("04").name
    with jupyterlab(tmp_path, course, "lab") as (base, token), browser.new_page() as page:
        page.set_default_timeout(120_000)
        with page.expect_response(lambda r: "/workspaces/" in r.url and name in (r.request.post_data or "")):
            open_notebook(page, f"{base}/tree/{name}{token}")
        page.locator(".jp-CodeCell .cm-content").first.click()
        page.keyboard.press("ControlOrMeta+End")
        page.keyboard.type("  # mine")
        with page.expect_response(lambda r: f"/contents/{name}" in r.url and r.request.method == "PUT"):
            page.keyboard.press("ControlOrMeta+s")

    shutil.unpack_archive(tmp_path / "course.zip", course / "policy-gradients-student (1)")
    (original,) = course.glob(f"*/*/lectures/originals/{name}")
    with edit(original) as lecture:
        lecture.cells[1].source = f"import math\n{lecture.cells[1].source}"
    with jupyterlab(tmp_path, course, "lab") as (base, token), browser.new_page() as page:
        open_notebook(page, base + token)
        note = page.locator("blockquote").filter(has_text="This lecture was corrected")
        note.locator("summary").click()
        assert "+import math" in note.inner_text()
        first_cell = page.locator(".jp-CodeCell .cm-content").first.inner_text()
        assert first_cell.startswith("import math") and first_cell.endswith("# mine")
        note.locator("a").click()
        page.locator(".lm-TabBar-tabLabel", has_text="04_cup_throw.1.ipynb").wait_for()


def test_run_all_on_a_slip_leaves_the_score_and_the_slip_in_view(browser, tmp_path):
    bring_up_to_date(tmp_path / "work/04.ipynb", edition_of(path_of("04"), "student"))
    with edit(tmp_path / "work/04.ipynb") as notebook:
        answers = [cell for cell in notebook.cells if "exercise" in cell.metadata.get("tags", [])]
        for cell, model in zip(answers, tagged("04", "exercise"), strict=True):
            cell.source = model.source.replace("advantages[:, None]", "advantages")
    with (
        jupyterlab(tmp_path, ROOT, "lab", tmp_path / "work", "--only", "1") as (base, token),
        browser.new_page(viewport={"width": 1280, "height": 720}) as page,
    ):
        open_notebook(page, f"{base}/tree/04.ipynb{token}")
        page.get_by_role("menuitem", name="Run", exact=True).click()
        page.get_by_text("Run All Cells", exact=True).click()
        last = page.locator(".jp-Cell.jp-mod-active")
        last.get_by_text("Score: ").wait_for(state="attached", timeout=120_000)
        # JupyterLab scrolls to this cell by itself, but on a busy machine those above it may grow afterwards.
        page.wait_for_timeout(3000)
        last.scroll_into_view_if_needed()
        expect(last.get_by_text("Score: ")).to_be_in_viewport()
        expect(last.get_by_text("raised ValueError").first).to_be_in_viewport()
