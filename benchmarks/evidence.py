"""The error and the time of log Z at 100,000 evaluations, beside dynesty and pocoMC.

Times are CPU time, on one thread. dynesty's live points are scaled to the budget by a pilot run,
which is not timed. pocoMC tempers with its defaults, and gets half the budget for importance draws.
"""

import argparse
import functools
import re
import time
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

import relent
from support import posteriors
from support.posteriors import Posterior
from support.report import print_processor, print_table

BUDGET = 100_000


class Run(NamedTuple):
    error: float
    seconds: float
    evaluations: int
    is_covered: bool = False
    has_warned: bool = False


def by_relent(posterior: Posterior, seed: int) -> Run:
    start = time.process_time()
    found = relent.log_normalizer(posterior.target(), n_samples=BUDGET, seed=seed, threads=1)
    # The published values have five or six decimals.
    is_covered = found.interval[0] - 1e-5 <= posterior.log_z <= found.interval[1] + 1e-5
    return Run(found.value - posterior.log_z, time.process_time() - start, found.n_samples,
               is_covered, bool(found.warnings))


def by_dynesty(posterior: Posterior, seed: int) -> Run:
    import dynesty

    prior = relent.JointIndependent(posterior.priors)

    def run(live: int) -> Any:
        sampler = dynesty.NestedSampler(
            lambda x: (posterior.log_density(x[None]) - prior.log_pdf(x[None]))[0],
            lambda u: np.array([each.icdf(v) for each, v in zip(posterior.priors, u)]),
            prior.dimension, nlive=live, rstate=np.random.default_rng(seed))
        sampler.run_nested(print_progress=False, dlogz=0.1, maxcall=2 * BUDGET)
        return sampler.results

    live = max(int(50 * BUDGET / sum(run(50).ncall)), 50)
    start = time.process_time()
    results = run(min(live, 4000))
    return Run(results.logz[-1] - posterior.log_z, time.process_time() - start, sum(results.ncall))


def by_pocomc(posterior: Posterior, seed: int) -> Run:
    import pocomc

    joint = relent.JointIndependent(posterior.priors)

    class Prior:
        dim = joint.dimension
        bounds = np.array([each.support() for each in posterior.priors])
        logpdf = staticmethod(joint.log_pdf)
        rvs = staticmethod(lambda size=1: joint.rvs(size, seed))

    start = time.process_time()
    sampler = pocomc.Sampler(Prior(), lambda x: posterior.log_density(x) - joint.log_pdf(x),
                             vectorize=True, random_state=seed, pytorch_threads=1)
    sampler.run(n_evidence=BUDGET // 2, progress=False)
    return Run(sampler.evidence()[0] - posterior.log_z, time.process_time() - start, sampler.calls)


def repeated(method: Callable[[Posterior, int], Run], make: Callable[[Any], Posterior],
             seeds: range) -> Any:
    """The fields of the runs, each as an array."""
    return Run(*np.array([method(make(np.random.default_rng(seed)), seed) for seed in seeds]).T)


def summary(runs: Any) -> list[str]:
    return [f"{np.sqrt(np.mean(runs.error**2)):.2g}", f"{runs.seconds.mean():.2g}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("filter", nargs="?", default="", help="a pattern for the targets' names")
    parser.add_argument("--repeats", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1000, help="the first")
    parser.add_argument("--peers", action="store_true", help="takes minutes for each repeat")
    parser.add_argument("--dimensions", action="store_true", help="normals of 2 to 100")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    print_processor()
    seeds = range(options.seed, options.seed + options.repeats)
    targets = posteriors.PUBLISHED if options.peers else posteriors.PUBLISHED | posteriors.RANDOM
    if options.dimensions:
        targets = {f"Normal, {d}": functools.partial(posteriors.normal, dimension=d, width=0.1)
                   for d in (2, 5, 10, 20, 50, 70, 100)}
    peers = {"dynesty": by_dynesty, "pocoMC": by_pocomc} if options.peers else {}
    rows = []
    for name, make in targets.items():
        if not re.search(options.filter, name):
            continue
        own = repeated(by_relent, make, seeds)
        rows.append([name, *summary(own), f"{own.is_covered.mean():.0%}",
                     f"{own.has_warned.mean():.0%}"])
        for method in peers.values():
            runs = repeated(method, make, seeds)
            rows[-1] += [*summary(runs), f"{runs.evaluations.mean():,.0f}"]
        print(*rows[-1], sep="  ", flush=True)
    print_table(["Target, dimension", "RMSE", "Seconds", "Covered", "Warned",
                 *(f"{peer} {what}" for peer in peers for what in ("RMSE", "s", "points"))], rows)


if __name__ == "__main__":
    main()
