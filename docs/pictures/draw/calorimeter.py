"""Cells by significance, then grown and split clusters, in a calorimeter of one sampling."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from program import Event, Rows, simulated
from style import ETA, GREY, PALE, PHI, cell, colour, key, label, page, window

OTHER_SAMPLINGS = "PreSamplerB EMB1 EMB3 EME1 EME2 TileBar0 TileBar1 HEC0 HEC1"
SETTINGS = {
    **{f"cells.simulation.cell_layers.{name}": "null" for name in OTHER_SAMPLINGS.split()},
    "cells.simulation": "{hard_showers: 30, shower_max_eta: 0.4, shower_max_energy: 20,"
    " soft_showers: 0, em_probability: 0, hadron_width: 6}",
    "store": "[calo_readout, grow.calo_cells, split.calo_cells, split.calo_clusters]",
}
CELL, CELLS_SHOWN = (0.05, 2 * np.pi / 128), 15
CLASSES = [
    (4, "#222222", "seed: above 4"),
    (2, GREY, "grow: above 2"),
    (0, PALE, "terminal: the rest"),
]


def draw_classes(axes: Axes, event: Event, cells: Rows, shown: list[int]) -> None:
    energy = event.query("SELECT energy FROM calo_readout ORDER BY cell").energy
    significance = np.abs(energy) / cells.noise
    for i in sorted(shown, key=lambda i: -significance[i]):
        shade, name = next((shade, name) for low, shade, name in CLASSES if significance[i] >= low)
        cell(axes, (cells.eta[i], cells.phi[i]), CELL, [(shade, 1)], name)


def draw_clusters(
    axes: Axes, event: Event, node: str, cells: Rows, shown: list[int], first_colour: int
) -> int:
    """Returns the next free colour: one that came again would suggest the same cluster."""
    every = event.query("SELECT cell, cluster, weight FROM calo_cells WHERE node = ?", node)
    members = every[np.isin(every.cell, shown)].view(np.recarray)
    clusters = np.unique(members.cluster)
    shades = {cluster: colour(i) for i, cluster in enumerate(clusters, first_colour)}
    for i in np.unique(members.cell):
        shares = [(shades[row.cluster], row.weight) for row in members[members.cell == i]]
        cell(axes, (cells.eta[i], cells.phi[i]), CELL, shares)
    return first_colour + len(clusters)


def merged_showers(event: Event, cells: Rows) -> tuple[float, float]:
    """The cell at the middle of the smallest cluster that is split into three."""
    own = event.query(
        "SELECT cell FROM calo_cells WHERE node = 'grow' AND cluster = ("
        " SELECT cluster FROM calo_cells WHERE node = 'grow' GROUP BY cluster"
        " ORDER BY sum(cell IN (SELECT seed_cell FROM calo_clusters)) != 3, count(*))"
    ).cell
    i = np.hypot(cells.eta - cells.eta[own].mean(), cells.phi - cells.phi[own].mean()).argmin()
    return cells.eta[i], cells.phi[i]


def sketch() -> Figure:
    figure = page(4.3)
    classes, grown, split = panels = figure.subplots(1, 3, sharey=True)
    size = (CELLS_SHOWN * CELL[0], CELLS_SHOWN * CELL[1])
    with simulated("atlas-calo", SETTINGS, seed=1) as event:
        cells = event.input("geometry/cells")
        eta, phi = merged_showers(event, cells)
        inside = (abs(cells.eta - eta) < size[0] / 2) & (abs(cells.phi - phi) < size[1] / 2)
        shown = np.flatnonzero(inside).tolist()
        draw_classes(classes, event, cells, shown)
        free_colour = draw_clusters(grown, event, "grow", cells, shown, 0)
        draw_clusters(split, event, "split", cells, shown, free_colour)
        maxima = cells[event.query("SELECT seed_cell FROM calo_clusters").seed_cell]

    split.plot(maxima.eta, maxima.phi, "w*", mec="k", ms=10, label="local maximum")
    window(panels, (eta, phi), size)
    label(classes, "1. Cells, by energy over noise", ETA, PHI)
    label(grown, "2. Grown: a colour for each cluster", ETA, "")
    label(split, "3. Split: borders are shared", ETA, "")
    key(classes)
    key(split)
    return figure
