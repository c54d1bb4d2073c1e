def sort(items):
    for done in range(len(items)):
        swapped = False
        for i in range(len(items) - done - 1):
            if items[i] > items[i + 1]:
                items[i], items[i + 1] = items[i + 1], items[i]
                swapped = True
        if not swapped:
            break
    return items
