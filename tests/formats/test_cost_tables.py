import random

import numpy as np
import pytest
from awkward import awkward_label, damaged
from scipy.sparse import coo_array

from tedlearn import Costs, TedlearnError, read_costs, write_costs

MATRIX = ",,a,b\n,0,2,1\na,3,0,0.5\nb,1,1,0\n"
LONG = "source,target,cost\n,a,2\na,(none),3\na,b,0.5\n"


@pytest.mark.parametrize(
    "text",
    [
        MATRIX,
        LONG,
        "My costs\n\nfrom;a;b;\na;0;0,5;3\nb;1;0;1\n;2;1;0\n;;;\n",
        "\t(None)\ta\tb\nb\t1\t1\t0\n(none)\t\t2\t1\na\t3\t\t0.5\n",
        "Costs\nCost;Source;Target\n2;;a\n3;a;\n0,5;a;b",
    ],
)
def test_both_forms(save, text):
    matrix = read_costs(save("costs.csv", text)).to_matrix(["a", "b"])
    assert matrix.tolist() == [[0, 2, 1], [3, 0, 0.5], [1, 1, 0]]


@pytest.mark.parametrize("name", ["costs.csv", "costs.tsv"])
@pytest.mark.parametrize("kind", [np.array, coo_array])
def test_costs_survive_with_their_defaults(tmp_path, name, kind):
    rng = random.Random(0)
    labels = sorted({awkward_label(rng) for _ in range(150)})
    values = np.random.default_rng(0).normal(size=(len(labels) + 1,) * 2).clip(0)
    costs = Costs.from_matrix(labels, kind(values), insert=2, delete=3, substitute=4, keep=0.1)
    write_costs(costs, tmp_path / name)
    labels += ["unseen", "also unseen"]
    np.testing.assert_equal(read_costs(tmp_path / name).to_matrix(labels), costs.to_matrix(labels))


@pytest.mark.parametrize("option", [{"weights": lambda tree: tree.sizes}, {"relabelings": [{}]}])
def test_what_a_table_cannot_hold_is_not_dropped(tmp_path, option):
    with pytest.raises(TedlearnError, match="would lose"):
        write_costs(Costs(**option), tmp_path / "costs.csv")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "expected a matrix"),
        (LONG + "b,a,-1", "line 5.*negative"),
        (LONG + "b,a,nan", "line 5.*NaN"),
        (LONG + "b,a,cheap", "line 5.*not a number"),
        (LONG + 'b,a,"1,234"', "ambiguous"),
        (LONG + "a,b,1", "line 5: a second cost"),
        ("a,b,1\nb,c,2", "columns source, target and cost"),
        (",a,b\na,0,2\nb,,0", "line 3: no cost from 'b' to 'a'"),
        (",-,a\n-,0,2\na,2,0", "is '-' the empty symbol"),
    ],
)
def test_bad_tables(save, text, message):
    with pytest.raises(TedlearnError, match=message):
        read_costs(save("costs.csv", text))


def test_damaged_tables_raise_only_our_error(save):
    rng = random.Random(0)
    for _ in range(1000):
        try:
            costs = read_costs(save("costs.csv", damaged(rng, rng.choice([MATRIX, LONG]))))
        except TedlearnError as error:
            assert "costs.csv" in str(error)
        else:
            assert costs.to_matrix().min() >= 0
