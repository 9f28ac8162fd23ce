"""What the sketches have in common."""

import io
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from numpy.typing import NDArray
from PIL import Image

# Okabe and Ito's colours, which stay apart for the colour-blind.
COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442"]
BLUE, ORANGE, GREEN, PINK, SKY, RED, YELLOW = COLOURS
GREY, PALE = "#999999", "#e2e2e2"
ETA, PHI = "pseudorapidity η", "azimuth φ (rad)"

Point = tuple[float, float] | NDArray[np.float64]


def colour(number: int) -> str:
    return COLOURS[number % len(COLOURS)]


def page(height: float) -> Figure:
    return Figure(figsize=(9, height), dpi=150, layout="constrained", facecolor="white")


def label(axes: Axes, title: str, x: str, y: str) -> None:
    axes.set_title(title, loc="left", fontsize=11)
    axes.set(xlabel=x, ylabel=y)


def key(axes: Axes, columns: int = 1) -> None:
    """The legend, under the picture. A label that is repeated is shown once."""
    handles, labels = axes.get_legend_handles_labels()
    unique = dict(zip(labels, handles, strict=True))
    axes.legend(
        unique.values(),
        unique,
        loc="upper center",
        bbox_to_anchor=(0.5, -0.19),
        ncols=columns,
        frameon=False,
        fontsize=9.5,
        columnspacing=1,
        handletextpad=0.4,
    )


def cell(
    axes: Axes, centre: Point, size: Point, shares: Iterable[tuple[str, float]], name: str = ""
) -> None:
    """A rectangle that is filled from below with each colour, as high as its share."""
    x, y = centre[0] - size[0] / 2, centre[1] - size[1] / 2
    for fill, share in shares:
        axes.add_patch(Rectangle((x, y), size[0], share * size[1], fc=fill, lw=0, label=name))
        y += share * size[1]
    corner = (x, centre[1] - size[1] / 2)
    axes.add_patch(Rectangle(corner, *size, fill=False, ec="white", lw=0.8))


def window(panels: Sequence[Axes], centre: Point, size: Point) -> None:
    for axes in panels:
        axes.set_xlim(centre[0] - size[0] / 2, centre[0] + size[0] / 2)
        axes.set_ylim(centre[1] - size[1] / 2, centre[1] + size[1] / 2)
        axes.set_aspect("equal")


def save(figure: Figure, path: Path) -> None:
    """With a palette, the file is a third of the size."""
    whole = io.BytesIO()
    figure.savefig(whole, format="png", bbox_inches="tight")
    Image.open(whole).convert("RGB").quantize().save(path, optimize=True)
