"""The manual is true: its examples run, its links lead somewhere, and its references are whole."""

import os
import re
import sqlite3
import subprocess
from pathlib import Path

import pytest

import recoflow
from support import SOURCE, command

DOCS = SOURCE / "docs"
PAGES = [SOURCE / "README.md", *sorted(DOCS.glob("*.md"))]
RUN_FROM_C = {
    name
    for test in SOURCE.glob("tests/*/test_*.c")
    for name in re.findall(r'run_page\("(.*?)"\)', test.read_text())
}


def run_page(page, *things):
    """The C program comes first on the PATH, since it starts faster than the package's."""
    path = f"{os.environ['RECOFLOW_BUILD']}:{os.environ['PATH']}"
    return subprocess.run(
        [SOURCE / "tests/support/run_page.py", page, *(f"--with={thing}" for thing in things)],
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )


def follow(page):
    done = run_page(page, "the Python package")
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_tutorial_leads_from_a_first_run_to_a_tuned_pipeline():
    follow(DOCS / "tutorial.md")
    query = "SELECT label, value FROM metrics JOIN runs USING (run) WHERE name = 'fake_rate'"
    fakes = dict(sqlite3.connect("first-steps/results/runs.db").execute(query))
    assert fakes["tuned"] < fakes["first"] / 2
    assert "<html" in Path("first-steps/report.html").read_text()


def test_the_readme_runs():
    Path("build").symlink_to(os.environ["RECOFLOW_BUILD"])
    command("run", "demo", "--simulate", 1)  # as ./quickstart does
    command("export", "cms-pixel-hlt", "--simulate", 1, "--format", "root", "-o", ".")
    Path("hits.root").rename("events.root")
    assert "efficiency" in follow(SOURCE / "README.md")


@pytest.mark.parametrize(
    "name", sorted({page.name for page in PAGES} - RUN_FROM_C - {"README.md", "tutorial.md"})
)
def test_the_examples_run(name):
    follow(DOCS / name)


@pytest.mark.parametrize(
    ("block", "complaint"),
    [
        ("```sh\nrecoflow run no-such-pipeline\necho never\n```", "status 2"),
        ("    recoflow run no-such-pipeline", "status 2"),
        ("```yaml\nextends: cms-pixel\nshared: {z0cut: 8}\n```", "z0cut"),
        ("```python\nimport recoflow\nrecoflow.walk()\n```", "walk"),
        ("```sh\necho 0.95\n```\n\n```output\n0.96\n```", "lacks the line"),
        ("```c\nint unchecked;\n```", "nothing would check"),
    ],
)
def test_a_wrong_example_is_noticed(block, complaint):
    page = Path("page.md")
    page.write_text(f"# A page\n\n{block}\n")
    done = run_page(page)
    assert done.returncode == 1
    assert complaint in done.stderr


def test_examples_that_are_not_run_use_only_real_options():
    text = "".join(page.read_text() for page in PAGES).replace("\\\n", "")
    blocks = "".join(re.findall(r"```sh\n# Needs .*?```", text, re.S))
    calls = re.findall(r"^recoflow (\w+)(.*)", blocks, re.M)
    assert calls
    for name, arguments in calls:
        known = subprocess.check_output([os.environ["RECOFLOW"], name, "--help"], text=True)
        assert set(re.findall(r" (--[\w-]+)", arguments)) <= set(re.findall(r"--[\w-]+", known))


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def anchors(page):
    """As a repository browser makes them. The site's build checks its own."""
    titles = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https://)([^)\s]+)", prose(page)):
        path, _, anchor = link.partition("#")
        target = (page.parent / path).resolve() if path else page.resolve()
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link
        # An installed manual has other neighbours than the source tree's.
        assert page.parent != DOCS or target.is_relative_to(DOCS.resolve()), link


def test_the_files_that_the_manual_names_exist():
    folders = "configs|examples|include|packaging"
    for page in PAGES:
        for path in re.findall(rf"`((?:{folders})/[\w./-]*)`", prose(page)):
            assert (SOURCE / path).exists(), f"{page.name}: {path}"


def test_the_index_lists_every_page():
    listed = set(re.findall(r"\]\(([\w-]+\.md)\)", (DOCS / "index.md").read_text()))
    assert listed == {page.name for page in DOCS.glob("*.md")} - {"index.md"}


def test_the_python_reference_has_every_name():
    listed = set(re.findall(r"`(\w+)`", (DOCS / "python-reference.md").read_text()))
    assert listed == set(recoflow.__all__)
    assert [name for name in listed if not getattr(recoflow, name).__doc__] == []


def test_the_c_pages_have_every_handle_and_only_real_names():
    header = (SOURCE / "include/recoflow.h").read_text()
    listed = re.findall(r"^\| `(\w+)`", (DOCS / "c-reference.md").read_text(), re.M)
    assert set(listed) == set(re.findall(r"^typedef struct (\w+) \1;", header, re.M))
    headers = "".join(path.read_text() for path in SOURCE.glob("include/**/*.h"))
    names = r"\b(?:rf_|RF_|Rf[A-Z])\w+"
    for page in PAGES:
        if page.name != "architecture.md":  # it names the engine's own too
            assert set(re.findall(names, prose(page))) <= set(re.findall(names, headers)), page
