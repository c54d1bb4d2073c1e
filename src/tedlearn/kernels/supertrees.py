"""Merging pairs of trees into supertrees along a top-down mapping."""

from tedlearn.kernels.arrays import UNMATCHED, Ints, Longs
from tedlearn.kernels.compiling import kernel


@kernel
def merge_trees(
    starts: Longs,
    sizes: Ints,
    couples: Longs,
    partners: Ints,
    merged_sizes: Ints,
    places: Longs,
    open_nodes: Longs,
) -> None:
    """Write each couple's supertree into `merged_sizes`, and into `places` where each node went.

    `partners` holds each couple's Selkow mapping in turn. `open_nodes` is scratch: a stack of
    matched nodes, with where their subtrees end in either tree.
    """
    place = first_partner = 0
    for couple in range(len(couples)):
        a_start, b_start = starts[couples[couple, 0]], starts[couples[couple, 1]]
        a, b, depth = a_start, b_start, 0
        while True:
            a_end, b_end = a + 1, b + 1  # the two roots, which always match
            if depth:
                a_end, b_end = open_nodes[depth - 1, 1], open_nodes[depth - 1, 2]
            partner = partners[first_partner + a - a_start] if a < a_end else UNMATCHED
            if partner != UNMATCHED and b_start + partner == b:
                places[a] = places[b] = open_nodes[depth, 0] = place
                open_nodes[depth, 1], open_nodes[depth, 2] = a + sizes[a], b + sizes[b]
                a, b, place, depth = a + 1, b + 1, place + 1, depth + 1
            elif a < a_end or b < b_end:
                from_a = a < a_end and partner == UNMATCHED
                root = a if from_a else b
                for node in range(root, root + sizes[root]):
                    places[node], merged_sizes[place] = place, sizes[node]
                    place += 1
                a, b = (a + sizes[a], b) if from_a else (a, b + sizes[b])
            else:
                depth -= 1
                merged_sizes[open_nodes[depth, 0]] = place - open_nodes[depth, 0]
                if depth == 0:
                    break
        first_partner += sizes[a_start]
