"""SciPy and PyTorch behind one interface: in doubles, on one thread, with their checks off."""

import functools
import math
import os
import sys
from abc import ABC, abstractmethod
from typing import Any, Callable

# The numerical libraries read these when they are first imported.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

# relent's name for a family, and SciPy's. Their parameters are the same.
SCIPY_NAMES = {
    "beta": "beta",
    "cauchy": "cauchy",
    "gamma": "gamma",
    "laplace": "laplace",
    "lognormal": "lognorm",
    "normal": "norm",
    "student_t": "t",
    "weibull": "weibull_min",
}


class Peer(ABC):
    name: str
    version: str
    # What each name in a spec builds.
    families: dict[str, Callable[..., Any]]
    logaddexp: Callable[[Any, Any], Any]

    def parse(self, spec: str) -> Any:
        # A spec is a call as Python would write it, and comes from a benchmark's own table.
        return eval(spec, dict(self.families))

    @abstractmethod
    def sample(self, distribution: Any, n: int) -> Any:
        ...

    def log_pdf(self, distribution: Any, x: Any) -> Any:
        is_discrete = hasattr(getattr(distribution, "dist", None), "pmf")
        return distribution.logpmf(x) if is_discrete else distribution.logpdf(x)


class FrozenMixture:
    """Frozen distributions have no mixture. Draws come grouped by component, which is fastest."""

    def __init__(self, weights: list[float], parts: list[Any]) -> None:
        import numpy

        self.numpy, self.weights, self.parts = numpy, weights, parts

    def rvs(self, n: int, random_state: Any) -> Any:
        counts = zip(self.parts, random_state.multinomial(n, self.weights))
        return self.numpy.concatenate([d.rvs(k, random_state=random_state) for d, k in counts])

    def logpdf(self, x: Any) -> Any:
        terms = (d.logpdf(x) + self.numpy.log(w) for d, w in zip(self.parts, self.weights))
        return functools.reduce(self.numpy.logaddexp, terms)


class Truncation:
    """By inversion, with the bounds checked nowhere."""

    def __init__(self, base: Any, lower: float, upper: float) -> None:
        self.base, self.levels = base, [float(base.cdf(x)) for x in (lower, upper)]

    def rvs(self, n: int, random_state: Any) -> Any:
        inverse = getattr(self.base, "ppf", None) or self.base.icdf
        return inverse(random_state.uniform(*self.levels, n))

    def logpdf(self, x: Any) -> Any:
        """Only for points inside the interval."""
        return self.base.logpdf(x) - math.log(self.levels[1] - self.levels[0])


class GaussianCopulaJoint:
    """SciPy has no copulas, so this is what its user would write. Points are columns."""

    def __init__(self, marginals: list[Any], corr: list[list[float]]) -> None:
        import numpy
        from scipy import special

        self.numpy, self.special, self.marginals = numpy, special, marginals
        self.factor = numpy.linalg.cholesky(corr)
        self.excess = (numpy.eye(len(corr)) - numpy.linalg.inv(corr)) / 2

    def rvs(self, n: int, random_state: Any) -> Any:
        u = self.special.ndtr(self.factor @ random_state.standard_normal((len(self.factor), n)))
        return [(getattr(d, "ppf", None) or d.icdf)(row) for d, row in zip(self.marginals, u)]

    def logpdf(self, x: Any) -> Any:
        z = self.special.ndtri([d.cdf(row) for d, row in zip(self.marginals, x)])
        own = sum(d.logpdf(row) for d, row in zip(self.marginals, x))
        return own + (self.excess @ z * z).sum(0) - self.numpy.log(self.factor.diagonal()).sum()


class SciPyFrozen(Peer):
    """The frozen distributions of scipy.stats, such as norm(0, 1)."""

    name = "SciPy frozen"

    def __init__(self) -> None:
        import numpy
        import scipy.stats

        self.version = f"SciPy {scipy.__version__}, NumPy {numpy.__version__}"
        self.families = {ours: getattr(scipy.stats, name) for ours, name in SCIPY_NAMES.items()}
        self.families["multivariate_normal"] = scipy.stats.multivariate_normal
        self.families.update(multivariate_t=scipy.stats.multivariate_t, truncated=Truncation,
                             joint_copula=GaussianCopulaJoint, gaussian_copula=list)
        self.families["poisson"] = scipy.stats.poisson
        self.families["mixture"] = FrozenMixture
        self.logaddexp = numpy.logaddexp
        self.generator = numpy.random.default_rng(1)

    def sample(self, distribution: Any, n: int) -> Any:
        return distribution.rvs(n, random_state=self.generator)


class SciPyVariables(SciPyFrozen):
    """The random variables of SciPy 1.15 and later, such as Normal(mu=0, sigma=1)."""

    name = "SciPy variables"

    def __init__(self) -> None:
        from scipy.stats import Mixture, Normal, make_distribution

        super().__init__()

        def family(frozen: Any) -> Callable[..., Any]:
            shapes = frozen.shapes.split(", ") if frozen.shapes else []

            def build(*values: float, **named: float) -> Any:
                named.update(zip([*shapes, "loc", "scale"], values))
                loc, scale = named.pop("loc", 0), named.pop("scale", 1)
                variable = make_distribution(frozen)(**named, validation_policy="skip_all")
                return variable if (loc, scale) == (0, 1) else variable * scale + loc

            return build

        def normal(loc: float = 0, scale: float = 1) -> Any:
            # Without parameters it is the standard normal, which has faster code of its own.
            named = {} if (loc, scale) == (0, 1) else {"mu": float(loc), "sigma": float(scale)}
            return Normal(**named, validation_policy="skip_all")

        self.families.update({name: family(self.families[name]) for name in SCIPY_NAMES})
        self.families["normal"] = normal
        self.families["mixture"] = lambda weights, parts: (
            FrozenMixture(weights, parts) if hasattr(parts[0], "rvs")
            else Mixture(parts, weights=weights))

    def sample(self, distribution: Any, n: int) -> Any:
        # A family that has no such variable stays frozen.
        if hasattr(distribution, "rvs"):
            return super().sample(distribution, n)
        return distribution.sample(n, rng=self.generator)


class PyTorch(Peer):
    name = "PyTorch"

    def __init__(self) -> None:
        import torch
        from torch import distributions

        torch.set_num_threads(1)
        torch.set_default_dtype(torch.float64)
        torch.set_grad_enabled(False)
        torch.manual_seed(1)
        distributions.Distribution.set_default_validate_args(False)

        self.version = f"PyTorch {torch.__version__}"
        self.families = {
            "beta": lambda a, b: distributions.Beta(float(a), float(b)),
            "cauchy": distributions.Cauchy,
            "gamma": lambda a: distributions.Gamma(a, 1),
            "laplace": distributions.Laplace,
            "lognormal": lambda s: distributions.LogNormal(0, s),
            "multivariate_normal": lambda mean, cov: distributions.MultivariateNormal(
                torch.tensor(mean), torch.tensor(cov)),
            "mixture": lambda weights, normals: distributions.MixtureSameFamily(
                distributions.Categorical(torch.tensor(weights)),
                type(normals[0])(*(torch.stack([getattr(each, name) for each in normals])
                                   for name in list(normals[0].arg_constraints)[:2]))),
            "normal": distributions.Normal,
            "student_t": distributions.StudentT,
            "poisson": lambda mu: distributions.Poisson(float(mu)),
            "weibull": lambda c: distributions.Weibull(1.0, float(c)),
        }
        self.logaddexp = torch.logaddexp

    def sample(self, distribution: Any, n: int) -> Any:
        return distribution.sample((n,))

    def log_pdf(self, distribution: Any, x: Any) -> Any:
        return distribution.log_prob(x)


def installed_peers() -> list[Peer]:
    """Prints the version of each peer that this Python has, and says which it lacks."""
    peers: list[Peer] = []
    kinds: list[Callable[[], Peer]] = [SciPyFrozen, SciPyVariables, PyTorch]
    for kind in kinds:
        try:
            peers.append(kind())
        except ImportError as error:
            print(f"A peer is left out ({error}). Set RELENT_PYTHON to a Python that has "
                  "current releases of SciPy and PyTorch.", file=sys.stderr)
    print("Peers:", ", ".join(dict.fromkeys(peer.version for peer in peers)) or "none", flush=True)
    return peers
