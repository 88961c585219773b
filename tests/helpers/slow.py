"""For a test with many slow cases: `make test` runs the first, and `make test-elsewhere` the rest."""

import pytest


def one_quick(first, *rest):
    return [first, *(pytest.param(case, marks=pytest.mark.elsewhere) for case in rest)]
