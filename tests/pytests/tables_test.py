"""compare and mutual_information."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import relent


def test_compare_pairs_frames_by_name_and_pickles():
    rng = np.random.default_rng(0)
    p = pd.DataFrame({"load": rng.normal(size=300), "kind": rng.choice(["a", "b"], 300)})
    q = pd.DataFrame({"kind": rng.choice(["a", "b"], 300), "load": rng.normal(1, size=300)})
    result = relent.compare(p, q)
    assert [(c.name, c.adjusted_p_value < 1e-4) for c in result.columns] == [("load", True),
                                                                             ("kind", False)]
    assert pickle.loads(pickle.dumps(result)) == result
    assert "load" in result.to_svg()
    assert relent.compare(p["load"], stats.norm(), seed=1).joint.p_value > 1e-4


def ishigami(x):
    return np.sin(x[:, 0]) * (1 + 0.1 * x[:, 2]**4) + 7 * np.sin(x[:, 1])**2


def ishigami_reference(column):
    """KL and tv, from a fine table of counts of 16 million runs."""
    rng = np.random.default_rng(1)
    table = np.zeros((128, 1024))
    for _ in range(16):
        x = rng.uniform(-np.pi, np.pi, (2**20, 3))
        cells = ((x[:, column] / np.pi + 1) * 64).astype(int) * 1024
        cells += ((ishigami(x) + 11) * 1024 / 29).astype(int)
        table += np.bincount(cells, minlength=table.size).reshape(table.shape) / 2**24
    product = np.outer(table.sum(axis=1), table.sum(axis=0))
    return {"kl": stats.entropy(table.ravel(), product.ravel()),
            "tv": abs(table - product).sum() / 2}


@pytest.mark.filterwarnings("ignore:lower_bound")
def test_the_inputs_of_ishigamis_function_get_their_information_and_delta():
    x = np.random.default_rng(0).uniform(-np.pi, np.pi, (5000, 4))
    references = [*map(ishigami_reference, range(3)), {"kl": 0, "tv": 0}]
    for divergence in ("kl", "tv"):
        found = relent.mutual_information(x, ishigami(x), each=True, divergence=divergence)
        for result, reference in zip(found, references, strict=True):
            assert abs(result.value - reference[divergence]) < 4.5 * result.std_error < 0.15


def test_a_joint_distribution_and_a_study_of_it():
    joint = stats.multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]])
    assert relent.mutual_information(0, [1], joint=joint).value == pytest.approx(-np.log(0.8))
    result = relent.study("mi", joint, x=0, y=1, methods=["knn"], repeats=3, n_samples=256, seed=1)
    assert result.divergence == "mi" and result.rows[-1].rmse < 0.2
    with pytest.raises(TypeError, match="p, x and y"):
        relent.study("mi", joint, joint)
