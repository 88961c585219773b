"""One file per exercise, each with an `EXERCISE`. docs/exercises.md shows how to add one."""

import pkgutil


def modules() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(__path__, f"{__name__}.")]
