"""A new zip may be unpacked inside the course's folder, instead of over it."""

import shutil
from pathlib import Path

FOLDER = "policy-gradients"  # the one folder in the zip


def absorb_nested_copy(root: Path) -> None:
    """Moves its files up, unless someone has worked in it. The zip has no path where students work."""
    nested = root / FOLDER
    if (
        (nested / "lectures/originals").is_dir()
        and (root / "lectures/originals").is_dir()
        and not (nested / "work").exists()
    ):
        shutil.copytree(nested, root, dirs_exist_ok=True)
        shutil.rmtree(nested)
        print(f"Updated the course from {nested}.")
