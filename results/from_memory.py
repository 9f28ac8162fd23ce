"""Rates in Python, from arrays to arrays. The package `recoflow` must be installed."""

import importlib
import itertools
import time
from typing import Any

from harness import CHAINS, Bench, Chain, print_table, rounded

BATCHES_IN_MANY = 12


def python_rate(bench: Bench, chain: Chain, table: dict[str, Any], **options: object) -> float:
    """Every table of every result is taken out. The first batches set up and warm up."""
    pipeline = importlib.import_module("recoflow").Pipeline(
        chain.pipeline, geometry=bench.data / chain.geometry, backend="cuda", **options
    )
    rates: list[float] = []
    with pipeline:
        results = pipeline.map(itertools.repeat({chain.table: table}))
        for _ in range(BATCHES_IN_MANY):
            next(results)
        while len(rates) < 3:
            start, n_events = time.perf_counter(), 0
            while time.perf_counter() - start < float(bench.seconds):
                result = next(results)
                assert all(len(rows) for rows in result.values())
                n_events += len(result["events"])
            rates.append(n_events / (time.perf_counter() - start))
    return sorted(rates)[1]


def measure_python(bench: Bench) -> None:
    cupy, rows = importlib.import_module("cupy"), []
    for chain in CHAINS:
        n_events = chain.many // BATCHES_IN_MANY
        tables = {"": bench.repeated(chain, n_events)}
        if chain.table == "cells":
            dense = {name: tables[""][name] for name in ("energy", "time", "quality")}
            tables[", dense"] = {name: cells.reshape(n_events, -1) for name, cells in dense.items()}
        for kind, table in tables.items():
            on_gpu = {name: cupy.asarray(values) for name, values in table.items()}
            rates = (
                python_rate(bench, chain, table),
                python_rate(bench, chain, on_gpu, on_gpu="cupy"),
            )
            rows.append([f"`{chain.pipeline}`{kind}", *map(rounded, (n_events, *rates))])
    print_table(["", "events in a batch", "host to host, events/s", "GPU to GPU, events/s"], rows)
