"""The examples in the manual and in the docstrings."""

import doctest
import importlib
import pkgutil

import pytest

import relent

from .support import peer, run_sessions


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/posteriors.md",
                                  "docs/mutual-information.md", "docs/tables.md",
                                  "docs/compare.md", "docs/fitting.md"])
def test_pages(page):
    run_sessions(page)


def test_the_page_on_pytorch():
    peer("torch")
    run_sessions("docs/pytorch.md")


@pytest.mark.parametrize("name", ["", *(f".{module.name}"
                                        for module in pkgutil.iter_modules(relent.__path__))])
def test_docstrings(name):
    if name == ".torch":
        peer("torch")
    assert doctest.testmod(importlib.import_module(f"relent{name}")).failed == 0


def test_every_public_name_has_a_docstring():
    assert [name for name in relent.__all__ if not getattr(relent, name).__doc__] == []
