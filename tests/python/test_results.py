"""What `run` and `open` return."""

import os
import sqlite3

import awkward as ak
import pyarrow.compute as pc
import pytest

import recoflow
from support import N_EVENTS, assert_same_tables


@pytest.mark.parametrize("storage", ["rows", "packed", "columns"])
def test_open_gives_the_tables_that_run_gave(sample, storage):
    stored = sample.run(sample.tables, output="runs.db", storage=storage, label="mine")
    for result in (stored, *(recoflow.open("runs.db")[key] for key in (1, "mine", "last"))):
        assert_same_tables(result, sample.result)
        assert result.output_hash == sample.result.output_hash
        assert result.query("cutflow").equals(sample.result.query("cutflow"))


def test_tables_have_the_names_and_values_of_the_database(tracking):
    tracking.run(tracking.folder, output="runs.db")
    tracks = tracking.result["tracks"].select(["event", "track", "pt", "vertex"])
    rows = sqlite3.connect("runs.db").execute("SELECT event, track, pt, vertex FROM tracks")
    assert [tuple(row.values()) for row in tracks.to_pylist()] == rows.fetchall()
    assert tracks["vertex"].null_count > 0


def test_nothing_is_written_or_printed_without_output(pf, capfd):
    result = pf.run(pf.folder)
    assert result.query("SELECT count(*) FROM pf_clusters")[0][0].as_py() == len(
        result["pf_clusters"]
    )
    assert os.listdir() == []
    assert capfd.readouterr() == ("", "")


def test_awkward_has_a_list_for_each_event(tracking):
    tracks, table = tracking.result.awkward("tracks"), tracking.result["tracks"]
    assert len(tracks) == N_EVENTS
    assert tracks[2].pt.tolist() == table.filter(pc.field("event") == 2)["pt"].to_pylist()
    assert ak.flatten(tracks.vertex).tolist() == table["vertex"].to_pylist()


@pytest.mark.parametrize("output", [None, "runs.db"])
def test_a_failed_event_warns_and_the_others_go_on(pf, output):
    rechits = {"event": [0, 1, 2], "cell": [5, 10**7, 5], "energy": [9.0, 9.0, 9.0]}
    with pytest.warns(recoflow.RecoflowWarning, match="1 event.* failed") as caught:
        result = pf.run({"rechits": rechits}, output=output)
    assert caught[0].filename.endswith("support.py")
    assert result["events"]["status"].to_pylist() == ["done", "failed", "done"]
    assert ak.num(result.awkward("pf_clusters")).tolist() == [1, None, 1]


def test_doubtful_input_is_a_python_warning(pf):
    with pytest.warns(recoflow.RecoflowWarning, match="MeV"):
        pf.run({"rechits": pf.rows | {"energy": pf.rows["energy"] * 1000 + 1e4}})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"set": {"doublets.z0cut": 8}}, "z0_cut"),
        ({"bakend": "cpu"}, "backend"),
        ({"threads": "many"}, "threads"),
        ({"geometry": "nowhere"}, "nowhere"),
    ],
)
def test_a_mistake_raises_the_message_of_the_command_line(tracking, options, message):
    with pytest.raises(recoflow.Error, match=message):
        tracking.run(tracking.folder, **options)


def test_what_is_not_there_is_named(pf):
    pf.run(pf.folder, output="runs.db", storage="none")
    database = recoflow.open("runs.db")
    assert list(database) == [1]
    assert database[1].output_hash == pf.result.output_hash
    with pytest.raises(recoflow.Error, match=r"no table 'pf_clusters'.*storage"):
        database[1]["pf_clusters"]
    with pytest.raises(KeyError, match="other"):
        database["other"]
    with pytest.raises(recoflow.Error, match=r"missing\.db"):
        recoflow.open("missing.db")
    assert os.listdir() == ["runs.db"]


def test_jupyter_shows_results_and_pipelines_with_text_as_text(tracking):
    tracking.run(tracking.folder, output="runs.db", label="<b>&")
    database = recoflow.open("runs.db")
    assert "&lt;b&gt;&amp;" in database._repr_html_()
    for result in (tracking.result, database["last"]):
        assert f"{N_EVENTS} events" in repr(result)
        assert f">{len(result['tracks']):,}<" in result._repr_html_()
        assert ">efficiency<" in result._repr_html_()
    assert ">fishbone<" in recoflow.Pipeline("cms-pixel")._repr_html_()
