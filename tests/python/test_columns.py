"""The files of `--storage columns`, as pyarrow reads them."""

import os
import random
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pyarrow.dataset as ds
import pytest

import recoflow
from support import assert_same_tables, command

PROGRAM = Path(os.environ["RECOFLOW_BUILD"], "recoflow")


def sql(database, statement):
    with closing(sqlite3.connect(database, timeout=60)) as connection, connection:
        return connection.execute(statement).fetchall()


def assert_files_hold(database, expected, run=1):
    """Returns the number of files."""
    folder = Path(f"{database}.columns")
    listed = sql(database, f"SELECT path, bytes FROM column_files WHERE run = {run}")
    files = [path for path in (folder / str(run)).rglob("*") if path.is_file()]
    assert {str(path.relative_to(folder)): path.stat().st_size for path in files} == dict(listed)
    for name in (name for name in expected if not name.endswith("decisions")):
        found, wanted = (
            ds.dataset(folder / str(run) / name, format="arrow").to_table(),
            expected[name],
        )
        found.validate(full=True)
        assert found.column_names == wanted.column_names
        order = [(title, "ascending") for title in found.column_names[:3]]
        for a, b in zip(found.sort_by(order), wanted.sort_by(order), strict=True):
            assert (a.type, a.null_count) == (b.type, b.null_count), name
            np.testing.assert_array_equal(a.to_numpy(), b.to_numpy(), name)
    assert_same_tables(recoflow.open(database)[run], expected)
    return len(files)


def test_pyarrow_reads_the_rows_of_every_chain(sample):
    sample.run(sample.folder, output="a.db", storage="columns", batch=2, threads=3)
    assert_files_hold("a.db", sample.result)


def test_large_batches_are_cut_between_events():
    Path("copy.yaml").write_text(
        "extends: cms-pixel\nnodes: {hits: {simulation: {pileup: 40}}}\nstore: [hits, tracks]\n"
    )
    options = {"simulate": 6, "batch": 6}
    recoflow.run("copy.yaml", output="a.db", storage="columns", **options)
    assert sql("a.db", "SELECT max(block) FROM column_blocks")[0][0] > 0
    assert_files_hold("a.db", recoflow.run("copy.yaml", **options))


def test_filtered_empty_and_twice_stored_tables(tracking):
    many = int(np.median(np.bincount(tracking.rows["event"]))) + 1
    Path("some.yaml").write_text(
        "extends: cms-pixel-hlt\n"
        "nodes:\n"
        "  never: {module: filter, inputs: {rows: selection}, params: {min_rows: 1000000}}\n"
        f"  busy: {{module: filter, inputs: {{rows: hits}}, params: {{min_rows: {many}}}}}\n"
        "store: [{table: tracks, when: busy}, selection.tracks, {table: vertices, when: never}]\n"
    )
    arguments = "some.yaml", tracking.folder
    expected = recoflow.run(*arguments, geometry=tracking.geometry)
    recoflow.run(*arguments, geometry=tracking.geometry, output="a.db", storage="columns", batch=4)
    assert len(expected["vertices"]) == 0
    assert 0 < len(expected["vertices.tracks"]) < len(expected["selection.tracks"])
    assert_files_hold("a.db", expected)
    assert not list(Path().glob("a.db.columns/1/*decisions"))


def test_a_failed_event_has_no_rows(pf):
    rechits = {"rechits": {"event": [0, 1, 2], "cell": [5, 10**7, 5], "energy": [9.0, 9.0, 9.0]}}
    with pytest.warns(recoflow.RecoflowWarning, match="failed"):
        expected = pf.run(rechits)
        pf.run(rechits, output="a.db", storage="columns", batch=3)
    assert_files_hold("a.db", expected)


def test_halved_batches(tracking):
    tracking.run(tracking.folder, output="a.db", storage="none", batch=1, threads=1)
    [(one_event,)] = sql("a.db", "SELECT value FROM figures WHERE name = 'peak_memory'")
    options = {"batch": 6, "threads": 1, "memory": int(one_event)}
    tracking.run(tracking.folder, output="a.db", storage="columns", **options)
    assert_files_hold("a.db", tracking.result, run=2)


def test_blocks_that_were_never_committed_are_left_out(pf):
    options = {"output": "a.db", "storage": "columns", "batch": 1, "threads": 1}
    pf.run(pf.folder, **options)
    sql("a.db", "UPDATE runs SET status = 'running'")
    for table in ("events", "column_events"):
        sql("a.db", f"DELETE FROM {table} WHERE event IN (1, 5)")
    sql("a.db", "DELETE FROM column_blocks WHERE block IN (1, 5)")
    shutil.copy("a.db.columns/1/pf_clusters/0.arrow", "a.db.columns/1/pf_clusters/3.arrow")
    pf.run(pf.folder, resume=True, **options)
    assert_files_hold("a.db", pf.result)


def test_merged_shards(pf):
    for shard in range(2):
        pf.run(pf.folder, output=f"{shard}.db", storage="columns", shard=f"{shard}/2")
    command("merge", "-o", "a.db", "1.db", "0.db")
    assert_files_hold("a.db", pf.result)


def test_killed_runs_resume():
    options = {"simulate": 120, "backend": "cpu", "threads": 3, "batch": 2}
    expected = recoflow.run("cms-pf-hcal", **options)
    line = [
        PROGRAM,
        "run",
        "cms-pf-hcal",
        *(f"--{name}={value}" for name, value in options.items()),
    ]
    line += ["--storage=columns", "--resume", "-o", "a.db"]
    moments = random.Random(1)

    def written():
        return sum(path.stat().st_size for path in Path().glob("a.db.columns/1/*/0.arrow"))

    for _ in range(8):
        before = written()
        with subprocess.Popen(line, stdout=subprocess.DEVNULL) as process:
            while process.poll() is None and written() == before:
                time.sleep(0.002)
            time.sleep(moments.uniform(0, 0.15))
            process.kill()
    subprocess.run(line, check=True, stdout=subprocess.DEVNULL)
    assert assert_files_hold("a.db", expected) <= 3 * len(expected)


def test_a_damaged_file_is_named(pf):
    pf.run(pf.folder, output="a.db", storage="columns", threads=1)
    path = Path("a.db.columns/1/pf_clusters/0.arrow")
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)
    with pytest.raises(recoflow.Error, match=r"pf_clusters/0\.arrow: damaged"):
        recoflow.open("a.db")[1]["pf_clusters"]
    path.unlink()
    with pytest.raises(recoflow.Error, match=r"pf_clusters/0\.arrow: is missing"):
        recoflow.open("a.db")[1]["pf_clusters"]
