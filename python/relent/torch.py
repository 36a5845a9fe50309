"""UQpy's four divergence losses, for PyTorch networks, with gradients from relent's kernels.

A layer is Bayesian if it has `prior_mu`, `prior_sigma`, and for each tensor of weights NAME the two
tensors NAME_mu and NAME_rho. A weight's posterior has the location mu and the scale softplus(rho).

>>> layer = torch.nn.Module()
>>> layer.prior_mu, layer.prior_sigma = 0.0, 1.0
>>> layer.weight_mu = torch.nn.Parameter(torch.tensor([2.0]))
>>> layer.weight_rho = torch.nn.Parameter(torch.tensor([0.0]))
>>> GaussianKullbackLeiblerDivergence()(layer).backward()
>>> layer.weight_mu.grad
tensor([2.])
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch

from relent import _core
from relent._arguments import real_number, require_cpu, whole_number
from relent._distribution import BuiltInDistribution
from relent._estimate import read_divergence
from relent._sides import as_distribution

__all__ = ["GaussianKullbackLeiblerDivergence", "GeneralizedJensenShannonDivergence",
           "GeometricJensenShannonDivergence", "MCKullbackLeiblerDivergence"]


class _Kernel(torch.autograd.Function):
    """An operation of relent's on the memory of PyTorch's tensors."""

    @staticmethod
    def forward(ctx: Any, run: Callable[..., Any], wanted: list[bool], *inputs: Any) -> Any:
        # The kernels read the inputs again, so PyTorch must check that they have not changed.
        ctx.save_for_backward(*inputs)
        ctx.graph = _core.Graph([tensor.detach().numpy() for tensor in inputs], wanted)
        return torch.from_numpy(run(ctx.graph))

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, upstream: Any) -> tuple[Any, ...]:
        gradients = ctx.graph.gradients(upstream.contiguous().numpy())
        return None, None, *(None if gradient is None else torch.from_numpy(gradient)
                             for gradient, _ in zip(gradients, ctx.saved_tensors))


def _apply(run: Callable[..., Any], *inputs: Any) -> Any:
    for tensor in inputs:
        require_cpu(tensor.device)
        if tensor.is_complex():
            raise TypeError(f"the parameters of a normal must be real, but one is {tensor.dtype}")
    wanted = [torch.is_grad_enabled() and tensor.requires_grad for tensor in inputs]
    return _Kernel.apply(run, wanted, *((tensor if tensor.dtype == torch.float64
                                         else tensor.float()).contiguous() for tensor in inputs))


def _between_normals(parameters: tuple[Any, ...], alpha: float | None, reduction: str) -> Any:
    """The two closed forms of `relent.functional`, in the dtype that PyTorch would give."""
    tensors = [each for each in parameters if isinstance(each, torch.Tensor)]
    deciding = [each for each in tensors if each.dim() > 0 and each.is_floating_point()] or tensors
    dtype = functools.reduce(torch.promote_types, [each.dtype for each in deciding], torch.float32)
    skew = None if alpha is None else real_number("alpha", alpha)
    return _apply(lambda graph: graph.between_normals(skew, reduction),
                  *(torch.as_tensor(each, dtype=dtype) for each in parameters))


def _posteriors(network: Any) -> Iterator[tuple[Any, Any, float, float]]:
    """The mu, the rho and the prior of each tensor of weights."""
    for layer in network.modules():
        if hasattr(layer, "prior_mu") and hasattr(layer, "prior_sigma"):
            loc = real_number("prior_mu", layer.prior_mu)
            scale = real_number("prior_sigma", layer.prior_sigma)
            own = dict(layer.named_parameters(recurse=False, remove_duplicate=False))
            own.update(layer.named_buffers(recurse=False))
            for name, rho in own.items():
                if name.endswith("_rho"):
                    yield getattr(layer, name.removesuffix("rho") + "mu"), rho, loc, scale


class _Loss(torch.nn.Module):
    def __init__(self, reduction: str, device: Any) -> None:
        super().__init__()
        if reduction not in ("sum", "mean"):
            raise ValueError(f'reduction must be "sum" or "mean", but it is {reduction!r}')
        require_cpu(device)
        self.reduction, self.device = reduction, device

    def forward(self, network: torch.nn.Module) -> torch.Tensor:
        """Returns the sum over every weight of the network, or for "mean" that over their count."""
        total, count, dtype = torch.zeros((), dtype=torch.float64), 0, torch.float32
        for mu, rho, prior_mu, prior_sigma in _posteriors(network):
            total = total + _apply(functools.partial(self._sum, prior_mu, prior_sigma), mu, rho)
            count, dtype = count + mu.numel(), torch.promote_types(dtype, mu.dtype)
        return (total / max(count, 1) if self.reduction == "mean" else total).to(dtype)

    def extra_repr(self) -> str:
        return ", ".join(f"{name}={getattr(self, name)!r}"
                         for name in ("alpha", "n_samples", "reduction") if hasattr(self, name))

    def _sum(self, prior_mu: float, prior_sigma: float, graph: _core.Graph) -> Any:
        return graph.closed_form_sum(prior_mu, prior_sigma, getattr(self, "alpha", 0.0))


class GaussianKullbackLeiblerDivergence(_Loss):
    """KL of each weight's normal posterior from its normal prior, in closed form."""

    def __init__(self, reduction: str = "sum", device: Any = None) -> None:
        super().__init__(reduction, device)


class GeometricJensenShannonDivergence(_Loss):
    """The geometric Jensen-Shannon divergence of the same normals, in closed form."""

    def __init__(self, alpha: float = 0.5, reduction: str = "sum", device: Any = None) -> None:
        super().__init__(reduction, device)
        self.alpha = read_divergence("geometric-js", alpha).alpha


class _SampledLoss(_Loss):
    def __init__(self, posterior: Any, prior: Any, n_samples: int, reduction: str,
                 device: Any) -> None:
        super().__init__(reduction, device)
        self.posterior_distribution, self.prior_distribution = posterior, prior
        self.n_samples = whole_number("n_samples", n_samples)
        self._forms = _standard_form(posterior), _standard_form(prior)

    def _plan(self) -> _core.SamplingPlan:
        return _plan(type(self).__name__, *self._forms, self.n_samples, getattr(self, "alpha", 0.0))

    def _sum(self, prior_mu: float, prior_sigma: float, graph: _core.Graph) -> Any:
        return graph.sampled_sum(prior_mu, prior_sigma, self._plan(), int(torch.randint(2**62, ())))


class MCKullbackLeiblerDivergence(_SampledLoss):
    """KL by Monte Carlo, with an unbiased value and gradient. `torch.manual_seed` repeats it.

    Each distribution is a class that is called as Class(location, scale), such as UQpy's or
    relent's `Laplace`, or is a distribution in standard form, such as "student_t(5)".
    """

    def __init__(self, posterior_distribution: Any, prior_distribution: Any, n_samples: int = 1000,
                 reduction: str = "sum", device: Any = None) -> None:
        super().__init__(posterior_distribution, prior_distribution, n_samples, reduction, device)
        self._plan()


class GeneralizedJensenShannonDivergence(_SampledLoss):
    """The Jensen-Shannon divergence by Monte Carlo, with the arguments of the KL loss."""

    def __init__(self, posterior_distribution: Any, prior_distribution: Any, alpha: float = 0.5,
                 n_samples: int = 1000, reduction: str = "sum", device: Any = None) -> None:
        super().__init__(posterior_distribution, prior_distribution, n_samples, reduction, device)
        self.alpha = read_divergence("js", alpha).alpha
        self._plan()


# A plan does not pickle, so it is kept outside the module that uses it.
@functools.lru_cache(maxsize=16)
def _plan(name: str, posterior: BuiltInDistribution, prior: BuiltInDistribution, n_samples: int,
          alpha: float) -> _core.SamplingPlan:
    return _core.SamplingPlan(name, posterior._model, prior._model, n_samples, alpha)


def _standard_form(source: Any) -> BuiltInDistribution:
    if not isinstance(source, type) and not hasattr(source, "freeze"):
        return as_distribution(source)
    refusal = (f"{getattr(source, '__name__', None) or source.name} must take a location and a "
               "scale as its first two arguments, or be given as a distribution in standard form")
    loc, scale = 0.5, 2.0
    try:
        standard, moved = as_distribution(source(0.0, 1.0)), as_distribution(source(loc, scale))
    except ValueError as error:
        raise ValueError(refusal) from error
    z = standard.rvs(16, seed=0)
    if not np.allclose(moved.pdf(loc + scale * z) * scale, standard.pdf(z)):
        raise ValueError(refusal)
    return standard
