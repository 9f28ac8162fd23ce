"""The seeds and the followed tracks of each pass, in the barrel."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from program import Event, simulated
from style import BLUE, ORANGE, PALE, label, page, window

PASSES = ["Pass 1: seeds of four layers", "Pass 2: seeds of three layers", "Pass 3: low momenta"]
SETTINGS = {
    "hits.simulation": "{pileup: 0, signal_density: 24, jets: 0, mean_pt: 0.9,"
    " hit_efficiency: 0.92, generated_min_pt: 0.25, generated_max_eta: 0.5}",
    "store": "[hits, tracks, track_hits, candidates, pass1_selection.track_hits,"
    " pass2_selection.track_hits, pass3_selection.track_hits]",
}
UNUSED, SEED, FOLLOWED = "hit that is still unused", "seed in the pixel layers", "followed track"
HITS_OF_TRACK = (
    "SELECT hit, x, y FROM track_hits JOIN hits USING (hit) WHERE track_hits.node = ?"
    " AND track = ? ORDER BY position"
)


def draw_pass(axes: Axes, event: Event, number: int) -> list[int]:
    """Returns the hits that it used."""
    used = []
    for track, seed in event.query(
        "SELECT track, seed FROM tracks JOIN candidates USING (track, pass) WHERE pass = ?",
        number,
    ).tolist():
        whole = event.query(HITS_OF_TRACK, "vertices", track)
        start = event.query(HITS_OF_TRACK, f"pass{number}_selection", seed)
        axes.plot(whole.x, whole.y, color=BLUE, lw=1.1, label=FOLLOWED)
        axes.plot(start.x, start.y, color=ORANGE, lw=3.5, label=SEED, zorder=2.5)
        used += whole.hit.tolist()
    return used


def sketch() -> Figure:
    figure = page(3.6)
    panels = figure.subplots(1, len(PASSES), sharey=True)
    turn = np.linspace(0, 2 * np.pi, 100)
    with simulated("acts-generic", SETTINGS, seed=1) as event:
        hits = event.query("SELECT hit, x, y FROM hits")
        used: list[int] = []
        radii = event.query(
            "SELECT avg(r) AS r FROM hits GROUP BY layer HAVING max(r) - min(r) < 3"
        ).r
        for number, (axes, title) in enumerate(zip(panels, PASSES, strict=True), 1):
            axes.plot(np.outer(np.cos(turn), radii), np.outer(np.sin(turn), radii), color=PALE)
            left = hits[~np.isin(hits.hit, used)]
            axes.plot(left["x"], left["y"], "k.", ms=3, zorder=3, label=UNUSED)
            used += draw_pass(axes, event, number)
            label(axes, title, "x (cm)", "y (cm)" if number == 1 else "")
    window(panels, (-45, 42), (128, 128))
    legend = {str(line.get_label()): line for line in panels[0].lines}
    names = [UNUSED, SEED, FOLLOWED]
    figure.legend(
        [legend[name] for name in names], names, loc="outside lower center", ncols=3, frameon=False
    )
    return figure
