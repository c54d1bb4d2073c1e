def order(xs):
    n = len(xs)
    for _ in range(n):
        for j in range(n - 1):
            if xs[j] > xs[j + 1]:
                held = xs[j]
                xs[j] = xs[j + 1]
                xs[j + 1] = held
