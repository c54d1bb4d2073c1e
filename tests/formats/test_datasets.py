import random
import shutil

import pytest
from awkward import damaged

from tedlearn import TedlearnError, Tree, load_dataset, read

CSV = 'id,label,group,tree\n01,x,g,"(a , ;)"\n02,NA,h,(b)\n'


@pytest.mark.parametrize(
    "text",
    [
        CSV,
        'sep=;\nID;Label;Group;Tree;;\n01;x;g;"(a , ;)";;\n;;;;;\n02;NA;h;(b);;\n',
        "Tree\n\n tree \tid\tlabel\tgroup\r(a , ;)\t01\t x\tg\r\r(b)\t02\tNA\th",
        'note\tid\tlabel\tgroup\ttree\n"Hi\t01\tx\tg\t(a , ;)\n\t02\tNA\th\t(b)',
        'note\tid\tlabel\tgroup\ttree\n"Hi\t01\tx\tg\t(a , ;)\nbye"\t02\tNA\th\t(b)',
        'id\tlabel\tgroup\ttree\n01\tx\tg\t"(a\n\t, ;)"\n02\tNA\th\t(b)',
        CSV.replace("tree", 'tree,"my\nnotes"'),
        pytest.param(
            CSV.replace("tree", "tree" + ",feature" * 20_000).replace("(b)", "(b)" + ",1" * 20_000),
            id="wide",
        ),
        'id, label, group, tree\n01, x, g, "(a\n , ;)"\nid,label,group,tree\n02, NA, h, (b)',
    ],
)
def test_tables_as_people_save_them(save, text):
    data = load_dataset(save("a.csv", text))
    assert data.trees == [Tree.parse("(a , ;)"), Tree("b")]
    assert (data.ids, list(data.y), list(data.groups)) == (["01", "02"], ["x", "NA"], ["g", "h"])
    assert data.melodies is None


def test_named_columns(save):
    path = save("a.tsv", "parse\tkind\twho\n(a)\tx\tme\n")
    data = load_dataset(path, tree_column="parse", label_column="kind", group_column="who")
    assert (data.ids, list(data.y), list(data.groups)) == (["a"], ["x"], ["me"])
    assert load_dataset(path, tree_column="parse", label_column="kind").groups is None
    with pytest.raises(TedlearnError, match="no 'singer' column"):
        load_dataset(path, tree_column="parse", label_column="kind", group_column="singer")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("label,tree\n", "no rows"),
        ("kind,tree\nx,(a)", "line 1: there is no 'label' column; the header has 'kind', 'tree'"),
        ("label,parse\nx,(a)", "no 'tree' column"),
        ("label,Label,tree\nx,y,(a)", "2 columns are named"),
        ("label,tree\nx,(a)\n\n,(b)", "line 4: the 'label' cell is empty"),
        ("label,tree,group\nx,(a),g\ny,(b),", "line 3: the 'group' cell is empty"),
        ("label,tree\nx,(a , b)", "line 2: 3 cells"),
        ('label,tree\nx,"(a)\ny,(b)', "line 2: a quoted cell"),
        ('label,tree\nx,"((a,b),c)"', "line 2.*end a Newick tree with ';'"),
        ("label,tree\nx,#N/A", "line 2.*not a tree"),
        ("label,file\nx,gone.ptb", "line 2.*no such file"),
        ("label,file\nx,a.csv", "line 2.*not a tree"),
    ],
)
def test_bad_tables(save, text, message):
    with pytest.raises(TedlearnError, match=f"a.csv: .*{message}"):
        load_dataset(save("a.csv", text))


def test_damaged_tables_raise_only_our_error(save):
    rng = random.Random(0)
    for _ in range(1000):
        try:
            data = load_dataset(save("a.csv", damaged(rng, CSV)))
        except TedlearnError as error:
            assert "a.csv" in str(error)
        else:
            assert len(data.trees) == len(data.y) == len(data.ids)


def test_a_table_of_files(save):
    save("code/one.py", "x")
    data = load_dataset(save("a.csv", "file,label\ncode\\one.py,x"))
    assert (data.ids, data.trees[0].label) == (["one"], "Module")


def test_class_folders_and_their_groups(save, tmp_path):
    save("x/one.ptb", "(a) (b)")
    save("y/deeper/two.ptb", "(c)")
    table = save("groups.csv", "id;singer\none;g\ntwo.ptb;h")
    data = load_dataset(tmp_path, groups=table, group_column="singer")
    assert (data.ids, list(data.y)) == (["one:1", "one:2", "two"], ["x", "x", "y"])
    assert list(data.groups) == ["g", "g", "h"]
    assert list(load_dataset(tmp_path, groups={"x/one": 1, "two": 2}).groups) == ["1", "1", "2"]
    assert list(load_dataset(tmp_path, groups=lambda name: name[0]).groups) == ["o", "o", "t"]
    with pytest.raises(TedlearnError, match="leave out 1 of the 3 ids, such as 'two'"):
        load_dataset(tmp_path, groups={"one": 1})
    with pytest.raises(TedlearnError, match="no subfolder"):
        load_dataset(tmp_path / "x")
    save("stray.ptb", "(d)")
    with pytest.raises(TedlearnError, match=r"'stray\.ptb' has no class"):
        load_dataset(tmp_path)


def test_no_class_or_file_is_dropped_in_silence(save, tmp_path):
    for name in ["license/a.txt", "readme/b.txt", "loose.txt"]:
        save(name, "(a)")
    with pytest.warns(UserWarning, match=r"no class's folder: .*loose\.txt"):
        assert list(load_dataset(tmp_path).y) == ["license", "readme"]


def test_splits_do_not_pass_for_classes(save, tmp_path):
    for name in ["train/x/a.ptb", "train/y/b.ptb", "test/x/c.ptb"]:
        save(name, "(a)")
    with pytest.raises(TedlearnError, match="splits, not classes"):
        load_dataset(tmp_path)
    assert list(load_dataset(tmp_path / "train").y) == ["x", "y"]


def test_names_that_differ_in_case_alone_are_pointed_out(save):
    with pytest.warns(UserWarning, match="'Ann' and 'ann' count as different groups"):
        load_dataset(save("a.csv", "label,group,tree\nx,Ann,(a)\ny,ann,(b)"))


def test_melody_folders(shared_data, tmp_path):
    melodies = shared_data / "melodies"
    for name in ["0003_0001", "0027_0001"]:
        shutil.copytree(melodies / "hummed" / name, tmp_path / name)
    data = load_dataset(tmp_path, groups=melodies / "hummed.csv")
    assert [melody.id for melody in data.melodies] == data.ids
    assert [f"{group}_{y}" for group, y in zip(data.groups, data.y, strict=True)] == [
        name[:13] for name in data.ids
    ]
    assert read(tmp_path) == data.trees


def test_musicxml_is_music_unless_xml_is_asked_for(save):
    pytest.importorskip("music21")
    note = "<note><pitch><step>C</step><octave>4</octave></pitch><duration>1</duration></note>"
    path = save(
        "x/a.xml",
        '<score-partwise><part-list><score-part id="P"><part-name>Voice</part-name></score-part>'
        '</part-list><part id="P"><measure><attributes><divisions>1</divisions></attributes>'
        f"{note * 4}</measure></part></score-partwise>",
    )
    assert len(load_dataset(path.parents[1], part="Voice").melodies) == 1
    assert read(path, format="xml")[0].label == "score-partwise"
    with pytest.raises(TedlearnError, match="no part 'Tuba'"):
        read(path, part="Tuba")
