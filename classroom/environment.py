"""Make and repair the course's .venv, with only the standard library, as nothing else is installed yet."""

import ast
import ctypes
import importlib.metadata
import json
import os
import platform
import re
import subprocess
import sys
import sysconfig
import zlib
from pathlib import Path

from .files import write_whole

MARKER = "policy_gradients_course.pth"  # puts the course's folder on the path
CPU_INDEX = "https://download.pytorch.org/whl/cpu"
WINDOWS_ROOM = 260 - 193  # its limit on a path, less torch's longest one below the course's folder
VISUAL_CPP = "https://aka.ms/vs/17/release/vc_redist.x64.exe"
COLAB = "Use Colab instead: README.md says how."


def unsupported() -> str:
    """Why torch cannot be installed here, if it cannot."""
    machine = platform.machine().lower()
    mac = platform.mac_ver()[0]
    if sys.version_info >= (3, 15):
        return (
            f"torch has no build for Python 3.15 or newer. Start this with Python 3.11 to 3.14. Or: {COLAB}"
        )
    if mac and machine != "arm64":
        return f"torch has no build for Intel Macs, or for an Intel Python on a newer Mac. {COLAB}"
    if mac and int(mac.split(".")[0]) < 14:
        return f"torch needs macOS 14 or newer. {COLAB}"
    if platform.system() == "Windows" and machine == "arm64":
        return f"torch has no build for Windows on ARM. {COLAB}"
    return ""


def lacks_visual_cpp() -> bool:
    """torch and numba need Microsoft's runtime, and bring none of their own."""
    if platform.system() != "Windows":
        return False
    try:
        for library in ["vcruntime140.dll", "vcruntime140_1.dll", "msvcp140.dll"]:
            ctypes.CDLL(library)
    except OSError:
        return True
    return False


def folder_for(root: Path) -> Path:
    if platform.system() == "Windows" and len(str(root)) > WINDOWS_ROOM:
        return Path(os.environ["LOCALAPPDATA"], "pg-course", f"{zlib.crc32(bytes(root)):x}")
    return root / ".venv"


def python_in(venv: Path) -> Path:
    return venv / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def packages_in(venv: Path) -> Path | None:
    """Its site-packages, or None if its Python is gone or too old."""
    program = "import sys, sysconfig; assert sys.version_info >= (3, 11)\n"
    program += "print(ascii(sysconfig.get_path('purelib')))"
    try:
        answer = subprocess.run(
            [python_in(venv), "-I", "-c", program], capture_output=True, text=True, check=True
        )
    except (OSError, subprocess.CalledProcessError):
        return None
    return Path(ast.literal_eval(answer.stdout))


def missing(requirements: Path, packages: Path) -> list[str]:
    """The pinned requirements that are not installed."""
    pins = re.findall(r"^([\w.-]+)==(\S+)", requirements.read_text(encoding="utf-8"), re.M)

    def versions(name: str) -> list[str]:
        found = importlib.metadata.distributions(name=name, path=[str(packages)])
        return [distribution.version.partition("+")[0] for distribution in found]

    return [f"{name}=={version}" for name, version in pins if version not in versions(name)]


def switch_off_nbdime_s_buttons(venv: Path) -> None:
    """The course only merges with nbdime, which would also put git buttons on every notebook."""
    settings = {
        "labconfig/page_config.json": {"disabledExtensions": {"nbdime-jupyterlab": True}},
        "jupyter_server_config.json": {"ServerApp": {"jpserver_extensions": {"nbdime": False}}},
    }
    folder = venv / "etc/jupyter"
    if any((folder / name).exists() for name in settings):  # done already, or the user's own settings
        return
    for name, setting in settings.items():
        write_whole(folder / name, json.dumps(setting).encode())


def prepare(venv: Path, requirements: Path, root: Path | None = None, python: str = sys.executable) -> Path:
    """Returns its Python. With `root`, the course can be imported there from any folder."""
    if (packages := packages_in(venv)) is None:
        if reason := unsupported():
            sys.exit(reason)
        subprocess.run([python, "-m", "venv", "--clear", venv], check=True)
        packages = packages_in(venv)
        assert packages
    pip: list[str | Path] = [python_in(venv), "-m", "pip", "--disable-pip-version-check"]
    if wanted := missing(requirements, packages):
        print(
            f"Installing into {venv}. The first time, this takes a few minutes.", file=sys.stderr, flush=True
        )
        subprocess.run([python_in(venv), "-m", "ensurepip"], capture_output=True)
        torch = [pin for pin in wanted if pin.startswith("torch==")]
        # PyPI's build for Linux brings gigabytes of CUDA, so it is only the fallback.
        if torch and platform.system() == "Linux":
            quickly = ["--no-deps", "--retries", "0", "--timeout", "10", "--index-url", CPU_INDEX]
            subprocess.run([*pip, "install", *quickly, *torch], capture_output=True)
        subprocess.run([*pip, "install", "--quiet", "-r", requirements], check=True, stdout=sys.stderr)
    if root:
        # In ASCII, as Python 3.11 reads this file in the locale's encoding.
        line = f"import sys; sys.path.append({str(root)!a})"
        if venv.parent == root:  # a relative path still holds after the folder has moved
            line = os.path.relpath(root, packages)
        marker = packages / MARKER
        if not marker.exists() or marker.read_text() != line:
            marker.write_text(line)
        switch_off_nbdime_s_buttons(venv)
    return python_in(venv)


def is_installed_here() -> bool:
    marked = Path(sysconfig.get_path("purelib"), MARKER).exists()
    return marked or any(importlib.metadata.distributions(name="policy-gradients-course"))


def python_for(root: Path) -> Path | None:
    """The Python that should run a command, made ready; or None if it is this one."""
    if not unsupported() and lacks_visual_cpp():
        sys.exit(f"Install Microsoft's Visual C++ Redistributable, then run this again: {VISUAL_CPP}")
    venv = folder_for(root)
    requirements = root / "requirements.txt"
    inside = Path(sys.prefix).resolve() == venv.resolve()
    if not requirements.exists() or (is_installed_here() and not inside):  # the user's own installation
        return None
    try:
        python = prepare(venv, requirements, root)
    except subprocess.CalledProcessError:
        sys.exit(
            f"Setting up {venv} failed; the reason is above. Run the same command again once it is put right."
        )
    return None if inside else python
