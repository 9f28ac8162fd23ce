#!/usr/bin/env python3
"""Measures recoflow on this machine's GPU and prints the tables of docs/performance.md."""

import argparse
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

# Pinned copies over PCIe 5 on the machine of docs/performance.md, in bytes a second.
UPLOAD_RATE, DOWNLOAD_RATE = 48e9, 52e9
TRACKING = "cms-pixel-11_2"
WITHOUT_TRUTH = ["--set", "losses=null", "--set", "validation=null"]


@dataclass
class Chain:
    pipeline: str
    geometry: str
    events: str
    tuned_peer_rate: float


CHAINS = [
    Chain(TRACKING, "cms-phase1", "cms-phase1/ttbar-pu50", 9050),
    Chain("atlas-calo", "atlas-calo/geometry", "atlas-calo/ttbar", 3630),
    Chain("cms-pf-hcal", "cms-hcal", "cms-hcal/ttbar", 5670),
]


@dataclass
class Run:
    database: sqlite3.Connection
    seconds: float  # of the whole process
    host_bytes: int

    def value(self, query: str) -> float:
        return float(self.database.execute(query).fetchone()[0])

    def figure(self, name: str) -> float:
        return self.value(f"SELECT value FROM figures WHERE name = '{name}'")

    def mean_rows(self, node: str) -> float:
        return self.value(f"SELECT avg(value) FROM counts WHERE node = '{node}' AND name = 'rows'")


@dataclass
class Bench:
    program: Path
    data: Path
    seconds: str
    scratch: Path

    def call(self, *arguments: object) -> tuple[float, int]:
        """Returns the seconds and the peak host memory of one command."""
        command = [str(word) for word in (self.program, *arguments)]
        print(*command, file=sys.stderr)
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=sys.stderr)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"failed: {' '.join(command)}")
        return time.perf_counter() - start, 1024 * usage.ru_maxrss

    def record(self, *arguments: object, backend: str = "cuda") -> Run:
        database = Path(tempfile.mkdtemp(dir=self.scratch), "runs.db")
        cost = self.call(*arguments, "--backend", backend, "-o", database)
        return Run(sqlite3.connect(database), *cost)

    def bench(self, *arguments: object, backend: str = "cuda") -> Run:
        return self.record("bench", *arguments, "--seconds", self.seconds, backend=backend)

    def input_of(self, chain: Chain) -> list[object]:
        return [chain.pipeline, "-g", self.data / chain.geometry, "-i", self.data / chain.events]


def print_table(heads: Iterable[str], rows: Iterable[Iterable[str]]) -> None:
    heads = list(heads)
    for cells in (heads, ["---"] * len(heads), *rows):
        print("|", " | ".join(cells), "|")
    print(flush=True)


def rounded(value: float) -> str:
    """Three significant digits, which is more than the noise allows."""
    return f"{float(f'{value:.3g}'):,.12g}"


def chain_column(chain: Chain, gpu: Run, core: Run, cores: Run) -> dict[str, str]:
    rate, up, down = map(gpu.figure, ("rate", "input_per_event", "output_per_event"))
    limit = min(UPLOAD_RATE / up, DOWNLOAD_RATE / down)
    return {
        "GPU, events/s": f"**{rounded(rate)}**",
        "times the tuned peer": rounded(rate / chain.tuned_peer_rate),
        "kB up and down for each event": f"{rounded(up / 1e3)}, {rounded(down / 1e3)}",
        "share of the transfer limit": f"{rate / limit:.0%}",
        "one event alone, ms": rounded(gpu.figure("latency")),
        "events in a batch": rounded(gpu.figure("batch")),
        "GPU memory for each event in flight, MB": rounded(gpu.figure("memory_per_event") / 1e6),
        "GPU memory reserved in all, GB": rounded(gpu.figure("memory_reserved") / 1e9),
        "one CPU core, events/s": rounded(core.figure("rate")),
        f"{cores.figure('lanes'):.0f} cores, events/s": rounded(cores.figure("rate")),
        "times one core": rounded(cores.figure("rate") / core.figure("rate")),
    }


def step_times(run: Run) -> dict[str, float]:
    """In the order in which the steps ran."""
    steps = run.database.execute(
        "SELECT node, value FROM figures JOIN timings ON name = 'time.' || node"
        " GROUP BY node ORDER BY min(start_ms), min(duration_ms)"
    )
    return dict(steps.fetchall())


def measure_chains(bench: Bench) -> None:
    columns, steps = [], []
    for chain in CHAINS:
        gpu = bench.bench(*bench.input_of(chain))
        core = bench.bench(*bench.input_of(chain), "--threads", 1, backend="cpu")
        cores = bench.bench(*bench.input_of(chain), backend="cpu")
        columns.append(chain_column(chain, gpu, core, cores))
        on_core = step_times(core)
        for i, (step, on_gpu) in enumerate(step_times(gpu).items()):
            cpu = rounded(on_core[step]) if step in on_core else ""
            steps.append([f"`{chain.pipeline}`" if i == 0 else "", step, f"{on_gpu:.2f}", cpu])
    print_table(
        ["", *(f"`{chain.pipeline}`" for chain in CHAINS)],
        ([name, *(column[name] for column in columns)] for name in columns[0]),
    )
    print_table(["pipeline", "step", "GPU, µs", "one core, µs"], steps)


def measure_growth(bench: Bench) -> None:
    rows = []
    for pileup, n_events, batch in (50, 32, 32), (200, 8, 4), (500, 2, 1):
        events = [TRACKING, "--simulate", n_events, "--set", f"hits.simulation.pileup={pileup}"]
        counted = bench.record("run", *events, *WITHOUT_TRUTH, "--storage", "none")
        timed = bench.bench(*events, "--batch", batch)
        candidates = counted.value(
            "SELECT total(tested) FROM cutflow WHERE cut IN ('origin', 'alignment')"
        )
        candidates /= n_events
        seconds, memory = 1 / timed.figure("rate"), timed.figure("memory_per_event")
        found = [timed.mean_rows(node) for node in ("hits", "doublets", "ntuplets")]
        times = 1e3 * seconds, 1e12 * seconds / candidates
        cells = pileup, *found, candidates / 1e6, *times, memory / 1e6, memory / candidates
        rows.append([rounded(cell) for cell in cells])
    counts = ["pile-up", "hits", "doublets", "ntuplets", "candidates, millions"]
    print_table([*counts, "ms", "ps for each candidate", "MB", "bytes for each candidate"], rows)


def measure_files(bench: Bench) -> None:
    """Ten copies of a thousand simulated events, fresh in the page cache."""
    folders = [bench.scratch / f"events-{i}" for i in range(10)]
    bench.call("export", TRACKING, "--simulate", 1000, "--format", "npz", "-o", folders[0])
    for folder in folders[1:]:
        shutil.copytree(folders[0], folder)
    rows = []
    for n_folders, storage, scored in (
        (1, "rows", False),
        (1, "packed", False),
        (10, "packed", False),
        (10, "packed", True),
    ):
        inputs = ["-g", folders[0] / "geometry", "-i", *folders[:n_folders], "--renumber"]
        settings = [] if scored else WITHOUT_TRUTH
        run = bench.record("run", TRACKING, *inputs, *settings, "--storage", storage)
        n_events = run.value("SELECT events FROM runs")
        cells = (
            n_events / run.value("SELECT wall_s FROM runs"),
            run.seconds,
            run.host_bytes / 1e9,
            run.value("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
            / (1e3 * n_events),
        )
        rows.append([rounded(n_events), storage, "yes" if scored else "no", *map(rounded, cells)])
    heads = ["events", "storage", "validation", "events/s", "whole command, s", "host memory, GB"]
    print_table([*heads, "kB stored for each event"], rows)


def measure_scan(bench: Bench) -> None:
    grid = ["--vary", "doublets.z0_cut=6:15:10", "--vary", "selection.triplet_min_pt=0.3:1.25:20"]
    run = bench.record("scan", *bench.input_of(CHAINS[0]), *grid)
    cells = run.value("SELECT count(*) FROM runs"), run.value("SELECT events FROM runs")
    print_table(["points", "events", "whole command, s"], [map(rounded, (*cells, run.seconds))])


PARTS = {
    "chains": measure_chains,
    "growth": measure_growth,
    "files": measure_files,
    "scan": measure_scan,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the benchmark events")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--program", type=Path, default=Path("build/recoflow"))
    parser.add_argument("--seconds", default="1", help="the length of a window")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for part in options.parts:
            PARTS[part](
                Bench(options.program.resolve(), options.data, options.seconds, Path(scratch))
            )


if __name__ == "__main__":
    main()
