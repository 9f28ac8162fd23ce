"""Turns a ROOT tree or RNTuple into a table that the C program can read.

    python root_to_input.py ntuple.root:Events data hits --prefix hit_

makes the columns x, y, ... of the table `hits` in the folder `data` from hit_x, hit_y, ...
The Python package, and its `recoflow` command, read the ROOT file as it is.
"""

import argparse
from pathlib import Path

import recoflow

parser = argparse.ArgumentParser(description="Turns a ROOT tree into a recoflow table.")
parser.add_argument("tree", help="FILE.root:TREE")
parser.add_argument("folder", type=Path, help="the folder of the data set")
parser.add_argument("table", help="such as hits, particles, cells or rechits")
parser.add_argument("--prefix", default="", help="what the columns' branches start with")
parser.add_argument("--event", default="event", help="the branch with the event number")
arguments = parser.parse_args()
path, _, tree = arguments.tree.rpartition(":")
try:
    recoflow.convert(
        path or tree,
        arguments.folder / f"{arguments.table}_0.npz",
        tree=tree.partition(";")[0] if path else None,
        prefix=arguments.prefix,
        event=arguments.event,
        events=arguments.folder / "events_0.npz",
    )
except recoflow.Error as error:
    raise SystemExit(error) from None
