"""IPython, as a hand-in's cells see it: a real shell that shows nothing and starts no other program."""

import builtins
import sys
from collections.abc import Callable
from types import CodeType
from typing import Any, NoReturn

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from ..marking import Mistake
from ..marking.attempt import Unavailable
from ..marking.side_effects import nothing

IDLE_MAGICS = [
    "pip",
    "conda",
    "mamba",
    "micromamba",
    "uv",
    "matplotlib",
    "load_ext",
    "autoreload",
    "debug",
    "pdb",
]


def refuse_input(prompt: object = "") -> NoReturn:
    raise Unavailable(Mistake("waits for input", "The code calls input(), and nobody is there to type."))


class Shell(InteractiveShell):
    before_statement: Callable[[], None] = staticmethod(nothing)  # it may raise, to abandon the cell
    on_error: Callable[[BaseException], None] = staticmethod(nothing)
    lacks_module = False

    async def run_code(self, code_obj: CodeType, result: Any = None, *, async_: bool = False) -> bool:
        """Runs one top-level statement, and returns whether to abandon the cell."""
        try:
            self.before_statement()
            if async_:
                await eval(code_obj, self.user_ns)
            else:
                exec(code_obj, self.user_ns)
        except BaseException as error:
            self.on_error(error)
            # The student's computer may have the module, and then none of this failed there.
            self.lacks_module |= isinstance(error, ModuleNotFoundError)
            return not self.lacks_module
        return False

    def getoutput(self, *arguments: Any, **options: Any) -> list[str]:
        return []

    system = showtraceback = showsyntaxerror = showindentationerror = enable_gui = ask_exit = nothing


def make_shell() -> Shell:
    config = Config()
    config.HistoryManager.enabled = False
    config.InteractiveShell.ast_node_interactivity = "none"
    main = sys.modules["__main__"]
    shell = Shell.instance(config=config)
    sys.modules["__main__"] = main  # IPython takes this over, and multiprocessing still needs it
    for name in IDLE_MAGICS:
        shell.register_magic_function(nothing, "line", name)
    for name in ["script", *shell.magics_manager.registry["ScriptMagics"].script_magics]:
        shell.register_magic_function(nothing, "cell", name)
    return shell


def go_quiet(shell: Shell) -> None:
    """From here on nothing is rendered, and nothing waits."""
    shell.display_formatter.format = lambda *_, **__: ({}, {})  # type: ignore[union-attr, method-assign]
    sys.modules["time"].sleep = nothing  # type: ignore[attr-defined]
    builtins.input = refuse_input
    sys.breakpointhook = nothing
