def order(xs):
    for gap, value in enumerate(xs):
        while gap > 0 and xs[gap - 1] > value:
            xs[gap] = xs[gap - 1]
            gap -= 1
        xs[gap] = value
