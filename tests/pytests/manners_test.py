"""Threads, interrupts, progress and other processes."""

import concurrent.futures
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
from scipy import stats

import relent

#: Such a run takes hours, so a test of it ends only if the run can be stopped.
ENDLESS = {"method": "mc", "n_samples": 10**13}


def slow_density(x):
    time.sleep(0.1)
    return -x[:, 0]**2


@pytest.mark.parametrize("work", [
    lambda: relent.kl_divergence("normal", "laplace", **ENDLESS),
    lambda: relent.kl_divergence(["normal"] * 99, "laplace", **ENDLESS),
    lambda: relent.kl_divergence(stats.hypsecant(), "laplace", **ENDLESS),
    lambda: relent.study("kl", "normal", "laplace", n_samples=10**12),
    lambda: relent.nn.BayesianRegressor((200, 200)).fit(np.eye(300), np.arange(300)),
    lambda: relent.log_normalizer(relent.Unnormalized(slow_density, "normal"), n_samples=10**7),
])
def test_ctrl_c_raises_and_other_threads_run_meanwhile(work):
    # The timer's thread can send the signal only if the GIL is free.
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        work()
    assert relent.kl_divergence("normal(2)", "normal").value == 2


def test_progress_shows_a_bar(capsys):
    relent.kl_divergence("normal", "laplace", method="mc", progress=True)
    assert capsys.readouterr().err.endswith("#] 100%\n")


def test_a_progress_function_can_stop_the_work_or_raise():
    with pytest.warns(relent.EstimateWarning, match="interrupted"):
        relent.kl_divergence("normal", "laplace", progress=lambda done: False, **ENDLESS)
    with pytest.raises(ZeroDivisionError):
        relent.kl_divergence("normal", "laplace", progress=lambda done: 1 // 0, **ENDLESS)


def run(p):
    return relent.kl_divergence(p, "laplace", method="mc", n_samples=2**22, seed=1, threads=2)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_other_processes_get_the_same_bits_after_the_parent_has_used_threads(start):
    sides = [relent.Normal(), relent.as_distribution(stats.triang(0.3))]
    here = list(map(run, sides))
    with multiprocessing.get_context(start).Pool(2) as pool:
        assert pool.map_async(run, sides).get(timeout=300) == here


def test_python_threads_get_the_same_bits():
    sides = [relent.Normal(), stats.triang(0.3)] * 2
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        assert list(pool.map(run, sides)) == list(map(run, sides[:2])) * 2


def test_importing_needs_numpy_alone():
    code = ("import sys, relent; relent.kl_divergence('normal', 'laplace');"
            "print(sorted({'scipy', 'torch', 'pandas', 'sklearn', 'UQpy'} & set(sys.modules)))")
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


def test_a_result_outlives_its_estimate_and_cannot_change_it():
    value = relent.kl_divergence(relent.Laplace(np.zeros(9)), "laplace", reduction="none").value
    assert not value.any() and not value.flags.writeable
