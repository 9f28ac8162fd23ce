#!/usr/bin/env python3
"""Measures recoflow on this machine's GPU and prints the tables of docs/performance.md."""

import argparse
import statistics
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from from_files import measure_decoding, measure_files, measure_short_run
from from_memory import measure_python
from from_raw import measure_crowding, measure_raw
from harness import CHAINS, ROUNDS, TRACKING, WITHOUT_TRUTH, Bench, Chain, Run, print_table, rounded

# Pinned copies over PCIe 5 on the machine of docs/performance.md, in bytes a second.
UPLOAD_RATE, DOWNLOAD_RATE = 48e9, 52e9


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
    for pileup, n_events in (100, 16), (200, 8), (500, 2):
        events = [TRACKING, "--simulate", n_events, "--set", f"hits.simulation.pileup={pileup}"]
        counted = bench.record("run", *events, *WITHOUT_TRUTH, "--storage", "none")
        timed = bench.bench(*events)
        candidates = counted.value(
            "SELECT total(tested) FROM cutflow WHERE cut IN ('origin', 'alignment')"
        )
        candidates /= n_events
        seconds, memory = 1 / timed.figure("rate"), timed.figure("memory_per_event")
        found = [timed.mean_rows(node) for node in ("hits", "doublets", "ntuplets")]
        times = 1 / seconds, 1e12 * seconds / candidates
        sizes = memory / 1e6, timed.figure("batch"), timed.figure("memory_reserved") / 1e9
        rows.append([rounded(cell) for cell in (pileup, *found, candidates / 1e6, *times, *sizes)])
    counts = ["pile-up", "hits", "doublets", "ntuplets", "candidates, millions"]
    costs = ["events/s", "ps for each candidate", "MB", "events in a batch", "GB reserved in all"]
    print_table([*counts, *costs], rows)


def measure_following(backend: str) -> Callable[[Bench], None]:
    """Whole-tracker tracks at pile-up 200, with each module's time summed over the passes."""

    def measure(bench: Bench) -> None:
        events = ["-g", bench.data / "acts", "-i", bench.data / "acts/pu200"]
        threads = ["--threads", 1] if backend == "cpu" else []
        run = bench.bench("acts-generic", *events, *threads, backend=backend)
        times: dict[str, float] = {}
        for node, microseconds in step_times(run).items():
            module = node.partition("_")[2] if node.startswith("pass") else node
            times[module] = times.get(module, 0) + microseconds / 1e3
        figures = run.figure("rate"), run.figure("latency"), run.figure("memory_per_event") / 1e6
        print_table(["events/s", "one event alone, ms", "MB an event"], [map(rounded, figures)])
        print_table(["step", "ms an event"], ([name, rounded(ms)] for name, ms in times.items()))

    return measure


def measure_against_earlier(bench: Bench) -> None:
    """The two programs take turns, and each ratio is a median."""
    if not bench.earlier:
        return
    ours = replace(bench, seconds=str(float(bench.seconds) / 2))
    earlier = replace(ours, program=bench.earlier)

    def ratio(*arguments: object, backend: str) -> str:
        def rate(program: Bench) -> float:
            return program.bench(*arguments, backend=backend).figure("rate")

        return f"{statistics.median(rate(ours) / rate(earlier) for _ in range(ROUNDS)):.2f}"

    print_table(
        ["times the earlier program", *(f"`{chain.pipeline}`" for chain in CHAINS)],
        (
            [name, *(ratio(*bench.input_of(chain), *more, backend=backend) for chain in CHAINS)]
            for name, backend, more in (
                ("GPU", "cuda", []),
                ("one core", "cpu", ["--threads", 1]),
                ("all cores", "cpu", []),
            )
        ),
    )


def measure_scan(bench: Bench) -> None:
    grid = ["--vary", "doublets.z0_cut=6:15:10", "--vary", "selection.triplet_min_pt=0.3:1.25:20"]
    run = bench.record("scan", *bench.input_of(CHAINS[0]), *grid)
    cells = run.value("SELECT count(*) FROM runs"), run.value("SELECT events FROM runs")
    print_table(["points", "events", "whole command, s"], [map(rounded, (*cells, run.seconds))])


ANTIKT = """
nodes:
  clusters: {module: table, params: {name: calo_clusters}}
  jets: {inputs: {rows: clusters}, params: {algorithm: antikt, radius: 0.4, to_gev: 0.001}}
store: [jets, jet_constituents]
"""


def measure_jets(bench: Bench) -> None:
    pipeline = bench.scratch / "antikt.yaml"
    pipeline.write_text(ANTIKT)
    calo = CHAINS[1]
    alone, with_jets, without = (
        bench.bench(*arguments).figure("rate")
        for arguments in (
            [pipeline, "-i", bench.data / "jets/calo_clusters.npz"],
            bench.input_of(replace(calo, pipeline="atlas-jets")),
            bench.input_of(calo),
        )
    )
    print_table(
        ["anti-kt alone, events/s", "`atlas-jets`, events/s", "share of the rate of `atlas-calo`"],
        [[rounded(alone), rounded(with_jets), f"{with_jets / without:.0%}"]],
    )


def measure_gating(bench: Bench) -> None:
    """A prescale needs many event numbers to accept a tenth of them."""
    chain = CHAINS[0]
    hits = bench.memory / "gated" / "hits.npz"
    hits.parent.mkdir()
    np.savez(hits, **bench.repeated(chain, 1024))  # type: ignore[arg-type]
    events = [chain.pipeline, "-g", bench.data / chain.geometry, "-i", hits]
    gate = "nodes.gate={module: decision, params: {prescale: 10}}"
    ungated, gated = (
        bench.bench(*events, *more) for more in ([], ["--set", gate, "--set", "hits.when=gate"])
    )
    accepted = gated.value("SELECT avg(accepted) FROM decisions")
    rate = gated.figure("rate")
    print_table(
        ["accepted", "events/s", "cost, as a share of ungated"],
        [[f"{accepted:.1%}", rounded(rate), f"{ungated.figure('rate') / rate:.0%}"]],
    )


PARTS = {
    "chains": measure_chains,
    "growth": measure_growth,
    "files": measure_files,
    "short": measure_short_run,
    "decoding": measure_decoding,
    "python": measure_python,
    "earlier": measure_against_earlier,
    "scan": measure_scan,
    "jets": measure_jets,
    "gating": measure_gating,
    "raw": measure_raw("cuda"),
    "raw-core": measure_raw("cpu"),
    "following": measure_following("cuda"),
    "following-core": measure_following("cpu"),
    "crowding": measure_crowding,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the benchmark events")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--program", type=Path, default=Path("build/recoflow"))
    parser.add_argument("--seconds", default="1", help="the length of a window")
    parser.add_argument(
        "--earlier", type=Path, help="an earlier release's program, to compare with"
    )
    parser.add_argument("--peer", type=Path, help="the folder of pixeltrack-standalone's programs")
    parser.add_argument("--memory", default="/dev/shm", help="a folder in memory, with 40 GB free")
    options = parser.parse_args()
    earlier = options.earlier and options.earlier.resolve()
    with (
        tempfile.TemporaryDirectory() as scratch,
        tempfile.TemporaryDirectory(dir=options.memory) as memory,
    ):
        bench = Bench(
            options.program.resolve(),
            earlier,
            options.peer,
            options.data,
            options.seconds,
            Path(scratch),
            Path(memory),
        )
        for part in options.parts:
            PARTS[part](bench)


if __name__ == "__main__":
    main()
