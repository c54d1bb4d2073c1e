"""What mappings that were found under some costs cost under others."""

from tedlearn.kernels.arrays import UNMATCHED, Floats, Ints, Job, Longs
from tedlearn.kernels.compiling import kernel
from tedlearn.kernels.gains import price_substitutions
from tedlearn.kernels.lanes import larger


@kernel
def price_mappings(job: Job, pairs: Longs, partners: Ints, one: Floats, out: Floats) -> None:
    """Write the cost of each pair's mapping. `one` is scratch for one number."""
    deletions, insertions, entry = job.deletions, job.insertions, 0
    for pair in range(len(pairs)):
        source, target = pairs[pair, 0], pairs[pair, 1]
        first = passed = insertions.starts[target]
        cost = 0.0
        for v in range(deletions.starts[source], deletions.starts[source + 1]):
            if partners[entry] == UNMATCHED:
                cost += deletions.costs[v]
            else:
                w = first + partners[entry]
                for inserted in range(passed, w):  # a mapping keeps the preorder
                    cost += insertions.costs[inserted]
                passed = w + 1
                price_substitutions(
                    job.substitutions, deletions.labels[v], insertions.labels[w:], 1, one
                )
                cost += one[0] * larger(deletions.weights[v], insertions.weights[w])
            entry += 1
        for inserted in range(passed, insertions.starts[target + 1]):
            cost += insertions.costs[inserted]
        out[pair] = cost
