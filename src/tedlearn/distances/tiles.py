"""Cutting a matrix into tiles of about equal cost.

The cut depends on the trees and the measure alone, so a job can resume on other workers.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tedlearn.distances.comparison import Measure
from tedlearn.distances.corpus import Corpus
from tedlearn.distances.matrices import MOST_PACKED_COLUMNS
from tedlearn.distances.workspace import column_counts
from tedlearn.kernels.arrays import Floats, Longs

# Costs are counted in cells of packed trees, of which a core fills some ten billion a second.
_TILE_CELLS = 1e9, 4e10  # the least and the most
_TILES = 48  # in a job between those limits
_UNPACKED = 12  # how much slower a cell is outside a pack
_SIDE = 2112  # trees: it bounds a tile's memory, and a power of two would transpose slowly
_LONGEST_SIDE = 16_384
_PACK = 32  # trees; a narrower block would leave lanes empty
_WIDENING = 16
_CELLS_A_SCATTERED_ENTRY = 3_000  # keeps the writing of scattered columns to a few percent


class Tile(NamedTuple):
    """A block of sources against a block of targets."""

    number: int
    row_block: int
    column_block: int
    cells: float
    mirrored: bool  # whether it also stands for its transpose


class Grid:
    """The tiles between two corpora's distinct trees. If `symmetric`, one triangle of them.

    `packed` says whether packs will do the work. `wide` tiles hold many targets of all sizes, for
    a search's bounds to choose among. Tiles `on_disk` hold trees that lie near each other.
    """

    def __init__(
        self,
        sources: Corpus,
        targets: Corpus,
        measure: Measure,
        *,
        symmetric: bool = False,
        packed: bool = True,
        wide: bool = False,
        on_disk: bool = False,
    ) -> None:
        self.sources, self.targets, self.symmetric = sources, targets, symmetric
        slowness = max(1, len(measure.costs.relabelings)) * (1 if packed else _UNPACKED)
        a, b = _Axis.of(sources, measure, slowness), _Axis.of(targets, measure, slowness)
        whole = a.costs.sum() * b.costs.sum()
        cells = float(np.clip(whole / (1 + symmetric) / _TILES, *_TILE_CELLS))
        pairs = max(1, len(a.costs) * len(b.costs))
        aspect, spread = (_WIDENING, 1) if wide else (1, max(len(a.costs), len(b.costs)))
        if on_disk:
            spread = int(whole / pairs / _CELLS_A_SCATTERED_ENTRY)
        self.rows = a.blocks(b, cells, 1 / aspect, spread)
        self.columns = self.rows if symmetric else b.blocks(a, cells, aspect, spread)
        self._heights = [float(a.costs[block].sum()) for block in self.rows]
        self._widths = [float(b.costs[block].sum()) for block in self.columns]
        self.cells = float(whole / (1 + symmetric))

    def __iter__(self) -> Iterator[Tile]:
        """Column by column, so that a worker meets the targets that it has just packed."""
        number = 0
        for column, width in enumerate(self._widths):
            for row in range(column * self.symmetric, len(self.rows)):
                mirrored = self.symmetric and row != column
                cells = self._heights[row] * width / (1 + (self.symmetric and not mirrored))
                yield Tile(number, row, column, cells, mirrored)
                number += 1


class _Axis(NamedTuple):
    """One side's distinct trees. A pair costs about the product of its trees' `costs`."""

    costs: Floats
    least: Longs  # how many such trees a block should hold

    @classmethod
    def of(cls, corpus: Corpus, measure: Measure, slowness: float) -> "_Axis":
        both_ways = column_counts(corpus.shapes, measure.variant == "selkow")
        columns = both_ways[both_ways.sum(axis=1).argmin()]
        loose = columns > MOST_PACKED_COLUMNS
        costs = columns * np.sqrt(slowness * np.where(loose, _UNPACKED, 1))
        return cls(costs, np.where(loose, 1, _PACK))

    def blocks(self, other: "_Axis", cells: float, aspect: float, spread: int) -> list[Longs]:
        """Blocks of ascending indices, each drawn from a stretch about `spread` blocks long.

        Trees of like cost pack tighter, but columns that lie together are quicker to write.
        """
        if not len(self.costs) or not len(other.costs):
            return []
        budget = max(np.sqrt(cells) * aspect, cells / other.costs.sum())
        most = int(min(_LONGEST_SIDE, max(_SIDE * aspect, _SIDE**2 / len(other.costs))))
        order = np.arange(len(self.costs))
        if spread > 1:
            stretch = spread * int(np.clip(budget / self.costs.mean(), _PACK, most))
            order = np.lexsort((self.costs, order // stretch))
        blocks = []
        while len(order):
            count = int(self.costs[order[:most]].cumsum().searchsorted(budget))
            if _PACK < count < len(order):  # whole packs, of 64 lanes where the trees are small
                count -= count % (_PACK if count < 2 * _PACK else 2 * _PACK)
            count = max(count, int(self.least[order[:_PACK]].min()))
            blocks.append(np.sort(order[:count]))
            order = order[count:]
        return blocks
