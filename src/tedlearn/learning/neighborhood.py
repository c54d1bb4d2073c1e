"""Discriminative cost learning, by gradient descent through alignments."""

from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from tedlearn.costs.costs import Costs, as_costs
from tedlearn.distances.comparison import Measure, Normalize, Variant
from tedlearn.distances.corpus import Trees
from tedlearn.distances.tasks import thread_count
from tedlearn.distances.verbs import pairwise
from tedlearn.distances.workers import Executor
from tedlearn.errors import check_count
from tedlearn.kernels.arrays import Floats, Longs
from tedlearn.learning.base import Learner
from tedlearn.learning.parameters import Parameters, Point
from tedlearn.learning.ridge import clearly_lower, fit_votes, left_out_slopes, log_losses
from tedlearn.learning.slopes import cost_slopes, steep_pairs
from tedlearn.learning.training import TrainingSet
from tedlearn.progress import progress

_BATCH_TREES = (40, 400)  # the least and the most
_BATCH_NODES = 16_000
_CLASSMATES = 8  # enter a batch together, so that even among many classes a tree finds its own
_PAIRS_A_TREE = 30  # are aligned in a step
_RATES = {"logs": 0.04, "offset": 0.03, "spelling": 0.1, "embeddings": 0.015, "stretches": 0.05}
_DROPOUT = 0.15
_DAMPING = 0.1
_TREES_A_STEP = 10  # few trees are learned by heart in few steps
_STEPS_A_CHECK = 20
_PATIENCE = 3  # checks
_STANDARD_ERRORS = 2  # by which learned costs must beat the starting ones
_VOTING_BATCHES = 2  # how many batches' worth of trees predict the held-out ones
_LEAST_MISTAKES = 6  # on held-out trees; mending fewer could never be told from luck
_NEGLIGIBLE_SHARE = 0.2  # unless they are more than this of a small sample


class NeighborhoodCosts(Learner):
    """Learns costs under which the trees around each tree predict its class.

    A node's weight is learned from its label and context, and a substitution's cost from label
    embeddings. Each step predicts every tree of a batch from the others, aligns the pairs that
    matter most, and makes their edits cheaper or dearer. Held-out training trees decide when to
    stop, and the starting costs stay unless the learned ones clearly beat them there.

    Parameters
    ----------
    costs : where to start; unit costs by default. Their weights and substitutions are refined,
        label vectors (`Costs.from_vectors`) included, and their relabelings are kept.
    max_steps : the most batches to learn from.

    Attributes
    ----------
    costs_ : ordinary `Costs`, to use with this learner's `variant` and `normalize`.
    steps_ : how many steps led to them; 0 if they are the starting costs.
    losses_ : the held-out trees' cross-entropy at the start and at each check.

    >>> trees = [f"(S (V {verb}) (N n{n}))" for verb in ("is", "was") for n in range(30)]
    >>> learner = NeighborhoodCosts().fit(trees, ["now"] * 30 + ["then"] * 30)
    >>> learner.transform(["(S (V is) (N it))"]).shape
    (1, 60)
    """

    recorded: ClassVar[dict[str, str]] = Learner.recorded | {
        "steps": "steps_",
        "losses": "losses_",
    }

    def __init__(
        self,
        *,
        costs: Costs | None = None,
        variant: Variant = "tai",
        normalize: Normalize = True,
        max_steps: int = 120,
        random_state: int = 0,
        n_jobs: int | None = None,
        executor: Executor | None = None,
    ) -> None:
        self.costs = costs
        self.variant = variant
        self.normalize = normalize
        self.max_steps = max_steps
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.executor = executor

    def fit(self, X: Trees, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn from trees and their classes. No tree is predicted from others of its group."""
        check_count("max_steps", self.max_steps, least=0)
        start = Measure.of(self.costs, self.variant, normalize=self.normalize)
        data = TrainingSet.of(X, y, groups)
        nobody = np.zeros(0, np.int64)
        kept, held = next(data.inner_folds(self.random_state), (nobody, nobody))
        self.costs_, self.steps_, self.losses_ = as_costs(self.costs), 0, list[float]()
        self.trees_ = data.trees
        if self.max_steps and len(held) >= _LEAST_MISTAKES:
            # Its small matrices gain nothing from threads, which would change their rounding.
            with threadpool_limits(1, user_api="blas"):
                self._learn(start, data.take(kept), data.take(held))
        return self

    def _learn(self, start: Measure, kept: TrainingSet, held: TrainingSet) -> None:
        rng = np.random.default_rng(self.random_state)
        size = _batch_size(kept, start.costs)
        voters = kept.take(_draw(kept.codes, _VOTING_BATCHES * size, rng))
        held = held.take(rng.permutation(len(held.codes))[: _VOTING_BATCHES * size])

        def check(costs: Costs) -> tuple[Floats, int]:
            among = self._distances(voters.trees, None, costs)
            votes = fit_votes(among, voters.codes, len(kept.classes))
            distances = self._distances(held.trees, voters.trees, costs)
            scores = votes.scores(distances)
            losses = log_losses(scores, held.codes)
            self.losses_.append(float(losses.mean()))
            answers = np.array([scores.argmax(axis=1), voters.codes[distances.argmin(axis=1)]])
            return losses, int((answers != held.codes).sum(axis=1).max())

        at_start, mistakes = check(start.costs)
        if mistakes < min(_LEAST_MISTAKES, _NEGLIGIBLE_SHARE * len(held.codes)):
            return
        for step, costs in self._descend(start, kept, size, rng):
            clear = clearly_lower(check(costs)[0], at_start, _STANDARD_ERRORS)
            if clear and self.losses_[-1] == min(self.losses_):
                self.costs_, self.steps_ = costs, step
            if step - self.steps_ >= _PATIENCE * _STEPS_A_CHECK:
                return

    def _descend(
        self, start: Measure, data: TrainingSet, size: int, rng: np.random.Generator
    ) -> Iterator[tuple[int, Costs]]:
        """Take the steps, and yield the costs that are to be checked."""
        parameters, threads = Parameters(start.costs, data.trees, rng), thread_count(self.n_jobs)
        descent = _Adam(parameters.first)
        steps = min(self.max_steps, len(data.codes) // _TREES_A_STEP)
        aligned = _PAIRS_A_TREE * min(size, len(data.codes)) / _effort(start.costs)
        with progress("Learning costs", steps) as advance:
            for step in range(1, steps + 1):
                batch, logs = data.take(_draw(data.codes, size, rng)), descent.point["logs"]
                awake = (rng.random(logs.shape) > _DROPOUT) / (1 - _DROPOUT)
                point = descent.point | {"logs": logs * awake}
                measure = replace(start, costs=parameters.costs(point))
                distances = self._distances(batch.trees, None, measure.costs)
                groups = np.arange(len(distances)) if batch.groups is None else batch.groups
                by_distance = left_out_slopes(distances, batch.codes, groups)
                pairs, slopes = steep_pairs(by_distance, aligned, rng)
                by_cost = cost_slopes(batch.trees, pairs, slopes, measure, threads)
                gradient = parameters.gradient(point, batch.trees, by_cost)
                gradient["logs"] *= awake
                descent.step(gradient, pace=min(1, 2 - 2 * step / (steps + 1)))
                advance(1)
                if step % _STEPS_A_CHECK == 0 or step == steps:
                    yield step, parameters.costs(descent.average)

    def _distances(self, X: Trees, Y: Trees | None, costs: Costs) -> Floats:
        options = self._options()
        options["costs"] = costs
        return pairwise(X, Y, **options)


class _Adam:
    """Adam (Kingma and Ba, 2015), damped so that a parameter with little evidence moves little."""

    def __init__(self, point: Point) -> None:
        self.point, self.average, self.steps = dict(point), dict(point), 0
        self.means = {name: np.zeros_like(values) for name, values in point.items()}
        self.squares = dict(self.means)

    def step(self, gradient: Point, pace: float) -> None:
        self.steps += 1
        for name, slopes in gradient.items():
            self.means[name] = 0.7 * self.means[name] + 0.3 * slopes
            self.squares[name] = 0.95 * self.squares[name] + 0.05 * slopes**2
            squares = self.squares[name] / (1 - 0.95**self.steps)
            if squares.any():
                scale = np.sqrt(squares) + _DAMPING * np.sqrt(squares[squares > 0].mean())
                move = self.means[name] / (1 - 0.7**self.steps) / scale
                self.point[name] = self.point[name] - pace * _RATES[name] * move
            lag = self.point[name] - self.average[name]
            self.average[name] = self.average[name] + lag * 4 / (self.steps + 3)


def _batch_size(data: TrainingSet, costs: Costs) -> int:
    """Fewer trees where they are large or tried under many relabelings, to bound a step's time."""
    nodes = data.trees.sizes.mean() * _effort(costs)
    return int(np.clip(_BATCH_NODES / nodes, *_BATCH_TREES))


def _effort(costs: Costs) -> float:
    """Trying each relabeling takes as long as trees this many times larger would."""
    return np.sqrt(max(1, len(costs.relabelings)))


def _draw(codes: Longs, count: int, rng: np.random.Generator) -> Longs:
    """Up to `count` random trees, in runs of the same class."""
    by_class = np.lexsort((rng.random(len(codes)), codes))
    runs = np.arange(len(codes)) // _CLASSMATES
    return by_class[np.argsort(rng.permutation(runs[-1] + 1)[runs], kind="stable")[:count]]
