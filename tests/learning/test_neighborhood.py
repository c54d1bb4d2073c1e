import random

import numpy as np
import pytest
from samples import random_trees
from scipy.special import log_softmax

import tedlearn as tl
from tedlearn.distances.comparison import Measure
from tedlearn.kernels.contexts import CONTEXTS, NOBODY
from tedlearn.learning import ridge
from tedlearn.learning.parameters import Parameters
from tedlearn.learning.slopes import cost_slopes, steep_pairs

TURNS = [dict(zip("abc", turned, strict=True)) for turned in ("abc", "bca", "cab")]
STARTS = {
    "unit": tl.Costs(),
    "relabelled": tl.Costs(
        delete={"a": 0.7},
        substitute={("a", "b"): 0.4},
        weights=tl.AttributeWeights("length"),
        relabelings=TURNS,
    ),
    "vectors": tl.Costs.from_vectors(list("abc"), [[0, 0], [0.3, 0.9], [1, 0.2]]),
    "callable": tl.Costs(substitute=lambda x, y: 0.8 * (x != y)),
}


def buried(seed, count):
    """The class is the word under K, and the same words occur as noise under N."""
    draw, trees, y = random.Random(seed), [], []
    for _ in range(count):
        y.append(draw.choice("pqr"))
        noise = [f"(N {draw.choice('pqrstu')})" for _ in range(draw.randint(4, 9))]
        noise.insert(draw.randint(0, len(noise)), f"(K {y[-1]})")
        trees.append(f"(S {' '.join(noise)})")
    return trees, np.array(y)


@pytest.mark.parametrize("start", STARTS)
@pytest.mark.parametrize(
    ("variant", "normalize"), [("tai", True), ("tai", "max"), ("selkow", False)]
)
def test_the_gradient_matches_finite_differences(start, variant, normalize):
    rng = np.random.default_rng(0)
    trees = random_trees(1, 24, sizes=(4, 12), alphabet=["a", "b", "c", "ab"])
    trees = [tree.with_attributes(length=rng.uniform(1, 2, tree.size)) for tree in trees]
    corpus = tl.Corpus(trees + trees[:2])
    parameters = Parameters(STARTS[start], corpus, rng)
    point = {name: rng.normal(at, 0.2) for name, at in parameters.first.items()}
    pairs = np.argwhere(np.triu(rng.random((24, 26)) < 0.2, 1))
    slopes, options = rng.normal(size=len(pairs)), {"variant": variant, "normalize": normalize}
    measure = Measure(parameters.costs(point), **options)
    gradient = parameters.gradient(point, corpus, cost_slopes(corpus, pairs, slopes, measure, 1))

    def total(moved):
        costs = parameters.costs(point | moved)
        return tl.pairwise(corpus, costs=costs, **options)[tuple(pairs.T)] @ slopes

    for name, at in point.items():
        nudge = 1e-7 * rng.normal(size=at.shape) * (gradient[name] != 0)
        change = (total({name: at + nudge}) - total({name: at - nudge})) / 2
        assert np.vdot(gradient[name], nudge) == pytest.approx(change, rel=1e-2, abs=1e-11)


def test_slopes_match_refitting_without_each_group(monkeypatch):
    monkeypatch.setattr(ridge, "fit_gain", lambda scores, codes: 5.0)
    rng = np.random.default_rng(0)
    points, codes, groups = rng.normal(size=(15, 3)), np.arange(15) % 3, rng.integers(7, size=15)
    distances, targets = np.linalg.norm(points[:, None] - points, axis=2), np.eye(3)[codes] - 1 / 3

    def loss(distances):
        kernel, losses = np.exp(-ridge._SHARPNESS * distances / distances.mean()), []
        for tree, others in enumerate(groups[:, None] != groups):
            system = kernel[others][:, others] + ridge._BATCH_RIDGE * np.eye(others.sum())
            scores = kernel[tree, others] @ np.linalg.solve(system, targets[others])
            losses.append(-log_softmax(5 * scores)[codes[tree]])
        return np.mean(losses)

    nudge = 1e-6 * rng.normal(size=distances.shape)
    nudge += nudge.T
    change = (loss(distances + nudge) - loss(distances - nudge)) / 2
    slopes = ridge.left_out_slopes(distances, codes, groups)
    assert np.vdot(slopes, nudge) == pytest.approx(change, rel=1e-3)


def test_sampled_pairs_stand_for_all_pairs():
    rng = np.random.default_rng(0)
    slopes, mean = rng.normal(size=(6, 6)), np.zeros((6, 6))
    for _ in range(2000):
        pairs, weights = steep_pairs(slopes, 6, rng)
        mean[tuple(pairs.T)] += weights / 2000
    assert mean == pytest.approx(np.triu(slopes + slopes.T, 1), abs=0.15)


def test_a_nodes_contexts():
    tree = tl.Tree.parse("(S (A u) (B (C v) (D w) x) y)")
    corpus = tl.Corpus(tl.Tree(str(n), [tree]) for n in range(20))
    weights = Parameters(tl.Costs(), corpus, np.random.default_rng(0)).weights
    values = weights.cells(tree)[tree.labels.index("w")] % weights.logs.shape[2]
    names = {symbol: label for label, symbol in weights.symbols.items()} | {NOBODY: "-"}
    assert len(values) == len(CONTEXTS)
    assert "".join(names[value] for value in values[:-4]) == "wDBSCxAyuvxuv"
    assert values[-4:].tolist() == [3, 2, 2, 1]


def test_it_learns_which_context_matters(tmp_path):
    (trees, y), (queries, truth) = buried(0, 300), buried(1, 100)
    learner = tl.NeighborhoodCosts(n_jobs=1).fit(trees, y)
    tl.save(learner.costs_, tmp_path / "costs")
    costs = tl.load(tmp_path / "costs")

    def accuracy(costs):
        return np.mean(y[tl.nearest(queries, trees, costs=costs, normalize=True)[1][:, 0]] == truth)

    assert accuracy(costs) > 0.95 > 0.8 > accuracy(None)
    assert np.array_equal(
        learner.transform(queries), tl.pairwise(queries, trees, costs=costs, normalize=True)
    )
    assert tl.distance("(new (K unseen))", "(new (K unseen))", costs=costs) == 0
    again = tl.NeighborhoodCosts(n_jobs=2).fit(trees, y)
    assert np.array_equal(again.transform(queries), learner.transform(queries))


def test_random_classes_leave_the_starting_costs():
    (trees, _), (_, y), start = buried(0, 200), buried(1, 200), tl.Costs(insert=2)
    learner = tl.NeighborhoodCosts(costs=start).fit(trees, y)
    assert len(learner.losses_) > 1
    assert (learner.costs_, learner.steps_) == (start, 0)


def test_learned_costs_ignore_a_relabeling_of_the_query():
    trees, y = buried(0, 200)
    turns = [dict(zip("stu", turned, strict=True)) for turned in ("stu", "tus", "ust")]
    learner = tl.NeighborhoodCosts(costs=tl.Costs(relabelings=turns)).fit(trees, y)
    queries = list(map(tl.Tree.parse, buried(1, 10)[0]))
    turned = [query.relabel(turns[1]) for query in queries]
    assert learner.steps_
    assert np.array_equal(learner.transform(turned), learner.transform(queries))
