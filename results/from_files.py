"""Rates from files to a database, and the time that it takes to decode one large file."""

import os
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
from harness import CHAINS, Bench, Chain, Run, print_table, rounded

N_FILES = 16


def write_files(bench: Bench, chain: Chain, n_events: int, folder: Path) -> list[object]:
    """Returns the arguments that run them."""
    columns = bench.repeated(chain, n_events // N_FILES)
    paths = [folder / f"{i:02}" / f"{chain.table}.npz" for i in range(N_FILES)]

    def write(i: int) -> None:
        paths[i].parent.mkdir()
        events = np.add(columns["event"], i * n_events // N_FILES)
        np.savez(paths[i], **columns | {"event": events})  # type: ignore[arg-type]

    with ThreadPoolExecutor(N_FILES) as threads:
        list(threads.map(write, range(N_FILES)))
    return [chain.pipeline, "-g", bench.data / chain.geometry, "-i", *(p.parent for p in paths)]


def stored_run(bench: Bench, arguments: list[object], where: Path, times: int) -> tuple[Run, int]:
    """The median run, and the bytes that it stored."""
    runs = []
    for _ in range(times):
        with tempfile.TemporaryDirectory(dir=where) as folder:
            run = bench.record("run", *arguments, where=Path(folder))
            size = sum(path.stat().st_size for path in Path(folder).rglob("*"))
            runs.append((run.wall_s, size, run))
    _, size, run = sorted(runs, key=lambda each: each[0])[times // 2]
    return run, size


def disk_limit(folder: Path) -> float:
    """Bytes a second, as eight threads write files and sync them."""
    piece, n_pieces, n_threads = os.urandom(1 << 20), 256, 8

    def write(_: int) -> None:
        with tempfile.TemporaryFile(dir=folder) as file:
            file.writelines([piece] * n_pieces)
            os.fdatasync(file)

    start = time.perf_counter()
    with ThreadPoolExecutor(n_threads) as threads:
        list(threads.map(write, range(n_threads)))
    return len(piece) * n_pieces * n_threads / (time.perf_counter() - start)


def file_column(bench: Bench, chain: Chain, inputs: list[object], limit: float) -> dict[str, float]:
    def stored(storage: str, share: int, where: Path, times: int = 1) -> tuple[Run, int]:
        some = ["--events", chain.many // share] if share > 1 else []
        return stored_run(bench, [*inputs, "--storage", storage, *some], where, times)

    run, size = stored("columns", 1, bench.memory, times=3)
    others = {
        "`columns` on the disk, events/s": stored("columns", 4, bench.scratch)[0],
        "`packed` on the disk, events/s": stored("packed", 8, bench.scratch)[0],
        "`rows` on the disk, events/s": stored("rows", 256, bench.scratch)[0],
    }
    return {
        "events": run.events,
        "`columns` in memory, events/s": run.events / run.wall_s,
        "the same as a whole command, events/s": run.events / run.seconds,
        "host memory, GB": run.host_bytes / 1e9,
        "kB stored for each event": size / run.events / 1e3,
        f"the disk's limit of {rounded(limit / 1e9)} GB/s, events/s": limit * run.events / size,
    } | {name: other.events / other.wall_s for name, other in others.items()}


def measure_files(bench: Bench) -> None:
    limit, columns = disk_limit(bench.scratch), []
    for chain in CHAINS:
        with tempfile.TemporaryDirectory(dir=bench.memory) as folder:
            inputs = write_files(bench, chain, chain.many, Path(folder))
            columns.append(file_column(bench, chain, inputs, limit))
    print_table(
        ["", *(f"`{chain.pipeline}`" for chain in CHAINS)],
        ([name, *(rounded(column[name]) for column in columns)] for name in columns[0]),
    )


def measure_short_run(bench: Bench) -> None:
    with tempfile.TemporaryDirectory(dir=bench.memory) as folder:
        arguments = [*write_files(bench, CHAINS[0], 1024, Path(folder)), "--storage", "columns"]
        seconds = sorted(stored_run(bench, arguments, bench.memory, 1)[0].seconds for _ in range(5))
    print_table(
        ["tracking events to `columns`", "whole command, s"], [["1,024", rounded(seconds[2])]]
    )


def write_large_file(bench: Bench, chain: Chain, n_events: int, path: Path) -> None:
    columns = bench.repeated(chain, n_events)
    if path.suffix == ".csv":
        pyarrow.csv.write_csv(pa.table(columns), path)
    else:
        np.savez_compressed(path, **columns)  # type: ignore[arg-type]


def loading_seconds(bench: Bench, chain: Chain, path: Path) -> float:
    """Of a whole command on the CPU that computes only the first event, after decoding all."""
    arguments = [chain.pipeline, "-g", bench.data / chain.geometry, "-i", path.parent]
    arguments += ["--select", 0, "--storage", "none"]
    return min(bench.record("run", *arguments, backend="cpu").seconds for _ in range(2))


def write_large_files(bench: Bench) -> list[tuple[Chain, Path, Path]]:
    """Each with a small one, whose time is that of the command's start."""
    cases = []
    with ThreadPoolExecutor() as threads:
        for chain, n_events, ending in (
            (CHAINS[0], 256, "csv"),
            (CHAINS[0], 256, "npz"),
            (CHAINS[1], 96, "npz"),
        ):
            large, small = (Path(tempfile.mkdtemp(dir=bench.memory), chain.table) for _ in range(2))
            cases.append((chain, large.with_suffix(f".{ending}"), small.with_suffix(".npz")))
            threads.submit(write_large_file, bench, chain, n_events, cases[-1][1])
            few = bench.repeated(chain, 16)
            np.savez(
                cases[-1][2], **{name: values[few["event"] == 0] for name, values in few.items()}
            )
    return cases


def measure_decoding(bench: Bench) -> None:
    programs = [bench, *([replace(bench, program=bench.earlier)] if bench.earlier else [])]
    rows = []
    for chain, large, small in write_large_files(bench):
        seconds = [
            loading_seconds(each, chain, large) - loading_seconds(each, chain, small)
            for each in programs
        ]
        name = "CSV" if large.suffix == ".csv" else "compressed npz"
        rows.append(
            [f"`{chain.table}`, {name}", *map(rounded, [large.stat().st_size / 1e6, *seconds])]
        )
        large.unlink()
    print_table(["one file", "MB", "seconds", "the earlier program"][: len(rows[0])], rows)
