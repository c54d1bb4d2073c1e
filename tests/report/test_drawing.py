"""The layout, the outline, and the pictures made from them."""

import random
from itertools import combinations
from xml.etree import ElementTree

import click
import pytest
from awkward import awkward_tree

import tedlearn as tl
from tedlearn.report.layout import place
from tedlearn.report.outline import alignment_rows
from tedlearn.report.piano_roll import melodies_svg, melody_svg
from tedlearn.report.steps import shown, steps_of
from tedlearn.report.terminal import diff_lines

SVG = "{http://www.w3.org/2000/svg}"


def random_tree(rng, size):
    parents = [-1, *(rng.randrange(max(0, node - 4), node) for node in range(1, size))]
    return tl.as_tree((rng.choices("abc", k=size), parents))


def of_class(root, name):
    return [each for each in root.iter() if name in each.get("class", "").split()]


@pytest.mark.parametrize("seed", range(20))
def test_every_label_and_edit_is_drawn_once_as_text(seed):
    rng = random.Random(seed)
    a, b = awkward_tree(rng), tl.Tree("\uffff]]></svg>", [awkward_tree(rng)])
    found = tl.align(a, b)
    root = ElementTree.fromstring(found._repr_svg_().encode())
    assert {each.tag.removeprefix(SVG) for each in root.iter()} <= {
        *("svg", "style", "g", "title", "rect", "path", "text")
    }
    labels = sorted(each.text for each in of_class(root, "label"))
    assert labels == sorted(shown(label, 20) for label in a.labels + b.labels)
    assert len(of_class(root, "link")) == len(found.pairs)
    assert len(of_class(root, "step")) == a.size + b.size - len(found.pairs)
    assert len(of_class(ElementTree.fromstring(a._repr_svg_()), "label")) == a.size


@pytest.mark.parametrize("seed", range(20))
def test_nodes_on_a_level_keep_their_order_and_never_overlap(seed):
    rng = random.Random(seed)
    trees = [random_tree(rng, rng.randint(1, 30)) for _ in "ab"]
    widths = [[rng.uniform(10, 150) for _ in tree.labels] for tree in trees]
    centres, whole = place(trees, widths, steps_of(tl.align(*trees)))
    for tree, needed, xs in zip(trees, widths, centres, strict=True):
        assert all(
            w / 2 - 1e-6 <= x <= whole - w / 2 + 1e-6 for x, w in zip(xs, needed, strict=True)
        )
        for v, w in combinations(range(tree.size), 2):
            if tree.depths[v] == tree.depths[w]:
                assert xs[w] - xs[v] >= (needed[v] + needed[w]) / 2 - 1e-6


@pytest.mark.parametrize("seed", range(10))
def test_an_outline_spells_both_trees_and_folds_no_edit(seed):
    rng = random.Random(seed)
    a = random_tree(rng, 120)
    b = tl.Tree.from_preorder([x if rng.random() < 0.96 else "z" for x in a.labels], a.sizes)
    trees = [a, b if seed % 2 else random_tree(rng, 60)]
    steps = steps_of(tl.align(*trees))
    whole, folded = (list(alignment_rows(trees, steps, fold=fold)) for fold in (False, True))
    for side, tree in enumerate(trees):
        cells = [row.cells[side] for row in whole if row.cells[side].label is not None]
        assert [cell.label for cell in cells] == list(tree.labels)
        assert [cell.skipped + len(cell.guides) for cell in cells] == tree.depths.tolist()
    assert all(row in folded for row in whole if row.step.kind != "keep")
    assert sum(1 if row.step else int(row.note.split()[0]) for row in folded) == len(steps)


@pytest.mark.parametrize(
    "text",
    [
        "(a " * 3000 + "{}" + ")" * 3000,
        "(a " + "b " * 3000 + "{})",
        "(a " + "x" * 10**5 + "{}" + "x" * 10**5 + ")",
    ],
    ids=["deep", "wide", "long label"],
)
def test_huge_trees_give_small_pictures_that_show_the_edit(text):
    a, b = (tl.Tree.parse(text.format(word)) for word in ("old", "new"))
    found = tl.Alignment(a, b, 1.0, [(node, node) for node in range(a.size)], tl.Costs())
    lines = [click.unstyle(line) for line in diff_lines(found, names="AB", width=120)]
    assert len(lines) < 15
    assert max(map(len, lines)) <= 120
    assert any(line[0] == "~" and "old" in line and "new" in line for line in lines if line)
    for picture in (found._repr_svg_(), a._repr_svg_()):
        root = ElementTree.fromstring(picture)
        assert max(int(root.get("width")), int(root.get("height"))) < 1100


def test_a_picture_counts_the_edits_that_it_leaves_out():
    assert "351 more edits" in tl.align("(a)", "(a " + "b " * 500 + ")")._repr_svg_()


def test_piano_rolls_draw_every_note_and_colour_the_edits():
    notes = [(at, 1, pitch) for at, pitch in enumerate([60, 62, 64, 65, 67, 69, 71])]
    played = tl.music.Melody(notes).transpose(3)
    longer = tl.music.Melody([*notes, (7, 1, 72)])
    encoding = tl.music.NoteEncoding()
    found = tl.align(encoding.tree(played), encoding.tree(longer), costs=encoding.costs())
    root = ElementTree.fromstring(melodies_svg(found, [played, longer], names=["<a>", "b"]))
    assert len(of_class(root, "note")) == 15
    edited = [each for each in of_class(root, "step") if "keep" not in each.get("class")]
    assert [each.find(f"{SVG}title").text for each in edited] == ["insert C5 (cost 1)"]
    assert (
        len(of_class(ElementTree.fromstring(melody_svg(tl.music.Melody(notes[:1]))), "note")) == 1
    )
