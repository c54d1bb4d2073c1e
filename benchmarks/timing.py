"""Timing two things side by side."""

import time
from typing import NamedTuple

import numpy as np

_PEER_SECONDS = 0.5
_ROUNDS = 3


class Row(NamedTuple):
    workload: str
    ours: float  # seconds a pair
    peers: dict[str, float]

    def __str__(self):
        fastest = min(self.peers, key=self.peers.get)
        others = ", ".join(f"{name} {show(t)}" for name, t in self.peers.items() if name != fastest)
        cells = self.workload, show(self.ours), f"{fastest} {show(self.peers[fastest])}"
        return f"| {' | '.join(cells)} | **{self.ratio:,.{int(self.ratio < 20)}f}x** | {others} |"

    @property
    def ratio(self):
        return min(self.peers.values()) / self.ours


def show(seconds):
    scale, unit = (1e6, "µs") if seconds < 1e-3 else (1e3, "ms") if seconds < 1 else (1, "s")
    return f"{float(f'{seconds * scale:.3g}'):g} {unit}"


def timed(function):
    began = time.perf_counter()
    result = function()
    return time.perf_counter() - began, result


def best_of(function, rounds=_ROUNDS):
    """The least time of a warm call."""
    function()
    return min(timed(function)[0] for _ in range(rounds))


def race(workload, ours, pairs, peers):
    """Time `ours`, which gives one distance for each of `pairs`, and the peers on a sample of them.

    A peer's time on its sample is scaled by the trees' sizes to all pairs, so that a lucky sample
    does not count. The best of three rounds stands for each side, and the results must agree.
    """
    expected, order = np.ravel(ours()), np.random.default_rng(0).permutation(len(pairs.indices))
    samples = {name: order[: _affordable(peer, pairs, order)] for name, peer in peers.items()}
    times = {name: [] for name in [None, *peers]}
    for _ in range(_ROUNDS):
        times[None].append(timed(ours)[0] / len(order))
        for name, sample in samples.items():
            if sum(times[name]) * len(sample) > 4 * _PEER_SECONDS:
                continue
            listed, peer = pairs.indices[sample].tolist(), peers[name]
            seconds, found = timed(lambda peer=peer, listed=listed: [peer(i, j) for i, j in listed])
            np.testing.assert_allclose(
                list(map(float, found)), expected[sample], 1e-9, err_msg=name
            )
            times[name].append(seconds / pairs.work[sample].sum() * pairs.work.mean())
    return Row(workload, min(times.pop(None)), {name: min(each) for name, each in times.items()})


class Pairs:
    """Index pairs into one list of trees, each with the product of its trees' sizes."""

    def __init__(self, trees, indices):
        self.indices = np.asarray(indices)
        self.work = np.array([tree.size for tree in trees], float)[self.indices].prod(axis=1)

    @classmethod
    def between(cls, X, Y):
        return cls([*X, *Y], np.argwhere(np.ones((len(X), len(Y)), bool)) + np.array([0, len(X)]))


def _affordable(peer, pairs, order):
    deadline, count = time.perf_counter() + _PEER_SECONDS, 1
    while count < len(order) and time.perf_counter() < deadline:
        peer(*pairs.indices[order[count]].tolist())
        count += 1
    return count
