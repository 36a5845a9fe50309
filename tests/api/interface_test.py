"""Every public name of the Python package is a line of python.txt, and each line still holds.

A line has the module, the name, and the parameters. Those after a * are passed by name alone. A
function that gains a parameter gets a second line.
"""

import importlib
import inspect
from pathlib import Path

import pytest

import relent

LINES = Path(__file__).with_name("python.txt").read_text().splitlines()
#: The classes that only the library constructs.
RESULTS = ("Approximation BuiltInDistribution ColumnEstimate Comparison Copula Distribution "
           "Divergence Estimate EstimateWarning EstimateWithPValue Fit Fits LogRatioEstimator "
           "MutualInformation Study StudyRow Svg").split()


def own_members(cls, listed):
    """The public members that relent gives a class, less those of its listed bases."""
    def members(classes):
        return {name for each in classes for name in (*vars(each), *inspect.get_annotations(each))}

    ours = [each for each in cls.__mro__ if each.__module__.startswith("relent")]
    inherited = members(each for each in ours[1:] if each in listed) - set(vars(cls))
    return sorted(name for name in members(ours) - inherited if not name.startswith("_"))


def public_names(module):
    """Maps each path to its function or constructor, or to None if it is only read."""
    objects = {name: getattr(module, name) for name in module.__all__}
    listed = list(filter(inspect.isclass, objects.values()))
    found = {}
    for name, value in objects.items():
        path = f"{module.__name__}.{name}"
        found[path] = value if callable(value) and name not in RESULTS else None
        for member in own_members(value, listed) if inspect.isclass(value) else ():
            method = getattr(value, member, None)
            found[f"{path}.{member}"] = method if inspect.isroutine(method) else None
    return found


def parameters(function):
    """The positional ones in order, and the set of all. Each is "name" or "name=default"."""
    def text(each):
        stars = {each.VAR_POSITIONAL: "*", each.VAR_KEYWORD: "**"}.get(each.kind, "")
        return stars + each.name + ("" if each.default is each.empty else f"={each.default!r}")

    given = [each for each in inspect.signature(function).parameters.values()
             if each.name != "self"]
    return [text(each) for each in given if each.kind < each.KEYWORD_ONLY], list(map(text, given))


@pytest.mark.parametrize("name", ["relent", "relent.functional", "relent.nn", "relent.torch"])
def test_public_names_keep_their_parameters_and_defaults(name):
    if name == "relent.torch":
        pytest.importorskip("torch")
    found = public_names(importlib.import_module(name))
    pinned = set()
    for line in LINES:
        module, path, *words = line.split()
        if module != name:
            continue
        pinned.add(f"{module}.{path}")
        function = found[f"{module}.{path}"]
        if function is not None:
            in_order, every = parameters(function)
            positional = words[:words.index("*")] if "*" in words else words
            assert in_order[:len(positional)] == positional, line
            assert set(words) - {"*"} <= set(every), line
            assert all("=" in added for added in set(every) - set(words)), line
    assert set(found) == pinned


def test_an_approximation_has_the_fields_of_its_json():
    found = relent.approximate("laplace", "normal", seed=1)
    for name in "divergence value std_error interval method n_samples seed warnings".split():
        assert getattr(found, name) == getattr(found.estimate, name)
