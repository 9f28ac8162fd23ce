"""Turns a ROOT tree into a table of a recoflow data set.

The tree has one entry for each event, and one list-valued branch for each column:

    python root_to_input.py ntuple.root:Events data hits --prefix hit_

makes the columns x, y, ... of the table `hits` in the folder `data` from hit_x, hit_y, ...
"""

import argparse
from pathlib import Path

import awkward as ak
import numpy as np
import uproot


def convert(tree_path: str, folder: Path, table: str, prefix: str, event_branch: str) -> None:
    folder.mkdir(parents=True)
    with uproot.open(tree_path) as tree:
        branches = tree.keys(filter_name=f"{prefix}*")
        if not branches:
            raise SystemExit(f"{tree_path}: no branch starts with '{prefix}'")
        # One pair of files for each piece, so that a tree of any size fits in memory.
        for number, piece in enumerate(
            tree.iterate(filter_name=[event_branch, *branches], step_size="500 MB")
        ):
            events = ak.to_numpy(piece[event_branch])
            lists = {name: piece[name] for name in branches if piece[name].ndim == 2}
            columns = {name.removeprefix(prefix): ak.flatten(rows) for name, rows in lists.items()}
            columns["event"] = np.repeat(events, ak.to_numpy(ak.num(next(iter(lists.values())))))
            np.savez(folder / f"{table}_{number}.npz", **columns)
            np.savez(folder / f"events_{number}.npz", event=events)  # keeps events without rows


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Turns a ROOT tree into a recoflow table.")
    parser.add_argument("tree", help="FILE.root:TREE")
    parser.add_argument("folder", type=Path, help="a new folder for the data set")
    parser.add_argument("table", help="hits, cells or rechits")
    parser.add_argument("--prefix", default="", help="what the columns' branches start with")
    parser.add_argument("--event", default="event", help="the branch with the event number")
    arguments = parser.parse_args()
    convert(arguments.tree, arguments.folder, arguments.table, arguments.prefix, arguments.event)
