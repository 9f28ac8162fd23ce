#!/usr/bin/env python3
"""Does in the current folder what a page of the manual tells its reader to do.

A block's language says what is done with it:

    sh       is run, in the folder and the environment that the one before it left
    python   is run after all the others, in one interpreter
    yaml     must pass `recoflow check`
    sql      must give rows from the database that was written last
    diff     is applied to the files that its `--- NAME` lines give
    output   must have been printed, line by line; `...` stands for any text
    text     is only an illustration

A comment in its first line comes before that:

    NAME.EXT       the block is also saved under this name
    From FILE      it is an excerpt, whose lines must be in that file
    Needs THING.   it is left out, unless --with names that thing
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Iterator
from pathlib import Path

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$|(?<=\n\n)((?: {4}[^\n]*\n)+)", re.M | re.S)
# Outside a block with `Needs`, these are left to the steps of .ci/run, which do them afresh.
INSTALLING = re.compile(r"^(\./quickstart|packaging/|pip install|git clone).*\n", re.M)


def blocks(page: str) -> Iterator[tuple[str, str]]:
    """Each block's language and text. One that is only indented is known by how it calls us."""
    for language, text, indented in BLOCK.findall(page):
        if not indented:
            yield language, text
        elif re.search(r"^ {4}(build/)?recoflow ", indented, re.M):
            yield "sh", textwrap.dedent(indented)
        elif re.search(r"\brecoflow\.\w+\(", indented):
            yield "python", "import recoflow\n" + textwrap.dedent(indented)


def run(*command: str) -> str:
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    print(done.stdout, end="", flush=True)
    if done.returncode:
        end = done.stdout[-1000:]
        sys.exit(f"{' '.join(command)}\nended with status {done.returncode}:\n{end}")
    return done.stdout


def run_shell(script: str) -> str:
    with tempfile.NamedTemporaryFile("r") as state:
        printed = run("bash", "-ec", f"{script}\nenv -0 >{state.name}")
        os.environ.update(re.findall(r"([^=\0]+)=([^\0]*)\0", state.read()))
    os.chdir(os.environ["PWD"])
    return printed


def check_pipeline(text: str) -> None:
    Path("example.yaml").write_text(text)
    run_shell("recoflow check example.yaml >/dev/null")


def ask_latest_database(sql: str) -> str:
    database = max(Path().rglob("*.db"), key=os.path.getmtime)
    printed = run("recoflow", "query", str(database), sql, "--format", "csv")
    if len(printed.splitlines()) < 2:
        sys.exit(f"{database} has no rows for:\n{sql}")
    return printed


def apply_diff(text: str) -> None:
    for name, change in re.findall(r"^--- (\S+)\n((?:(?!--- ).*\n)+)", text, re.M):
        lines = change.splitlines(keepends=True)
        old, new = ("".join(line[1:] for line in lines if line[0] != sign) for sign in "+-")
        before = Path(name).read_text()
        if before.count(old) != 1:
            sys.exit(f"{name} should have this once:\n{old}")
        Path(name).write_text(before.replace(old, new))


def find_lines(wanted: str, text: str, where: str) -> None:
    """The wanted lines must come in their order, but for their spacing."""
    lines = (" ".join(line.split()) for line in text.splitlines())
    for line in filter(str.strip, wanted.splitlines()):
        pattern = ".*".join(re.escape(" ".join(part.split())) for part in line.split("..."))
        if pattern != ".*" and not any(re.fullmatch(pattern, each) for each in lines):
            sys.exit(f"{where} lacks the line:\n{line}")


def follow(page: Path, things: list[str], with_python: bool) -> None:
    printed, shown, program, left_out = "", "", "", False
    for language, text in blocks(page.read_text()):
        first, rest = text.split("\n", 1)
        comment = re.sub(r"^(#|//) ", "", first) if first.startswith(("# ", "// ")) else ""
        if is_file := re.fullmatch(r"[\w-]+\.\w+", comment):
            Path(comment).write_text(text)
        need = re.fullmatch(r"Needs (.*)\.", comment)
        if language != "output":  # which goes with the block before it
            left_out = bool(need and need[1] not in things)
        if left_out:
            continue
        if comment.startswith("From "):
            name = comment.removeprefix("From ")
            find_lines(rest, Path(name).read_text(), name)
        elif language == "sh":
            printed += run_shell(text if need else INSTALLING.sub("", text))
        elif language == "python":
            program += text
        elif language == "yaml":
            check_pipeline(text)
        elif language == "sql":
            printed += ask_latest_database(text)
        elif language == "diff":
            apply_diff(text)
        elif language == "output":
            shown += text
        elif language != "text" and not is_file:
            sys.exit(f"{page}: nothing would check this block:\n{text}")
    if program and with_python:
        printed += run("python3", "-c", program)
    find_lines(shown, printed, f"what {page.name} printed")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("page", type=Path)
    parser.add_argument("--with", dest="things", action="append", default=[], metavar="THING")
    parser.add_argument("--no-python", action="store_true", help="leave the Python blocks out")
    arguments = parser.parse_args()
    follow(arguments.page, arguments.things, not arguments.no_python)
