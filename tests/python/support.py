"""Small simulated data sets, in each shape that users have."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

import recoflow

SOURCE = Path(__file__).absolute().parents[2]
N_EVENTS = 6
SMALL_CALORIMETER = (
    "cells.simulation.cell_layers={PreSamplerB: null, EMB1: null, EMB2: {n_phi: 32}, EMB3: null,"
    " EME1: null, EME2: null, TileBar1: null, HEC0: null, HEC1: null}"
)
# The pipeline, its main table, and a setting that keeps its simulated events small.
CHAINS = {
    "tracking": ("cms-pixel-hlt", "hits", "hits.simulation.pileup=2"),
    "calo": ("atlas-calo", "cells", SMALL_CALORIMETER),
    "pf": ("cms-pf-hcal", "rechits", None),
}


def python(*arguments, status=0):
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def command(*arguments, status=0):
    return python("-m", "recoflow", *arguments, status=status)


def load(folder):
    return {path.stem: dict(np.load(path)) for path in sorted(Path(folder).glob("*.npz"))}


class Sample:
    def __init__(self, chain, folder):
        self.pipeline, self.main, setting = CHAINS[chain]
        self.folder, self.geometry = folder, folder / "geometry"
        settings = ["--set", setting] if setting else []
        options = ["--simulate", N_EVENTS, "--format", "npz", "-o", folder, *settings]
        command("export", self.pipeline, *options)
        self.tables = load(folder)
        del self.tables["events"]
        self.rows = self.tables[self.main]
        self.result = self.run(folder)

    def run(self, events, **options):
        return recoflow.run(self.pipeline, events, **{"geometry": self.geometry} | options)

    def check(self, events, **options):
        """The events must give all that their npz files gave."""
        result = self.run(events, **options)
        assert result.output_hash == self.result.output_hash
        np.testing.assert_equal(result.metrics, self.result.metrics)

    def events(self, *numbers):
        return {
            name: {key: values[np.isin(table["event"], numbers)] for key, values in table.items()}
            for name, table in self.tables.items()
        }


def with_lists(table):
    """An Arrow table with a row for each event."""
    offsets = np.searchsorted(table["event"], np.arange(N_EVENTS + 1)).astype(np.int32)
    lists = {name: pa.ListArray.from_arrays(offsets, values) for name, values in table.items()}
    return pa.table(lists | {"event": np.arange(N_EVENTS)})


def write_parquet(folder, tables, shape=pa.table, **options):
    Path(folder).mkdir(exist_ok=True)
    for name, table in tables.items():
        pq.write_table(shape(table), f"{folder}/{name}.parquet", **options)
    return folder


def write_root(path, trees, rntuple=False):
    import uproot

    with uproot.recreate(path) as file:
        for name, branches in trees.items():
            (file.mkrntuple if rntuple else file.mktree)(name, branches)
    return path


def assert_same_tables(one, other):
    assert sorted(one) == sorted(other)
    for name in [*one, "events"]:
        assert one[name].schema.names == other[name].schema.names
        for a, b in zip(one[name].columns, other[name].columns, strict=True):
            assert (a.type, a.null_count) == (b.type, b.null_count), name
            np.testing.assert_array_equal(a.to_numpy(), b.to_numpy(), name)
