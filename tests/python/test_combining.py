"""Pairs, matches, cones, surfaces and observables against brute force."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import recoflow

SIZES = {"a": [70, 0, 1, 33, 5, 32], "b": [40, 3, 64, 0, 2, 1]}


@pytest.fixture
def tables():
    """Half the rows crowd around phi = pi, and some are in the very same place."""
    random, made = np.random.default_rng(2), {}
    for name, sizes in SIZES.items():
        n = sum(sizes)
        phi = np.where(
            random.random(n) < 0.5, random.normal(np.pi, 0.2, n), random.uniform(0, 7, n)
        )
        made[name] = {
            "event": np.repeat(np.arange(len(sizes)), sizes),
            "pt": random.exponential(10, n) + 0.1,
            "eta": random.normal(0, 0.5, n),
            "phi": np.angle(np.exp(1j * phi)),
            "charge": random.choice([-1.0, 1.0], n),
            "mass": random.uniform(0, 1, n),
        }
        for column in ("eta", "phi"):
            made[name][column][10:20] = made[name][column][:10]
    return made


def run(tables, module, inputs, params, **options):
    nodes = {name: {"module": "table", "params": {"name": name}} for name in tables}
    nodes["hard"] = {"module": "select", "inputs": {"rows": "a"}, "params": {"where": "pt > 8"}}
    nodes["it"] = {"module": module, "inputs": inputs, "params": params}
    Path("mine.yaml").write_text(json.dumps({"nodes": nodes, "store": ["it"]}))
    return recoflow.run("mine.yaml", tables | {"events": {"event": range(6)}}, **options)


def rows_of(tables, name):
    table = tables["a" if name == "hard" else name]
    rows = [dict(zip(table, values, strict=True)) for values in zip(*table.values(), strict=True)]
    for i, row in enumerate(rows):
        row["row"] = i - np.searchsorted(table["event"], row["event"])
        row["identity"] = (id(table), i)
    return [row for row in rows if name != "hard" or row["pt"] > 8]


def partners(row, others):
    return [o for o in others if o["event"] == row["event"] and o["identity"] != row["identity"]]


def delta_phi(a, b):
    return math.remainder(a["phi"] - b["phi"], 2 * math.pi)


def delta_r(a, b):
    return math.hypot(a["eta"] - b["eta"], delta_phi(a, b))


def momentum(row):
    p = row["pt"] * np.array([np.cos(row["phi"]), np.sin(row["phi"]), np.sinh(row["eta"])])
    return np.array([*p, np.sqrt(p @ p + row["mass"] ** 2)])


def pair(a, b):
    x, y, z, e = momentum(a) + momentum(b)
    return {
        "event": a["event"],
        "first": a["row"],
        "second": b["row"],
        "mass": np.sqrt(e**2 - x**2 - y**2 - z**2),
        "pt": np.hypot(x, y),
        "eta": np.arcsinh(z / np.hypot(x, y)),
        "phi": np.arctan2(y, x),
        "rapidity": np.log((e + z) / (e - z)) / 2,
        "delta_eta": a["eta"] - b["eta"],
        "delta_phi": delta_phi(a, b),
        "delta_r": delta_r(a, b),
        "ratio": a["pt"] / b["pt"] + b["row"],
    }


WIRINGS = [{"rows": "a"}, *({"rows": r, "others": o} for r, o in ["ab", "ba", ("hard", "a")])]
each_wiring = pytest.mark.parametrize("inputs", WIRINGS, ids=lambda wires: "-".join(wires.values()))


def sides(tables, inputs):
    return rows_of(tables, inputs["rows"]), rows_of(tables, inputs.get("others", inputs["rows"]))


@each_wiring
def test_pairs(tables, inputs):
    params = {
        "where": "first.charge != second.charge and (mass > 15 or delta_r < 0.4)",
        "columns": {"ratio": "first.pt / second.pt + second.row"},
    }
    found = run(tables, "pairs", inputs, params, batch=4)["it"]
    rows, others = sides(tables, inputs)
    expected = [
        pair(a, b)
        for a in rows
        for b in partners(a, others)
        if a["charge"] != b["charge"] and ("others" in inputs or a["row"] < b["row"])
    ]
    expected = [both for both in expected if both["mass"] > 15 or both["delta_r"] < 0.4]
    assert found.column_names == list(expected[0])
    for name in found.column_names:
        assert_allclose(found[name], [both[name] for both in expected], 1e-11, 1e-12, err_msg=name)


@each_wiring
@pytest.mark.parametrize("radius", [0.15, 1e9])
def test_the_nearest_match(tables, inputs, radius):
    params = {"where": "other.pt < 2 * pt", "columns": {"partner": "other.row", "far": "delta_r"}}
    found = run(tables, "match", inputs, params | {"radius": radius}, batch=1)["it"]
    rows, others = sides(tables, inputs)
    expected = []
    for a in rows:
        near = [(delta_r(a, b), b["row"]) for b in partners(a, others) if b["pt"] < 2 * a["pt"]]
        expected.append(min((n for n in near if n[0] < radius), default=(np.nan, np.nan)))
    assert 0 < np.isnan(found["far"]).sum() < len(rows)
    assert_allclose(found["far"], [far for far, _ in expected], 1e-12, 1e-15)
    assert_array_equal(found["partner"], [partner for _, partner in expected])


@each_wiring
def test_sums_in_a_cone(tables, inputs):
    params = {
        "radius": 0.4,
        "where": "other.charge > 0",
        "columns": {"n": 1, "sum": "other.pt / pt"},
    }
    found = run(tables, "cone", inputs, params, batch=6)["it"]
    rows, others = sides(tables, inputs)
    cones = [
        (a, [b for b in partners(a, others) if delta_r(a, b) < 0.4 and b["charge"] > 0])
        for a in rows
    ]
    assert any(abs(a["phi"] - b["phi"]) > 6 for a, cone in cones for b in cone)
    assert_array_equal(found["n"], [len(cone) for _, cone in cones])
    assert_allclose(
        found["sum"], [sum(b["pt"] / a["pt"] for b in cone) for a, cone in cones], 1e-13
    )


def test_a_row_without_a_direction_is_not_isolated(tables):
    tables["a"]["eta"][0] = np.nan
    found = run(tables, "cone", {"rows": "a"}, {"radius": 0.4, "columns": {"n": 1}})["it"]
    assert np.flatnonzero(np.isnan(found["n"])).tolist() == [0]


@pytest.mark.parametrize(("b_field", "half_length"), [(0.0114, 150), (-0.006, np.inf), (0, 100)])
def test_a_track_meets_the_surface_where_the_lorentz_force_takes_it(tables, b_field, half_length):
    from scipy.integrate import solve_ivp

    random, n = np.random.default_rng(3), 40
    tracks = {name: values[:n] for name, values in tables["a"].items()}
    tracks |= {"tip": random.normal(0, 3, n), "zip": random.normal(0, 5, n)}
    tracks |= {"pt": random.uniform(0.2, 2, n), "eta": random.uniform(-2, 2, n)}
    params = {"radius": 129, "b_field": b_field}
    params |= {"half_length": half_length} if half_length < np.inf else {}
    found = run({"a": tracks}, "surface", {"rows": "a"}, params)["it"].to_pylist()

    def outside(_, at):
        return max(np.hypot(at[0], at[1]) - 129, abs(at[2]) - half_length)

    outside.terminal = True
    for track in found:
        k, phi, tip = track["charge"] * b_field / track["pt"], track["phi"], track["tip"]
        start = [tip * np.sin(phi), -tip * np.cos(phi), track["zip"]]
        start += [np.cos(phi), np.sin(phi), np.sinh(track["eta"])]
        flight = solve_ivp(
            lambda _, at, k=k: [*at[3:], k * at[4], -k * at[3], 0],
            (0, 3000 if half_length < np.inf else 500),
            start,
            "DOP853",
            events=outside,
            rtol=1e-11,
            atol=1e-11,
            max_step=10,
        )
        x, y, z = flight.y[:3, -1] if flight.status else [np.nan] * 3
        point = [x, y, z, np.arcsinh(z / np.hypot(x, y)), np.arctan2(y, x)]
        assert_allclose(
            [track[f"surface_{v}"] for v in ["x", "y", "z", "eta", "phi"]], point, atol=1e-6
        )


def test_observables_are_the_exact_sums(tables):
    a = tables["a"]
    a["mass"] = np.exp(40 * a["eta"]) * a["charge"]
    params = {
        "sums": {"sum": "mass"},
        "widths": {"width": "pt"},
        "histograms": {"h": {"value": "pt", "low": 1, "high": 21, "bins": 10}},
    }
    result = run(tables, "observables", {"rows": "a"}, params, batch=2)
    assert result.metrics["sum"] == math.fsum(a["mass"])
    assert result.metrics["width"] == pytest.approx(a["pt"].std(), 1e-14)
    counts, _ = np.histogram(a["pt"], [0, *range(1, 22, 2), 1e9])
    assert_array_equal(result.query("histograms")["entries"], counts)
