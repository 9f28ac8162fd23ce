"""Keywords, turned into the command line's options and the library's tables."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import pyarrow as pa

from recoflow._arrow import exported
from recoflow._calls import Context
from recoflow._columns import to_rows
from recoflow._library import Error, Handle, check, encode

PathLike: TypeAlias = str | os.PathLike[str]
Input: TypeAlias = PathLike | Sequence[PathLike] | Mapping[str, Any] | None
Tables: TypeAlias = dict[str, pa.RecordBatch]

_NEGATED = {"cutflow", "rerun"}  # False is the option no-NAME
_RANGES = {"event", "select", "train", "test"}


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def _is_many(value: object) -> bool:
    return isinstance(value, Iterable) and not is_path(value) and getattr(value, "ndim", 1) > 0


def _yaml(value: Any) -> str:
    """Text is taken as YAML already."""
    if is_path(value):
        return str(os.fspath(value))
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key}: {_yaml(item)}" for key, item in value.items()) + "}"
    if _is_many(value):
        return "[" + ", ".join(map(_yaml, value)) + "]"
    value = value.item() if hasattr(value, "item") else value
    return json.dumps(value) if value is None or isinstance(value, bool) else str(value)


def _ranges(numbers: Iterable[int]) -> str:
    if isinstance(numbers, range) and numbers.step == 1 and numbers:
        return f"{numbers[0]}-{numbers[-1]}"
    return ",".join(map(str, numbers))


def option_values(name: str, value: Any) -> list[str]:
    """A list repeats an option, and so does a dict, as KEY=VALUE."""
    if isinstance(value, Mapping):
        return [f"{key}={_yaml(item)}" for key, item in value.items()]
    if not _is_many(value):
        return [] if value is None else [_yaml(value)]
    if name == "shard":
        return ["/".join(map(str, value))]
    return [_ranges(value)] if name in _RANGES else [_yaml(item) for item in value]


def _pairs(options: Mapping[str, Any]) -> Iterator[tuple[str, str | None]]:
    for keyword, value in options.items():
        name = keyword.replace("_", "-")
        if value is True or (value is False and name in _NEGATED):
            yield (name if value else f"no-{name}"), None
        elif value is not False:
            yield from ((name, text) for text in option_values(name, value))


def set_options(setter: Any, handle: Handle, options: Mapping[str, Any]) -> None:
    for name, value in _pairs(options):
        check(setter(handle, encode(name), None if value is None else encode(value)))


def take_context(options: dict[str, Any]) -> Context:
    plugins = option_values("plugin", options.pop("plugin", None))
    return Context(plugins, options.pop("progress", True))


def paths_and_tables(keyword: str, given: Any) -> tuple[list[str], Tables]:
    """In a dict, a path goes by its source node and a table by its own name."""
    paths, tables = [], {}
    for key, value in given.items() if isinstance(given, Mapping) else [(None, given)]:
        is_stream = hasattr(value, "__arrow_c_stream__")  # which reading would use up
        is_listing = isinstance(value, list | tuple | Iterator) and not is_stream
        listed = list(value) if is_listing else [value]
        if listed and all(map(is_path, listed)):
            paths += [f"{key}={os.fspath(path)}" if key else os.fspath(path) for path in listed]
        elif value is not None and key:
            tables[key] = to_rows(key, value)
        elif value is not None:
            raise Error(
                f"{keyword}: expected a path, a list of paths, or tables by name as in"
                f" {{'NAME': table}}, not this {type(value).__name__}"
            )
    return paths, tables


def give_tables(give: Any, handle: Handle, tables: Tables) -> None:
    """NODE.TABLE is for one source."""
    for name, rows in tables.items():
        source, _, table = name.rpartition(".")
        with exported(rows) as (schema, array):
            check(give(handle, encode(source) or None, encode(table), schema, array))
