"""Lays out what `recoflow graph` prints, in rows that fit a page."""

import re
import subprocess
from dataclasses import dataclass, field
from itertools import pairwise

from program import Settings, recoflow

FONT = "fontname=Helvetica,Arial,sans-serif"
STYLE = [
    *(f"-{kind}{FONT}" for kind in "GNE"),
    *("-Gbgcolor=white", "-Gpad=0.15", "-Gnodesep=0.25", "-Granksep=0.35", "-Gfontsize=13"),
    *("-Nfontsize=13", "-Nheight=0.35", "-Ncolor=#0072b2"),
    *("-Efontsize=11", "-Ecolor=#555555", "-Earrowsize=0.8"),
]


@dataclass
class Graph:
    pipeline: str
    rows: list[str]  # they run to the right and to the left in turn; dot places the other nodes
    settings: Settings = field(default_factory=dict)


def without(nodes: str) -> Settings:
    return dict.fromkeys(nodes.split(), "null")


GRAPHS = {
    "tracking": Graph(
        "cms-pixel",
        [
            "hits phi_bins doublets links",
            "fishbone ntuplets fit selection",
            "vertices validation losses",
        ],
    ),
    "calorimeter": Graph("atlas-calo", ["cells grow split moments"]),
    "particle-flow": Graph("cms-pf-hcal", ["rechits pf_topo pf_clusters multi_depth"]),
    "following": Graph(
        "acts-generic",
        [
            "hits tracker pass1_unused_hits",
            "pass1_phi_bins pass1_doublets pass1_links",
            "pass1_fishbone pass1_ntuplets pass1_fit",
            "pass1_selection pass1_follow pass1_resolve",
            "refit vertices",
        ],
        without("pass2 pass3 validation losses"),
    ),
    "pixels": Graph(
        "cms-pixel-raw",
        ["raw unpacking calibration pixel_clusters hits"],
        {
            **without("phi_bins doublets links fishbone ntuplets fit selection vertices"),
            **without("usage validation losses"),
            "store": "[unpacking_errors, pixels, hits]",
        },
    ),
    "jets": Graph("atlas-jets", ["cells grow split moments"], without("calo_validation")),
}


def svg(dot: str) -> str:
    return subprocess.check_output(["dot", "-Tsvg", *STYLE], input=dot, text=True)


def in_rows(graph: Graph) -> str:
    dot = recoflow("graph", graph.pipeline, settings=graph.settings)
    rows = [row.split() for row in graph.rows]
    for row in rows[1::2]:  # within a row, dot puts an arrow's tail on the left
        for tail, head in pairwise(row):
            dot = dot.replace(f'"{tail}" -> "{head}" [', f'"{head}" -> "{tail}" [dir=back, ')
    for above, below in pairwise(rows):
        turn = f'"{above[-1]}" -> "{below[0]}" ['
        dot = dot.replace(turn, turn + "weight=100, ")
    ranks = "".join(f"{{rank=same; {row}}}" for row in graph.rows)
    return re.sub(r"}\s*$", f'label=""; {ranks} }}', dot)
