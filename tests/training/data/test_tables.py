import lzma

import numpy as np
import pytest

from sdp_hook.errors import SdpError
from sdp_training.data import table_files
from sdp_training.data.tables import Table, read_table, without_duplicates

CLEAN = "file,loc,density,defective\ncafé.py,1200,0.25,yes\nb.py,15,,no\nc.py,33,-1.5,no\n"
SEMICOLONS = CLEAN.replace(",", ";")
ARFF = """% A comment
@RELATION 'our data'
@attribute 'file name' string
@attribute loc numeric
@ATTRIBUTE "density" real
@attribute Defective{Y,N}

@data
'a, it\\'s.py', 1200, 0.25, Y
% Another comment
b.py,15,?,N % and a third
c.py,33,-1.5,'N'
"""
SAME_TABLE = {
    "clean": CLEAN.encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "padded and ended by a separator": CLEAN.replace(",", " ; ").replace("\n", " ; \n"),
    "mixed separators in the header": SEMICOLONS.replace(";", ",", 1),
    "decimal commas": SEMICOLONS.replace("0.25", "0,25").replace("1.5", "1,5").replace("1200", "1.200"),
    "quoted decimal commas": CLEAN.replace("0.25", '"0,25"').replace("-1.5", '"-1,5"'),
    "thousands": CLEAN.replace("1200", '"1,200"'),
    "percent and exponent": CLEAN.replace("0.25", "25%").replace("1200", "1.2E+03"),
    "capitals": CLEAN.upper(),
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,,\n\n"),
    "title": "Bugs, by file\nExported,2024,,\n\n" + CLEAN,
    "Excel's separator line": "sep=;\n" + SEMICOLONS,
    "row numbers": "".join(f"{n or ''},{line}\n" for n, line in enumerate(CLEAN.splitlines())),
    "true and false": CLEAN.replace("yes", "TRUE").replace("no", "false"),
    "bug counts": CLEAN.replace("defective", "Bug count").replace("yes", "3").replace("no", "0"),
    "signed classes": CLEAN.replace("yes", "1").replace("no", "-1"),
    "a file named like a number": CLEAN.replace("b.py", "404"),
    "a line break in a cell": CLEAN.replace("b.py", '"b\n.py"'),
    "spelt-out gap": CLEAN.replace(",,", ",N/A,"),
    "ARFF": ARFF,
}
REFUSED = {
    "": "the file is empty",
    "loc,bug\n": "no rows under the header",
    "loc,kind\n1,a\n": "no header line with a label column .* --label",
    "1,2,buggy\n3,4,clean\n": "no header line",
    "loc,bug\n1,0\n2\n": "line 3 should have the header's 2 cells, not 1",
    "loc,bug\n1,0\n2,5,1\n": "line 3 should have the header's 2 cells, not 3",
    "loc,bug\n1,0\n\n12o,1\n3,0\n": "line 4, column loc: '12o' is not a number",
    "loc,bug\n1,0\n1e999,1\n": "line 3, column loc: '1e999' is not a number",
    "loc;bug\n1.200;0\n15;1\n": "line 2, column loc: '1.200' could be 1.2 or 1200",
    "loc;bug\n1.5;0\n2,5;1\n": "line 3, column loc: '2,5' has another decimal mark",
    "loc,bug\n1,yes\n2,maybe\n": "line 3, column bug: 'maybe' .* --positive",
    "loc,bug\n1,yes\n2,\n": "line 3, column bug: '' is no label",
    "loc,bug\n1,0\n2,0.4\n": "line 3, column bug: '0.4' is not a count",
    "loc,bug\n1,0\n2,1\n3,-1\n": "line 4, column bug: '-1' is not a count",
    "loc,bug\n1,1\n2,2\n": "marks every row as defective",
    "loc,bugs,label\n1,0,0\n2,1,1\n": "could be any of bugs, label",
    "loc,LOC,bug\n1,1,0\n2,2,1\n": "two columns are called LOC",
    "loc,,bug\n1,7,0\n2,8,1\n": "line 2, column 2: '7' has no name",
    "file,bug\na,0\nb,1\n": "no column but the label holds numbers",
    "file,loc,bug\na,1,0\nb,2,2\nAverage,1.5,1\n": "line 4 sums up the other rows",
    "loc,bug\n1,0\n2,1\n4,1\n7,2\n": "line 5 sums up the other rows",
    'file,loc,bug\n"a,1,0\n"b",2,1\nc,3,0\n': "line 2 opens a quote",
    "@attribute loc numeric\n@attribute bug {0,1}\n@data\n{0 5}\n": "line 4 is sparse ARFF",
    "@attribute loc numeric\n": "no @data line",
}


@pytest.fixture
def saved(tmp_path):
    def save(content, name="team.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.mark.parametrize("form", SAME_TABLE)
def test_every_way_of_saving_gives_the_same_table(saved, form):
    table = read_table(saved(SAME_TABLE[form]))
    assert [feature.lower() for feature in table.features] == ["loc", "density"]
    np.testing.assert_array_equal(table.rows, [[1200, 0.25], [15, np.nan], [33, -1.5]])
    assert table.labels.tolist() == [1, 0, 0]


@pytest.mark.parametrize(("content", "cause"), REFUSED.items())
def test_a_doubtful_table_is_refused_with_its_cause(saved, content, cause):
    with pytest.raises(SdpError, match=rf"team\.csv: .*{cause}"):
        read_table(saved(content))


def test_a_text_column_is_left_out_with_a_note(saved, capsys):
    read_table(saved(CLEAN))
    assert "left out, as text or empty: file" in capsys.readouterr().err


def test_options_match_names_and_values_in_any_case(saved):
    path = saved("Id,loc,tested,Out Come\n7,10,yes,Broke\n8,20,no,held\n")
    table = read_table(path, label="out_come", positive="BROKE", ignore=["ID"])
    assert table.features == ("loc", "tested")
    assert table.rows.tolist() == [[10, 1], [20, 0]]
    assert table.labels.tolist() == [1, 0]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"ignore": ["lines"]}, "no column lines to ignore; the columns are loc, bug"),
        ({"positive": "a"}, "line 4, column bug: 'c' is a third kind of label"),
    ],
)
def test_options_that_do_not_fit_are_refused(saved, options, cause):
    with pytest.raises(SdpError, match=cause):
        read_table(saved("loc,bug\n1,a\n2,b\n5,c\n"), **options)


def test_class_is_the_label_only_when_nothing_else_is(saved):
    assert read_table(saved("loc,class\n1,buggy\n2,clean\n")).labels.tolist() == [1, 0]
    assert read_table(saved("class,loc,bug\nA,1,0\nB,2,1\n")).labels.tolist() == [0, 1]


def test_xz_is_unpacked(saved):
    table = read_table(saved(lzma.compress(ARFF.encode()), "ant-1.7.arff.xz"))
    assert (table.name, table.rows.shape) == ("ant-1.7", (3, 2))


def test_a_cut_archive_is_refused(saved):
    with pytest.raises(SdpError, match="xz archive is damaged"):
        read_table(saved(lzma.compress(ARFF.encode())[:-30], "team.arff.xz"))


def test_a_binary_file_is_refused(saved):
    with pytest.raises(SdpError, match="not text"):
        read_table(saved(np.random.default_rng(0).bytes(4000), "team.xlsx"))


def test_the_size_limit_applies_after_unpacking(saved, monkeypatch):
    monkeypatch.setattr(table_files, "MAX_MEBIBYTES", 1)
    with pytest.raises(SdpError, match="limit of 1 MiB"):
        read_table(saved(lzma.compress(b"loc,bug\n" + b"1,0\n" * 2**18, preset=0), "team.csv.xz"))


def test_duplicates_merge_in_order_and_are_defective_if_any_is():
    rows = np.array([[5, np.nan], [1, 2], [5, np.nan], [1, 2], [5, 0]])
    merged = without_duplicates(Table("t", ("a", "b"), rows, np.array([0, 0, 1, 0, 0])))
    np.testing.assert_array_equal(merged.rows, [[5, np.nan], [1, 2], [5, 0]])
    assert merged.labels.tolist() == [1, 0, 0]
