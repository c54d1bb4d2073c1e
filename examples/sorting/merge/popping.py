def order(xs):
    if len(xs) <= 1:
        return list(xs)
    half = len(xs) // 2
    a, b = order(xs[:half]), order(xs[half:])
    out = []
    while a and b:
        out.append(a.pop(0) if a[0] <= b[0] else b.pop(0))
    return out + a + b
