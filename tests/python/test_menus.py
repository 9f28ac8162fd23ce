"""Jets, gates and decisions on arrays."""

from pathlib import Path

import numpy as np
import pytest

import recoflow
from support import assert_same_tables

MENU = """
nodes:
  particles: {module: table, params: {name: particles}}
  with_p: {module: define, inputs: {rows: particles}, params: {columns: {p: pt * cosh(eta)}}}
  central: {module: select, inputs: {rows: with_p}, params: {where: abs(eta) < 2.5 and p > 1}}
  hard_particle: {module: filter, inputs: {rows: central}, params: {where: pt > 20}}
  jets: {inputs: {rows: central}, when: hard_particle, params: {mass: mass}}
  two_jets: {module: filter, inputs: {rows: jets}, params: {where: pt > 18, min_rows: 2}}
  menu: {module: decision, params: {accept: hard_particle and not two_jets, input_rate: 30}}
store: [central, jets, jet_constituents]
"""
N_EVENTS, EACH = 30, 40


@pytest.fixture
def particles():
    Path("menu.yaml").write_text(MENU)
    random, size = np.random.default_rng(3), N_EVENTS * EACH
    return {
        "event": np.repeat(np.arange(N_EVENTS), EACH),
        "pt": random.exponential(5, size),
        "eta": random.uniform(-3, 3, size),
        "phi": random.uniform(-np.pi, np.pi, size),
        "mass": random.uniform(0, 1, size),
    }


def accepted(result, node):
    return result[f"{node}.decisions"]["accepted"].to_numpy().astype(bool)


@pytest.mark.parametrize("storage", ["rows", "packed", "columns"])
def test_a_gated_run_has_the_jets_of_the_accepted_events(particles, storage):
    tables = {"particles": particles}
    gated = recoflow.run("menu.yaml", tables, batch=7)
    stored = recoflow.run("menu.yaml", tables, output="runs.db", storage=storage, batch=4)
    assert_same_tables(gated, stored)
    assert_same_tables(gated, recoflow.open("runs.db")["last"])

    is_hard = (particles["pt"] > 20) & (abs(particles["eta"]) < 2.5)
    hard = is_hard.reshape(N_EVENTS, EACH).any(axis=1)
    np.testing.assert_array_equal(accepted(gated, "hard_particle"), hard)
    ungated = recoflow.run("menu.yaml", tables, set={"jets.when": None})
    for name in "jets", "jet_constituents":
        assert gated[name].equals(ungated[name].filter(hard[ungated[name]["event"]]))
    two = accepted(ungated, "two_jets")
    assert (two & ~hard).any() and (hard & ~two).any()
    np.testing.assert_array_equal(accepted(gated, "two_jets"), two & hard)
    assert gated.query("trigger_menu")["rate_hz"][-1].as_py() == pytest.approx(sum(hard & ~two))


@pytest.mark.parametrize("batch", [1, 7])
def test_gated_results_stay_on_the_gpu(particles, batch):
    cupy = pytest.importorskip("cupy")
    if not cupy.cuda.is_available():
        pytest.skip("no GPU")
    expected = recoflow.run("menu.yaml", {"particles": particles}, backend="cpu")
    tables = {"particles": {name: cupy.asarray(values) for name, values in particles.items()}}
    with recoflow.Pipeline("menu.yaml", on_gpu="cupy", batch=batch) as pipeline:
        result = pipeline.run(tables)
    for name, table in expected.items():
        for column in table.column_names:
            np.testing.assert_array_equal(result[name][column].get(), table[column].to_numpy())
