"""The source `table`, from each kind of input."""

from pathlib import Path

import awkward as ak
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import recoflow
from support import N_EVENTS, with_lists, write_parquet, write_root

PIPELINE = "nodes: {muons: {module: table, params: {name: muons}}}\nstore: [muons]\n"


@pytest.fixture
def muons():
    Path("mine.yaml").write_text(PIPELINE)
    random = np.random.default_rng(1)
    return {
        "event": np.repeat(np.arange(N_EVENTS), 3),
        "pt": random.exponential(20, 3 * N_EVENTS),
        "eta": random.normal(size=3 * N_EVENTS).astype(np.float32),
        "charge": random.choice([-1, 1], 3 * N_EVENTS).astype(np.int8),
        "id": 2**60 + np.arange(3 * N_EVENTS),
    }


def test_every_kind_of_input_gives_the_same_table(muons):
    result = recoflow.run("mine.yaml", {"muons": muons})
    assert result["muons"].column_names == ["event", "row", "pt", "eta", "charge", "id"]
    for name, values in muons.items():
        assert result["muons"][name].to_pylist() == values.tolist()
    np.savez_compressed("muons.npz", **muons)
    frame = pd.DataFrame(muons)
    frame.astype({"eta": float}).to_csv("muons.csv")
    branches = {
        f"muons_{name}": ak.unflatten(muons[name], [3] * N_EVENTS)
        for name in muons
        if name != "event"
    }
    inputs = [
        "muons.npz",
        "muons.csv",
        write_parquet("flat", {"muons": muons}),
        write_parquet("lists", {"muons": muons}, with_lists),
        write_root("ntuple.root", {"Events": branches | {"other": np.arange(N_EVENTS)}}),
        {"muons": frame},
        {"muons": with_lists(muons)},
    ]
    for events in inputs:
        assert recoflow.run("mine.yaml", events).output_hash == result.output_hash, events


@pytest.mark.parametrize("kind", ["int8", "uint64", "bool", "float32"])
@pytest.mark.usefixtures("muons")
def test_a_null_is_nan_as_an_empty_field_is(kind):
    values = [None if row % 7 == 0 else row % 2 for row in range(5000)]
    table = pa.table({"event": [0] * 5000, "vertex": pa.array(values).cast(kind)})
    expected = np.array(values, dtype=float)
    pq.write_table(table, "muons.parquet")
    for events in ({"muons": table}, "muons.parquet"):
        np.testing.assert_array_equal(
            recoflow.run("mine.yaml", events)["muons"]["vertex"], expected
        )
    with pytest.raises(recoflow.Error, match="'id' has a null"):
        recoflow.run("mine.yaml", {"muons": pa.table({"event": [0, 0], "id": [2**60 + 1, None]})})


def test_pushed_batches_keep_the_columns_of_the_first(muons):
    with recoflow.Pipeline("mine.yaml") as pipeline:
        assert pipeline.run({"muons": muons})["muons"]["id"].to_pylist() == muons["id"].tolist()
        with pytest.raises(recoflow.Error, match="no column 'pt'"):
            pipeline.run({"muons": {name: muons[name] for name in muons if name != "pt"}})
        with pytest.warns(match="would round"):
            pipeline.run({"muons": muons | {"charge": muons["id"]}})
