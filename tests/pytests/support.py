"""What the tests share."""

import doctest
import importlib
import os
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def peer(name):
    """Imports an optional package. Its tests are skipped without it, unless RELENT_PEERS is set."""
    if os.environ.get("RELENT_PEERS"):
        return importlib.import_module(name)
    return pytest.importorskip(name)


def assert_within_error(estimate, truth):
    """A Student t of 15 degrees passes 6 once in 40,000 times."""
    assert abs(estimate.value - truth) <= 6 * estimate.std_error + 1e-10 * abs(truth)


def run_sessions(page):
    """Runs the pycon blocks of a page as one session."""
    blocks = re.findall(r"^```pycon\n(.*?)^```$", (ROOT / page).read_text(), re.M | re.S)
    session = doctest.DocTestParser().get_doctest("\n".join(blocks), {}, page, page, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(session)
    assert attempted > 0 and failed == 0
