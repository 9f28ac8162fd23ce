"""Reads the tracks of a database's last run into pandas, and describes them.

python results_to_pandas.py results/runs.db
"""

import argparse

import recoflow

parser = argparse.ArgumentParser(description="Describes the tracks of the last run.")
parser.add_argument("database")
try:
    tracks = recoflow.open(parser.parse_args().database)["last"]["tracks"].to_pandas()
except recoflow.Error as error:
    raise SystemExit(error) from None
print(f"{len(tracks)} tracks in {tracks['event'].nunique()} events")
print(tracks.groupby("quality")["pt"].describe())
