"""Columns that lie on a GPU, and results that stay there. Skipped without one and its package."""

import numpy as np
import pytest

import recoflow
from support import N_EVENTS, assert_same_tables, command, load


@pytest.fixture(params=["cupy", "torch"])
def package(request):
    module = pytest.importorskip(request.param)
    if not module.cuda.is_available():
        pytest.skip("no GPU")
    return module


@pytest.fixture
def moved(package):
    def move(values):
        if isinstance(values, dict):
            return {name: move(each) for name, each in values.items()}
        if package.__name__ == "cupy":
            return package.asarray(values)
        return package.as_tensor(values, device="cuda")

    return move


def on_host(values):
    return values.get() if hasattr(values, "get") else values.cpu().numpy()


def test_columns_on_the_gpu_give_the_same_result(sample, moved):
    sample.check(moved(sample.tables))
    sample.check(moved(sample.tables), batch=4, debug="poison")
    sample.check(sample.tables, geometry=moved(load(sample.geometry)))


def test_fired_pixels_on_the_gpu_give_the_same_result(moved):
    command("export", "cms-pixel-digis", "--simulate", 2, "--format", "npz", "-o", ".")
    tables = {"pixels": load(".")["pixels"]}
    on_gpu, from_host = (
        recoflow.run("cms-pixel-digis", each, geometry="geometry")
        for each in (moved(tables), tables)
    )
    assert on_gpu.output_hash == from_host.output_hash


def test_any_types_and_places_of_columns(sample, moved):
    def changed(change):
        return sample.tables | {sample.main: {n: change(n, v) for n, v in sample.rows.items()}}

    sample.check(changed(lambda _, values: moved(values.astype(np.float64))))
    sample.check(changed(lambda name, values: values if name < "f" else moved(values)))
    sample.check(changed(lambda _, values: moved(np.stack([values, values], 1))[:, 0]))
    backwards = np.argsort(-sample.rows["event"], kind="stable")
    sample.check(changed(lambda _, values: moved(values[backwards])))


def test_shuffled_rows_are_sorted_as_on_the_cpu(sample, moved):
    order = np.random.default_rng(1).permutation(len(sample.rows["event"]))
    order = order[np.argsort(sample.rows["event"][order], kind="stable")]
    tables = {sample.main: {name: values[order] for name, values in sample.rows.items()}}
    assert_same_tables(sample.run(moved(tables)), sample.run(tables, backend="cpu"))


def test_dense_cells(samples, moved):
    calo = samples["calo"]
    dense = {
        name: calo.rows[name].reshape(N_EVENTS, -1) for name in set(calo.rows) - {"event", "cell"}
    }
    calo.check(calo.tables | {"cells": moved(dense)})


@pytest.mark.parametrize("fault", ["value", "identifier", "repeat"])
def test_a_bad_row_fails_its_event_with_the_same_message(sample, moved, fault):
    rows = {name: values.copy() for name, values in sample.rows.items()}
    row, is_hit = np.searchsorted(rows["event"], 2) + 1, sample.main == "hits"
    if fault == "value":
        rows["x" if is_hit else "energy"][row] = np.nan
    elif fault == "identifier":
        rows["module" if is_hit else "cell"][row] = 1000000
    elif is_hit:
        rows["var_x"][row] = -1
    else:
        rows["cell"][row] = rows["cell"][row - 1]
    with pytest.warns(recoflow.RecoflowWarning, match="1 event failed; the first is event 2"):
        results = sample.run({sample.main: rows}), sample.run({sample.main: moved(rows)})
    assert_same_tables(*results)


@pytest.mark.parametrize("batch", [4, 64])
def test_results_stay_on_the_gpu(sample, package, moved, batch):
    options = {"geometry": sample.geometry, "on_gpu": package.__name__, "batch": batch}
    with recoflow.Pipeline(sample.pipeline, **options) as pipeline:
        results = list(pipeline.map([moved(sample.tables), sample.tables, sample.folder]))
    for result in results:
        assert sorted(result) == sorted(sample.result)
        assert result["events"]["event"].equals(sample.result["events"]["event"])
        for name, expected in sample.result.items():
            assert list(result[name]) == expected.column_names
            found = np.rec.fromarrays([on_host(values) for values in result[name].values()])
            wanted = np.rec.fromarrays(
                [(c.fill_null(-1) if c.null_count else c).to_numpy() for c in expected]
            )
            assert found.dtype == wanted.dtype
            found, wanted = np.sort(found), np.sort(wanted)
            for column in found.dtype.names:
                np.testing.assert_array_equal(found[column], wanted[column], name)


def test_results_on_the_gpu_are_not_recorded(pf):
    with pytest.raises(recoflow.Error, match="leave out output"):
        pf.run(pf.tables, on_gpu="cupy", output="runs.db")
    with pytest.raises(recoflow.Error, match="'cupy' or 'torch'"):
        pf.run(pf.tables, on_gpu=True)
