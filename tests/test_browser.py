"""The handouts on a phone, a laptop and paper, and working copies in JupyterLab, in headless Chromium."""

import contextlib
import os
import re
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import sync_playwright

from classroom.publish import handouts
from lectures import for_students, notebooks

from .notebooks import ROOT, path_of
from .working_copies import edit

pytestmark = pytest.mark.elsewhere
A4_TEXT_WIDTH = 672  # pixels
CLIPPED = """() => [...document.querySelectorAll('pre, img, table, p, li, .MathJax .math')]
    .filter(e => e.getBoundingClientRect().right > innerWidth + 1
        || (e.matches('pre') && e.scrollWidth > e.clientWidth + 1))
    .map(e => (e.alt || e.textContent).slice(0, 70))"""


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


@pytest.mark.parametrize(("width", "medium"), [(390, "screen"), (1280, "screen"), (A4_TEXT_WIDTH, "print")])
@pytest.mark.parametrize("name", [path.stem for path in notebooks()])
def test_a_handout_is_whole(browser, pages, name, width, medium):
    with browser.new_page(viewport={"width": width, "height": 800}) as page:
        page.emulate_media(media=medium)
        page.goto((pages / f"{name}.html").as_uri())
        page.evaluate("() => new Promise(done => MathJax.Hub.Queue(done))")
        assert page.evaluate(CLIPPED) == []
        assert page.locator(".MathJax").count() and not page.locator(".merror, .noError").count()
        assert all(len(image.get_attribute("alt")) > 40 for image in page.locator("img").all())
        assert not page.locator("img.moving:visible" if medium == "print" else "img.still:visible").count()
        assert "### " not in page.inner_text("main")
        assert "$" not in "".join(
            page.locator("main > :not(pre.code)").all_inner_texts()
        )  # code may hold one
        for link in page.locator("nav a").all():
            target = link.get_attribute("href")
            assert (
                page.locator(f'[id="{target[1:]}"]').count() == 1
                if target[0] == "#"
                else (pages / target).exists()
            )
        assert page.locator(".contents a").count() > 2 and page.locator("[rel=prev], [rel=next]").count()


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


def test_the_live_edition_fits_a_projector_and_its_folds_open(browser, tmp_path):
    with (
        jupyterlab(tmp_path, ROOT, "live", tmp_path / "live") as (base, token),
        browser.new_page(viewport={"width": 1280, "height": 720}) as page,
    ):
        page.goto(f"{base}/tree/02_reinforce_cartpole.ipynb{token}")
        editor = page.locator(".jp-CodeCell .cm-content").first
        editor.wait_for(timeout=120_000)
        room = editor.evaluate("""e => {
            const pen = document.createElement('canvas').getContext('2d');
            pen.font = getComputedStyle(e).font;
            return e.parentElement.clientWidth / pen.measureText('0').width }""")
        assert room > 89  # ruff holds every line to 88
        page.locator(".jp-WindowedPanel-outer").evaluate("e => e.scrollTo(0, 600)")
        fold = page.locator("details").filter(has_text="226").first
        assert not fold.locator("p").first.is_visible()
        fold.locator("summary").click()
        assert fold.locator("p").first.is_visible()
        assert not page.locator("[data-command^='nbdime']").count()


def test_a_correction_opens_in_the_tab_that_the_student_left_open(browser, tmp_path):
    for_students.build_zip(tmp_path / "course.zip", [path_of("04")])
    shutil.unpack_archive(tmp_path / "course.zip", tmp_path)
    course, name = tmp_path / "policy-gradients", path_of("04").name
    with jupyterlab(tmp_path, course, "lab") as (base, token), browser.new_page() as page:
        with page.expect_response(lambda r: "/workspaces/" in r.url and name in (r.request.post_data or "")):
            page.goto(f"{base}/tree/{name}{token}")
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
        page.goto(base + token)
        note = page.locator("blockquote").filter(has_text="This lecture was corrected")
        note.locator("summary").click()
        assert "+import math" in note.inner_text()
        first_cell = page.locator(".jp-CodeCell .cm-content").first.inner_text()
        assert first_cell.startswith("import math") and first_cell.endswith("# mine")
        note.locator("a").click()
        page.locator(".lm-TabBar-tabLabel", has_text="04_cup_throw.1.ipynb").wait_for()
