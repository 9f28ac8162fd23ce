"""Reads the tracks of a database's last run into pandas, and describes them.

    python results_to_pandas.py results/runs.db

It reads plain rows, which is the default --storage. `recoflow export` unpacks a packed run.
"""

import argparse
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd

TRACKS = """
    SELECT event, track, pt, eta, phi, n_hits, quality FROM tracks
    WHERE run = (SELECT max(run) FROM runs)
"""


def read_tracks(database: Path) -> pd.DataFrame:
    # mode=rw does not create a missing file, and unlike mode=ro it can recover a killed run.
    with closing(sqlite3.connect(f"{database.resolve().as_uri()}?mode=rw", uri=True)) as connection:
        return pd.read_sql_query(TRACKS, connection)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Describes the tracks of the last run.")
    parser.add_argument("database", type=Path)
    tracks = read_tracks(parser.parse_args().database)
    print(f"{len(tracks)} tracks in {tracks['event'].nunique()} events")
    print(tracks.groupby("quality")["pt"].describe())
