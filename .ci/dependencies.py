#!/usr/bin/env python3
"""Checks that includes run one way, and that neither headers nor object files form a circle.

Usage, from the top of the tree: .ci/dependencies.py BUILD_FOLDER
"""

import graphlib
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

# What a folder may include beside itself. It may also include whatever those may.
ALLOWED = {
    "engine/cli": [f"include/recoflow{name}.h" for name in ("", "/fail", "/pool", "/text")],
    "engine/api": ["engine/tools", "modules/registry.h"],
    "engine/tools": ["engine/sink"],
    "engine/sink": ["engine/run", "engine/store"],
    "engine/run": ["engine/source"],
    "engine/source": ["engine/graph"],
    "engine/graph": ["engine/config", "engine/backend"],
    "engine/config": ["engine/base"],
    "engine/backend": ["engine/base"],
    "engine/store": ["engine/base"],
    "engine/base": ["include"],
    "modules": ["kernels"],
    "kernels": ["include"],
    "include": [],
}

Graph = dict[Path, set[Path]]


def may_include(place: str, header: Path) -> bool:
    below = ALLOWED.get(place, [])
    return header.is_relative_to(place) or any(may_include(lower, header) for lower in below)


def included_by(source: Path) -> set[Path]:
    names = re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', source.read_text(), re.MULTILINE)
    paths = (folder / name for name in names for folder in (source.parent, Path(), Path("include")))
    return {path.resolve().relative_to(Path.cwd()) for path in paths if path.is_file()}


def include_graph() -> Graph:
    files = (
        path for top in {Path(name).parts[0] for name in ALLOWED} for path in Path(top).rglob("*")
    )
    return {path: included_by(path) for path in files if path.suffix in (".c", ".h", ".cu", ".cuh")}


def wrong_includes(graph: Graph) -> Iterator[str]:
    for source, headers in sorted(graph.items()):
        places = [place for place in ALLOWED if source.is_relative_to(place)]
        for header in sorted(headers):
            if not any(may_include(place, header) for place in places):
                yield f"{source} may not include {header}"


def object_graph(build: Path) -> Graph:
    """For each object of the library and the program, those that define the symbols it uses."""
    commands = json.loads((build / "compile_commands.json").read_text())
    objects = [entry["output"] for entry in commands if not entry["output"].startswith("tests/")]
    listing = subprocess.check_output(["nm", "-APg", *objects], cwd=build, text=True)
    symbols = re.findall(r"^(.+): (\S+) (\w)", listing, re.MULTILINE)
    homes = {name: Path(file) for file, name, kind in symbols if kind != "U"}
    graph: Graph = {}
    for file, name, kind in symbols:
        if kind == "U" and name in homes:
            graph.setdefault(Path(file), set()).add(homes[name])
    return graph


def circles(graph: Graph) -> Iterator[str]:
    while True:
        try:
            graphlib.TopologicalSorter(graph).prepare()
            return
        except graphlib.CycleError as error:
            circle = error.args[1][::-1]
            yield "a circle: " + " -> ".join(map(str, circle))
            graph = {**graph, circle[0]: graph[circle[0]] - {circle[1]}}


includes = include_graph()
faults = [*wrong_includes(includes), *circles(includes), *circles(object_graph(Path(sys.argv[1])))]
sys.exit("\n".join(faults) or None)
