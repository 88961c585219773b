"""A cell that fails leaves none of its variables for later cells to report."""

import ast
import re
import sys
from collections.abc import Iterator
from types import TracebackType
from typing import Any

import matplotlib.pyplot as plt
from IPython import get_ipython

from .errors import Stopped, is_interrupt, typed_place
from .waiting import StatusLine

OWN_SCOPES = ast.FunctionDef, ast.ClassDef, ast.comprehension
NOT_DEFINED = "Rerun the cell that sets it, or all those above: it has not run, or did not finish."


def variables_in(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        yield node.id
    elif not isinstance(node, OWN_SCOPES):
        for child in ast.iter_child_nodes(node):
            yield from variables_in(child)


def to_forget(source: str) -> set[str]:
    """A failed cell's variables. If it cannot be read, its functions are old too."""
    try:
        return set(variables_in(ast.parse(re.sub(r"(?m)^[%!].*", "", source))))
    except (SyntaxError, ValueError):
        return {"".join(found) for found in re.findall(r"(?m)^(?:def|class) (\w+)|^(\w+) *=[^=]", source)}


class Guard:
    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self.status: StatusLine | None = None

    def before_cell(self, cell: Any) -> None:
        self.after_cell(None)  # one cell can run another
        self.status = StatusLine()

    def after_cell(self, result: Any) -> None:
        if self.status:
            self.status.end()
        if result and not result.success:
            for name in to_forget(result.info.raw_cell):
                self.shell.user_ns.pop(name, None)

    def on_error(self, error: BaseException, trace: TracebackType) -> None:
        if is_interrupt(error):
            error = Stopped("Interrupted. Run the cell again to start afresh.")
        elif type(error) is NameError:
            error = Stopped(f"`{error.name}` is not defined{typed_place(error)}. {NOT_DEFINED}")
        plt.close("all")  # or half a figure would be shown
        if torch := sys.modules.get("torch"):
            torch.set_grad_enabled(True)  # an interrupt can land on the way out of `no_grad`
        self.shell.showtraceback((type(error), error, trace))

    def once_answered(self, names: str, cell: str) -> None:
        """In the live edition, a cell that needs an answer waits for it, and lets Run All go on."""
        if blank := [name for name in names.split() if is_blank(self.shell.user_ns.get(name))]:
            print(f"This cell will run once you write {' and '.join(blank)} in place of the `raise`.")
        else:
            self.shell.run_cell(cell)


def is_blank(function: object) -> bool:
    return hasattr(function, "__code__") and "NotImplementedError" in function.__code__.co_names


def guard_cells() -> None:
    """From now on a slow cell shows its progress, and a failed one leaves no half of a result."""
    shell: Any = get_ipython()
    if not hasattr(shell, "kernel") or hasattr(shell, "course_guard"):
        return
    shell.course_guard = guard = Guard(shell)
    shell.events.register("pre_run_cell", guard.before_cell)
    shell.events.register("post_run_cell", guard.after_cell)
    shell.register_magic_function(guard.once_answered, "cell")
    shell.set_custom_exc(
        (KeyboardInterrupt, Exception),
        lambda _, kind, error, trace, tb_offset=None: guard.on_error(error, trace),
    )
