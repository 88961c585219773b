"""For the live edition: a cell that needs the exercise's answer waits for it, and lets Run All go on."""

from IPython import get_ipython


def once_answered(names: str, cell: str) -> None:
    shell = get_ipython()
    assert shell
    codes = {name: getattr(shell.user_ns.get(name), "__code__", None) for name in names.split()}
    if blank := [name for name, code in codes.items() if code and "NotImplementedError" in code.co_names]:
        print(f"This cell will run once {' and '.join(blank)} {'is' if len(blank) == 1 else 'are'} written.")
    else:
        shell.run_cell(cell)


def register() -> None:
    if shell := get_ipython():
        shell.register_magic_function(once_answered, "cell")
