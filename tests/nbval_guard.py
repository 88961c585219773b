"""A pytest plugin that closes the ways in which nbval passes without having compared anything.

It also has cells run as Jupyter runs them. nbval keeps no history, without which a final `;` hides nothing.
"""

import functools

import nbval.kernel
import pytest


def execute_with_history(kernel, source, allow_stdin=None):
    return kernel.kc.execute(source, store_history=True, allow_stdin=allow_stdin, stop_on_error=False)


def pytest_configure():
    nbval.kernel.RunningKernel.execute_cell_input = execute_with_history
    nbval.kernel.start_new_kernel = functools.partial(
        nbval.kernel.start_new_kernel, extra_arguments=["--HistoryManager.hist_file=:memory:"]
    )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    if type(item).__name__ != "IPyNbCell":
        return (yield)
    yield
    if item.cell.execution_count is None:
        item.raise_cell_error("No stored output to compare with. Run `make notebooks`.")
    if item.parent.timed_out:
        item.raise_cell_error("Timed out.")


def pytest_runtest_setup(item):
    if type(item).__name__ == "IPyNbCell":
        options = item.options
        if options["skip"] or options["check_exception"] or not options["check"]:
            item.raise_cell_error("No cell may be skipped, or have its output or its error ignored.")
