"""Running a pipeline: once, or on one batch after another."""

import ctypes
import os
import re
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from html import escape
from typing import Any, cast

import pyarrow as pa

from recoflow._batches import Batches, Puller
from recoflow._calls import warn
from recoflow._display import html_section, html_table
from recoflow._execute import execute, read_outcome
from recoflow._gpu_tables import GpuTables
from recoflow._library import Error, Handle, Status, check, decode, encode, library, texts
from recoflow._options import (
    Input,
    PathLike,
    Tables,
    give_tables,
    option_values,
    paths_and_tables,
    set_options,
    take_context,
)
from recoflow._pulled import PulledResult
from recoflow._result import Result
from recoflow._stored import StoredResult


@dataclass
class _Done:
    batches: Batches
    result: PulledResult | GpuTables

    @classmethod
    def of(cls, run: Handle, pulled: list[pa.RecordBatch], on_gpu: str | None) -> "_Done":
        batches = Batches(pulled)
        return cls(batches, GpuTables(on_gpu, batches) if on_gpu else PulledResult(run, batches))

    def told(self) -> Result:
        """Call it on the user's thread, which gets the warning."""
        self.batches.warn_of_failures()
        return cast(Result, self.result)


@dataclass
class _Push:
    n_left: int  # events
    batches: list[pa.RecordBatch] = field(default_factory=list)
    result: _Done | None = None


class _Queue:
    """A run that takes pushes, and those of them that are under way."""

    def __init__(self, run: Handle, on_gpu: str | None) -> None:
        self.run, self.on_gpu, self.puller = run, on_gpu, Puller(run)
        self.pushes: deque[_Push] = deque()

    def _advance(self) -> None:
        oldest = self.pushes[0]
        if oldest.n_left:
            batch = self.puller.pull()
            if batch is None:
                raise Error("the run has ended")
            oldest.batches.append(batch)
            oldest.n_left -= len(batch)
        if not oldest.n_left:
            self.pushes.popleft().result = _Done.of(self.run, oldest.batches, self.on_gpu)

    def push(self, tables: Tables) -> _Push | Error:
        """A batch that is refused does not end the run."""
        give_tables(library.rf_run_input, self.run, tables)
        count = ctypes.c_int64()
        while (status := library.rf_run_push_input(self.run, ctypes.byref(count))) == Status.AGAIN:
            self._advance()
        if check(status, Status.USAGE) == Status.USAGE:
            return Error(decode(library.rf_error()))
        self.pushes.append(_Push(count.value))
        return self.pushes[-1]

    def finish(self, push: _Push) -> _Done:
        while push.result is None:
            if not self.pushes:
                raise Error("the pipeline was closed or interrupted while this batch was under way")
            self._advance()
        return push.result

    def end(self) -> None:
        if self.pushes:
            self.finish(self.pushes[-1])
        check(library.rf_run_push(self.run, None, None))
        check(library.rf_run_all(self.run), Status.FAILED_EVENTS)
        self.run.free()


class Pipeline:
    """A pipeline that is set up once, for many batches. Close it, or use it in `with`.

    The keywords are those of `recoflow.run`. With `output`, the batches of tables are recorded
    there as one run, which ends when the pipeline is closed.
    """

    __module__ = "recoflow"

    def __init__(self, pipeline: PathLike, **options: Any) -> None:
        self.name = os.fspath(pipeline)
        """The pipeline's name, or the path of its YAML file."""
        self._definition = {"plugin": options.get("plugin"), "set": options.pop("set", None)}
        self._context = take_context(options)
        settings = texts(option_values("set", self._definition["set"]))
        self._handle = Handle(
            "pipeline", library.rf_pipeline_open, self._context.handle, encode(self.name), settings
        )
        options["geometry"], self._geometry = paths_and_tables("geometry", options.get("geometry"))
        if options.get("output") is not None:
            options["output"] = os.path.abspath(options["output"])
        self._on_gpu: str | None = options.pop("on_gpu", None) or None
        if self._on_gpu not in (None, "cupy", "torch"):
            raise Error(
                f"on_gpu={self._on_gpu!r}: name the package for the results, 'cupy' or 'torch'"
            )
        self._options: dict[str, Any] = options | {"on_gpu": bool(self._on_gpu)}
        self._queue: _Queue | None = None
        self._lock = threading.RLock()
        self._new_run().free()  # refuses wrong options now

    def _new_run(self, **more: Any) -> Handle:
        run = Handle("run", library.rf_run_new, self._handle)
        set_options(library.rf_run_set, run, self._options | more)
        give_tables(library.rf_run_geometry, run, self._geometry)
        return run

    def _run_alone(self, paths: list[str], tables: Tables) -> Result:
        output = self._options.get("output")
        run = self._new_run(input=paths, keep=not output and not self._on_gpu)

        def work() -> tuple[Result | _Done, str]:
            give_tables(library.rf_run_input, run, tables)
            check(library.rf_run_start(run))
            if not output:
                return _Done.of(run, list(iter(Puller(run).pull, None)), self._on_gpu), ""
            check(library.rf_run_all(run), Status.FAILED_EVENTS)
            message = decode(library.rf_error())
            number = read_outcome(library.rf_run_result(run)).facts("run")["run"]
            return StoredResult(output, number), message

        try:
            with self._lock:
                result, message = self._context.wait(work, lambda: library.rf_run_cancel(run))
        finally:
            run.free()
        if message:
            warn(message)
        return result.told() if isinstance(result, _Done) else result

    def _on_queue(self, work: Any) -> Any:
        with self._lock:
            queue = self._queue = self._queue or _Queue(
                self._new_run(keep=not self._on_gpu), self._on_gpu
            )
            try:
                return self._context.wait(
                    lambda: work(queue), lambda: library.rf_run_cancel(queue.run)
                )
            except BaseException:
                self._queue = None
                queue.run.free()
                raise

    def _result_of(self, push: _Push) -> Result:
        done: _Done = push.result or self._on_queue(lambda queue: queue.finish(push))
        return done.told()

    def _submit(self, tables: Tables) -> _Push:
        push: _Push | Error = self._on_queue(lambda queue: queue.push(tables))
        if isinstance(push, Error):
            raise push
        return push

    def map(self, batches: Iterable[Input]) -> Iterator[Result]:
        """Gives a result for each batch, in order. A batch is an input as for `recoflow.run`.

        A few batches of tables are under way at once, so they are taken ahead of their results.
        Their arrays are not copied: leave them unchanged until their result has come.
        """
        waiting: deque[_Push] = deque()

        def earlier(only_ready: bool = False) -> Iterator[Result]:
            while waiting and not (only_ready and waiting[0].result is None):
                yield self._result_of(waiting.popleft())

        for batch in batches:
            try:
                paths, tables = paths_and_tables("a batch", batch)
                if tables and not paths:
                    waiting.append(self._submit(tables))
            except Error:
                if self._queue:
                    yield from earlier()
                raise
            yield from earlier(only_ready=bool(tables and not paths))
            if paths or not tables:
                yield self._run_alone(paths, tables)
        yield from earlier()

    def run(self, input: Input = None) -> Result:
        """Runs one batch, which is an input as for `recoflow.run`, and returns its result."""
        return next(self.map([input]))

    def close(self) -> None:
        """Ends the recorded run, and frees the GPU's memory. Results stay valid."""
        with self._lock:
            if self._queue:
                try:
                    self._on_queue(_Queue.end)
                finally:
                    self._queue = None

    def __enter__(self) -> "Pipeline":
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind and self._queue:  # a recorded run is marked as interrupted
            self._queue.run.free()
            self._queue = None
        self.close()

    @property
    def yaml(self) -> str:
        """The pipeline with all its parameters, as `recoflow check` prints it."""
        return execute("check", [self.name], **self._definition).text

    def __repr__(self) -> str:
        return f"<recoflow.Pipeline {self.name}>"

    def _repr_html_(self) -> str:
        yaml = self.yaml
        nodes = re.findall(r"^  (\S+):\n    module: (\S+)(?:\n    inputs: \{(.*)\})?", yaml, re.M)
        return html_section(
            self.name,
            html_table(["node", "module", "inputs"], nodes),
            f"<details><summary>YAML</summary><pre>{escape(yaml)}</pre></details>",
        )


def run(pipeline: PathLike, input: Input = None, **options: Any) -> Result:
    """Runs a named pipeline or a YAML file, and returns what it found.

    `input` and `geometry` are each a path, a list of paths, or tables by name. A table is a dict
    of arrays, a pandas or polars frame, an Arrow table or an Awkward array, with a row for each hit
    and a column `event`, or with a row for each event and lists.

    The other keywords are the options of `recoflow run`, as in `simulate=10`, `backend="cpu"`,
    `set={"doublets.z0_cut": 8}` or `hash_nodes=True`. Nothing is written without `output`, which
    names a database. `progress=False` hides the progress bar.

    Columns may be CuPy arrays or PyTorch tensors on the GPU. With `on_gpu="cupy"` or "torch" the
    results stay there too, and come as `GpuTables`.

    A mistake raises `Error`. Events that fail give a warning, and are in `result["events"]`.
    """
    return Pipeline(pipeline, **options)._run_alone(*paths_and_tables("input", input))
