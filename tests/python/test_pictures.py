"""The manual's pictures can be drawn, and the committed graphs are those of today's pipelines."""

import re
import shutil
from xml.etree import ElementTree

import pytest
from PIL import Image

from support import SOURCE, python

PICTURES = SOURCE / "docs/pictures"


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    if not shutil.which("dot"):
        pytest.skip("no Graphviz")
    folder = tmp_path_factory.mktemp("pictures")
    python(PICTURES / "draw", folder)
    return folder


def names(folder):
    return {path.name for path in folder.glob("*.*")}


def content(path):
    """Each node and arrow with its words. Their places depend on Graphviz's version."""
    return sorted(
        (part.find("{*}title").text, [text.text.strip() for text in part.findall("{*}text")])
        for part in ElementTree.parse(path).findall(".//{*}g")
        if part.get("class") in ("node", "edge")
    )


def test_the_manual_shows_just_the_pictures_that_are_drawn(drawn):
    pages = "".join(page.read_text() for page in (SOURCE / "docs").glob("*.md"))
    assert set(re.findall(r"\]\(pictures/(.+?)\)", pages)) == names(drawn) == names(PICTURES)


@pytest.mark.parametrize("path", sorted(PICTURES.glob("*.svg")), ids=lambda path: path.stem)
def test_a_graph_is_up_to_date(drawn, path):
    assert len(content(path)) > 5
    assert content(path) == content(drawn / path.name), "run `python3 docs/pictures/draw`"


@pytest.mark.parametrize("path", sorted(PICTURES.glob("*.png")), ids=lambda path: path.stem)
def test_a_sketch_is_small_and_has_results_in_it(drawn, path):
    assert path.stat().st_size < 150_000
    with Image.open(drawn / path.name) as image:
        saturation = image.convert("RGB").convert("HSV").getchannel("S").histogram()
    assert sum(saturation[128:]) > 2000  # axes and labels are grey


def test_the_picture_of_the_folders_has_all_of_the_engine():
    words = {word for _, words in content(PICTURES / "folders.svg") for word in words}
    folders = {f"engine/{path.name}" for path in (SOURCE / "engine").iterdir() if path.is_dir()}
    assert {word for word in words if word.startswith("engine/")} == folders
