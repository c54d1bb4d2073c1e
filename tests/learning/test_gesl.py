import math
from itertools import product

import clarabel
import numpy as np
import pytest
from samples import VARIANTS, labelled_trees, random_trees
from scipy import sparse

import tedlearn as tl
from tedlearn.learning.guarantees import theorem_1

LN2 = math.log(2)
TREES, Y = labelled_trees(0, 12)


def counted(pairs, variant):
    """The operations of the pairs' unit-cost scripts, and a row of counts for each pair."""
    counts = [tl.align(a, b, variant=variant).counts for a, b in pairs]
    operations = list({operation: None for each in counts for operation in each})
    return operations, np.array([[each.get(one, 0) for one in operations] for each in counts])


def least_objective(counts, similar, shares, centre, beta, eta):
    """Clarabel's optimum over the costs, B1, B2 and a slack for each pair."""
    (pairs, size), signs = counts.shape, np.where(similar, 1, -1)
    variables = np.eye(size + 2 + pairs)
    costs, (b1, b2), slacks = np.split(variables, [size, size + 2])
    thresholds = np.where(similar[:, None], b2, b1)
    hinges = signs[:, None] * (counts @ costs - thresholds) - slacks
    rows = np.vstack([b1 - b2, -b1, b2, -b2, -costs, -slacks, hinges])
    limits = np.r_[eta, -LN2, LN2, np.zeros(len(rows) - 3)]
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    found = clarabel.DefaultSolver(
        sparse.csc_matrix(2 * beta * costs.T @ costs),
        shares @ slacks - 2 * beta * centre @ costs,
        sparse.csc_matrix(rows),
        limits,
        [clarabel.ZeroConeT(1), clarabel.NonnegativeConeT(len(rows) - 1)],
        settings,
    ).solve()
    assert str(found.status) == "Solved"
    return found.obj_val + beta * centre @ centre


def check_optimal(gesl, pairs, similar):
    operations, counts = counted(pairs, gesl.variant)
    changes = np.array([source != target for source, target in operations])
    centre = gesl.centered * changes * LN2 / (counts @ changes).mean()
    alike = np.where(similar, similar.sum(), (~similar).sum())
    shares = 0.5 / alike if gesl.balanced else np.full(len(pairs), 1 / len(pairs))
    costs = gesl.costs_.of(operations)
    losses = np.where(similar, counts @ costs - gesl.b2_, gesl.b1_ - counts @ costs).clip(0)
    reached = shares @ losses + gesl.beta * ((costs - centre) ** 2).sum()
    least = least_objective(counts, similar, shares, centre, gesl.beta, gesl.eta)
    assert reached == pytest.approx(least, rel=1e-3)
    assert (gesl.objective_, gesl.loss_) == pytest.approx((reached, shares @ losses))
    assert costs.min() >= 0
    assert 0 <= gesl.b2_ <= LN2 <= gesl.b1_ + 1e-12
    assert gesl.b1_ - gesl.b2_ == pytest.approx(gesl.eta)


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("paper", [True, False])
@pytest.mark.parametrize(("beta", "eta"), [(0.001, 0.3), (0.05, 0), (0.05, 2.0), (5.0, 0.5)])
def test_the_objective_is_an_independent_solvers(variant, paper, beta, eta):
    options = {"beta": beta, "eta": eta, "variant": variant, "pairs_per_tree": None}
    gesl = (tl.GESL.paper if paper else tl.GESL)(**options).fit(TREES, Y)
    check_optimal(gesl, list(product(TREES, TREES)), np.equal.outer(Y, Y).ravel())


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("beta", [10.0, 1e5])
def test_b2_settles_when_a_large_beta_holds_the_costs_still(beta):
    gesl = tl.GESL(beta=beta, eta=0.3, normalize=True).fit(*labelled_trees(0, 200))
    assert LN2 - 0.3 <= gesl.b2_ <= LN2


def test_given_pairs_are_solved_exactly_too():
    pairs = list(zip(random_trees(0, 30), random_trees(1, 30), strict=True))
    gesl = tl.GESL(beta=0.1, eta=0.4).fit_pairs(pairs[:10], pairs[10:])
    check_optimal(gesl, pairs, np.arange(30) < 10)


def test_given_pairs_teach_which_edits_matter():
    similar = [(f"(s a n{n})", f"(s the n{n})") for n in range(6)]
    dissimilar = [(f"(s a n{n})", f"(s no n{n})") for n in range(6)]
    gesl = tl.GESL().fit_pairs(similar, dissimilar)
    assert gesl.costs_("a", "the") < gesl.costs_("a", "no")
    for bad in [(similar, []), ([], dissimilar), (["(s a)"], dissimilar), (["ab"], dissimilar)]:
        with pytest.raises(tl.TedlearnError, match="pair"):
            tl.GESL().fit_pairs(*bad)


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("make", [tl.GESL, tl.GESL.paper])
def test_e_c_prices_the_unit_cost_script(make, variant):
    gesl, queries = make(variant=variant).fit(TREES, Y), random_trees(0, 4, alphabet="abz")
    operations, counts = counted(list(product(queries, TREES)), variant)
    expected = (counts @ gesl.costs_.of(operations)).reshape(4, -1)
    assert gesl.transform(queries) == pytest.approx(expected)
    assert gesl.similarity(queries, TREES) == pytest.approx(2 * np.exp(-expected) - 1)
    softened = 2 * np.exp(-expected / gesl.temperature) - 1
    assert gesl.to_similarity(expected) == pytest.approx(softened)
    found = gesl.align(queries[0], TREES[0])
    assert found.cost == pytest.approx(expected[0, 0])
    assert found.counts == tl.align(queries[0], TREES[0], variant=variant).counts


@pytest.mark.parametrize("make", [tl.GESL, tl.GESL.paper])
def test_unseen_labels_are_not_free_to_change(make):
    costs = make().fit(TREES, Y).costs_
    changes = costs.of([("new", "other"), ("new", "a"), ("a", "new"), ("new", None), (None, "new")])
    assert costs("new", "new") < changes.min()
    assert changes.max() <= costs.to_matrix().max()


@pytest.mark.parametrize("centered", [True, False])
def test_a_large_alphabet_stays_sparse(centered):
    trees = [tl.Tree(f"c{n % 2}", [tl.Tree(f"{n}.{k}") for k in range(20)]) for n in range(100)]
    gesl = tl.GESL(beta=1.0, eta=0.3, pairs_per_tree=4, centered=centered)
    table = gesl.fit(trees, np.arange(100) % 2).costs_.substitute
    assert len(table.labels) > 2000
    assert table.dense is None
    assert len(table.values) <= 100 * 4 * 21
    assert gesl.costs_("0.0", "1.7") > 0  # both are known, but no script swaps them


@pytest.mark.parametrize(("gamma", "reasonable"), [(None, None), (0.05, [0, 4, 5])])
def test_goodness_is_equation_1(gamma, reasonable):
    gesl, (trees, y) = tl.GESL(eta=0.6).fit(TREES, Y), labelled_trees(1, 9)
    margin, points = gamma or (math.exp(0.6) - 1) / (math.exp(0.6) + 1), reasonable or range(9)
    violations = []
    for at, point in product(range(9), points):
        similarity = 2 * math.exp(-gesl.align(trees[at], trees[point]).cost) - 1
        violations.append(max(0, 1 - (1 if y[at] == y[point] else -1) * similarity / margin))
    found = gesl.goodness(trees, y, gamma=gamma, reasonable=reasonable)
    assert found == pytest.approx((np.mean(violations), margin, len(points) / 9))


def test_the_bound_is_theorem_1():
    gesl = tl.GESL.paper(beta=2.0, eta=0.9).fit(TREES, Y)
    w = max(tree.size for tree in TREES)
    kappa = 6 * w**2 / 2
    spread = 2 * kappa + 3 * 0.9 * (2 * w / math.sqrt(2 * 0.9) + 3)
    bound = gesl.bound(delta=0.1)
    assert bound.value == pytest.approx(
        gesl.loss_ + 2 * kappa / 12 + spread * math.sqrt(math.log(20) / 24)
    )
    assert bound.vacuous
    assert str(bound).startswith("vacuous")
    with pytest.raises(tl.TedlearnError, match="delta"):
        gesl.bound(delta=1)


def test_the_bound_can_say_something():
    bound = theorem_1(0.1, trees=10**7, largest=5, beta=10, eta=0.1, delta=0.05)
    assert 0.1 < bound.value < 0.2
    assert not bound.vacuous
    assert "vacuous" not in str(bound)


def test_only_the_published_program_has_a_bound():
    with pytest.raises(tl.TedlearnError, match="published program"):
        tl.GESL().fit(TREES, Y).bound()


def test_a_settled_copy_learns_the_same_costs():
    gesl = tl.GESL().fit(TREES, Y)
    assert gesl.settled().fit(TREES, Y).transform(TREES) == pytest.approx(gesl.transform(TREES))


@pytest.mark.parametrize(
    "options", [{"beta": 0}, {"eta": -1}, {"pairs_per_tree": 0}, {"temperature": 0}]
)
def test_bad_options_are_named(options):
    with pytest.raises(tl.TedlearnError, match=next(iter(options))):
        tl.GESL(**options).fit(TREES, Y)
