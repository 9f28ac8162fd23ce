"""Raw buffers and fired pixels from memory."""

import re

import pyarrow as pa

import recoflow
from support import SOURCE, command, load

FEW = "hits.simulation.pileup=1"


def buffers_of(words):
    buffers, at = {}, 1
    for _ in range(words[0]):
        fed, length = map(int, words[at : at + 2])
        buffers[fed] = words[at + 2 : at + 2 + length // 4].tobytes()
        at += 2 + length // 4
    return buffers


def test_buffers_are_pushed_as_the_manual_says(tmp_path):
    command("export", "cms-pixel-raw", "--simulate", 3, "--set", FEW, "--format", "npz", "-o", ".")
    (tmp_path / "geometry").rename("conditions")
    raw = load(".")["raw"]
    events = [raw["word"][raw["event"] == event] for event in range(3)]
    raw["word"].tofile("file.bin")
    expected = recoflow.run("cms-pixel-raw", "file.bin", geometry="conditions")
    assert len(expected["tracks"]) > 100

    names = {"buffers": buffers_of(events[0])}
    exec(re.findall("```python\n(.*?)```", (SOURCE / "docs/pixels.md").read_text(), re.S)[0], names)
    first = expected["tracks"].filter(pa.compute.field("event") == 0)
    assert names["result"]["tracks"]["pt"].equals(first["pt"])

    batches = [{"raw": pa.table({"event": [i], "word": [each]})} for i, each in enumerate(events)]
    with recoflow.Pipeline("cms-pixel-raw", geometry=load("conditions")) as pipeline:
        hashes = [result["events"]["hash"][0] for result in pipeline.map(batches)]
    assert hashes == list(expected["events"]["hash"])


def test_pixels_in_memory_give_what_their_files_give():
    command(
        "export", "cms-pixel-digis", "--simulate", 2, "--set", FEW, "--format", "npz", "-o", "."
    )
    tables = load(".")
    del tables["events"]
    from_files = recoflow.run("cms-pixel-digis", ".", geometry="geometry")
    from_memory = recoflow.run("cms-pixel-digis", tables, geometry=load("geometry"))
    assert from_memory.output_hash == from_files.output_hash
    assert from_memory.metrics["efficiency"] > 0.9
