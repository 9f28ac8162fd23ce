"""Random expressions against numpy."""

import json
import random
from pathlib import Path

import numpy as np
import pytest

import recoflow

N_ROWS = 200
# These give numpy's bits, so any nest of them must.
EXACT = "{} + {}|{} - {}|{} * {}|{} / {}|{} % {}|-{}|abs({})|sqrt({})|floor({})|ceil({})|round({})"
EXACT += "|sign({})|minimum({}, {})|maximum({}, {})"
ROUNDED = [
    *map(
        "{}(a)".format, ["exp", "log", "log2", "log10", "sin", "cos", "tan", "sinh", "cosh", "tanh"]
    ),
    *map("arc{}(a)".format, ["sin", "cos", "tan", "sinh", "cosh", "tanh"]),
    *["arctan2(a, b)", "hypot(a, b)", "a ** b"],
]


def defined(columns, expressions):
    nodes = {
        "rows": {"module": "table", "params": {"name": "numbers"}},
        "new": {"module": "define", "inputs": {"rows": "rows"}, "params": {"columns": expressions}},
    }
    Path("mine.yaml").write_text(json.dumps({"nodes": nodes, "store": ["new"]}))
    table = {"event": np.arange(N_ROWS) // 70} | columns
    rows = recoflow.run("mine.yaml", {"numbers": table})["new"]
    return {name: rows[name].to_numpy() for name in expressions}


def in_numpy(text, columns):
    with np.errstate(all="ignore"):
        return eval(text, vars(np) | {"both": np.logical_and, "either": np.logical_or}, columns)


def number(choose, depth):
    """Our text and numpy's. Brackets are often left out, so that precedence shows."""
    if depth == 0 or choose.random() < 0.15:
        name, constant = choose.choice("xyzn"), repr(round(choose.uniform(0, 5), 2))
        return (name, name) if choose.random() < 0.8 else (constant, f"float64({constant})")
    if choose.random() < 0.15:
        parts = [condition(choose, depth - 1), number(choose, depth - 1), number(choose, depth - 1)]
        return tuple("where({}, {}, {})".format(*texts) for texts in zip(*parts, strict=True))
    form = choose.choice(EXACT.split("|"))
    form = f"({form})" if choose.random() < 0.4 else form
    parts = [number(choose, depth - 1) for _ in range(form.count("{}"))]
    return tuple(form.format(*texts) for texts in zip(*parts, strict=True))


def condition(choose, depth):
    """Without `not` and !=, NaN fails in numpy as it does here."""
    if depth > 0 and choose.random() < 0.4:
        (a, numpy_a), (b, numpy_b) = condition(choose, depth - 1), condition(choose, depth - 1)
        word, function = choose.choice([("and", "both"), ("or", "either")])
        return f"({a} {word} {b})", f"{function}({numpy_a}, {numpy_b})"
    sign = choose.choice(["<", "<=", ">", ">=", "=="])
    parts = number(choose, depth), number(choose, depth)
    return tuple(f"{a} {sign} {b}" for a, b in zip(*parts, strict=True))


@pytest.fixture
def columns():
    values = np.random.default_rng(1)
    x = values.normal(size=N_ROWS)
    x[:4] = np.nan, np.inf, -np.inf, 0
    return {
        "x": x,
        "y": values.exponential(30, N_ROWS),
        "z": values.uniform(-1, 1, N_ROWS),
        "n": values.integers(-3, 4, N_ROWS).astype(float),
    }


@pytest.mark.parametrize("seed", range(5))
def test_arithmetic_and_logic_equal_numpys(columns, seed):
    choose = random.Random(seed)
    texts = {f"e{i}": (number if i % 4 else condition)(choose, 4) for i in range(100)}
    found = defined(columns, {name: own for name, (own, _) in texts.items()})
    for name, (own, numpys) in texts.items():
        np.testing.assert_array_equal(found[name], in_numpy(numpys, columns) + 0.0, own)


@pytest.mark.parametrize("seed", range(5))
def test_functions_of_random_expressions_are_good_to_twelve_digits(columns, seed):
    """Each function is compared on the very arguments that it got, which may be its own results."""
    choose = random.Random(seed)
    texts, arguments = {}, {}
    for i in range(38):
        for letter in "ab":
            earlier = i > 0 and choose.random() < 0.3
            texts[f"{letter}{i}"] = f"f{choose.randrange(i)}" if earlier else number(choose, 2)[0]
        arguments[i] = ROUNDED[i % len(ROUNDED)]
        head, _, rest = arguments[i].rpartition("(")
        rest = rest.replace("a", f"a{i}").replace("b", f"b{i}")
        texts[f"f{i}"] = f"{head}({rest}" if head else rest
    found = defined(columns, texts)
    for i, call in arguments.items():
        expected = in_numpy(call, {"a": found[f"a{i}"], "b": found[f"b{i}"]})
        np.testing.assert_allclose(found[f"f{i}"], expected, 1e-12, 5e-324, err_msg=call)


def test_precedence_is_pythons(columns):
    texts = ["-2 ** 2", "2 ** -1", "2 ** 3 ** 2", "1 < 3 < 2", "3 > 2 == 2", "not 1 > 2", "-7 % 3"]
    texts += ["1 > 2 and 1 > 2 or 2 > 1", "not 1 > 2 and 1 > 2", "(1 < 2) + (2 < 3)", "1 != 2"]
    found = defined(columns, {f"e{i}": text for i, text in enumerate(texts)})
    assert [values[0] for values in found.values()] == [eval(text) for text in texts]
