"""What the parts of benchmark.py share: the chains, calls of the program, and tables."""

import multiprocessing
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Columns = dict[str, NDArray[np.generic]]

ROUNDS = 3  # of programs that take turns
TRACKING = "cms-pixel-11_2"
WITHOUT_TRUTH = ["--set", "losses=null", "--set", "validation=null"]


@dataclass
class Chain:
    pipeline: str
    geometry: str
    events: str
    table: str
    tuned_peer_rate: float
    many: int  # events that keep an H100 busy for about a second, from files


CHAINS = [
    Chain(TRACKING, "cms-phase1", "cms-phase1/ttbar-pu50", "hits", 9050, 24576),
    Chain("atlas-calo", "atlas-calo/geometry", "atlas-calo/ttbar", "cells", 3630, 6144),
    Chain("cms-pf-hcal", "cms-hcal", "cms-hcal/ttbar", "rechits", 5670, 49152),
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

    @property
    def events(self) -> float:
        return self.value("SELECT events FROM runs")

    @property
    def wall_s(self) -> float:
        return self.value("SELECT wall_s FROM runs")

    def mean_rows(self, node: str) -> float:
        return self.value(f"SELECT avg(value) FROM counts WHERE node = '{node}' AND name = 'rows'")


def cost_of(command: list[str]) -> tuple[float, int]:
    """Runs it, and returns its seconds and its peak of host memory."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=sys.stderr)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    return time.perf_counter() - start, 1024 * usage.ru_maxrss


@dataclass
class Bench:
    program: Path
    earlier: Path | None  # another program, to compare with
    peer: Path | None  # the folder of pixeltrack-standalone's programs
    data: Path
    seconds: str
    scratch: Path  # on a disk
    memory: Path  # a folder that memory backs
    # A child's peak of memory begins at its parent's, so a small process starts the commands.
    launcher = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))

    def call(self, *arguments: object) -> tuple[float, int]:
        command = [str(word) for word in (self.program, *arguments)]
        print(*command, file=sys.stderr)
        return self.launcher.submit(cost_of, command).result()

    def record(self, *arguments: object, backend: str = "cuda", where: Path | None = None) -> Run:
        database = Path(where or tempfile.mkdtemp(dir=self.scratch), "runs.db")
        cost = self.call(*arguments, "--backend", backend, "-o", database)
        return Run(sqlite3.connect(database), *cost)

    def bench(self, *arguments: object, backend: str = "cuda") -> Run:
        return self.record("bench", *arguments, "--seconds", self.seconds, backend=backend)

    def input_of(self, chain: Chain) -> list[object]:
        return [chain.pipeline, "-g", self.data / chain.geometry, "-i", self.data / chain.events]

    def repeated(self, chain: Chain, n_events: int) -> Columns:
        """The chain's benchmark events again and again, without truth, numbered from 0."""
        with np.load(self.data / chain.events / f"{chain.table}.npz") as file:
            once = {name: file[name] for name in file if name != "particle"}
        numbers, events = np.unique(once["event"], return_inverse=True)
        times = n_events // len(numbers)
        columns = {name: np.tile(values, times) for name, values in once.items()}
        firsts = np.arange(times, dtype=np.int32) * len(numbers)
        return columns | {"event": np.add.outer(firsts, events.astype(np.int32)).ravel()}


def print_table(heads: Iterable[str], rows: Iterable[Iterable[str]]) -> None:
    heads = list(heads)
    for cells in (heads, ["---"] * len(heads), *rows):
        print("|", " | ".join(cells), "|")
    print(flush=True)


def rounded(value: float) -> str:
    """Three significant digits, which is more than the noise allows."""
    return f"{float(f'{value:.3g}'):,.12g}"
