"""Plain Monte Carlo on one thread, beside SciPy, PyTorch, a Numba loop and a JAX function."""

import argparse
import math
import random
import statistics
import sys
import time
from typing import Any, Callable

from support.compiled import BlockSums, Jax, Numba, installed_compilers
from support.peers import Peer, installed_peers
from support.report import print_processor, print_table, vector_features
from support.timing import Timing, Workload, time_floor, time_per_sample, time_relent


def correlations(size: int, rho: float) -> list[list[float]]:
    """A full matrix: rho to the power of the distance between coordinates."""
    return [[rho**abs(i - j) for j in range(size)] for i in range(size)]


def correlated(size: int, mean: float, rho: float, df: float | None = None) -> str:
    arguments = f"{[mean] * size},{correlations(size, rho)}"
    return f"multivariate_t({arguments},{df})" if df else f"multivariate_normal({arguments})"


def copula_joint(shape: float, rho: float) -> str:
    marginals = f"gamma({shape}),beta({shape},5),weibull({shape}),lognormal({2 / shape})"
    return f"joint_copula([{marginals}],gaussian_copula({correlations(4, rho)}))"


def normal_mixture(seed: int) -> str:
    """Ten components in ten dimensions, with full covariances."""
    rng = random.Random(seed)
    parts = (f"multivariate_normal({[rng.gauss(0, 1) for _ in range(10)]},"
             f"{correlations(10, rng.uniform(-0.7, 0.7))})" for _ in range(10))
    return f"mixture({[0.1] * 10},[{','.join(parts)}])"


# With each, the draws and transcendental functions that one sample cannot do without.
WORKLOADS: dict[Workload, dict[str, float]] = {
    Workload("kl", "normal(0,1)", "normal(1,2)"): {"normal": 1},
    Workload("kl", "laplace(0,1)", "cauchy(0,1)"): {"uniform": 1, "log": 2},
    Workload("kl", "gamma(2.5)", "lognormal(0.8)"): {"normal": 1, "uniform": 0.25, "log": 1},
    Workload("kl", "beta(2,5)", "beta(3,3)"): {"normal": 2, "uniform": 0.5, "log": 2},
    Workload("kl", "student_t(6)", "normal(0,1.5)"): {"uniform": 2, "log": 2, "exp": 1, "sine": 1},
    Workload("kl", "poisson(20)", "poisson(25)"): {"uniform": 1},
    Workload("kl", "weibull(1.8)", "gamma(2)"): {"uniform": 1, "log": 2, "exp": 1},
    Workload("kl", correlated(20, 0.0, 0.5), correlated(20, 0.2, 0.7),
             label="two 20-dimensional normals"): {"normal": 20},
    Workload("kl", "mixture([0.3,0.7],[normal(-1,1),normal(2,0.5)])", "normal(1,2)",
             label="a two-normal mixture and a normal"): {
        "uniform": 1, "normal": 1, "log": 1, "exp": 1},
    Workload("js", "normal(0,1)", "laplace(1,2)"): {"uniform": 1, "normal": 1, "log": 3, "exp": 2},
    Workload("kl", normal_mixture(1), normal_mixture(2), label="two 10-dimensional mixtures"): {
        "uniform": 1, "normal": 10, "log": 2, "exp": 18},
}
INPUT_MODELS: dict[Workload, dict[str, float]] = {
    Workload("kl", "truncated(weibull(1.8),0.5,3)", "gamma(2)"): {"uniform": 1, "log": 2, "exp": 1},
    Workload("kl", copula_joint(2.5, 0.5), copula_joint(3, 0.3),
             label="two 4-dimensional Gaussian copula joints"): {"normal": 4, "log": 4, "exp": 4},
    Workload("kl", correlated(10, 0.0, 0.5, df=5), correlated(10, 0.2, 0.7, df=8),
             label="two 10-dimensional t distributions"): {"normal": 11, "log": 3},
}

# The instruction sets that relent is timed with: a column's title, and the timing program's word.
VECTORS = ({"AVX-512": "widest", "AVX2": "avx2"} if "avx512f" in vector_features()
           else {"relent": "widest"})

BLOCK_SIZES = [2**k for k in range(10, 17)]
SEARCH_SAMPLES = 2**18
PEER_SAMPLES = 2**20
RELENT_SAMPLES = 2**20
LONGEST_RUN = 0.1
REPEATS = 9
RELENT_REPEATS = 6

# Draws a block of the given size, and returns the terms whose mean is the estimate.
Terms = Callable[[int], Any]
AnyPeer = Peer | Numba | Jax


def block_sums(peer: Peer, workload: Workload) -> BlockSums:
    p, q = peer.parse(workload.p), peer.parse(workload.q)

    def log_densities(source: Any, other: Any, n: int) -> tuple[Any, Any]:
        x = peer.sample(source, n)
        return peer.log_pdf(source, x), peer.log_pdf(other, x)

    def log_ratio(n: int) -> Any:
        log_p, log_q = log_densities(p, q, n)
        return log_p - log_q

    def log_share(source: Any, other: Any, n: int) -> Any:
        log_source, log_other = log_densities(source, other, n)
        return log_source - peer.logaddexp(log_source, log_other)

    # A factor and a constant are applied to the sums, which saves passes over blocks.
    forms: dict[str, tuple[Terms, float, float]] = {
        "kl": (log_ratio, 1, 0),
        "js": (lambda n: log_share(p, q, n) + log_share(q, p, n), 0.5, math.log(2)),
    }
    terms, a, b = forms[workload.divergence]

    def sums(n: int) -> tuple[float, float]:
        values = terms(n)
        total = a * float(values.sum())
        return total + n * b, a * a * float(values @ values) + b * (2 * total + n * b)

    return sums


def time_peer(peer: AnyPeer, workload: Workload) -> tuple[Timing, int]:
    """The peer's best timing, and the block size that gave it."""
    sums = block_sums(peer, workload) if isinstance(peer, Peer) else peer.block_sums(workload)

    def run(block: int, samples: int) -> Timing:
        # The first block may be compiled. A slow peer stops early.
        sums(block)
        start = time.perf_counter()
        blocks = [sums(block)]
        while len(blocks) * block < samples and time.perf_counter() < start + LONGEST_RUN:
            blocks.append(sums(block))
        elapsed, count = time.perf_counter() - start, len(blocks) * block
        mean, square = (sum(each) / count for each in zip(*blocks))
        return Timing(1e9 * elapsed / count, mean, math.sqrt((square - mean**2) / (count - 1)))

    def fastest(blocks: list[int], samples: int) -> list[tuple[Timing, int]]:
        trials = [(run(block, samples), block) for block in blocks]
        return sorted(trials, key=lambda trial: trial[0].ns_per_sample)

    # The search is noisy, so its three best trials all go on to the longer runs.
    finalists = [block for _, block in fastest(BLOCK_SIZES, SEARCH_SAMPLES)[:3]]
    return fastest(finalists * (REPEATS // 3), PEER_SAMPLES)[0]


def measure(workload: Workload, peers: list[AnyPeer]) -> tuple[list[str], list[float]]:
    """A row of times, and the fastest peer's time over each of relent's if there is a peer."""
    def take_turn() -> list[Timing]:
        return [time_relent(workload, RELENT_SAMPLES, RELENT_REPEATS, vectors=vectors)
                for vectors in VECTORS.values()]

    # A peer's runs span seconds, so relent's are spread among them to meet the same machine.
    turns = [take_turn()]
    theirs = []
    for peer in peers:
        theirs.append(time_peer(peer, workload))
        turns.append(take_turn())
    ours = [min(timings, key=time_per_sample) for timings in zip(*turns)]
    for peer, (timing, _) in zip(peers, theirs):
        if not all(map(timing.agrees_with, ours)):
            sys.exit(f"{workload}: {peer.name} gives {timing}, but relent gives {ours}")

    row = [str(workload), f"{time_floor((WORKLOADS | INPUT_MODELS)[workload]):.2f}"]
    row += [f"{timing.ns_per_sample:.2f}" for timing in ours]
    row += [f"{timing.ns_per_sample:.1f} ({block})" for timing, block in theirs]
    if not peers:
        return row, []
    fastest = min(timing.ns_per_sample for timing, _ in theirs)
    library = min(timing.ns_per_sample for peer, (timing, _) in zip(peers, theirs)
                  if isinstance(peer, Peer))
    return row, [*(fastest / timing.ns_per_sample for timing in ours),
                 library / ours[0].ns_per_sample]


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench mc", description=__doc__)
    parser.add_argument("filter", nargs="?", default="", help="run the rows that contain this text")
    parser.add_argument("--inputs", action="store_true", help="input models, beside SciPy alone")
    options = parser.parse_args()
    text = options.filter
    listed = INPUT_MODELS if options.inputs else WORKLOADS
    workloads = [workload for workload in listed if text in str(workload)]
    if not workloads:
        parser.error(f"no workload contains '{text}'")

    print_processor()
    peers: list[AnyPeer] = [peer for peer in installed_peers()
                            if not options.inputs or "SciPy" in peer.name]
    peers += installed_compilers() if peers and not options.inputs else []
    print("Nanoseconds per sample, with each peer's best block size in brackets.\n"
          "A ratio is the fastest peer's time over relent's.", flush=True)
    header = ["Workload", "Floor", *VECTORS, *(peer.name for peer in peers)]
    results = [measure(workload, peers) for workload in workloads]
    if peers:
        means = list(map(statistics.geometric_mean, zip(*(ratios for _, ratios in results))))
        results.append((["Geometric mean"] + [""] * (len(header) - 1), means))
        header += [f"Ratio, {title}" for title in VECTORS] + ["Without Numba and JAX"]
    print_table(header, [row + [f"{ratio:.1f}" for ratio in ratios] for row, ratios in results])


if __name__ == "__main__":
    main()
