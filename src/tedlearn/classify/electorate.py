"""Which training trees vote on a query: all of them or, where they are many, the nearest."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from tedlearn.distances.blocks import Pairwise, row_blocks, smallest
from tedlearn.distances.corpus import Corpus
from tedlearn.kernels.arrays import Floats, Longs
from tedlearn.learning.ridge import Votes, fit_votes
from tedlearn.learning.training import TrainingSet
from tedlearn.progress import progress

_MOST_VOTERS = 3000  # weighing them all at once takes cubic time
_NEAREST_VOTERS = 160


def remembering(measure: Pairwise, trees: Corpus) -> Pairwise:
    """The same measure for subsets of `trees`, computed only once if they all vote."""
    if len(trees.distinct) > _MOST_VOTERS:
        return measure
    distinct = Corpus(trees.distinct)
    among, places = measure(distinct, distinct), {tree.flat: n for n, tree in enumerate(distinct)}
    return lambda X, Y: among[np.ix_(*([places[tree.flat] for tree in side] for side in (X, Y)))]


@dataclass
class Electorate:
    """Each distinct pair of a training tree and its class, and how often it occurs."""

    indices: Longs  # among the training trees
    trees: Corpus
    codes: Longs
    repeats: Longs
    class_count: int
    ridge: float
    votes: Votes | None = None  # of all the trees, unless each query has its own

    @classmethod
    def of(cls, measure: Pairwise, data: TrainingSet, ridge: float) -> Electorate:
        """Collect the trees, and weigh their votes now if they all vote."""
        indices, repeats = data.distinct_examples()
        trees = data.trees if len(indices) == len(data.codes) else data.trees.take(indices)
        found = cls(indices, trees, data.codes[indices], repeats, len(data.classes), ridge)
        if len(indices) <= _MOST_VOTERS:
            found.votes = fit_votes(
                measure(trees, trees), found.codes, found.class_count, repeats, ridge
            )
        return found

    def voters_for(self, measure: Pairwise, distances: Floats) -> tuple[Longs, Votes]:
        """Which trees vote on a query at these distances from them all, and with what weights."""
        if self.votes is not None:
            return np.arange(len(distances)), self.votes
        voters = smallest(distances[None], _NEAREST_VOTERS)[1][0]
        trees = self.trees.take(voters)
        among = measure(trees, trees)
        codes, repeats = self.codes[voters], self.repeats[voters]
        return voters, fit_votes(among, codes, self.class_count, repeats, self.ridge)

    def poll(self, measure: Pairwise, queries: Corpus) -> tuple[Floats, Floats]:
        """Each query's score for each class, and its distance from the nearest tree."""
        distinct = Corpus(queries.distinct)
        scores, nearest = np.empty((len(distinct), self.class_count)), np.empty(len(distinct))
        for rows, block in row_blocks(measure, distinct, self.trees):
            nearest[rows] = block.min(axis=1)
            if self.votes is not None:
                scores[rows] = self.votes.scores(block)
                continue
            with threadpool_limits(1, "blas"), progress("Voting", len(block)) as advance:
                for row, distances in enumerate(block, rows.start):
                    voters, votes = self.voters_for(measure, distances)
                    scores[row] = votes.scores(distances[voters])
                    advance(1)
        return scores[queries.copies], nearest[queries.copies]

    def to_record(self) -> dict[str, Any]:
        """The fields of a model file."""
        return vars(self) | {"votes": self.votes and self.votes._asdict()}

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Electorate:
        """Undo `to_record`."""
        found = cls(**record)
        found.votes = record["votes"] and Votes(**record["votes"])
        return found
