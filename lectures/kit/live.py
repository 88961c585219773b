"""For the live edition: a cell that needs the exercise's answer waits for it, and lets Run All go on."""

from IPython import get_ipython


def is_blank(function: object) -> bool:
    return hasattr(function, "__code__") and "NotImplementedError" in function.__code__.co_names


def once_answered(names: str, cell: str) -> None:
    shell = get_ipython()
    assert shell
    if blank := [name for name in names.split() if is_blank(shell.user_ns.get(name))]:
        print(f"This cell will run once you write {' and '.join(blank)}, and delete the `raise` left there.")
    else:
        shell.run_cell(cell)


def register() -> None:
    if shell := get_ipython():
        shell.register_magic_function(once_answered, "cell")
