"""Distances from many sources to packs of targets, one target a vector lane."""

from tedlearn.kernels.arrays import GHOST, Job, Longs, Matrix, Packs, Work
from tedlearn.kernels.compiling import cell_kernel, inlined
from tedlearn.kernels.gains import close_lane, fill_slot, forget_profile, open_lane
from tedlearn.kernels.lanes import Cell, lane_count, larger
from tedlearn.kernels.recurrence import open_target
from tedlearn.kernels.roots import Targets, sweep_sparingly
from tedlearn.kernels.shapes import shape_at


@inlined
def _survey(job: Job, packs: Packs, pack: int, width: int, length: int) -> Targets:
    lanes, used, branch, dearest = packs.members.shape[1], 0, 0.0, 0.0
    while used < lanes and packs.members[pack, used] != GHOST:
        tree = packs.members[pack, used]
        is_on_top = packs.occupants[packs.shapes.starts[pack] * lanes + used] != GHOST
        branch = larger(branch, float(job.targets.branches[tree] if is_on_top else width))
        dearest, used = larger(dearest, job.insertions.dearest[tree]), used + 1
    return Targets(width, length, used, branch, dearest)


@cell_kernel
def measure_packs(
    cell: Cell, job: Job, work: Work, packs: Packs, strips: Longs, matrix: Matrix
) -> None:
    """Fill the matrix for some strips: each a pack, and a range of the matrix's sources."""
    lanes, source_count = lane_count(cell), len(matrix.rows)
    out, sources, rows, columns = matrix.entries, matrix.sources, matrix.rows, matrix.columns
    for strip in range(len(strips)):
        pack = strips[strip, 0]
        supertree = shape_at(packs.shapes, pack, False)
        width, first_slot = len(supertree.sizes), packs.shapes.starts[pack] * lanes
        targets = _survey(job, packs, pack, width, open_target(cell, job, work, supertree))
        for slot in range(width * lanes):
            fill_slot(cell, work.slots, job.insertions, slot, packs.occupants[first_slot + slot])
        forget_profile(work)

        for index in range(strips[strip, 1], strips[strip, 2]):
            tree = sources[index]
            shape, row = shape_at(job.sources, tree, packs.mirrored), rows[tree]
            for source in range(tree, len(job.deletions.totals), source_count):
                for lane in range(lanes):
                    open_lane(job, work, lane, source, max(packs.members[pack, lane], 0))
                result = sweep_sparingly(cell, job, work, source, shape, targets, False)
                for lane in range(targets.lanes):
                    column = columns[packs.members[pack, lane]]
                    distance = close_lane(cell, job, work, lane, result)
                    if source == tree or distance < out[row, column]:
                        out[row, column] = distance
                    if matrix.symmetric:
                        out[column, row] = distance
