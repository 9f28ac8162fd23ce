"""Tables in memory."""

import gc
import weakref

import awkward as ak
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import recoflow
from support import N_EVENTS, load, with_lists


def records(table):
    lists = ak.from_arrow(with_lists(table))
    return ak.zip({name: lists[name] for name in lists.fields if name != "event"})


def interleaved(table):
    """Each event's rows keep their order."""
    position = np.arange(len(table["event"])) - np.searchsorted(table["event"], table["event"])
    order = np.argsort(position, kind="stable")
    return {name: values[order] for name, values in table.items()}


SHAPES = {
    "numpy": dict,
    "structured": lambda table: pd.DataFrame(table).to_records(index=False),
    "wide": lambda table: {
        name: values.astype(">f8" if values.dtype.kind == "f" else ">i8")
        for name, values in table.items()
    },
    "interleaved": interleaved,
    "pandas": pd.DataFrame,
    "pandas-index": lambda table: pd.DataFrame(table).set_index("event"),
    "pandas-lists": lambda table: with_lists(table).to_pandas(),
    "polars": pl.DataFrame,
    "polars-lists": lambda table: pl.from_arrow(with_lists(table)),
    "arrow": pa.table,
    "arrow-chunks": lambda table: pa.Table.from_batches(pa.table(table).to_batches(100)),
    "arrow-stream": lambda table: pa.table(table).to_reader(100),
    "arrow-lists": with_lists,
    "awkward": ak.Array,
    "awkward-lists": lambda table: ak.from_arrow(with_lists(table)),
    "awkward-records": records,
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_kind_of_table_gives_the_hash_of_npz(sample, shape):
    sample.check({name: SHAPES[shape](table) for name, table in sample.tables.items()})


def test_geometry_may_be_tables(sample):
    geometry = {name: pd.DataFrame(table) for name, table in load(sample.geometry).items()}
    sample.check(sample.tables, geometry=geometry)


def test_a_slice_is_its_own_events(pf):
    result = pf.run({"rechits": with_lists(pf.rows).slice(2, 3)})
    assert result["events"].equals(pf.result["events"].slice(2, 3))


def test_no_rows_give_no_events(pf):
    result = pf.run(pf.events())
    assert len(result["events"]) == 0
    assert result["pf_clusters"].schema.names == pf.result["pf_clusters"].schema.names


def test_an_empty_list_is_an_event(pf):
    result = pf.run({"rechits": {"cell": [[], [7], []], "energy": [[], [5.0], []]}})
    assert ak.num(result.awkward("pf_clusters")).tolist() == [0, 1, 0]


def test_columns_that_are_not_needed_may_hold_anything(pf):
    frame = pd.DataFrame(pf.rows).assign(comment="text", other=None, thing=object())
    pf.check(pf.tables | {"rechits": frame})


def test_columns_may_be_in_pieces_as_after_a_concatenation(pf):
    frame = pd.DataFrame(pf.rows).assign(comment="text").astype({"comment": "string[pyarrow]"})
    joined = pd.concat([frame[:5], frame[5:]])
    pf.check(pf.tables | {"rechits": joined})


def test_arrays_go_in_without_a_copy_and_are_let_go(pf):
    energy = pf.rows["energy"].copy()
    alive = weakref.ref(energy)
    rows = recoflow._columns.to_rows("rechits", pf.rows | {"energy": energy})
    assert rows["energy"].buffers()[1].address == energy.ctypes.data
    result = pf.run({"rechits": rows})
    del energy, rows
    gc.collect()
    assert alive() is None
    assert len(result["events"]) == N_EVENTS


def test_arrays_come_out_without_a_copy(pf):
    result = pf.run(pf.tables)
    before = pa.total_allocated_bytes()
    clusters = result["pf_clusters"]
    assert pa.total_allocated_bytes() - before < clusters.nbytes / 4


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"cell": [1, 2], "energy": [1.0]}, "'energy' has 1 rows but 'cell' has 2"),
        ({"cell": [1], "energy": 1.0}, "'energy' is one value"),
        ({"cell": [1], "enrgy": [1.0]}, "no column 'energy'"),
        ({"cell": [1], "energy": ["high"]}, "'energy'"),
        ({"cell": [1.5], "energy": [1.0]}, "cell.*1.5"),
        ({"event": [4, 4], "cell": [1, None], "energy": [1.0, 2.0]}, "'cell'.*null.*row 1"),
        ({"cell": [[1], [1, 2]], "energy": [[1.0], [2.0]]}, "entry 1.*'energy'"),
        (np.zeros(3), "ndarray is no table"),
    ],
)
def test_a_bad_table_is_refused_by_name(pf, table, message):
    with pytest.raises(recoflow.Error, match=f"rechits.*{message}"):
        pf.run({"rechits": table})


def test_a_table_needs_its_name(pf):
    with pytest.raises(recoflow.Error, match="tables by name"):
        pf.run(pd.DataFrame(pf.rows))
    with pytest.raises(recoflow.Error, match="rechits"):
        pf.run({"hits": pf.rows})


@pytest.mark.parametrize("marks", [[-999], [7, 0]])
def test_marked_times_of_cells_are_none_and_stay_in_the_callers_array(samples, marks):
    calo = samples["calo"]
    times = np.resize(np.float32([*marks, np.inf, 1, 0]), len(calo.rows["cell"]))
    given = times.copy()
    blanked = np.where(np.isin(times, [*marks, np.inf]), np.float32("nan"), times)
    unaligned = np.frombuffer(b"?" + times.tobytes(), np.float32, offset=1)

    def output_hash(time, marks=marks):
        tables = calo.tables | {"cells": calo.rows | {"time": time}}
        return calo.run(tables, batch=4, set={"cells.no_time": marks}).output_hash

    expected = output_hash(blanked, [])
    assert output_hash(given) == output_hash(unaligned) == expected != output_hash(given, [])
    np.testing.assert_array_equal(given, times)


@pytest.mark.parametrize("shuffled", [False, True])
def test_dense_cells_follow_the_rows_of_the_geometry(samples, shuffled):
    calo = samples["calo"]
    geometry = load(calo.geometry)
    cells = geometry["cells"]["cell"] = np.arange(len(geometry["cells"]["x"]))
    order = np.random.default_rng(1).permutation(cells) if shuffled else cells
    geometry["cells"] = {name: values[order] for name, values in geometry["cells"].items()}
    names = set(calo.rows) - {"event", "cell"}
    dense = {name: calo.rows[name].reshape(N_EVENTS, -1)[:, order] for name in names}
    flat = {name: values.ravel() for name, values in dense.items()} | {"event": calo.rows["event"]}
    for table in dense, flat:
        calo.check(calo.tables | {"cells": table}, geometry=geometry, batch=4)
    with pytest.raises(recoflow.Error, match=rf"no column 'cell', and {len(order) - 1} rows"):
        calo.run({"cells": {name: values[:, 1:] for name, values in dense.items()}})
