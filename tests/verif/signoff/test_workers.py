import multiprocessing
import os
import signal
import socket
import time
from contextlib import closing
from importlib.metadata import PackageNotFoundError

import pytest
from distributed import LocalCluster

from sspu_golden.errors import ToolError
from sspu_verif.signoff import workers
from sspu_verif.signoff.mutation import Mutants, judge_faults, score
from sspu_verif.signoff.sweep import Sweep, run_sweep
from sspu_verif.signoff.workers import Workers
from support import design
from support.damage import rewired, wrong_for_one_input

ADDER = design("add", n=8)
MODULES = {
    "sound": lambda: ADDER,
    "wrong": lambda: wrong_for_one_input(ADDER),
    "hung": lambda: rewired(ADDER, s_axis_tlast="1'b0"),
}


def local_cluster(**more):
    return LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        **more,
    )


@pytest.fixture(scope="module")
def cluster():
    with local_cluster() as started:
        yield started


@pytest.mark.parametrize("name", ["sound", "wrong", pytest.param("hung", marks=pytest.mark.long)])
def test_a_sweep_has_one_verdict_wherever_it_runs(name, cluster, tmp_path):
    module, killed = MODULES[name](), []

    def verdict(state, *given, **more):
        sweep = Sweep(module, state=tmp_path / state)
        return run_sweep(sweep, workers=Workers(*given), **more)[0]

    def lose_a_worker(fraction):
        if fraction == 0.5:
            killed.append(cluster.workers[0].pid)
            os.kill(killed[0], signal.SIGKILL)

    alone = verdict("one")
    assert (alone.clean, alone.mismatches) == (name == "sound", name == "wrong")
    assert verdict("two", 2) == alone
    assert verdict("dask", 1, cluster.scheduler_address, on_progress=lose_a_worker) == alone
    assert killed or name == "hung"


def test_faults_have_one_score_wherever_they_run(cluster, tmp_path):
    mutants = Mutants(ADDER, 3, 1)
    alone = score(list(judge_faults(mutants, tmp_path, 1)))
    assert "3 injected" in alone.summary
    for given in (Workers(2), Workers(scheduler=cluster.scheduler_address)):
        assert score(list(judge_faults(mutants, tmp_path, 1, given))) == alone


@pytest.mark.long
def test_a_cluster_needs_no_shared_folder(tmp_path):
    sweep = Sweep(wrong_for_one_input(ADDER), state=tmp_path / "state")
    with local_cluster(env={"SSPU_CACHE": str(tmp_path / "remote")}) as remote:
        tally, _ = run_sweep(sweep, workers=Workers(scheduler=remote.scheduler_address))
    assert (tally.inputs, tally.mismatches) == (1 << 16, 1)
    assert list(tmp_path.glob("remote/compiled/*/core.so"))


def test_what_a_dead_process_owed_is_run_again():
    answers = Workers(2).map(time.sleep, [0, 0.5, 0.5, 0])
    before = set(multiprocessing.active_children())
    next(answers)
    (set(multiprocessing.active_children()) - before).pop().kill()
    assert len(list(answers)) == 3


@pytest.mark.long
def test_a_task_that_kills_every_worker_gets_no_answer():
    with pytest.raises(ToolError, match="a worker died"):
        list(Workers(2).map(os._exit, [1, 1]))


def test_an_interrupt_stops_the_processes():
    before = set(multiprocessing.active_children())
    with pytest.raises(KeyboardInterrupt):
        with closing(Workers(2).map(time.sleep, [0, 3600, 3600])) as answers:
            next(answers)
            started = set(multiprocessing.active_children()) - before
            raise KeyboardInterrupt
    assert started and not any(process.is_alive() for process in started)


def test_a_worker_with_another_release_is_refused(cluster, monkeypatch):
    monkeypatch.setattr(workers, "_release", lambda: "another")
    with pytest.raises(ToolError, match="another release"):
        list(Workers(scheduler=cluster.scheduler_address).map(abs, [1]))


def test_an_unreachable_scheduler_is_named(monkeypatch):
    monkeypatch.setattr(workers, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # It never listens.
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        with pytest.raises(ToolError, match=f"cannot reach a Dask scheduler at {address}"):
            Workers(scheduler=address).require_reachable()


def test_a_missing_extra_is_named(cluster, monkeypatch):
    def missing(name):
        raise PackageNotFoundError(name)

    monkeypatch.setattr("importlib.metadata.version", missing)
    with pytest.raises(ToolError, match=r"\[cluster\] extra"):
        Workers(scheduler=cluster.scheduler_address).require_reachable()


def test_a_malformed_address_is_named():
    with pytest.raises(ToolError, match="unknown address scheme"):
        Workers(scheduler="bad://127.0.0.1").require_reachable()
