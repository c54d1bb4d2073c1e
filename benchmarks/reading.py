"""Time reading s-expressions beside nltk, and on files of growing size.

python benchmarks/reading.py DATA/trees/questionbank.tsv DATA/trees/sorting.tsv
"""

import argparse
import tempfile
from pathlib import Path

import nltk
from timing import best_of

import tedlearn as tl


def compare(name, texts):
    trees = list(map(tl.Tree.parse, texts))
    assert [tl.as_tree(nltk.Tree.fromstring(text)) for text in texts] == trees
    ours, theirs = (
        best_of(lambda parse=parse: list(map(parse, texts)), 7) / len(texts) * 1e6
        for parse in (tl.Tree.parse, nltk.Tree.fromstring)
    )
    print(f"{name}: {ours:.1f} µs a tree, nltk {theirs:.1f} µs, {theirs / ours:.1f}x")


def scale(texts):
    block = "\n".join(texts) + "\n"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "trees.ptb")
        for megabytes in (1, 10, 100):
            path.write_text(block * max(1, round(megabytes * 1e6 / len(block))), encoding="utf-8")
            size = path.stat().st_size / 1e6
            taken = best_of(lambda: tl.read(path), 1 if megabytes == 100 else 3)
            print(f"{size:.0f} MB: {taken:.2f} s, {size / taken:.1f} MB/s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", type=Path, help="files of trees; the first is scaled")
    corpora = {path.stem: list(map(str, tl.read(path))) for path in parser.parse_args().tables}
    for name, texts in corpora.items():
        compare(name, texts)
    scale(next(iter(corpora.values())))


if __name__ == "__main__":
    main()
