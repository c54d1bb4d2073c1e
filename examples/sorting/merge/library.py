import heapq


def ordered(values):
    if len(values) < 2:
        return values
    middle = len(values) // 2
    low, high = ordered(values[:middle]), ordered(values[middle:])
    return list(heapq.merge(low, high))
