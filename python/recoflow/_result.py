"""What a run found, whether it is in memory or in a database."""

import os
from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from recoflow._display import html_section, html_table
from recoflow._execute import query
from recoflow._library import Error
from recoflow._options import PathLike


class NoSuchKey(Error, KeyError):
    __str__ = Exception.__str__


def metric_titles(rows: list[dict[str, Any]]) -> list[str]:
    """NODE.NAME where several nodes have a metric of one name."""
    nodes = Counter(name for _, name in {(row["node"], row["name"]) for row in rows})
    return [
        row["name"] if nodes[row["name"]] == 1 else "{node}.{name}".format(**row) for row in rows
    ]


class Result(Mapping[str, pa.Table]):
    """A run's output tables by name, as pyarrow tables in the order of their events.

    Each has `event` first, and then the columns that the database gives it. A table that several
    nodes store is called NODE.TABLE, and a node that stores one table stands for it.
    `result["events"]` has every event's status and hash.
    """

    __module__ = "recoflow"

    def __init__(self) -> None:
        self._tables: dict[str, pa.Table] = {}

    @abstractmethod
    def _names(self) -> list[str]: ...

    @abstractmethod
    def _read(self, name: str) -> pa.Table: ...

    @abstractmethod
    def _stored(self, with_tables: bool = True) -> tuple[str, int]:
        """A database that has the run, and its number there."""

    def __iter__(self) -> Iterator[str]:
        return iter(self._names())

    def __len__(self) -> int:
        return len(self._names())

    def __contains__(self, name: object) -> bool:
        return name == "events" or name in self._names()

    def __getitem__(self, name: str) -> pa.Table:
        if name not in self:
            name = self._table_of_node(name)
        if name not in self:
            others = ", ".join(self) or "none: see its `storage`, and the pipeline's `store`"
            raise NoSuchKey(f"the run stored no table '{name}'; it has {others}")
        if name not in self._tables:
            self._tables[name] = self._read(name)
        return self._tables[name]

    def _table_of_node(self, node: str) -> str:
        outputs = self.query("SELECT node, table_name FROM outputs WHERE run = :run").to_pylist()
        tables = [str(row["table_name"]) for row in outputs if row["node"] == node]
        if len(tables) != 1:
            return node
        return tables[0] if tables[0] in self else f"{node}.{tables[0]}"

    def awkward(self, name: str) -> Any:
        """A table as an Awkward array, with a list for each row of `result["events"]`.

        An event that failed has None in place of its list.
        """
        import awkward as ak  # takes long

        table, events = self[name], self["events"]
        ends = np.searchsorted(table["event"].to_numpy(), events["event"].to_numpy(), "right")
        columns = {
            title: ak.from_arrow(column) if column.null_count else column.to_numpy()
            for title, column in zip(table.column_names[1:], table.columns[1:], strict=True)
        }
        lists = ak.unflatten(ak.zip(columns), np.diff(ends, prepend=0))
        done = events["status"].to_numpy() == "done"
        return lists if done.all() else ak.mask(lists, done)

    def query(self, sql: PathLike) -> pa.Table:
        """Answers a named query, SQL or a .sql file, as `recoflow query` does. :run is this run."""
        database, run = self._stored()
        return query(database, os.fspath(sql), default_run=run)

    def _select(self, sql: str) -> list[dict[str, Any]]:
        database, run = self._stored(with_tables=False)
        return list(query(database, sql, run=run).to_pylist())

    @cached_property
    def _run(self) -> dict[str, Any]:
        return self._select("SELECT * FROM runs WHERE run = :run")[0]

    @property
    def output_hash(self) -> str:
        """The hash of all stored tables. It is the same for every format, back end and storage."""
        return str(self._run["output_hash"] or "")

    @cached_property
    def metrics(self) -> dict[str, float]:
        """Figures such as `efficiency`, and observables. One that counted nothing is NaN."""
        rows = self._select("metrics")
        values = (float("nan") if row["value"] is None else float(row["value"]) for row in rows)
        return dict(zip(metric_titles(rows), values, strict=True))

    def _headline(self) -> str:
        failed = ", {failed_events:,} failed" if self._run["failed_events"] else ""
        status = ", {status}" if self._run["status"] != "done" else ""
        return f"{{pipeline}} on {{backend}}: {{events:,}} events{failed}{status}".format(
            **self._run
        )

    def __repr__(self) -> str:
        return f"<recoflow.Result of {self._headline()}; tables: {', '.join(self) or 'none'}>"

    @abstractmethod
    def _describe(self, name: str) -> tuple[int, list[str]]:
        """A table's number of rows and its columns, without reading it."""

    def _repr_html_(self) -> str:
        described = ((name, *self._describe(name)) for name in self)
        tables = ((name, f"{rows:,}", ", ".join(columns)) for name, rows, columns in described)
        return html_section(
            f"{self._headline()}; output hash {self.output_hash[:12]}",
            html_table(["table", "rows", "columns"], tables),
            html_table(["metric", "value"], self.metrics.items()),
        )
