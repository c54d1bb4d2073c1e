def merge(a, b):
    out = []
    while a and b:
        smaller = a if a[0] <= b[0] else b
        out.append(smaller.pop(0))
    return out + a + b


def merge_sort(values):
    if len(values) < 2:
        return list(values)
    half = len(values) // 2
    return merge(merge_sort(values[:half]), merge_sort(values[half:]))
