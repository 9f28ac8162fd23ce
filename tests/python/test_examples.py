"""The examples, and files that other programs wrote."""

import re

import awkward as ak
import nbclient
import nbformat
import numpy as np
import pytest

import recoflow
from support import SOURCE, load, python, with_lists, write_parquet, write_root

EXAMPLES = SOURCE / "examples"


def script(name, *arguments, status=0):
    return python(EXAMPLES / "python" / f"{name}.py", *arguments, status=status)


@pytest.fixture
def root_files(data):
    return data.parent / "cases/root-files"


def test_the_scripts_convert_and_read_back(tracking):
    lists = ak.from_arrow(with_lists(tracking.rows))
    branches = {f"hit_{name}": ak.drop_none(lists[name]) for name in lists.fields[1:]}
    write_root("in.root", {"Events": branches | {"number": np.arange(len(lists))}})
    script("root_to_input", "in.root:Events", "a", "hits", "--prefix", "hit_", "--event", "number")
    script("parquet_to_input", write_parquet("in", tracking.tables) + "/hits.parquet", "b/hits.npz")
    np.testing.assert_equal(load("a")["hits_0"], tracking.rows)
    np.testing.assert_equal(load("b")["hits"], tracking.rows)
    assert tracking.run("a", output="runs.db").output_hash == tracking.result.output_hash
    described = script("results_to_pandas", "runs.db").stdout
    assert f"{len(tracking.result['tracks'])} tracks in {len(lists)} events" in described


def test_conversion_does_not_join_entries():
    write_root("in.root", {"T": {"event": np.array([1, 1]), "x": ak.Array([[1.0], [2.0]])}})
    refusal = script("root_to_input", "in.root:T", "a", "hits", status=1).stderr
    assert "several entries have the event number 1" in refusal


def test_a_simulation_with_an_entry_for_each_hit(root_files):
    for table in ("hits", "particles"):
        script("root_to_input", f"{root_files}/sim.root:{table}", "data", table)
    for events in ("data", root_files / "sim.root"):
        result = recoflow.run(root_files / "pipeline.yaml", events)
        assert ak.num(result.awkward("tracks")).tolist() == [8, 8, 8]
        assert result.metrics["efficiency"] == 1


@pytest.mark.parametrize(
    ("tree", "options", "n_events", "n_rows"),
    [
        ("split-branches.root:T", ["--prefix", "fMCHits.", "--event", "fEvtIndex"], 100, 25),
        ("rntuple.root:Events", ["--prefix", "Muon_"], 1000, 2372),
    ],
)
def test_split_objects_and_rntuples_of_root_itself(root_files, tree, options, n_events, n_rows):
    script("root_to_input", root_files / tree, "data", "hits", *options)
    tables = load("data")
    assert len(tables["events_0"]["event"]) == n_events
    assert {len(column) for column in tables["hits_0"].values()} == {n_rows}


def test_acts_gives_the_same_particles_from_csv_and_parquet(data):
    found = []
    for name, events in (("csv", "pu0"), ("parquet", "pu0/parquet")):
        pipeline = EXAMPLES / "acts" / f"{name}.yaml"
        result = recoflow.run(pipeline, data / "acts" / events, geometry=data / "acts")
        assert result.metrics["efficiency"] > 0.95
        assert result.metrics["fake_rate"] == 0
        particles = result["reference_particles"].to_pandas().dropna(subset="track")
        found.append(particles.sort_values(["event", "eta"])[["event", "pt", "eta", "phi"]])
    np.testing.assert_allclose(*found, rtol=1e-5)


def test_the_notebook_plots_and_tunes():
    notebook = nbformat.read(EXAMPLES / "python/tune_a_cut.ipynb", as_version=4)
    nbclient.NotebookClient(notebook, timeout=300).execute()
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert sum(bool(line) for cell in cells for line in cell.source.splitlines()) < 30
    kinds = {kind for output in cells[1].outputs for kind in output.get("data", ())}
    assert {"image/png", "text/html"} <= kinds
    cut, score = re.search(r"= (\S+) cm scores (\d+)", cells[-1].outputs[-1].text).groups()
    assert 0.002 < float(cut) < 0.02
    assert int(score) > 0
