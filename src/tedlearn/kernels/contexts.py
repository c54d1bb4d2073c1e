"""What surrounds each node, as numbers that index a table of weights."""

from tedlearn.kernels.arrays import Ints, Longs
from tedlearn.kernels.compiling import kernel

NOBODY, RARE = 0, 1  # the symbols of a missing relative, and of any label without its own
MOST_COUNTED = 12  # depths, positions and sizes past this share a weight

_RELATIVES = (
    *("label", "parent", "grandparent", "great-grandparent"),
    *("left sibling", "right sibling", "left uncle", "right uncle"),
    *("second leaf before", "leaf before", "leaf after", "first leaf", "second leaf"),
)
CONTEXTS = (*_RELATIVES, "depth", "leaves before", "leaves after", "size")
LINKS = 6  # rows of scratch space


@kernel
def describe_nodes(symbols: Ints, sizes: Ints, links: Ints, out: Longs) -> None:
    """Write each node's value for each of `CONTEXTS`.

    `symbols` and each row of `links` have two spare entries, so that node -1 can be read. The
    siblings of an only child are those of its parent.
    """
    parents, lefts, rights = links[0], links[1], links[2]
    tops, depths, leaves = links[3], links[4], links[5]
    for row in range(LINKS):
        for node in range(links.shape[1]):
            links[row, node] = -1
    leaf_count, tops[0] = 0, 0
    for node in range(len(sizes)):
        depths[node] = depths[parents[node]] + 1
        if sizes[node] == 1:
            leaves[leaf_count] = node
            leaf_count += 1
        left, child = -1, node + 1
        while child < node + sizes[node]:
            parents[child], lefts[child] = node, left
            tops[child] = tops[node] if sizes[child] + 1 == sizes[node] else child
            if left >= 0:
                rights[left] = child
            left, child = child, child + sizes[child]
    before = 0
    for node in range(len(sizes)):
        parent, top, after = parents[node], tops[node], before + (sizes[node] == 1)
        row = out[node]
        row[0], row[1], row[2], row[3] = node, parent, parents[parent], parents[parents[parent]]
        row[4], row[5] = lefts[top], rights[top]
        row[6], row[7] = lefts[parents[top]], rights[parents[top]]
        row[8], row[9], row[10] = leaves[before - 2], leaves[before - 1], leaves[after]
        row[11], row[12] = leaves[0], leaves[1]
        row[13], row[14], row[15], row[16] = depths[node], before, leaf_count - after, sizes[node]
        for place in range(len(_RELATIVES)):
            row[place] = symbols[row[place]]
        for place in range(len(_RELATIVES), len(CONTEXTS)):
            row[place] = min(row[place], MOST_COUNTED)
        before = after
