"""What someone who cares about speed would write: a Numba loop or a JAX function, in doubles on one
thread, with each log ratio simplified by hand."""

import functools
import importlib
import math
import os
import sys
from collections.abc import Callable
from typing import Any

from support.timing import Workload

os.environ["XLA_FLAGS"] = "--xla_cpu_multi_thread_eigen=false intra_op_parallelism_threads=1"

#: From a block's size to the sum of its terms and of their squares.
BlockSums = Callable[[int], tuple[float, float]]
LOG_ROOT = math.log(2 * math.pi) / 2


def simplified_terms(log: Any, log1p: Any, exp: Any) -> dict[str, Callable[[Any], Any]]:
    """By the spec of p, a function that takes a generator and returns a sample's term."""
    gamma_shift = LOG_ROOT + math.log(0.8) - math.lgamma(2.5)
    t_shift = LOG_ROOT + math.log(1.5 / math.sqrt(6 * math.pi)) + math.lgamma(3.5) - math.lgamma(3)

    def normal(rng: Any) -> Any:
        x = rng.standard_normal()
        return math.log(2) + (x - 1)**2 / 8 - x * x / 2

    def laplace(rng: Any) -> Any:
        x = rng.standard_exponential()
        return math.log(math.pi / 2) - x + log(1 + x * x)

    def gamma(rng: Any) -> Any:
        x = rng.standard_gamma(2.5)
        y = log(x)
        return gamma_shift + y * (2.5 + y / 1.28) - x

    def beta(rng: Any) -> Any:
        x = rng.beta(2.0, 5.0)
        return log((1 - x)**2 / x)

    def student(rng: Any) -> Any:
        x = rng.standard_t(6.0)
        return t_shift - 3.5 * log(1 + x * x / 6) + x * x / 4.5

    def weibull(rng: Any) -> Any:
        power = rng.standard_exponential()
        y = log(power) / 1.8
        return math.log(1.8) - 0.2 * y - power + exp(y)

    def mixture(rng: Any) -> Any:
        z = rng.standard_normal()
        x = 2 + z / 2 + (rng.random() < 0.3) * (z / 2 - 3)
        return log(0.6 * exp(-(x + 1)**2 / 2) + 2.8 * exp(-2 * (x - 2)**2)) + (x - 1)**2 / 8

    def js(rng: Any) -> Any:
        x = rng.standard_normal()
        y = 1 + 2 * rng.standard_exponential() * (2 * (rng.random() < 0.5) - 1)
        shift = LOG_ROOT - math.log(4)
        return math.log(2) - (log1p(exp(shift + x * x / 2 - abs(x - 1) / 2))
                              + log1p(exp(abs(y - 1) / 2 - y * y / 2 - shift))) / 2

    return {"kl normal(0,1)": normal, "kl laplace(0,1)": laplace, "kl gamma(2.5)": gamma,
            "kl beta(2,5)": beta, "kl student_t(6)": student, "kl weibull(1.8)": weibull,
            "kl poisson(20)": lambda rng: 5 + math.log(0.8) * rng.poisson(20.0),
            "kl mixture([0.3,0.7],[normal(-1,1),normal(2,0.5)])": mixture, "js normal(0,1)": js}


def normal_parts(np: Any, spec: str) -> tuple[Any, ...]:
    """Of a mixture of normals, or of one: the weights, means, Cholesky factors, their inverses,
    and the logs of the weighted peaks less a constant."""
    weights, parts = eval(spec, {"multivariate_normal": lambda mean, cov: ([1.0], [(mean, cov)]),
                                 "mixture": lambda w, parts: (w, [each[1][0] for each in parts])})
    factors = np.linalg.cholesky([cov for _, cov in parts])
    return (np.array(weights), np.array([mean for mean, _ in parts]), factors,
            np.linalg.inv(factors), np.log(weights) - np.linalg.slogdet(factors)[1])


class Numba:
    name = "Numba"

    def __init__(self) -> None:
        self.numba, self.np = map(importlib.import_module, ("numba", "numpy"))
        self.version = f"Numba {self.numba.__version__}"

    def block_sums(self, workload: Workload) -> BlockSums:
        np, compiled = self.np, self.numba.njit(fastmath=True, error_model="numpy")
        rng = np.random.Generator(np.random.SFC64(1))
        known = simplified_terms(np.log, np.log1p, np.exp).get(
            f"{workload.divergence} {workload.p}")
        if known is None:
            return functools.partial(compiled(self._normals(compiled)), rng,
                                     normal_parts(np, workload.p), normal_parts(np, workload.q))
        term = compiled(known)

        def loop(rng: Any, n: int) -> tuple[float, float]:
            total = squares = 0.0
            for _ in range(n):
                value = term(rng)
                total, squares = total + value, squares + value * value
            return total, squares

        return functools.partial(compiled(loop), rng)

    def _normals(self, compiled: Any) -> Any:
        """The innermost loops run over a tile of points, so that they are vectorised."""
        np, tile = self.np, 256

        def log_density(x: Any, side: Any) -> Any:
            _, means, _, inverses, peaks = side
            logs, row = np.empty((len(peaks), tile)), np.empty(tile)
            for k in range(len(peaks)):
                logs[k] = peaks[k]
                for a in range(len(x)):
                    row[:] = 0
                    for b in range(a + 1):
                        factor, mean = inverses[k, a, b], means[k, b]
                        for i in range(tile):
                            row[i] += factor * (x[b, i] - mean)
                    for i in range(tile):
                        logs[k, i] -= row[i] * row[i] / 2
            return logs[0] if len(peaks) == 1 else np.log(np.exp(logs).sum(0))

        logs_of = compiled(log_density)

        def loop(rng: Any, p: Any, q: Any, n: int) -> tuple[float, float]:
            total = squares = 0.0
            ends, means, factors = np.cumsum(p[0])[:-1], p[1], p[2]
            x, z = np.empty((means.shape[1], tile)), np.empty(means.shape[1])
            for _ in range(n // tile):
                for i in range(tile):
                    k = np.searchsorted(ends, rng.random())
                    for a in range(len(z)):
                        z[a], value = rng.standard_normal(), means[k, a]
                        for b in range(a + 1):
                            value += factors[k, a, b] * z[b]
                        x[a, i] = value
                terms = logs_of(x, p) - logs_of(x, q)
                total, squares = total + terms.sum(), squares + (terms * terms).sum()
            return total, squares

        return loop


class JaxGenerator:
    """NumPy's names for JAX's samplers, each of which draws a whole block."""

    def __init__(self, random: Any, key: Any, n: int) -> None:
        self.module, self.keys, self.n = random, iter(random.split(key, 4)), n

    def __getattr__(self, name: str) -> Any:
        sampler = getattr(self.module, {"random": "uniform"}.get(name, name.split("_")[-1]))
        return lambda *parameters: sampler(next(self.keys), *parameters, (self.n,))


class Jax:
    name = "JAX"

    def __init__(self) -> None:
        # XLA makes a pool of as many threads as it may use cores.
        cores = os.sched_getaffinity(0)
        os.sched_setaffinity(0, {min(cores)})
        try:
            self.jax, self.np = map(importlib.import_module, ("jax", "numpy"))
            self.jax.config.update("jax_enable_x64", True)
            self.key = self.jax.random.key(1)
        finally:
            os.sched_setaffinity(0, cores)
        self.version = f"JAX {self.jax.__version__}"

    def block_sums(self, workload: Workload) -> BlockSums:
        jax, jnp = self.jax, self.jax.numpy
        term = simplified_terms(jnp.log, jnp.log1p, jnp.exp).get(
            f"{workload.divergence} {workload.p}") or self._normals(workload)

        def block(key: Any, n: int) -> Any:
            key, own = jax.random.split(key)
            values = term(JaxGenerator(jax.random, own, n))
            return key, values.sum(), values @ values

        compiled = jax.jit(block, static_argnums=1)

        def sums(n: int) -> tuple[float, float]:
            self.key, total, squares = compiled(self.key, n)
            return float(total), float(squares)

        return sums

    def _normals(self, workload: Workload) -> Callable[[Any], Any]:
        jax, jnp = self.jax, self.jax.numpy
        p, q = normal_parts(self.np, workload.p), normal_parts(self.np, workload.q)

        def log_density(x: Any, side: Any) -> Any:
            _, means, _, inverses, peaks = side
            z = jnp.einsum("kab,nb->nka", inverses, x) - jnp.einsum("kab,kb->ka", inverses, means)
            return jax.nn.logsumexp(peaks - (z * z).sum(2) / 2, 1)

        def term(rng: Any) -> Any:
            k = jnp.searchsorted(p[0].cumsum()[:-1], rng.random(), method="compare_all")
            z = jax.random.normal(next(rng.keys), (rng.n, p[1].shape[1]))
            x = (jnp.einsum("kab,nb->nka", p[2], z) + p[1])[jnp.arange(rng.n), k]
            return log_density(x, p) - log_density(x, q)

        return term


def installed_compilers() -> list[Numba | Jax]:
    found: list[Numba | Jax] = []
    for kind in (Numba, Jax):
        try:
            found.append(kind())
            print("Peer:", found[-1].version, flush=True)
        except ImportError as error:
            print(f"{kind.name} is left out ({error}).", file=sys.stderr)
    return found
