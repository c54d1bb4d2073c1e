"""Seeded trees with awkward labels, and seeded damage to text."""

from tedlearn import Tree

LABELS = [
    *"()[]{}\\ ',;:\"\t\n\r=+-@#*|_\x00\x1b\x85\xa0\u2028\ufeff\ud800",
    *["", "a", "b", "中文", "שלום", "😀", "\\e", "\\u0041", "u0041", "\\/", "-LRB-", "=1+1", "-1"],
    *["(none)", "(other)", "(empty label)", "<script>", "tree"],
]


def awkward_label(rng):
    return "".join(rng.choices(LABELS, k=rng.choice([1, 1, 2, 3])))


def awkward_tree(rng, depth=3):
    children = [awkward_tree(rng, depth - 1) for _ in range(rng.randint(0, depth))]
    return Tree(awkward_label(rng), children)


def damaged(rng, text):
    """Replace a few short stretches of the text with pieces of any notation."""
    for _ in range(rng.randint(1, 3)):
        start = rng.randint(0, len(text))
        piece = rng.choice([*LABELS, "0", "1", "9", "1e999", "nan", text[start // 2 : start]])
        text = text[:start] + piece + text[start + rng.choice([0, 0, 1, 2, 20]) :]
    return text
