"""Fired pixels, clusters and hits, on a small part of one module."""

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize, to_hex
from matplotlib.figure import Figure
from program import Rows, simulated
from style import PALE, cell, colour, key, label, page, window

SETTINGS = {
    "hits.simulation.pileup": 100,
    "shared.big_pixels": "false",
    "store": "[pixels, pixel_clusters, hits]",
}
SIDE = 2.2  # mm
FULL_SCALE = 25  # 1,000 electrons
MM = 10  # in a cm


def busiest(hits: Rows) -> Rows:
    """The hits of the window that has most."""
    near = (hits.module == hits.module[:, None]) & (
        np.maximum(abs(hits.x - hits.x[:, None]), abs(hits.y - hits.y[:, None])) < 0.4 * SIDE
    )
    return hits.compress(near[near.sum(axis=1).argmax()]).view(np.recarray)


def sketch() -> Figure:
    figure = page(3.9)
    charges, clusters, points = panels = figure.subplots(1, 3, sharey=True)
    with simulated("cms-pixel-digis", SETTINGS, seed=1) as event:
        hits = event.query(
            f"SELECT module, {MM} * x_local AS x, {MM} * y_local AS y FROM hits"
            " WHERE layer = 0 AND abs(z) BETWEEN 3 AND 7"
        )
        middle = busiest(hits)
        hits = hits[hits.module == middle.module[0]]
        modules = event.input("geometry/modules")
        module = modules[modules.module == middle.module[0]][0]
        pixels = event.query(
            "SELECT row, column, charge, cluster FROM pixels WHERE module = ?", int(module.module)
        )

    centre = (middle.y.mean(), middle.x.mean())
    size = MM * np.array([module.pitch_y, module.pitch_x])
    corner = -MM * np.array([module.half_y, module.half_x])
    scale = ScalarMappable(Normalize(0, FULL_SCALE), "viridis_r")
    shades: dict[int, str] = {}
    for row, column, charge, cluster in pixels.tolist():
        at = corner + size * (column + 0.5, row + 0.5)
        if abs(at - centre).max() > SIDE:
            continue
        cell(charges, at, size, [(to_hex(scale.cmap(charge / 1000 / FULL_SCALE)), 1)])
        cell(clusters, at, size, [(shades.setdefault(cluster, colour(len(shades))), 1)])
        cell(points, at, size, [(PALE, 1)])
    points.plot(hits.y, hits.x, "k+", ms=9, mew=1.8, label="hit")

    window(panels, centre, (SIDE, SIDE))
    along = "y on the module (mm)"
    label(charges, "1. Fired pixels", along, "x on the module (mm)")
    label(clusters, "2. Clusters: pixels that touch", along, "")
    label(points, "3. A hit for each cluster", along, "")
    bar = charges.inset_axes((0, -0.3, 1, 0.05))
    figure.colorbar(scale, bar, orientation="horizontal", label="charge (1,000 electrons)")
    key(points)
    return figure
