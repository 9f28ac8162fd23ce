"""Tracks, the jets that they form, and the missing ET."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from program import simulated
from style import ETA, GREY, PHI, colour, key, label, page, window

PIPELINE = str(Path(__file__).with_suffix(".yaml"))
AREA_PER_GEV = 5


def arrow(axes: Axes, length: float, phi: float, shade: str) -> None:
    tip = (length * np.cos(phi), length * np.sin(phi))
    pen = {"arrowstyle": "-|>", "color": shade, "lw": 2, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", tip, (0, 0), arrowprops=pen)


def sketch() -> Figure:
    figure = page(3.9)
    before, after, across = figure.subplots(1, 3)
    with simulated(PIPELINE, {}, seed=1) as event:
        tracks = event.query(
            "SELECT eta, phi, pt, coalesce(jet, -1) AS jet FROM tracks"
            " LEFT JOIN jet_constituents ON row = track WHERE quality = 6 AND abs(eta) < 2.5"
        )
        radius = event.query(
            "SELECT value FROM cuts WHERE node = 'jets' AND name = 'radius'"
        ).value[0]
        jets = event.query("SELECT jet, pt, rapidity, phi FROM jets")
        missing = event.query("SELECT met, met_phi FROM missing_et")[0]

    areas = AREA_PER_GEV * tracks.pt
    before.scatter(tracks.eta, tracks.phi, areas, color="#444444", lw=0)
    before.scatter([], [], AREA_PER_GEV * 10, color="#444444", lw=0, label="a track of 10 GeV")
    shades = [colour(jet) if jet >= 0 else GREY for jet in tracks.jet]
    after.scatter(tracks.eta, tracks.phi, areas, color=shades, lw=0)
    for jet in jets:
        after.add_patch(Circle((jet.rapidity, jet.phi), radius, fill=False, ec=colour(jet.jet)))
        arrow(across, jet.pt, jet.phi, colour(jet.jet))
    after.plot([], [], "o", ms=12, mfc="none", mec="k", label=f"radius R = {radius}")
    arrow(across, missing.met, missing.met_phi, "black")
    across.plot([], [], color=colour(0), lw=2, label="jet")
    across.plot([], [], "k", lw=2, label="missing ET")

    window([before, after], (0, 0), (2 * np.pi, 2 * np.pi))
    reach = 2.2 * max(missing.met, jets.pt.max())
    window([across], (0, 0), (reach, reach))
    label(before, "1. Particles", ETA, PHI)
    label(after, "2. Jets: a colour for each", ETA, PHI)
    label(across, "3. Missing ET restores balance", "momentum in x (GeV)", "momentum in y (GeV)")
    for axes in (before, after, across):
        key(axes, columns=2)
    return figure
