"""UQpy's distributions as sides, and its functions and losses beside ours."""

import inspect
import math

import numpy as np
import pytest

import relent
from relent import as_distribution, functional

from .support import peer, run_sessions

uq = peer("UQpy.distributions")
sml = peer("UQpy.scientific_machine_learning")
theirs = peer("UQpy.scientific_machine_learning.functional")
torch = peer("torch")
losses = peer("relent.torch")


@pytest.mark.parametrize("source", [
    uq.Beta(2.0, 3.0, 1.0, 2.0), uq.Binomial(5, 0.3), uq.Cauchy(1.0, 2.0), uq.ChiSquare(3.0),
    uq.Exponential(1.0, 2.0), uq.Gamma(2.0, 1.0, 3.0), uq.GeneralizedExtreme(0.2),
    uq.InverseGauss(0.5), uq.Laplace(1.0, 2.0), uq.Levy(1.0, 2.0), uq.Logistic(1.0, 2.0),
    uq.Lognormal(0.5, 0.0, 2.0), uq.Maxwell(), uq.Multinomial(4, [0.25, 0.75]),
    uq.MultivariateNormal([0.0, 1.0], 2.0), uq.Normal(1.0, 2.0), uq.Pareto(3.0), uq.Poisson(2.0),
    uq.Rayleigh(), uq.TruncatedNormal(-1.0, 2.0), uq.Uniform(1.0, 2.0),
    uq.JointIndependent([uq.Normal(), uq.Gamma(2.0)]),
    uq.JointCopula([uq.Normal(), uq.Gamma(2.0)], uq.Gumbel(2.0)),
], ids=lambda source: type(source).__name__)
def test_each_distribution_becomes_its_namesake(source):
    ours = as_distribution(source)
    assert type(ours) is getattr(relent, type(source).__name__)
    x = ours.rvs(5, seed=1)
    log_density = getattr(source, "log_pdf", None) or source.log_pmf
    np.testing.assert_allclose(ours.log_pdf(x), log_density(x), rtol=1e-9)


def test_a_subclass_is_called_and_a_missing_parameter_is_refused():
    class Rising(uq.DistributionContinuous1D):
        def pdf(self, x):
            return np.where((x > 0) & (x < 1), 2 * x, 0)

        def rvs(self, nsamples=1, random_state=None):
            return np.sqrt(random_state.rand(nsamples, 1))

    e = relent.kl_divergence(Rising(), uq.Uniform())
    assert e.value == pytest.approx(math.log(2) - 0.5)
    with pytest.raises(ValueError, match="no value for loc"):
        as_distribution(uq.Normal(None))


@pytest.mark.parametrize("name", functional.__all__ + losses.__all__)
def test_signatures_are_uqpys(name):
    ours, original = ((getattr(functional, name), getattr(theirs, name)) if name.islower() else
                      (getattr(losses, name), getattr(sml, name)))
    found, wanted = ([(p.name, p.default) for p in inspect.signature(each).parameters.values()
                      if p.kind != p.KEYWORD_ONLY] for each in (ours, original))
    assert found == wanted


@pytest.mark.parametrize("reduction", ["sum", "mean", "none"])
def test_the_four_functions_agree(reduction):
    torch.manual_seed(0)
    tensors = list(torch.rand(4, 3, 5, dtype=torch.float64) + 0.2)
    for name, options in [("gaussian_kullback_leibler_divergence", {}),
                          ("geometric_jensen_shannon_divergence", {"alpha": 0.3})]:
        torch.testing.assert_close(*(getattr(module, name)(*tensors, reduction=reduction, **options)
                                     for module in (functional, theirs)))
    np.random.seed(0)
    lists = [uq.Normal(1.0, 0.5), uq.Laplace()], [uq.Normal(), uq.Logistic()]
    # UQpy's standard errors are 0.02 and 0.008.
    for name, options, tolerance in [
            ("mc_kullback_leibler_divergence", {}, 0.12),
            ("generalized_jensen_shannon_divergence", {"alpha": 0.2}, 0.05)]:
        np.testing.assert_allclose(
            getattr(functional, name)(*lists, 10**6, reduction=reduction, seed=1, **options),
            getattr(theirs, name)(*lists, 1500, reduction=reduction, **options), atol=tolerance)


def network(width):
    torch.manual_seed(0)
    return sml.FeedForwardNeuralNetwork(torch.nn.Sequential(
        sml.BayesianLinear(1, width), torch.nn.ReLU(),
        sml.BayesianLinear(width, 1, bias=False, prior_mu=0.1, prior_sigma=0.3)))


@pytest.mark.parametrize("name, arguments, tolerance", [
    ("GaussianKullbackLeiblerDivergence", (), 1e-5),
    ("GeometricJensenShannonDivergence", (0.3,), 1e-5),
    ("MCKullbackLeiblerDivergence", (uq.Normal, uq.Laplace), 0.1),
    ("GeneralizedJensenShannonDivergence", (uq.Uniform, uq.Normal, 0.3), 0.1),
])
def test_the_four_losses_agree(name, arguments, tolerance):
    np.random.seed(0)
    model = network(2)
    ours, original = (getattr(module, name)(*arguments)(model) for module in (losses, sml))
    torch.testing.assert_close(ours, original, rtol=tolerance, atol=0)
    if original.requires_grad:
        torch.testing.assert_close(*(torch.autograd.grad(value, model.parameters())
                                     for value in (ours, original)), rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("loss", [
    losses.GaussianKullbackLeiblerDivergence(), losses.GeometricJensenShannonDivergence(),
    losses.MCKullbackLeiblerDivergence(uq.Normal, uq.Normal, 50),
    losses.GeneralizedJensenShannonDivergence(uq.Normal, uq.Normal, n_samples=50)], ids=repr)
def test_uqpys_trainer_lowers_each_loss(loss):
    model = network(8)
    x = torch.linspace(-1, 1, 32).reshape(-1, 1)
    trainer = sml.BBBTrainer(model, torch.optim.Adam(model.parameters(), 0.02), divergence=loss)
    data = torch.utils.data.DataLoader(torch.utils.data.TensorDataset(x, 0 * x), 32)
    trainer.run(train_data=data, epochs=150, tolerance=-math.inf)
    divergences = trainer.history["train_divergence"]
    assert divergences[-10:].mean() < 0.1 * divergences[0]


def test_the_page():
    run_sessions("docs/uqpy.md")
