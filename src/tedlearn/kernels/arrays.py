"""The arrays that kernels take."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Floats = NDArray[np.float64]
Numbers = NDArray[Any]  # of the cell's type

GHOST = -1  # a node of a pack that one lane's tree lacks
UNMATCHED = -1
BORDER = 0  # the row, and the column, of the empty forest
UNBOUNDED = 1 << 40  # past any position or column
RAW, BY_SUM, BY_MAX = range(3)  # ways to normalise


class Shapes(NamedTuple):
    """The shapes of T trees: first as given, then mirrored, so that there are 2T.

    A *position* is a node's rank in a shape's preorder. The recurrence's forests run from one
    position to the end of an ancestor's subtree. A node's *level* counts the different ends
    among its ancestors and itself, from 0.
    """

    starts: Longs  # where each shape begins in the five arrays below
    sizes: Ints
    levels: Ints
    outer_levels: Ints  # the parent's level, which a last child shares
    depths: Ints
    nodes: Ints  # the node at each position, numbered in the preorder of the unmirrored tree
    spans: Longs  # for each shape, the total length of its Tai forests
    heights: Longs  # for each shape, its greatest level
    branches: Longs  # for each shape, the most nodes under one child of its root


class Columns(NamedTuple):
    """Forests side by side. Each column adds one node to the left of the previous forest."""

    opens: NDArray[np.bool_]  # whether the previous forest is the empty one
    positions: Ints
    nodes: Ints
    rests: Ints  # the column of the same forest without that node's subtree
    places: Ints  # for each position, its column in the forest that was listed last
    insides: Ints  # for each node, the column of the forest below it; then the whole tree's
    chained: Ints  # how many nodes share a column with an only child; then those, lowest first
    depth_starts: Ints  # the first column of the whole tree, and for Selkow of each depth


class NodePrices(NamedTuple):
    """What it costs to delete each node of some trees, or to insert it."""

    starts: Longs
    labels: Ints
    weights: Floats
    costs: Floats  # already weighted
    totals: Floats  # for each tree
    ceilings: Floats  # for each tree, a power of two above its total
    dearest: Floats  # for each tree, its largest cost


class LabelPrices(NamedTuple):
    """What it costs to substitute labels. At most one of the three tables has rows."""

    equal: float  # for labels that no table lists
    unequal: float
    dense: Floats
    row_starts: Longs  # a sparse table, as sorted compressed rows
    row_labels: Ints
    row_costs: Floats
    vectors: Floats


class Job(NamedTuple):
    """Source trees, target trees, and how to compare them."""

    sources: Shapes
    targets: Shapes
    deletions: NodePrices  # of every source under the first relabeling, then the second, ...
    insertions: NodePrices
    substitutions: LabelPrices
    weighted: bool
    selkow: bool
    normalize: int


class Packs(NamedTuple):
    """Target trees embedded in supertrees, one tree a lane."""

    shapes: Shapes
    mirrored: bool  # whether it is the trees' mirror images that are embedded
    members: Ints  # for each pack and lane, a tree or GHOST
    occupants: Ints  # for each node and lane, an index into the targets' prices or GHOST


class Matrix(NamedTuple):
    """Where distances go."""

    entries: Floats
    sources: Longs  # in the order in which packs meet them
    rows: Longs  # of each source
    columns: Longs  # of each target
    symmetric: bool


class Slots(NamedTuple):
    """The prices of the current target or pack, for each node and lane."""

    labels: Ints
    weights: Floats
    costs: Floats
    present: Floats  # 0 for a ghost and 1 otherwise
    insertions: Floats  # the costs, in the form that the cell's arithmetic needs


class Work(NamedTuple):
    """One thread's scratch space."""

    stop: NDArray[np.bool_]  # another thread sets this to end the kernel early
    slots: Slots
    columns: Columns
    source_columns: Columns
    profile: Numbers  # a row of substitutions for each of some recent source labels
    profile_labels: Ints
    grid: Floats  # for each lane, adding and subtracting this rounds a cost
    deleted: Floats  # for each lane, the cost of deleting the whole source
    inserted: Floats
    matches: Numbers  # if kept, the gain of each two subtrees whose roots are matched
    best_matches: Numbers  # those of one source node, each the best along chains of only children
    rows: Numbers
    held: Longs  # which row holds each open forest


class Bags(NamedTuple):
    """For each tree, what lower bounds need to know."""

    counts: NDArray[np.uint8]  # of its labels, hashed into buckets; flat
    filled: Floats  # the sum of those
    sizes: Floats
    totals: Floats
    least_loss: Floats  # the least cost of deleting, or inserting, one of its nodes
    least_change: Floats  # the same, or of matching the node with another label
