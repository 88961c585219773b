"""Setting up repairs itself, and says in a sentence when it cannot work."""

import os
import platform
import subprocess
import sys
from pathlib import Path

import pytest

from classroom import environment
from tests.helpers.notebooks import ROOT


@pytest.mark.parametrize(
    ("system", "machine", "mac", "said"),
    [
        ("Darwin", "x86_64", "14.2", "Intel Macs"),
        ("Darwin", "arm64", "13.6", "macOS 14"),
        ("Windows", "ARM64", "", "Windows on ARM"),
        ("Darwin", "arm64", "15.1", ""),
        ("Linux", "aarch64", "", ""),
    ],
)
def test_a_platform_without_torch_is_pointed_to_colab(monkeypatch, system, machine, mac, said):
    for name, value in {"system": system, "machine": machine, "mac_ver": [mac]}.items():
        monkeypatch.setattr(platform, name, lambda value=value: value)
    assert said in environment.unsupported() and ("Colab" in environment.unsupported()) == bool(said)


def test_a_deep_folder_on_windows_gets_a_shallow_environment(monkeypatch):
    monkeypatch.setattr(platform, "system", lambda: "Windows")
    monkeypatch.setenv("LOCALAPPDATA", "local")
    assert environment.folder_for(Path("x" * 67)).name == ".venv"
    assert environment.folder_for(Path("x" * 68)).parts[0] == "local"


def test_a_missing_visual_cpp_runtime_is_named_before_anything_is_installed(monkeypatch, tmp_path):
    def load(library):
        if library == "msvcp140.dll":  # Python brings the other two
            raise FileNotFoundError(library)

    for name, value in {"system": "Windows", "machine": "AMD64", "mac_ver": [""]}.items():
        monkeypatch.setattr(platform, name, lambda value=value: value)
    monkeypatch.setattr(environment.ctypes, "CDLL", load)
    with pytest.raises(SystemExit, match=r"^[^\n]*Visual C\+\+ Redistributable[^\n]*$"):
        environment.python_for(tmp_path)


def test_an_old_python_gets_a_clear_message(tmp_path):
    program = "import sys; sys.version_info = (3, 9, 0); from lectures.__main__ import main; main()"
    result = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True, text=True)
    assert result.returncode and "needs Python 3.11 or newer" in result.stderr


@pytest.mark.elsewhere
def test_a_moved_folder_and_a_dead_environment_are_repaired(tmp_path):
    def imports_course(root):
        python = environment.prepare(root / ".venv", root / "requirements.txt", root)
        found = subprocess.check_output(
            [python, "-c", "import course; print(course.__file__)"], cwd=tmp_path, text=True
        )
        return Path(found.strip()).resolve() == root / "course.py"

    (root := tmp_path / "here").mkdir()
    for name in ["requirements.txt", "course.py"]:
        (root / name).touch()
    assert imports_course(root)
    assert imports_course(root := root.rename(tmp_path / "moved there"))
    environment.python_in(root / ".venv").unlink()
    assert imports_course(root)


def test_the_path_file_is_ascii_wherever_the_course_lies(tmp_path, monkeypatch):
    (root := tmp_path / "Łódź").mkdir()
    (root / "requirements.txt").touch()
    monkeypatch.setattr(environment, "packages_in", lambda _: tmp_path)
    monkeypatch.setattr(sys, "path", [])
    environment.prepare(tmp_path / "elsewhere", root / "requirements.txt", root)
    exec((tmp_path / environment.MARKER).read_text(encoding="ascii"), {})
    assert sys.path == [str(root)]


def test_a_damaged_numba_cache_is_rebuilt(tmp_path):
    (tmp_path / "sample.py").write_text(
        "from throw_sim.jit import compiled\n@compiled\ndef f(x): return x + 1"
    )
    program = "from sample import f; print(f(1), sum(f.stats.cache_hits.values()))"
    variables = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}

    def run():
        return subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, env=variables).split()

    run()
    for pattern in ["*.nbi", "*.nbc"]:
        next(tmp_path.rglob(pattern)).write_bytes(b"")
        assert run() == [b"2", b"0"]
    assert run() == [b"2", b"1"]
