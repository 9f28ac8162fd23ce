"""scan, tune, diff and report."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import Any

import pyarrow as pa

from recoflow._display import html_section, html_table
from recoflow._execute import MemoryDatabase, Outcome, execute, query
from recoflow._options import Input, PathLike, option_values
from recoflow._result import Result, metric_titles


def _search(
    command: str, pipeline: PathLike, memory: MemoryDatabase, options: dict[str, Any]
) -> tuple[Outcome, str]:
    options["output"] = os.fspath(options.get("output") or memory.name)
    return execute(command, [os.fspath(pipeline)], **options), options["output"]


def _joined(values: Any, separator: str) -> str:
    """An item such as max(a, b) is quoted, so that it stays one value."""
    if isinstance(values, str):
        return values
    return separator.join(
        json.dumps(text) if "," in text and text[0] not in "[{'\"" else text
        for text in option_values("vary", values)
    )


def _varied(vary: Mapping[str, Any], separator: str) -> list[str]:
    return [
        name if values is None else f"{name}={_joined(values, separator)}"
        for name, values in vary.items()
    ]


def scan(
    pipeline: PathLike,
    input: Input = None,
    *,
    vary: Mapping[str, Any] | None = None,
    **options: Any,
) -> pa.Table:
    """Runs a grid of values on events that are read once: `vary={"doublets.z0_cut": [4, 8, 12]}`.

    It returns a row for each point, with its values, the counts that changed and every metric.
    The other keywords are those of `recoflow.run`, and the options of `recoflow scan`.
    """
    memory = MemoryDatabase()
    options |= {"input": input, "vary": _varied(vary or {}, ",")}
    outcome, database = _search("scan", pipeline, memory, options)
    points, runs = outcome.tables["points"], outcome.tables["points"]["run"].to_pylist()
    rows = query(
        database,
        f"SELECT run, node, name, value FROM metrics WHERE run IN ({', '.join(map(str, runs))})"
        " ORDER BY position",
    ).to_pylist()
    metrics: dict[str, dict[int, float]] = {}
    for title, row in zip(metric_titles(rows), rows, strict=True):
        metrics.setdefault(title, {})[row["run"]] = row["value"]
    exact = {title: pa.array(map(by.get, runs), pa.float64()) for title, by in metrics.items()}
    return pa.table(dict(zip(points.column_names, points.columns, strict=True)) | exact)


@dataclass(frozen=True)
class Tuning:
    """What `tune` found."""

    __module__ = "recoflow"

    settings: dict[str, Any]
    """The chosen point, as the keyword `set` takes it."""
    front: pa.Table = field(repr=False)
    """The best trades, with their metrics on the training events and on the test events."""
    yaml: str = field(repr=False)
    """A pipeline with the chosen point."""

    def _repr_html_(self) -> str:
        return html_section(
            "The chosen point, and the front",
            html_table(["parameter", "value"], self.settings.items()),
            html_table(self.front.column_names, (row.values() for row in self.front.to_pylist())),
        )


def tune(
    pipeline: PathLike, input: Input = None, *, vary: Mapping[str, Any], **options: Any
) -> Tuning:
    """Searches for the best trade between metrics.

        tune("cms-pixel", simulate=40, vary={"doublets.z0_cut": (4, 20)},
             maximize="efficiency", minimize="fake_rate", require="efficiency>=0.9")

    The other keywords are those of `recoflow.run`, and the options of `recoflow tune`. A YAML file
    is written only if `write` names one.
    """
    memory, written = MemoryDatabase(), options.get("write")
    options |= {"input": input, "vary": _varied(vary, ":"), "write": written or "-"}
    outcome, database = _search("tune", pipeline, memory, options)
    rows = query(
        database,
        "SELECT parameter, iif(typeof(value) = 'integer', value, NULL) AS whole,"
        " iif(typeof(value) = 'real', value, NULL) AS real,"
        " iif(typeof(value) = 'text', value, NULL) AS text"
        " FROM scan_points JOIN tune_points USING (run, point)"
        f" WHERE tune = {outcome.facts('tune')['tune']} AND chosen AND sample = 'test'",
    ).to_pylist()
    settings = {
        row.pop("parameter"): next(v for v in row.values() if v is not None) for row in rows
    }
    yaml = Path(written).read_text() if written else outcome.text
    return Tuning(settings, outcome.tables["front"], yaml)


def _reference(run: Result | PathLike) -> str:
    return "{}:{}".format(*run._stored()) if isinstance(run, Result) else os.fspath(run)


@dataclass(frozen=True)
class Difference:
    """What `diff` found."""

    __module__ = "recoflow"

    equal: bool
    """Whether both runs have the same events, with the same outputs."""
    first_difference: str | None
    """The first node and event at which they part."""
    tables: dict[str, pa.Table] = field(repr=False)
    """The sections of `recoflow diff`, such as `cuts`, `metrics` and `objects`."""

    def __getitem__(self, section: str) -> pa.Table:
        """One of `tables`."""
        return self.tables[section]

    def _repr_html_(self) -> str:
        sections = (
            html_section(name, html_table(rows.column_names, map(dict.values, rows.to_pylist())))
            for name, rows in self.tables.items()
            if len(rows)
        )
        verdict = f"The outputs differ. {self.first_difference or ''}"
        return html_section("The outputs are equal." if self.equal else verdict, *sections)


def diff(a: Result | PathLike, b: Result | PathLike) -> Difference:
    """Compares two runs. Each is a result, or DB[:RUN] as on the command line."""
    outcome = execute("diff", [_reference(a), _reference(b)])
    verdict = outcome.facts("verdict")
    del outcome.tables["verdict"]
    return Difference(bool(verdict["equal"]), verdict["first_difference"], outcome.tables)


@dataclass(frozen=True)
class Report:
    """A page that needs no other file. Jupyter shows it."""

    __module__ = "recoflow"

    html: str = field(repr=False)
    """The whole page."""

    def _repr_html_(self) -> str:
        style = "width:100%;height:40em;border:0"
        return f'<iframe style="{style}" srcdoc="{escape(self.html)}"></iframe>'


def report(*runs: Result | PathLike, output: PathLike | None = None, **options: Any) -> Report:
    """The HTML report on a run, or a comparison of several. It is written only with `output`.

    Each run is a result, or DB[:RUN]. The keywords are the options of `recoflow report`.
    """
    outcome = execute("report", list(map(_reference, runs)), output=output or "-", **options)
    return Report(Path(output).read_text(errors="replace") if output else outcome.text)
