import os
import threading
import time
from contextlib import closing

import psutil
import pytest

from core import InputError, jobs, storage
from core.estimate.numerics.runtime import in_parallel, usable_cores
from core.jobs import Call
from tests.support import eventually


def process_id(_tick):
    return os.getpid()


def endless(marker, tick):
    try:
        while True:
            tick(0.25)
            time.sleep(0.01)
    finally:
        marker.touch()


def refusing(_tick):
    raise InputError("Too few values.")


def deaf(_tick):
    time.sleep(100)


def uses_other_threads(_tick):
    return threading.get_ident() not in in_parallel(lambda _: threading.get_ident(), range(4))


def start_endless(fits, sheet_id, marker, cells=0):
    call = Call(str(marker), endless, (marker,), cells)
    eventually(lambda: fits.analyse(sheet_id, marker.name, call).progress == 0.25)


def test_it_runs_in_another_process_and_is_cached_by_key(fits):
    first = fits.analyse(1, "tab", Call("id", process_id), wait=60)
    assert first.result not in (None, os.getpid())
    assert (first.progress, first.error) == (None, "")
    assert fits.analyse(2, "tab", Call("id", refusing)) == first


def test_a_refusal_is_its_error(fits):
    assert fits.analyse(1, "tab", Call("refusing", refusing), wait=60) == jobs.Analysis(error="Too few values.")


def test_it_holds_up_no_fit_and_gives_way_to_the_next_of_its_name(fits, desk, tmp_path):
    start_endless(fits, 1, tmp_path / "tab")
    assert fits.current(desk.table, wait=60).model
    assert fits.analyse(1, "tab", Call("next", process_id), wait=60).result
    assert (tmp_path / "tab").exists()


def test_it_is_cancelled_when_nobody_asks(fits, tmp_path, monkeypatch):
    monkeypatch.setattr("core.jobs.fits._LEASE_SECONDS", 0.5)
    start_endless(fits, 1, tmp_path / "tab")
    eventually((tmp_path / "tab").exists)


@pytest.fixture
def own_fits(tmp_path):
    with closing(jobs.Fits(storage.FitStore(storage.open_database(tmp_path)))) as fits:
        yield fits


def test_a_small_sheet_waits_for_no_other_sheet_however_many_jobs_that_has(own_fits, tmp_path):
    sizes = {1: 1_000_000, 2: 50_000, 3: 50_000, 4: 100}
    for sheet_id, cells in sizes.items():
        start_endless(own_fits, sheet_id, tmp_path / f"running {sheet_id}", cells)
        own_fits.analyse(sheet_id, "queued", Call(("queued", sheet_id), deaf, (), cells))
    assert own_fits.analyse(5, "checks", Call("checks", process_id, (), 12), wait=20).result
    assert list(tmp_path.glob("running*")) == []


@pytest.mark.skipif(usable_cores(2) < 2, reason="It needs two cores.")
@pytest.mark.parametrize("wanted", [1, 2])
def test_a_call_takes_the_cores_that_other_calls_leave(wanted, tmp_path, monkeypatch):
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        monkeypatch.setenv(name, str(wanted))
    with closing(jobs.Fits(storage.FitStore(storage.open_database(tmp_path)))) as fits:
        assert fits.analyse(1, "tab", Call("alone", uses_other_threads, (), 10**6), wait=60).result is (wanted > 1)
        start_endless(fits, 2, tmp_path / "small")
        assert fits.analyse(1, "tab", Call("beside", uses_other_threads, (), 10**6), wait=60).result is False


def test_a_spare_process_ends_when_it_is_idle(tmp_path, monkeypatch):
    monkeypatch.setattr("core.jobs.pool._IDLE_SECONDS", 0.2)
    with closing(jobs.Fits(storage.FitStore(storage.open_database(tmp_path)))) as fits:
        warm = fits.analyse(1, "tab", Call("small", process_id), wait=60).result
        spare = fits.analyse(1, "tab", Call("large", process_id, (), 10**6), wait=60).result
        eventually(lambda: not psutil.pid_exists(spare))
        assert psutil.pid_exists(warm)
        assert fits.analyse(1, "tab", Call("again", process_id, (), 10**6), wait=60).result


def test_a_call_that_never_ticks_is_stopped_at_the_time_limit(tmp_path):
    with closing(jobs.Fits(storage.FitStore(storage.open_database(tmp_path)), max_seconds=1)) as fits:
        assert "limit of 1 second" in fits.analyse(1, "tab", Call("deaf", deaf), wait=60).error
        assert fits.analyse(1, "tab", Call("next", process_id), wait=60).result
