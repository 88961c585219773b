"""The simulator and the grader, and a class's hand-ins against nbconvert."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
import numpy as np
import psutil

from throw_sim import grade, rl

from ..helpers import notebooks
from .report import Result, seconds, speed_up

NBCONVERT_SAMPLE = 8
SLIPS = [("", ""), ("", ""), ("sigma**2", "sigma"), (" * decay**k", "")]


def hand_in(folder, count):
    """Whole copies of lecture 04, outputs included. Half of them have a mistake."""
    folder.mkdir()
    for student in range(count):
        if student >= len(SLIPS):
            shutil.copy(folder / f"{student % len(SLIPS)}.ipynb", folder / f"{student}.ipynb")
            continue
        notebook = notebooks.read("04")
        for cell in notebook.cells:
            if "exercise" in cell.metadata.get("tags", []):
                cell.source = cell.source.replace(*SLIPS[student % len(SLIPS)])
        nbformat.write(notebook, folder / f"{student}.ipynb")
    return folder


def copies_of(path, folder, count):
    folder.mkdir()
    for student in range(count):
        shutil.copy(path, folder / f"{student}.ipynb")
    return folder


def grade_folder(folder):
    """Seconds, and the peak of the resident memory summed over all the command's processes."""
    began, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", "lectures", "grade", folder, "--csv", folder.with_suffix(".csv")]
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        try:
            peak = max(
                peak, sum(member.memory_info().rss for member in [process, *process.children(recursive=True)])
            )
        except psutil.Error:
            continue
        time.sleep(0.1)
    assert process.returncode == 0
    return time.perf_counter() - began, peak / 1e6


def nbconvert(path):
    command = [sys.executable, "-m", "nbconvert", "--execute", "--to", "notebook", "--stdout", path]
    subprocess.run(command, check=True, capture_output=True)


def run():
    thetas = np.random.default_rng(0).normal(0, 2, (1_000_000, 3))
    single = seconds(lambda: [rl.rollout(theta) for theta in thetas[:100_000]], 3) * 10
    yield Result("one `rollout` call", f"{single:.1f} µs", "10 µs", single < 10)
    rate = 1 / seconds(lambda: rl.rollouts(thetas), 3)
    yield Result("`rollouts`", f"{rate:.2f} million a second", "1 million", rate > 1)
    lecture = notebooks.definitions("04")
    took = seconds(lambda: grade(lecture["policy_gradient"], lecture["reinforce"], lecture["train"]), 5)
    yield Result("`grade` in the notebook", f"{1000 * took:.0f} ms", "1 s", took < 1)

    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        folders = {count: hand_in(Path(scratch, str(count)), count) for count in [1, 200, 2000]}
        costs = {count: grade_folder(folder) for count, folder in folders.items()}
        others = {
            "lecture 08": notebooks.path_of("08"),
            "the first release's 04": notebooks.ROOT / "tests/released/handin_v1.ipynb",
        }
        for name, path in others.items():
            took, _ = grade_folder(copies_of(path, Path(scratch, path.stem), 200))
            yield Result(f"grading 200 hand-ins of {name}", f"{took:.1f} s")
        sample = sorted(folders[200].glob("*.ipynb"))[:NBCONVERT_SAMPLE]
        theirs = seconds(lambda: list(pool.map(nbconvert, sample))) * 200 / NBCONVERT_SAMPLE
    yield Result("grading one file from the command line", f"{costs[1][0]:.1f} s")
    yield speed_up("grading 200 hand-ins against nbconvert", costs[200][0], theirs, 50)
    (few_s, few_mb), (many_s, many_mb) = costs[200], costs[2000]
    yield Result(
        "time per file, 2,000 against 200",
        f"{many_s / 2:.0f} ms against {few_s * 5:.0f} ms",
        "no worse",
        many_s / 10 <= few_s,
    )
    yield Result(
        "peak memory, 2,000 against 200",
        f"{many_mb:.0f} MB against {few_mb:.0f} MB",
        "within 10%",
        many_mb <= 1.1 * few_mb,
    )
