"""Turns a Parquet file with one row for each hit or cell into a table of a recoflow data set.

python parquet_to_input.py hits.parquet data/hits.npz
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd


def convert(source: Path, table: Path) -> None:
    frame = pd.read_parquet(source)
    if frame.index.names != [None]:  # such as an index of event numbers
        frame = frame.reset_index()
    columns: dict[str, Any] = {str(name): values.to_numpy() for name, values in frame.items()}
    table.parent.mkdir(parents=True, exist_ok=True)
    np.savez(table, **columns)  # recoflow reads uncompressed arrays in place


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Turns a Parquet file into a recoflow table.")
    parser.add_argument("source", type=Path, help="FILE.parquet")
    parser.add_argument("table", type=Path, help="FOLDER/NAME.npz")
    arguments = parser.parse_args()
    convert(arguments.source, arguments.table)
