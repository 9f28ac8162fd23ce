"""Draws the manual's pictures. `recoflow` and Graphviz's `dot` must be on the PATH."""

import argparse
from pathlib import Path

import calorimeter
import following
import graphs
import jets
import particle_flow
import pixels
import style
import tracking

HERE = Path(__file__).absolute().parent
SKETCHES = {
    "tracking": tracking.sketch,
    "calorimeter": calorimeter.sketch,
    "particle-flow": particle_flow.sketch,
    "following": following.sketch,
    "pixels": pixels.sketch,
    "jets": jets.sketch,
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", nargs="?", type=Path, default=HERE.parent)
folder = parser.parse_args().folder

for chain, sketch in SKETCHES.items():
    style.save(sketch(), folder / f"{chain}.png")
    (folder / f"{chain}-graph.svg").write_text(graphs.svg(graphs.in_rows(graphs.GRAPHS[chain])))
for source in HERE.glob("*.dot"):
    (folder / f"{source.stem}.svg").write_text(graphs.svg(source.read_text()))
