"""Turns a Parquet file into a table that the C program can read.

    python parquet_to_input.py hits.parquet data/hits.npz

The Python package, and its `recoflow` command, read the Parquet file as it is.
"""

import argparse

import recoflow

parser = argparse.ArgumentParser(description="Turns a Parquet file into a recoflow table.")
parser.add_argument("source", help="FILE.parquet")
parser.add_argument("table", help="FOLDER/NAME.npz")
arguments = parser.parse_args()
try:
    recoflow.convert(arguments.source, arguments.table)
except recoflow.Error as error:
    raise SystemExit(error) from None
