import gzip
import json
import random

import pytest
from awkward import damaged

from tedlearn import TedlearnError, Tree, read
from tedlearn.formats import source
from tedlearn.formats.files import read_items


def conllu(*words):
    return "".join(f"{n}\t{form}\t_\tX\t_\t_\t{head}\tdep\t_\t_\n" for n, form, head in words)


SENTENCE = conllu(("1-2", "del", "_"), (1, "de", 2), (2, "el", 0), (2.1, "gap", "_"))
SAMPLES = {
    "a.mrg": ("*x* notice *x*\n( (S\n  (NP she)\n) )\n(S x)", ["(S (NP she))", "(S x)"]),
    "a.txt": ("{a{b}}\n{c}\n", ["(a b)", "(c)"]),
    "a.tre": (
        "# by me\n[&R] (a:1e-2,('b ''c',d_e)f[x]);\n(,);",
        [r"(\e a (f b\ 'c d_e))", r"(\e \e \e)"],
    ),
    "a.conllu": (SENTENCE + "\n" + conllu((1, "a", 0), (2, "b", 0)), ["(el de)", r"(\e a b)"]),
    "a.XML": ('<a k="v">\n <b>é</b>\n</a>', ["(a (@k v) (b é))"]),
    "a.html": ("<p>é<br>\n<p>b", ["(html (body (p é br) (p b)))"]),
    "a.json": ('{"b": [1, "1", null],\n"a": {}}', ['({} (b ([] 1 "1" null)) (a {}))']),
    "a.jsonl": ('[1]\n\n{"name": "a", "children": [{"name": "b"}]}', ["([] 1)", "(a b)"]),
    "a.py": ("import os\n", ["(Module (Import (alias os)))"]),
    "a.csv": ('id,tree\n1,"(a , b)"\n2,"(b,c)a;"\n', ["(a , b)", "(a b c)"]),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_each_format_however_it_is_saved(save, name):
    text, expected = SAMPLES[name]
    for path in [
        save(name, text),
        save("windows/" + name, "\ufeff" + text.replace("\n", "\r\n")),
        save(name + ".gz", gzip.compress(text.encode())),
    ]:
        assert list(map(str, read(path))) == expected


@pytest.mark.parametrize("name", SAMPLES)
def test_damaged_files_give_valid_trees_or_our_error(save, name):
    rng = random.Random(0)
    for _ in range(400):
        try:
            trees = read(save(name, damaged(rng, SAMPLES[name][0])))
        except TedlearnError as error:
            assert name in str(error)
        else:
            assert trees == [Tree.from_preorder(tree.labels, tree.sizes) for tree in trees]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.ptb", " \n", "empty"),
        ("a.ptb", "(a b)\n(c (d)\n(e)", "line 2, column 1: unbalanced"),
        ("a.ptb", b"(a)\n(\xe9)", "line 2: this is not UTF-8"),
        ("a.ptb.gz", gzip.compress(b"(a)")[:-9], "gzip data is damaged"),
        ("a.nwk", "(a,b);\n(a,(b,c);", "line 2, column 1: unbalanced"),
        ("a.tre", "((a,b),c)", "may be Newick"),
        ("a.html", b"<p>\n\xe9", "line 2: this is not UTF-8"),
        ("a.nwk", "(a:x,b);", "branch length"),
        ("a.nwk", "('a,b);", "quote is never closed"),
        ("a.nwk", "(a b c)", "must end with ';'"),
        ("a.conllu", conllu((1, "a", 0), (2, "b", 3)), "line 2: the head '3'"),
        ("a.conllu", conllu((1, "a", 2), (2, "b", 1)), "line 1: .*cycle"),
        ("a.conllu", conllu((1, "a", 0), (1, "b", 0)), "line 2: expected word 2"),
        ("a.xml", "<a>\n<b></a>", "line 2.*mismatched tag"),
        ("a.json", "[1]\n[2]", "line 2.*jsonl"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.jsonl", "1\n{", "line 2"),
        ("a.py", "x = 1\ndef", "line 2: not valid Python"),
        ("a.tsv", "id\ttree\n1\t(a\n", "line 2, in the 'tree' cell.*unbalanced"),
        ("a.dat", "hello", "name the format"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_errors_name_the_file_line_and_cause(save, name, content, message):
    with pytest.raises(TedlearnError, match=f"{name}: .*{message}"):
        read(save(name, content))


def test_node_labels(save):
    for name, choice, expected in [
        ("a.conllu", "upos+deprel", "(X/dep X/dep)"),
        ("a.XML", "tag", "(a b)"),
        ("a.py", "type", "(Module (Import alias))"),
    ]:
        assert str(read(save(name, SAMPLES[name][0]), node_label=choice)[0]) == expected


def test_sorted_children(save):
    one, other = read(save("a.nwk", "((a,b),(c,d));((d,c),(b,a));"), sort_children=True)
    assert one == other
    [tree] = read(save("a.json", '{"b": [2, 1], "a": 0}'), sort_children=True)
    assert str(tree) == "({} (a 0) (b ([] 2 1)))"


def test_html_keeps_its_accents_and_its_end(save):
    [tree] = read(save("a.html", '<script charset="utf-8"></script><p>é</p></html><p>after'))
    assert {"é", "after"} <= set(tree.labels)


def test_xml_loads_no_external_entity(save):
    other = save("other.txt", "content")
    path = save("a.xml", f'<!DOCTYPE a [<!ENTITY e SYSTEM "{other.as_uri()}">]><a>&e;</a>')
    with pytest.raises(TedlearnError, match="never loaded"):
        read(path)


def test_deep_markup_is_never_cut_short(save):
    assert read(save("a.xml", "<a>" * 100_000 + "</a>" * 100_000))[0].size == 100_000
    assert read(save("a.html", "<div>" * 1000))[0].size == 1002
    with pytest.raises(TedlearnError, match="nested too deeply"):
        read(save("a.html", "<div>" * 5000))


def test_the_size_limit_counts_unzipped_bytes(save, monkeypatch):
    monkeypatch.setattr(source, "MAX_FILE_BYTES", 1000)
    with pytest.raises(TedlearnError, match="split it"):
        read(save("a.ptb.gz", gzip.compress(b"(a)" * 1000)))


def test_a_folder_gives_ids_and_names_what_it_skips(save, tmp_path):
    save("one.ptb", "(a)")
    save("sub/two.unknown", "(b) (c)")
    save("three.conllu", "# sent_id = s1\n" + SENTENCE)
    for name in [".DS_Store", "README.md", "photo.png"]:
        save(name, "no trees")
    with pytest.warns(UserWarning, match=r"another kind: [^,]*photo.png$"):
        assert read_items(tmp_path).ids == ["one", "two:1", "two:2", "s1"]


def test_files_from_other_projects(shared_data):
    folder = shared_data / "formats"
    for name in ["biopython_int_node_labels.nwk", *(path.name for path in folder.glob("dendro*"))]:
        [tree], text = read(folder / name), (folder / name).read_text()
        assert tree.size == 1 + text.count("(") + text.count(",")
    assert "Ginkgo" in read(folder / "biopython_int_node_labels.nwk")[0].labels
    assert read(folder / "biopython_ByteOrderMarkFile.nwk") == [Tree.parse("{{中}{{国}{话}}}")]
    with pytest.raises(TedlearnError, match=r"line 1.*'80'"):
        read(folder / "biopython_test.new")
    lines = (folder / "ewt_sample.conllu").read_text().splitlines()
    words = [line.split("\t")[1] for line in lines if line.partition("\t")[0].isdigit()]
    labels = [label for tree in read(folder / "ewt_sample.conllu") for label in tree.labels]
    assert sorted(labels) == sorted(words)
    for case in json.loads((folder / "apted_correctness_test_cases.json").read_text()):
        assert Tree.parse(case["t1"]).size == case["t1"].count("{")


def test_a_name_may_start_with_a_tilde(save, tmp_path, monkeypatch):
    save("~old.ptb", "(a b)")
    monkeypatch.chdir(tmp_path)
    assert read("~old.ptb") == [Tree.parse("(a b)")]
    with pytest.raises(TedlearnError, match="no such file"):
        read("~missing.ptb")


def test_json_under_another_name_does_not_pass_for_braces(save):
    path = save("a.txt", '{"a": {"b": 1}}')
    with pytest.raises(TedlearnError, match=r"a\.txt: this may be JSON"):
        read(path)
    assert read(path, format="json") == [Tree.parse("({} (a ({} (b 1))))")]
    assert read(save("b.txt", '{"a"{b}}')) == [Tree.parse('("a" b)')]
