"""Hits, doublets, tracks and vertices of a sparse event."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from program import Event, Rows, simulated
from style import GREY, PALE, RED, colour, key, label, page, window

SETTINGS = {
    "hits.simulation": "{pileup: 2, pileup_density: 4, signal_density: 4, jets: 0, mean_pt: 1.2,"
    " generated_min_pt: 0.5, generated_max_eta: 1.2, noise_per_hit: 2, secondaries_per_hit: 0}",
    "store": "[hits, doublets, linked_doublets, tracks, track_hits, vertices]",
}
BARRELS = 4


def draw_doublets(axes: Axes, event: Event, table: str, shade: str, name: str) -> None:
    ends = event.query(
        f"SELECT a.x AS x0, a.y AS y0, b.x AS x1, b.y AS y1 FROM {table}"
        f" JOIN hits a ON a.hit = inner JOIN hits b ON b.hit = outer WHERE b.layer < {BARRELS}"
    )
    axes.plot([ends.x0, ends.x1], [ends.y0, ends.y1], color=shade, lw=1.3, label=name)


def draw_layers(along: list[Axes], side: Axes, hits: Rows) -> None:
    turn = np.linspace(0, 2 * np.pi, 100)
    for layer in range(BARRELS):
        r = hits.r[hits.layer == layer].mean()
        side.axhline(r, color=PALE, lw=3, zorder=0)
        for axes in along:
            axes.plot(r * np.cos(turn), r * np.sin(turn), color=PALE, lw=3, zorder=0)
    for axes in along:
        axes.plot(hits.x, hits.y, "k.", ms=4, zorder=3)
    side.plot(hits.z, hits.r, "k.", ms=3, zorder=3)


def sketch() -> Figure:
    figure = page(7.1)
    panels = figure.subplot_mosaic("abc;ddd", height_ratios=[1, 0.95])
    along, side = [panels[name] for name in "abc"], panels["d"]
    with simulated("cms-pixel", SETTINGS, seed=1) as event:
        hits = event.query(f"SELECT * FROM hits WHERE layer < {BARRELS}")
        draw_layers(along, side, hits)
        draw_doublets(along[1], event, "doublets", RED, "leads nowhere")
        draw_doublets(along[1], event, "linked_doublets", "#333333", "linked to another")
        for track in event.query(
            "SELECT track, zip, vertex FROM tracks WHERE quality = 6 AND vertex IS NOT NULL"
        ):
            own = event.query(
                "SELECT x, y, z, r FROM track_hits JOIN hits USING (hit) WHERE track = ?"
                " ORDER BY position",
                int(track.track),
            )
            shade = colour(track.vertex)
            along[2].plot([0, *own.x], [0, *own.y], color=shade, lw=1.3)
            side.plot([track.zip, *own.z], [0, *own.r], color=shade, lw=1.3)
        for vertex in event.query("SELECT vertex, z FROM vertices"):
            name = f"vertex {vertex.vertex}"
            side.plot(vertex.z, 0, "*", ms=15, color=colour(vertex.vertex), mec="k", label=name)

    window(along, (-3, 7.5), (18, 18))
    titles = [
        "1. Hits, some of them noise",
        "2. Doublets: pairs of hits",
        "3. Tracks: chains of doublets",
    ]
    for axes, title in zip(along, titles, strict=True):
        label(axes, title, "x (cm)", "y (cm)")
        axes.set_yticks([0, 5, 10, 15])
    key(along[1])
    side.axhline(0, color=GREY, lw=0.8, zorder=0)
    side.set(xlim=(-25, 25), ylim=(-1.2, 17), yticks=[0, 5, 10, 15])
    label(
        side,
        "4. Vertices: where tracks meet on the beam line",
        "z, along the beam (cm)",
        "distance from the beam (cm)",
    )
    key(side, columns=6)
    return figure
