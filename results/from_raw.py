"""From raw bytes to vertices, beside pixeltrack-standalone, and the clustering's worst cases."""

import lzma
import re
import statistics
import subprocess
from collections.abc import Callable
from pathlib import Path

import numpy as np
from harness import ROUNDS, Bench, print_table, rounded

# The peer's program and its options for each back end; on a GPU, its best threads and streams.
PEER_RUNS = {
    "cpu": "serial --maxEvents 64 --warmupEvents 8",
    "cuda": "cuda --transfer --numberOfThreads 4 --numberOfStreams 8 --maxEvents 4000"
    " --warmupEvents 400",
}


def unpacked_folder(bench: Bench) -> Path:
    folder = bench.scratch / "raw"
    folder.mkdir(exist_ok=True)
    for part in "conditions", "ttbar-pu50":
        for path in (bench.data / "cms-pixel-raw" / part).glob("*.bin*"):
            content = path.read_bytes()
            content = lzma.decompress(content) if path.suffix == ".xz" else content
            (folder / path.name.removesuffix(".xz")).write_bytes(content)
    return folder


def peer_rate(programs: Path, backend: str, folder: Path) -> float:
    program, *options = PEER_RUNS[backend].split()
    printed = subprocess.check_output([programs / program, *options, "--data", folder], text=True)
    return float(re.findall(r"throughput (\S+) events/s", printed)[-1])


def measure_raw(backend: str) -> Callable[[Bench], None]:
    """The two programs take turns, and each rate is a median."""

    def measure(bench: Bench) -> None:
        folder = unpacked_folder(bench)
        threads = ["--threads", 1] if backend == "cpu" else []
        ours, theirs = [], []
        for _ in range(ROUNDS):
            run = bench.bench("cms-pixel-raw", "-i", folder, *threads, backend=backend)
            ours.append(run.figure("rate"))
            if bench.peer:
                theirs.append(peer_rate(bench.peer, backend, folder))
        cells = [statistics.median(ours)]
        if theirs:
            cells += [statistics.median(theirs), cells[0] / statistics.median(theirs)]
        heads = ["recoflow", "pixeltrack-standalone", "ratio"][: len(cells)]
        print_table(["events/s", *heads], [[backend, *map(rounded, cells)]])
        steps = "raw", "unpacking", "calibration", "pixel_clusters", "hits"
        print_table(
            (f"{step}, µs" for step in steps),
            [[rounded(run.figure(f"time.{step}")) for step in steps]],
        )

    return measure


def measure_crowding(bench: Bench) -> None:
    """Nanoseconds of one core for each pixel of one module, whose pixels come in random order."""
    folder = bench.scratch / "crowded"
    folder.mkdir()
    pipeline = folder / "hits.yaml"
    pipeline.write_text("{extends: chains/pixel-hits, shared: {layers: {one: {}}}, store: [hits]}")
    (folder / "modules.csv").write_text(
        "module,layer,x,y,z,r_xx,r_xy,r_xz,r_yx,r_yy,r_yz,half_x,half_y,pitch_x,pitch_y,thickness\n"
        "0,0,5,0,0,0,1,0,0,0,1,5,5,0.001,0.001,0.03\n"
    )
    sides = 64, 256, 1024
    rows = []
    for name, spacing in ("all touch", 1), ("none touch", 2), ("one pixel, repeated", 0):
        cells = [name]
        for side in sides:
            row, column = np.divmod(np.random.default_rng(1).permutation(side * side), side)
            np.savez(
                folder / "pixels.npz",
                module=0 * row,
                row=spacing * row,
                column=spacing * column,
                charge=1000 + 0 * row,
            )
            run = bench.bench(pipeline, "-g", folder, "-i", folder, "--threads", 1, backend="cpu")
            cells.append(rounded(1e9 / run.figure("rate") / side**2))
        rows.append(cells)
    print_table(["ns for each pixel", *(f"{side * side:,} pixels" for side in sides)], rows)
