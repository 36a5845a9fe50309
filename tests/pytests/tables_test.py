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
        found = relent.mutual_information(x, ishigami(x), each=True, divergence=divergence).columns
        for result, reference in zip(found, references, strict=True):
            assert abs(result.value - reference[divergence]) < 4.5 * result.std_error < 0.15


def test_a_joint_distribution_and_a_study_of_it():
    joint = stats.multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]])
    assert relent.mutual_information(0, [1], joint=joint).value == pytest.approx(-np.log(0.8))
    result = relent.study("mi", joint, x=0, y=1, methods=["knn"], repeats=3, n_samples=256, seed=1)
    assert result.divergence == "mi" and result.rows[-1].rmse < 0.2
    with pytest.raises(TypeError, match="p, x and y"):
        relent.study("mi", joint, joint)


def weighted_frame(shift):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=1500), "group": rng.choice(["b", "a"], 1500)})
    return frame.assign(w=np.exp(shift * frame.x), y=frame.x + rng.normal(size=1500))


def test_weights_name_a_column_or_give_an_array():
    frame = weighted_frame(0.5)
    sample = relent.Sample(frame[["x", "w"]], "w")
    for function, others in ((relent.kl_divergence, ["normal"]), (relent.entropy, []),
                             (relent.compare, [frame[["x"]]])):
        wanted = function(sample, *others, seed=1)
        assert function(frame[["x", "w"]], *others, weights="w", seed=1) == wanted
    # The weights tilt the standard normal to one of mean 1/2.
    tilted = relent.kl_divergence("normal(0.5)", frame.x, weights=frame.w, seed=1)
    assert abs(tilted.value) < 0.06
    wanted = relent.mutual_information(sample, frame.y, seed=1)
    assert relent.mutual_information(frame[["x", "w"]], frame.y, weights="w", seed=1) == wanted
    assert relent.mutual_information(frame.x, frame.y, weights=frame.w, seed=1) == wanted
    with pytest.raises(ValueError, match="for one sample"):
        relent.kl_divergence(frame.x, frame.y, weights=frame.w)
    with pytest.raises(ValueError, match="no frame has it"):
        relent.kl_divergence(frame.x, "normal", weights="w")


def test_by_takes_two_groups_in_the_order_of_their_labels():
    frame = weighted_frame(0.2)
    a, b = (frame[frame.group == label].drop(columns="group") for label in "ab")
    options = {"divergence": "kl", "weights": "w", "seed": 1}
    assert relent.compare(frame, by="group", **options) == relent.compare(a, b, **options)
    with pytest.raises(ValueError, match="two groups"):
        relent.compare(frame, by="x")
    with pytest.raises(TypeError, match="either q or by"):
        relent.compare(frame)


def test_each_adds_the_columns_to_the_joint_result():
    frame = weighted_frame(0)
    result = relent.mutual_information(frame[["x", "group"]], frame.y, each=True, seed=1)
    assert result.value == relent.mutual_information(frame[["x", "group"]], frame.y, seed=1).value
    assert [(c.name, c.p_value < 1e-6) for c in result.columns] == [("x", True), ("group", False)]
    assert pickle.loads(pickle.dumps(result)) == result


def test_a_stop_ends_the_columns_too():
    rows, seen = np.random.default_rng(0).normal(size=(20_000, 3)), []
    with pytest.warns(relent.EstimateWarning) as caught:
        relent.mutual_information(rows[:, :2], rows[:, 2], each=True,
                                  progress=lambda done: bool(seen.append(done)))
    assert len(seen) == 1 and "interrupted" in [each.message.code for each in caught]


def test_a_sample_decodes_its_categories():
    frame = weighted_frame(0)[["x", "group"]]
    sample = relent.Sample(frame)
    assert sample.names == ["x", "group"] and sample.categories[0] == []
    assert [sample.categories[1][int(code)] for code in sample.values[:, 1]] == list(frame.group)


def test_an_entropy_with_no_exact_value_is_sampled():
    far_apart = relent.Mixture([0.5, 0.5], [relent.MultivariateNormal([m, 0]) for m in (0, 50)])
    found = relent.entropy(far_apart, n_samples=40_000, seed=1)
    assert (found.method, found.n_samples, found.note) == ("mc", 40_000, None)
    assert abs(found.value - np.log(4 * np.pi * np.e)) < 6 * found.std_error < 0.05
