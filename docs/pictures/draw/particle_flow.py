"""Rechits and seeds, their fractions, and the clusters of several depths."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from program import Event, Rows, simulated
from style import ETA, PALE, PHI, YELLOW, cell, colour, key, label, page, window

SETTINGS = {
    "rechits.simulation": "{hard_showers: 10, shower_max_eta: 0.2, shower_min_energy: 30,"
    " shower_max_energy: 90, soft_showers: 0, hadron_width: 7}",
    "store": "[pf_rechits, pf_topos, multi_depth.pf_clusters, pf_fractions, pf_multi_depth]",
}
DEPTH, CELL = 2, (0.087, 2 * np.pi / 72)
Places = dict[int, tuple[float, float]]


def places_of(cells: Rows) -> Places:
    eta, phi = np.arcsinh(cells.z / np.hypot(cells.x, cells.y)), np.arctan2(cells.y, cells.x)
    return dict(zip(cells.cell, zip(eta, phi, strict=True), strict=True))


def draw_rechits(axes: Axes, rechits: Rows, places: Places) -> None:
    for rechit in np.sort(rechits, order="energy")[::-1]:
        shade, name = (YELLOW, "seed") if rechit.is_seed else (PALE, "other rechit")
        cell(axes, places[rechit.cell], CELL, [(shade, 1)], name)
        text = f"{rechit.energy:.{0 if rechit.energy > 9.95 else 1}f}"
        axes.text(*places[rechit.cell], text, ha="center", va="center", fontsize=9, clip_on=True)


def draw_fractions(axes: Axes, event: Event, clusters: Rows, rechits: Rows, places: Places) -> None:
    shades = {cluster: colour(i) for i, cluster in enumerate(clusters.cluster)}
    fractions = event.query("SELECT cell, cluster, fraction FROM pf_fractions")
    for i in rechits.cell:
        shares = [(shades[row.cluster], row.fraction) for row in fractions[fractions.cell == i]]
        cell(axes, places[i], CELL, shares)
    axes.plot(clusters.eta, clusters.phi, "o", color="white", mec="k", label="a cluster's position")


def draw_depths(axes: Axes, event: Event, clusters: Rows) -> None:
    for i, joined in enumerate(clusters.multi_depth):
        family = event.query("SELECT * FROM pf_clusters WHERE multi_depth = ?", int(joined))
        whole = event.query("SELECT * FROM pf_multi_depth WHERE multi_depth = ?", int(joined))
        axes.axhline(whole.phi[0], color=colour(i), lw=1)
        axes.scatter(family.depth, family.phi, 12 * family.energy, color=colour(i))
    axes.scatter([], [], 120, color="grey", label="a cluster of 10 GeV")
    axes.plot([], [], color="grey", lw=1, label="a multi-depth cluster")
    axes.set(xlim=(0.5, 4.5), xticks=[1, 2, 3, 4], box_aspect=1)


def sketch() -> Figure:
    figure = page(4.1)
    energies, shares, depths = figure.subplots(1, 3, sharey=True)
    with simulated("cms-pf-hcal", SETTINGS, seed=1) as event:
        places = places_of(event.input("geometry/cells"))
        clusters = event.query(  # of the smallest topo cluster that has two large ones
            "SELECT * FROM pf_clusters WHERE topo = (SELECT topo FROM pf_clusters"
            " JOIN pf_topos USING (topo) WHERE depth = ? GROUP BY topo"
            " ORDER BY count(*) != 2 OR min(energy) < 8, n_rechits)",
            DEPTH,
        )
        rechits = event.query("SELECT * FROM pf_rechits WHERE topo = ?", int(clusters.topo[0]))
        draw_rechits(energies, rechits, places)
        draw_fractions(shares, event, clusters, rechits, places)
        draw_depths(depths, event, clusters)

    corners = np.array([places[i] for i in rechits.cell])
    low, high = corners.min(axis=0), corners.max(axis=0)
    side = (high - low).max() + 1.5 * CELL[0]
    window([energies, shares], tuple((low + high) / 2), (side, side))
    label(energies, "1. Rechits, with energies in GeV", ETA, PHI)
    label(shares, "2. Fractions of two clusters", ETA, "")
    label(depths, "3. Joined across depths", "depth", "")
    for axes in (energies, shares, depths):
        key(axes)
    return figure
