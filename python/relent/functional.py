"""UQpy's four divergence functions, with its signatures and defaults.

Each returns a NumPy number, or with `reduction="none"` an array. `relent.estimate` gives the same
divergences with their errors.
"""

from __future__ import annotations

import importlib
import sys
from typing import Any

import numpy as np

from relent._arguments import Seed, require_cpu
from relent._estimate import estimate
from relent._families import Normal

__all__ = ["gaussian_kullback_leibler_divergence", "generalized_jensen_shannon_divergence",
           "geometric_jensen_shannon_divergence", "mc_kullback_leibler_divergence"]


def gaussian_kullback_leibler_divergence(
    posterior_mu: Any, posterior_sigma: Any, prior_mu: Any, prior_sigma: Any,
    reduction: str = "sum",
) -> Any:
    """Returns KL between normals in closed form. The four arguments broadcast.

    If any is a PyTorch tensor, the result is one, with gradients in all four.

    >>> gaussian_kullback_leibler_divergence([0, 1, 2], 1, 0, 1, reduction="none")
    array([0. , 0.5, 2. ])
    """
    return _closed_form((posterior_mu, posterior_sigma, prior_mu, prior_sigma), None, reduction)


def geometric_jensen_shannon_divergence(
    posterior_mu: Any, posterior_sigma: Any, prior_mu: Any, prior_sigma: Any, alpha: float = 0.5,
    reduction: str = "sum",
) -> Any:
    """Returns the geometric Jensen-Shannon divergence between normals, as the KL function does.

    >>> float(geometric_jensen_shannon_divergence(2, 1, 0, 1))
    0.5
    """
    return _closed_form((posterior_mu, posterior_sigma, prior_mu, prior_sigma), alpha, reduction)


def mc_kullback_leibler_divergence(
    posterior_distributions: Any, prior_distributions: Any, n_samples: int = 1000,
    reduction: str = "sum", *, seed: Seed = None,
) -> Any:
    """Returns KL between two lists of distributions, pair by pair, by plain Monte Carlo.

    >>> print(f"{mc_kullback_leibler_divergence(['normal(1)'], ['normal'], 10**6, seed=1):.1f}")
    0.5
    """
    return _value("kl", posterior_distributions, prior_distributions, method="mc",
                  n_samples=n_samples, reduction=reduction, seed=seed)


def generalized_jensen_shannon_divergence(
    posterior_distributions: Any, prior_distributions: Any, n_samples: int = 1000,
    alpha: float = 0.5, reduction: str = "sum", device: Any = None, *, seed: Seed = None,
) -> Any:
    """Returns the Jensen-Shannon divergence by plain Monte Carlo, with `n_samples` from each side.

    >>> print(f"{generalized_jensen_shannon_divergence(['normal(3)'], ['normal'], 10**6):.1f}")
    0.5
    """
    require_cpu(device)
    return _value("js", posterior_distributions, prior_distributions, alpha=alpha, method="mc",
                  n_samples=n_samples, reduction=reduction, seed=seed)


def _closed_form(parameters: tuple[Any, ...], alpha: float | None, reduction: str) -> Any:
    torch = sys.modules.get("torch")
    if torch and any(isinstance(parameter, torch.Tensor) for parameter in parameters):
        losses = importlib.import_module("relent.torch")
        return losses._between_normals(parameters, alpha, reduction)
    return _value("kl" if alpha is None else "geometric-js", Normal(*parameters[:2]),
                  Normal(*parameters[2:]), alpha=alpha, reduction=reduction)


def _value(divergence: str, p: Any, q: Any, **options: Any) -> Any:
    # An estimate's own array is read-only.
    return np.array(estimate(divergence, p, q, **options).value)[()]
