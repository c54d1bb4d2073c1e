def bubble(a):
    changed = True
    while changed:
        changed = False
        for k in range(1, len(a)):
            if a[k - 1] > a[k]:
                a[k - 1], a[k] = a[k], a[k - 1]
                changed = True
