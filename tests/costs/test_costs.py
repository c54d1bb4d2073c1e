import pickle
from collections import defaultdict

import numpy as np
import pytest
from scipy.sparse import coo_array

import tedlearn as tl


def test_what_a_mapping_lacks_costs_one_or_its_default():
    costs = tl.Costs(insert=defaultdict(lambda: 3, a=2), substitute={("a", "b"): 0.5})
    assert [costs(None, "a"), costs(None, "z"), costs("z", None)] == [2, 3, 1]
    assert [costs("a", "b"), costs("b", "a"), costs("a", "a"), costs("y", "z")] == [0.5, 1, 0, 1]


def test_a_sparse_matrix_lists_its_stored_zeros():
    matrix = coo_array(([0.0, 2.0, 3.0], ([1, 0, 2], [2, 1, 0])), shape=(3, 3))
    costs = tl.Costs.from_matrix(["a", "b"], matrix, substitute=9, insert=8, delete=7, keep=6)
    assert costs.to_matrix().tolist() == [[0, 2, 8], [7, 6, 0], [3, 9, 6]]


def test_the_corner_of_a_matrix_is_ignored():
    assert tl.Costs.from_matrix(["a"], [[np.inf, 2], [3, 0]]).to_matrix().tolist() == [
        [0, 2],
        [3, 0],
    ]


def test_costs_do_not_follow_later_changes_to_their_matrix():
    matrix = np.ones((2, 2))
    costs = tl.Costs.from_matrix(["a"], matrix)
    matrix[:] = 5
    assert pickle.loads(pickle.dumps(costs)).to_matrix().tolist() == [[0, 1], [1, 1]]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: tl.Costs(insert=-1), "negative"),
        (lambda: tl.Costs(delete={"a": np.nan}), "NaN"),
        (lambda: tl.Costs(delete={"a": 1e18}), "lost to rounding"),
        (lambda: tl.Costs(delete=lambda x: 1e18 if x == "a" else 1), "lost to rounding"),
        (lambda: tl.Costs(weights=lambda tree: [1e18, 1]), "lost to rounding"),
        (lambda: tl.Costs(substitute={("b", "c"): np.array([0.5])}), "single numbers"),
        (lambda: tl.Costs(substitute=lambda x, y: [0.5]), "single numbers"),
        (lambda: tl.Costs(substitute=np.inf), "finite"),
        (lambda: tl.Costs(substitute=lambda x, y: -2), "negative"),
        (lambda: tl.Costs(insert=lambda x: "much"), "numbers"),
        (lambda: tl.Costs(substitute={"a": 1}), "source, target"),
        (lambda: tl.Costs(delete={1: 1}), "strings"),
        (lambda: tl.Costs(weights=lambda tree: [1]), "weights"),
        (lambda: tl.Costs(weights=tl.AttributeWeights("duration")), "duration"),
        (lambda: tl.Costs(relabelings={"a": "b"}), "list of mappings"),
        (lambda: tl.Costs.from_matrix("ab", np.ones((2, 2))), "3 x 3"),
        (lambda: tl.Costs.from_matrix("aa", np.ones((3, 3))), "twice"),
    ],
)
def test_bad_costs_are_named(make, cause):
    with pytest.raises(tl.TedlearnError, match=cause):
        tl.distance("(a b)", "(b c)", costs=make())


def test_a_data_frame_in_another_order_is_refused():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame([[0, 1, 1], [1, 0, 2], [1, 3, 0]], columns=["", "b", "a"])
    assert tl.Costs.from_matrix(["b", "a"], frame)("a", "b") == 3
    with pytest.raises(tl.TedlearnError, match="order"):
        tl.Costs.from_matrix(["a", "b"], frame)
