"""How far apart two probability distributions are, with error bars that tell the truth.

>>> import relent
>>> round(relent.kl_divergence("gamma(2.5)", relent.Lognormal(0.8)).value, 6)
0.438369

A side may be a relent, SciPy, PyTorch or UQpy distribution, spec text, a list of those, or data.
`relent.functional` and `relent.torch` have UQpy's functions and losses, and `relent.nn` has
Bayesian networks for tables.
"""

from relent import _core, functional, nn
from relent._approximate import Approximation, approximate
from relent._compare import ColumnEstimate, Comparison, EstimateWithPValue, compare
from relent._copulas import Clayton, Copula, Frank, GaussianCopula, Gumbel, TCopula
from relent._distribution import BuiltInDistribution, Distribution, Interval, Moments
from relent._estimate import Divergence, entropy, estimate, f_divergence, kl_divergence
from relent._families import (
    Affine, Bernoulli, Beta, Binomial, Categorical, Cauchy, ChiSquare, Dirichlet, Exponential,
    Gamma, GeneralizedExtreme, GeneralizedPareto, Geometric, GumbelL, GumbelR, HalfNormal,
    InverseGamma, InverseGauss, JointCopula, JointIndependent, Laplace, Levy, LogUniform, Logistic,
    Lognormal, Maxwell, Mixture, Multinomial, MultivariateNormal, MultivariateT, NegativeBinomial,
    Normal, Pareto, Poisson, Rayleigh, SkewNormal, StudentT, Triangular, Truncated, TruncatedNormal,
    Uniform, Weibull,
)
from relent._fit import Fit, Fits, fit
from relent._information import MutualInformation, mutual_information
from relent._log_ratio import LogRatioEstimator
from relent._plot import Svg, to_svg
from relent._results import Estimate, EstimateWarning
from relent._sample import Sample
from relent._sides import as_distribution
from relent._study import Study, StudyRow, study
from relent._unnormalized import Unnormalized, draw, log_normalizer

__version__ = _core.version

__all__ = [
    "Affine", "Approximation", "Bernoulli", "Beta", "Binomial", "BuiltInDistribution",
    "Categorical", "Cauchy", "ChiSquare", "Clayton", "ColumnEstimate", "Comparison", "Copula",
    "Dirichlet", "Distribution", "Divergence", "Estimate", "EstimateWarning", "EstimateWithPValue",
    "Exponential", "Fit", "Fits", "Frank", "Gamma", "GaussianCopula", "GeneralizedExtreme",
    "GeneralizedPareto", "Geometric", "Gumbel", "GumbelL", "GumbelR", "HalfNormal", "Interval",
    "InverseGamma", "InverseGauss", "JointCopula", "JointIndependent", "Laplace", "Levy",
    "LogRatioEstimator", "LogUniform", "Logistic", "Lognormal", "Maxwell", "Mixture", "Moments",
    "Multinomial", "MultivariateNormal", "MultivariateT", "MutualInformation", "NegativeBinomial",
    "Normal", "Pareto", "Poisson", "Rayleigh", "Sample", "SkewNormal", "StudentT", "Study",
    "StudyRow", "Svg", "TCopula", "Triangular", "Truncated", "TruncatedNormal", "Uniform",
    "Unnormalized", "Weibull", "approximate", "as_distribution", "compare", "draw", "entropy",
    "estimate", "f_divergence", "fit", "functional", "kl_divergence", "log_normalizer",
    "mutual_information", "nn", "study", "to_svg",
]
