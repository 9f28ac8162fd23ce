"""ROOT, Parquet and Arrow files."""

import os
import subprocess
from pathlib import Path

import awkward as ak
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import uproot

import recoflow
from support import N_EVENTS, command, load, with_lists, write_parquet, write_root


def jagged(table):
    lists = ak.from_arrow(with_lists(table))
    return {name: ak.drop_none(lists[name]) for name in lists.fields}


def each(shape, tables):
    return {name: shape(table) for name, table in tables.items()}


def prefixed(tables, joint):
    return {
        f"{name}{joint}{column}": values
        for name, table in each(jagged, tables).items()
        for column, values in table.items()
        if column != "event"
    }


def objects(table):
    return ak.zip({name: values for name, values in jagged(table).items() if name != "event"})


def write_arrow(tables, shape, new_writer):
    for name, table in each(shape, tables).items():
        with new_writer(f"{name}.arrow", table.schema) as writer:
            writer.write_table(table, max_chunksize=len(table) // 3)
    return "."


def root_files(tables):
    for name, table in tables.items():
        write_root(f"{name}.root", {"tree": table})
    return "."


def awkward_files(tables):
    for name, table in each(objects, tables).items():
        ak.to_parquet(table, f"{name}.parquet")
    return "."


def folders(tables):
    """As ACTS and ColliderML have them."""
    for name, table in each(with_lists, tables).items():
        table = table.rename_columns({"event": "event_id"})
        os.mkdir(name)
        for first in (0, 3):
            pq.write_table(
                table.slice(first, 3), f"{name}/{name}_{first:06}-{first + 3:06}.parquet"
            )
    return "."


NUMBERS = {"event": np.arange(N_EVENTS)}
HEADER = {"EventHeader.eventNumber": ak.Array([[event] for event in range(N_EVENTS)])}
LAYOUTS = {
    "parquet": lambda tables: write_parquet("in", tables, row_group_size=500),
    "parquet-lists": lambda tables: write_parquet("in", tables, with_lists, row_group_size=2),
    "parquet-objects": awkward_files,
    "parquet-folders": folders,
    "arrow": lambda tables: write_arrow(tables, pa.table, pa.ipc.new_file),
    "arrow-stream-lists": lambda tables: write_arrow(tables, with_lists, pa.ipc.new_stream),
    "root-file-for-each": root_files,
    "root-entry-for-each-hit": lambda tables: write_root("in.root", tables),
    "root-entry-for-each-event": lambda tables: write_root("in.root", each(jagged, tables)),
    "root-prefixes": lambda tables: write_root("in.root", {"T": prefixed(tables, "_") | NUMBERS}),
    "root-no-event-number": lambda tables: write_root("in.root", {"T": prefixed(tables, "_")}),
    "root-edm4hep": lambda tables: write_root(
        "in.root", {"events": prefixed(tables, ".") | HEADER}
    ),
    "rntuple-flat": lambda tables: write_root("in.root", tables, rntuple=True),
    "rntuple-objects": lambda tables: write_root(
        "in.root", {"Events": each(objects, tables) | NUMBERS}, rntuple=True
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_hash_of_npz(sample, layout):
    sample.check(LAYOUTS[layout](sample.tables))


def test_geometry_may_be_parquet_or_root(sample):
    geometry = load(sample.geometry)
    sample.check(sample.folder, geometry=write_parquet("parquet", geometry))
    sample.check(sample.folder, geometry=root_files(geometry))


def test_yaml_adapts_the_names_of_split_objects(pf):
    lists = jagged(pf.rows)
    branches = {
        "Hcal.cellID": lists["cell"],
        "Hcal.energy": lists["energy"],
        "Hcal.t": lists["time"],
    }
    write_root("in.root", {"events": branches | HEADER})
    names = {"rechits": {"file": "Hcal", "columns": {"cell": "cellID", "time": "t"}}}
    result = pf.run("in.root", set={"rechits.tables": names})
    assert result.output_hash == pf.result.output_hash


def test_the_index_of_pandas_may_be_the_event(pf):
    frame = with_lists(pf.rows).to_pandas().drop(columns="event")
    frame.set_index(pd.RangeIndex(10, 10 + N_EVENTS, name="event")).to_parquet("rechits.parquet")
    assert pf.run(".")["events"]["event"].to_pylist() == list(range(10, 10 + N_EVENTS))


def test_entries_with_one_number_are_not_joined(pf):
    branches = jagged(pf.rows) | {"run": np.arange(N_EVENTS) // 3, "event": np.arange(N_EVENTS) % 3}
    write_root("in.root", {"rechits": branches})
    with pytest.raises(recoflow.Error, match=r"in.root.*event number 0.*event: \[run, event\]"):
        pf.run("in.root")
    events = pf.run("in.root", set={"rechits.tables.rechits.columns.event": ["run", "event"]})[
        "events"
    ]
    assert events["key_run"].to_pylist() == [0, 0, 0, 1, 1, 1]
    assert events["hash"].equals(pf.result["events"]["hash"])


def spoil(path, start, size):
    with open(path, "r+b") as file:
        file.seek(start)
        file.write(b"\xa5" * size)


def test_only_wanted_columns_are_read(pf):
    table = {"other": np.arange(len(pf.rows["cell"]))} | pf.rows
    write_parquet(".", {"rechits": table})
    spoil("rechits.parquet", 4, 1000)
    write_root("in.root", {"rechits": table})
    with uproot.open("in.root:rechits/other") as branch:
        spoil("in.root", branch.member("fBasketSeek")[0], 200)
    for path in ("rechits.parquet", "in.root"):
        assert pf.run(path).output_hash == pf.result.output_hash


def test_a_null_is_refused_with_its_place(pf):
    energy = pa.array(pf.rows["energy"], mask=np.arange(len(pf.rows["cell"])) == 700)
    write_parquet(".", {"rechits": pf.rows | {"energy": energy}}, row_group_size=300)
    with pytest.raises(recoflow.Error, match=r"rechits.parquet.*'energy'.*null.*row 700"):
        pf.run(".")


def test_lists_of_unequal_length_are_refused_with_their_place(pf):
    lists = {"cell": ak.Array([[1], [2], [3, 4]]), "energy": ak.Array([[1.0], [2.0], [3.0]])}
    write_root("in.root", {"rechits": lists})
    with pytest.raises(recoflow.Error, match=r"in.root.*entry 2.*'energy'"):
        pf.run("in.root")


@pytest.mark.parametrize("layout", ["parquet", "arrow", "root-file-for-each"])
@pytest.mark.parametrize("left", [0, 0.5])
def test_a_file_that_is_cut_short_is_named(pf, layout, left):
    (path,) = Path(LAYOUTS[layout]({"rechits": pf.rows})).glob("rechits.*")
    os.truncate(path, int(path.stat().st_size * left))
    with pytest.raises(recoflow.Error, match=f"{path.name}.*(cut short|empty)"):
        pf.run(path)


def test_a_damaged_basket_is_named(pf):
    write_root("in.root", {"rechits": pf.rows})
    with uproot.open("in.root:rechits/energy") as branch:
        spoil("in.root", branch.member("fBasketSeek")[0] + 200, 200)
    with pytest.raises(recoflow.Error, match=r"in.root.*rechits from entry 0 on: damaged"):
        pf.run("in.root")


def test_the_c_program_says_what_to_install(pf):
    program = Path(os.environ["RECOFLOW_BUILD"], "recoflow")
    for path, name in (
        (write_parquet("in", pf.tables), "Parquet"),
        (write_root("in.root", pf.tables), "ROOT"),
    ):
        arguments = [program, "run", pf.pipeline, "-g", pf.geometry, "-i", path]
        done = subprocess.run(arguments, capture_output=True, text=True)
        assert done.returncode == 2
        assert name in done.stderr
        assert "Python package" in done.stderr


@pytest.mark.parametrize("storage", ["rows", "packed"])
def test_export_writes_parquet_and_root(tracking, storage):
    result = tracking.run(tracking.folder, output="runs.db", storage=storage)
    command("export", "runs.db", "-o", "npz", "--format", "npz")
    command("export", "runs.db", "-o", "parquet", "--format", "parquet")
    command("export", "runs.db", "-o", "out.root")
    command("export", "runs.db", "-o", "one.parquet", "--tables", "tracks")
    expected = load("npz")
    assert sorted(expected) == sorted([*result, "events"])
    with uproot.open("out.root") as file:
        for name, table in expected.items():
            np.testing.assert_equal(file[name].arrays(library="np"), table)
            saved = pq.read_table(f"parquet/{name}.parquet")
            np.testing.assert_equal({key: saved[key].to_numpy() for key in table}, table)
    assert pq.read_table("one.parquet").num_rows == len(result["tracks"])


def test_simulated_events_go_through_root_and_back(pf):
    line = command(
        "export", pf.pipeline, "--simulate", N_EVENTS, "-o", "sim", "--format", "root"
    ).stdout
    command(*line.split()[1:], "-o", "runs.db")
    assert recoflow.open("runs.db")["last"].output_hash == pf.result.output_hash
