"""Pipelines that are set up once, and long runs."""

import itertools
import os
import pty
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import recoflow
from support import N_EVENTS, assert_same_tables, load

ENDLESS = {"simulate": 10**7, "threads": 1, "storage": "none"}


def hashes(*results):
    return [value for result in results for value in result["events"]["hash"].to_pylist()]


def test_map_gives_a_result_for_each_batch_in_order(sample):
    batches = [sample.events(0, 1, 2), sample.events(), sample.events(3), sample.events(4, 5)]
    with recoflow.Pipeline(sample.pipeline, geometry=sample.geometry) as pipeline:
        results = list(pipeline.map([*batches, sample.folder, sample.tables]))
    assert [len(result["events"]) for result in results] == [3, 0, 1, 2, N_EVENTS, N_EVENTS]
    assert hashes(*results[:4]) == hashes(sample.result)
    assert results[0].output_hash == sample.run(batches[0]).output_hash
    for result in results[4:]:
        assert_same_tables(result, sample.result)
        assert result.query("cutflow").equals(sample.result.query("cutflow"))


def test_map_takes_only_a_few_batches_ahead(pf):
    taken = itertools.count()
    with recoflow.Pipeline(pf.pipeline, geometry=pf.geometry, threads=2) as pipeline:
        results = pipeline.map(pf.events(0, 1) for _ in taken)
        assert len(hashes(*itertools.islice(results, 100))) == 200
    assert next(taken) < 140


def test_a_refused_batch_leaves_the_pipeline_usable(pf):
    with recoflow.Pipeline(pf.pipeline, geometry=pf.geometry) as pipeline:
        results = pipeline.map([pf.tables, pf.tables | {"rechits": {"cell": [1]}}])
        assert next(results).output_hash == pf.result.output_hash
        with pytest.raises(recoflow.Error, match="energy"):
            next(results)
        assert pipeline.run(pf.tables).output_hash == pf.result.output_hash


def test_geometry_in_a_batch_is_refused(pf):
    batch = pf.tables | {"cells": load(pf.geometry)["cells"]}
    with recoflow.Pipeline(pf.pipeline, geometry=pf.geometry) as pipeline:
        for _ in ("first", "later"):
            with pytest.raises(recoflow.Error, match=r"'cells'.*give it in `geometry`"):
                pipeline.run(batch)
            assert pipeline.run(pf.tables).output_hash == pf.result.output_hash


def test_batches_are_recorded_as_one_run(pf):
    with recoflow.Pipeline(pf.pipeline, geometry=pf.geometry, output="runs.db") as pipeline:
        for event in range(N_EVENTS):
            pipeline.run(pf.events(event))
    assert recoflow.open("runs.db").runs["status"].to_pylist() == ["done"]
    assert_same_tables(recoflow.open("runs.db")[1], pf.result)


def test_threads_may_run_and_share_pipelines(pf):
    with (
        recoflow.Pipeline(pf.pipeline, geometry=pf.geometry) as shared,
        ThreadPoolExecutor(4) as pool,
    ):
        results = [*pool.map(shared.run, [pf.tables] * 8), *pool.map(pf.run, [pf.folder] * 4)]
    assert {result.output_hash for result in results} == {pf.result.output_hash}


def test_ctrl_c_stops_a_run_cleanly():
    def press_when_under_way():  # which it could not see if the run held the interpreter's lock
        while True:
            try:
                if recoflow.open("runs.db").query("SELECT 1 FROM events LIMIT 1"):
                    return os.kill(os.getpid(), signal.SIGINT)
            except recoflow.Error:
                continue

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=press_when_under_way, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        recoflow.run("cms-pf-hcal", output="runs.db", **ENDLESS)
    signal.signal(signal.SIGINT, before)
    assert recoflow.open("runs.db").runs["status"].to_pylist() == ["interrupted"]
    assert len(recoflow.run("cms-pf-hcal", simulate=1)["events"]) == 1


def test_a_terminal_gets_a_progress_bar():
    ours, theirs = pty.openpty()
    subprocess.run(["stty", "rows", "24", "cols", "100"], stdin=theirs, check=True)
    script = f"import recoflow; recoflow.run('cms-pf-hcal', output='runs.db', **{ENDLESS})"
    with subprocess.Popen([sys.executable, "-c", script], stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        while b" events/s" not in shown:
            shown += os.read(ours, 1000)
        process.kill()
    os.close(ours)
    assert b"/10000000" in shown
