"""`distance` and `pairwise`."""

from typing import Any

import numpy as np

from tedlearn.costs.costs import Costs
from tedlearn.distances.comparison import (
    Comparison,
    Measure,
    Normalize,
    Paths,
    Variant,
    checked_cutoff,
)
from tedlearn.distances.corpus import Corpus, Trees
from tedlearn.distances.driver import whole_matrix
from tedlearn.distances.matrix_file import FilePath
from tedlearn.distances.routes import pair_distances
from tedlearn.distances.small_pairs import solve_small
from tedlearn.distances.workers import Executor
from tedlearn.kernels.arrays import Floats
from tedlearn.trees.convert import as_tree


def distance(
    a: Any,
    b: Any,
    *,
    costs: Costs | None = None,
    variant: Variant = "tai",
    paths: Paths = "best",
    normalize: Normalize = False,
    cutoff: float | None = None,
) -> float:
    """The least cost of editing tree `a` into tree `b`.

    Parameters
    ----------
    costs : unit costs by default.
    variant : ``"tai"`` may insert or delete any node (Zhang and Shasha, 1989); ``"selkow"`` only
        whole subtrees (Selkow, 1977).
    paths : ``"all"`` gives -log2 of the summed probability of all scripts (Emms), and needs costs
        that are -log2 of probabilities.
    normalize : True divides by the cost of deleting all of `a` and inserting all of `b`, and
        ``"max"`` by the larger of those two.
    cutoff : a distance above this, after normalising, is returned as ``inf``.

    >>> distance("(a (b x y))", "(a x (b y))")
    2.0
    """
    a, b = as_tree(a), as_tree(b)
    limit = np.inf if cutoff is None else checked_cutoff(cutoff)
    if paths == "best" and (solved := solve_small(a, b, costs, variant, normalize, False)):
        found = solved[0]
    else:
        measure = Measure.of(costs, variant, paths, normalize, cutoff)
        comparison = Comparison(Corpus([a]), Corpus([b]), measure)
        found = float(pair_distances(comparison, np.zeros((1, 2), np.int64), 1)[0])
    return found if found <= limit else np.inf


def pairwise(
    X: Trees,
    Y: Trees | None = None,
    *,
    costs: Costs | None = None,
    variant: Variant = "tai",
    paths: Paths = "best",
    normalize: Normalize = False,
    cutoff: float | None = None,
    n_jobs: int | None = None,
    executor: Executor | None = None,
    out: FilePath | None = None,
    overwrite: bool = False,
) -> Floats:
    """The matrix of distances from each tree of `X` to each of `Y`, or of `X` again.

    Every entry equals `distance` with the same options, bit for bit.

    Parameters
    ----------
    n_jobs : the number of threads, by default one a core. With an executor, the number for each
        tile, by default one.
    executor : a Dask client or a `concurrent.futures.Executor`, to compute the matrix in tiles.
    out : a .npy file to write as tiles finish. The result is then that file, mapped read-only. An
        interrupted call resumes when it is repeated.
    overwrite : let `out` replace an existing file, or another job's unfinished one.

    >>> pairwise(["(a b)", "(a c d)"])
    array([[0., 2.],
           [2., 0.]])
    """
    measure = Measure.of(costs, variant, paths, normalize, cutoff)
    return whole_matrix(
        X, Y, measure, n_jobs=n_jobs, executor=executor, out=out, overwrite=overwrite
    )
