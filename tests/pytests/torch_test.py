"""PyTorch's distributions as sides, and the losses on its tensors."""

import copy
import math
import pickle
import warnings

import numpy as np
import pytest

import relent
from relent import as_distribution, functional, kl_divergence

from .support import assert_within_error, peer

torch = peer("torch")
losses = peer("relent.torch")
td = torch.distributions


def doubles(*values):
    return torch.tensor(values, dtype=torch.float64)


def example(kind, rng):
    """A batch of two with random parameters."""
    def positive(*shape):
        return torch.from_numpy(rng.uniform(0.7, 3, (2, *shape)))

    def covariance():
        root = positive(3, 3)
        return root @ root.mT + torch.eye(3)

    if kind in (td.Bernoulli, td.ContinuousBernoulli, td.Geometric):
        return kind(positive() / 4)
    if kind in (td.Categorical, td.OneHotCategorical, td.Dirichlet):
        return kind(positive(3))
    special = {
        td.Binomial: lambda: kind(9, positive() / 4),
        td.Independent: lambda: kind(td.Laplace(positive(3), positive(3)), 1),
        td.LowRankMultivariateNormal: lambda: kind(positive(3), positive(3, 2), positive(3)),
        td.MultivariateNormal: lambda: kind(positive(3), covariance()),
        td.Pareto: lambda: kind(positive(), 2 * positive() + 2),
        td.TransformedDistribution: lambda: kind(td.Gamma(positive(), positive()),
                                                 td.AffineTransform(1, -2)),
        td.Uniform: lambda: kind(positive() / 10, positive() / 4 + 0.2),
    }
    if kind in special:
        return special[kind]()
    return kind(*(positive() for _ in kind.arg_constraints))


# ExponentialFamily stands for any class that has no entry of its own.
REGISTRY = [pair for pair in td.kl._KL_REGISTRY if td.ExponentialFamily not in pair]


@pytest.mark.parametrize("first, second", REGISTRY)
def test_every_pair_in_the_registry(first, second):
    rng = np.random.default_rng(0)
    for _ in range(3):
        p, q = example(first, rng), example(second, rng)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            e = kl_divergence(p, q, reduction="none")
        np.testing.assert_allclose(e.value, td.kl_divergence(p, q), rtol=1e-8)


@pytest.mark.parametrize("source", [
    td.Bernoulli(logits=doubles(-30, 30)), td.Beta(2, 3), td.Binomial(7, logits=doubles(-1, 40)),
    td.Categorical(logits=doubles(0, -1000, 1)), td.Cauchy(1, 2), td.Chi2(3), td.Exponential(4),
    td.FisherSnedecor(doubles(3, 4), 5), td.Gamma(2, 5), td.Geometric(0.3), td.Gumbel(1, 2),
    td.HalfCauchy(2), td.HalfNormal(2), td.InverseGamma(3, 2), td.Kumaraswamy(2, doubles(1, 3)),
    td.LogNormal(1, 0.5), td.LogisticNormal(doubles(0, 1), 1), td.Multinomial(4, doubles(1, 3)),
    td.MultivariateNormal(doubles(0, 1), precision_matrix=doubles([2, 1], [1, 2])),
    td.MultivariateNormal(doubles([0, 1], [2, 3]), scale_tril=doubles([2, 0], [1, 2])),
    td.NegativeBinomial(3, logits=doubles(0.2, -1)), td.Pareto(2, 3), td.StudentT(3, 1, 2),
    td.RelaxedBernoulli(doubles(2), doubles(0.3, 0.6)), td.VonMises(1, 2), td.Weibull(2, 3),
    td.Independent(td.Normal(torch.rand(2, 3, 4), 2), 2),
    td.Independent(td.Poisson(doubles(1, 2)), 1),
    td.MixtureSameFamily(td.Categorical(doubles([1, 3], [2, 1])),
                         td.Gamma(doubles([1, 2], [3, 4]), 2)),
    td.MixtureSameFamily(td.Categorical(doubles(1, 3)),
                         td.Independent(td.Normal(doubles([1, 2], [3, 4]), 2), 1)),
    td.TransformedDistribution(td.Normal(1, 2), [td.AffineTransform(doubles(1, 2), 0.5),
                                                 td.ExpTransform()]),
    td.TransformedDistribution(td.Normal(doubles(0, 1), 0.5), td.TanhTransform()),
], ids=repr)
def test_each_item_keeps_its_density_and_its_draws(source):
    torch.manual_seed(0)
    x = source.sample((5,))
    ours = as_distribution(source)
    assert ours.batch_shape == source.batch_shape
    for index in np.ndindex(ours.batch_shape):
        item = pickle.loads(pickle.dumps(ours[index] if index else ours))
        column = (slice(None), *index)
        np.testing.assert_allclose(item.log_pdf(x[column].reshape(5, -1).squeeze(1)),
                                   source.log_prob(x)[column], rtol=1e-5, atol=1e-5)
        # This warns of a density that is not that of the draws.
        kl_divergence(item, item, method="mc", n_samples=4096, seed=1)


def test_rates_scales_and_composites_become_built_in():
    mixture = td.MixtureSameFamily(td.Categorical(doubles(1, 3)), td.Gamma(doubles(1, 2), 4))
    assert as_distribution(mixture) == as_distribution(
        "mixture([0.25, 0.75], [gamma(1, scale=0.25), gamma(2, scale=0.25)])")
    e = kl_divergence(td.Independent(td.Normal(torch.ones(4, 3, requires_grad=True), 1), 1),
                      td.MultivariateNormal(torch.zeros(3), torch.eye(3)), reduction="none")
    assert e.method == "exact" and e.value == pytest.approx([1.5] * 4)


def test_single_precision_and_extreme_logits_lose_no_digits():
    assert kl_divergence(td.HalfCauchy(3), td.HalfCauchy(1)).value == pytest.approx(
        math.log(4 / 3), rel=1e-10)
    assert kl_divergence(td.Bernoulli(0.5), td.Bernoulli(logits=50)).value == pytest.approx(
        25 - math.log(2), rel=1e-10)


def test_calling_leaves_the_global_generator_alone():
    state = torch.get_rng_state()
    runs = [kl_divergence(td.HalfCauchy(3), td.HalfCauchy(1), method="mc", seed=1) for _ in "ab"]
    assert runs[0] == runs[1] and torch.equal(state, torch.get_rng_state())
    assert_within_error(runs[0], math.log(4 / 3))


@pytest.mark.parametrize("reduction", ["sum", "mean", "none"])
@pytest.mark.parametrize("function", [functional.gaussian_kullback_leibler_divergence,
                                      functional.geometric_jensen_shannon_divergence])
def test_closed_forms_have_gradients_in_all_four(function, reduction):
    torch.manual_seed(0)
    inputs = [(torch.rand(shape, dtype=torch.float64) + 0.5).requires_grad_()
              for shape in [(3, 4), (4,), (), (3, 1)]]
    assert torch.autograd.gradcheck(lambda *x: function(*x, reduction=reduction), inputs)
    value = function(inputs[0].T.float(), 1, 0, torch.tensor(2.0).double(), reduction=reduction)
    assert value.dtype == torch.float32
    np.testing.assert_allclose(
        value.detach(), function(inputs[0].T.detach().numpy(), 1, 0, 2, reduction=reduction), 1e-5)


def bayesian_layer(dtype=torch.float64):
    torch.manual_seed(0)
    layer = torch.nn.Module()
    layer.prior_mu, layer.prior_sigma = 0.1, 0.7
    layer.weight_mu = torch.nn.Parameter(torch.randn(3, 4, dtype=dtype))
    layer.weight_rho = torch.nn.Parameter(torch.randn(3, 4, dtype=dtype))
    layer.register_parameter("bias_mu", None)
    layer.register_parameter("bias_rho", None)
    return layer


def with_gradients(value, layer):
    return torch.cat([value.detach().reshape(1), *(gradient.flatten() for gradient in
                      torch.autograd.grad(3 * value, [layer.weight_mu, layer.weight_rho]))])


@pytest.mark.parametrize("loss, family, tolerance", [
    (losses.GaussianKullbackLeiblerDivergence(), td.Normal, 1e-10),
    (losses.GeometricJensenShannonDivergence(0.0), td.Normal, 1e-10),
    (losses.MCKullbackLeiblerDivergence(relent.Laplace, td.Laplace, 10**6), td.Laplace, 0.06),
    (losses.GeneralizedJensenShannonDivergence("normal", "normal", 0.0, 10**6), td.Normal, 0.06),
])
def test_losses_agree_with_autograd(loss, family, tolerance):
    layer = bayesian_layer()
    posterior = family(layer.weight_mu, torch.nn.functional.softplus(layer.weight_rho))
    truth = td.kl_divergence(posterior, family(*doubles(0.1, 0.7))).sum()
    ours = pickle.loads(pickle.dumps(copy.deepcopy(loss)))(torch.nn.Sequential(layer))
    np.testing.assert_allclose(with_gradients(ours, layer), with_gradients(truth, layer),
                               atol=tolerance)


def test_a_mean_is_over_all_weights_and_a_seed_repeats():
    layer = bayesian_layer(torch.float32)
    values = []
    for reduction in ("sum", "mean"):
        torch.manual_seed(1)
        values.append(losses.MCKullbackLeiblerDivergence("normal", "cauchy", 9, reduction)(layer))
    assert values[0].dtype == torch.float32
    assert values[0].item() == pytest.approx(12 * values[1].item())


def test_a_change_of_the_weights_before_backward_is_caught():
    layer = bayesian_layer()
    value = losses.GaussianKullbackLeiblerDivergence()(layer)
    with torch.no_grad():
        layer.weight_mu += 1
    with pytest.raises(RuntimeError, match="inplace"):
        value.backward()


@pytest.mark.parametrize("build, words", [
    (lambda: losses.GaussianKullbackLeiblerDivergence("none"), "reduction"),
    (lambda: losses.GaussianKullbackLeiblerDivergence(device="cuda"), "cuda"),
    (lambda: losses.GeometricJensenShannonDivergence(2.0), "alpha"),
    (lambda: losses.MCKullbackLeiblerDivergence(relent.Gamma, relent.Normal), "location"),
    (lambda: losses.MCKullbackLeiblerDivergence(td.Uniform, relent.Normal), "location"),
    (lambda: functional.gaussian_kullback_leibler_divergence(torch.ones(1), -1, 0, 1), "sigma"),
])
def test_bad_input_names_its_cause(build, words):
    with pytest.raises(ValueError, match=words):
        build()
