"""The reports in coverage_reports/ were written by coverage.py, c8, JaCoCo and `go test`, on tiny programs
laid out as in PATHS."""

import gzip
import json
import random
import sqlite3
from pathlib import Path

import pytest

from sdp_hook.errors import SdpError
from sdp_hook.sources.coverage import find_reports, is_report, read_coverage, reading, xml_reports

REPORTS = Path(__file__).with_name("coverage_reports")
CORE, APP = (f"{module}/src/main/java/com/example/{module}/Rate.java" for module in ("core", "app"))
PYTHON = {
    "src/billing/__init__.py": {},
    "src/billing/utils.py": {2: True, 3: False},
    "src/shop/__init__.py": {},
    "src/shop/basket.py": {1: True, 2: True, 3: False, 4: True},
    "src/shop/utils.py": {1: True, 2: True},
    "tests/test_basket.py": {1: True, 2: True, 4: True},
}
JAVASCRIPT = {"web/src/price.js": {1: True, 2: True, 3: False, 4: False, 5: True, 6: True}}
EXPECTED = {
    "coverage-py.xml": PYTHON,
    "coverage-py.lcov": PYTHON,
    # It calls both packages' files utils.py.
    "coverage-py-two-roots.xml": {"src/shop/basket.py": PYTHON["src/shop/basket.py"]},
    "c8.lcov": JAVASCRIPT,
    "c8.xml": JAVASCRIPT,
    "c8-clover.xml": JAVASCRIPT,
    "jacoco.xml": {CORE: {3: False, 5: True, 6: False, 8: True}, APP: {3: False, 5: True, 6: True, 8: False}},
    "go.out": {"service/price/price.go": {3: True, 4: True, 5: False, 6: False, 7: True}},
    "go-nested.out": {"service/tools/price.go": {3: True, 4: True, 5: True, 6: True, 7: False}},
}
PATHS = [*{path for files in EXPECTED.values() for path in files}, "utils.py", "price.go", "web/test.js"]
MODULES = {
    "service/go.mod": "module example.com/shop/v2\n",
    "service/tools/go.mod": "module example.com/tools\n",
}


@pytest.fixture
def root(tmp_path):
    return tmp_path / "checkout"


@pytest.fixture
def read(root):
    def read(content, paths=PATHS, at="report", files=MODULES):
        for name, held in {**files, at: content}.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(held if isinstance(held, bytes) else held.encode())
        found = sorted(read_coverage([root / at], root, paths).items())
        return {path: dict(item for each in said for item in each.lines.items()) for path, said in found}

    return read


def lcov(names):
    """The n-th file has only line n, which shows whose coverage a file was given."""
    return "".join(f"SF:{name}\nDA:{n},1\nend_of_record\n" for n, name in enumerate(names, 1))


def go_profile(names):
    return "mode: set\n" + "".join(f"{name}:{n}.2,{n}.9 1 1\n" for n, name in enumerate(names, 1))


def cobertura(names, sources):
    classes = (
        f'<class filename="{name}"><lines><line number="{n}" hits="1"/></lines></class>'
        for n, name in enumerate(names, 1)
    )
    roots = "".join(f"<source>{source}</source>" for source in sources)
    return f"<coverage><sources>{roots}</sources><packages>{''.join(classes)}</packages></coverage>"


def jacoco(name, title="all"):
    package, _, file = name.rpartition("/")
    source = f'<sourcefile name="{file}"><line nr="1" mi="0" ci="1"/></sourcefile>'
    return f'<report name="{title}"><package name="{package}">{source}</package></report>'


def llvm(segments):
    files = [{"filename": "/ci/shop/a.swift", "segments": segments}]
    return json.dumps({"data": [{"files": files}], "type": "llvm.coverage.json.export"})


def owners(coverage):
    return " ".join(f"{path}={'+'.join(map(str, lines))}" for path, lines in coverage.items())


@pytest.mark.parametrize("name", EXPECTED)
def test_real_reports_are_read_however_they_are_saved(read, root, name):
    text = (REPORTS / name).read_text()
    windows = "\r\n" + text.replace("\n", "\r\n")
    for content in (text, text.strip(), windows.encode("utf-8-sig"), windows.encode("utf-16")):
        assert read(content) == EXPECTED[name]
        assert is_report(root / "report")


def test_a_pattern_stands_for_every_report_that_it_matches(tmp_path):
    root = tmp_path / "shop [old]"
    reports = [root / "results" / run / "lcov.info" for run in (".1a", "2b")]
    for report in reports:
        report.parent.mkdir(parents=True)
        report.write_text(lcov(["a.py"]))
    for pattern in ("results/*/lcov.info", "**/*.info"):
        said = read_coverage([root / pattern, reports[0]], root, ["a.py"])["a.py"]
        assert [each.report for each in said] == reports
    absent = [root / "*.xml", root / "a**b"]
    assert find_reports([*absent, reports[1]]) == (reports[1:], absent)


def test_only_reports_are_taken_for_reports(tmp_path):
    others = {"a.py": "mode = 1", "pom.xml": "<project/>", "package.json": '{"scripts": {"coverage": "c8"}}'}
    for name, text in others.items():
        (tmp_path / name).write_text(text)
    assert not any(is_report(tmp_path / name) for name in [*others, ".", "absent"])


def test_clover_counts_methods_statements_and_conditions(read):
    lines = """<line num="1" type="method" count="1"/><line num="2" type="stmt" count="0"/>
        <line num="3" type="cond" truecount="0" falsecount="2"/><line num="4" type="method" count="0"/>"""
    report = (
        f'<coverage><project><package><file name="/ci/A.php">{lines}</file></package></project></coverage>'
    )
    assert read(report, ["A.php"]) == {"A.php": {1: True, 2: False, 3: True, 4: False}}


def test_opencover_names_a_file_by_the_point_or_else_by_its_method(read):
    report = """<CoverageSession><Modules><Module>
        <Files><File uid="1" fullPath="C:/ci/A.cs"/><File uid="2" fullPath="C:/ci/B.cs"/></Files>
        <Method><FileRef uid="1"/><SequencePoint vc="1" sl="3"/><SequencePoint vc="0" sl="4" fileid="2"/>
        <SequencePoint vc="0" sl="16707566"/><BranchPoint vc="0" sl="9"/></Method>
        </Module></Modules></CoverageSession>"""
    assert read(report, ["A.cs", "B.cs"]) == {"A.cs": {3: True}, "B.cs": {4: False}}


@pytest.mark.parametrize(
    "document",
    [
        {"RSpec": {"coverage": {"/ci/a.rb": {"lines": [2, None, 0], "branches": {}}}, "timestamp": 1}},
        {"RSpec": {"coverage": {"/ci/a.rb": [2, None, 0]}}},
        {"meta": {"simplecov_version": "0.22.0"}, "coverage": {"/ci/a.rb": {"lines": [2, "ignored", 0]}}},
    ],
)
def test_simplecov_in_each_of_its_forms(read, root, document):
    assert read(json.dumps(document, indent=2), ["a.rb"]) == {"a.rb": {1: True, 3: False}}
    assert is_report(root / "report")


def test_llvm_segments_become_lines(read, root):
    segments = [
        [1, 9, 2, True, True, False],  # a function that ran
        [2, 8, 0, True, True, False],  # holds a branch that did not,
        [4, 2, 2, True, False, False],
        [5, 1, 0, False, True, False],  # and a line that was not compiled.
        [5, 9, 2, True, False, False],
        [6, 2, 0, False, False, False],
        [8, 9, 0, True, True, False],
        [8, 20, 0, False, False, False],
    ]
    expected = {1: True, 2: True, 3: False, 4: False, 6: True, 8: False}
    assert read(llvm(segments), ["shop/a.swift"]) == {"shop/a.swift": expected}
    assert is_report(root / "report")


def test_a_doctype_may_end_in_empty_brackets(read):
    text = (REPORTS / "jacoco.xml").read_text().replace('report.dtd"', 'report.dtd"[]')
    assert read(text) == EXPECTED["jacoco.xml"]


def test_odd_counts_and_repeated_records(read):
    first = "TN:a\nSF:a.c\nVER:1\nDA:0,1\nDA:1,1.5e+10\nDA:2,-7\nDA:3,0,c2hh+/==\nDA:4,0\nend_of_record\n"
    second = "TN:b\nSF:a.c\nDA:1,0\nDA:4,1\nend_of_record\n"
    assert read(first + second, ["a.c"]) == {"a.c": {1: True, 2: True, 3: False, 4: True}}


def test_go_blocks_that_repeat_are_empty_or_end_before_a_line(read):
    blocks = "m/a.go:1.5,2.9 1 1\nm/a.go:4.2,5.1 1 0\nm/a.go:7.2,8.2 0 0\nmode: set\nm/a.go:1.5,2.9 1 0\n"
    found = read("mode: set\n" + blocks, ["a.go"], files={"go.mod": "module m"})
    assert found == {"a.go": {1: True, 2: True, 4: False}}


@pytest.mark.parametrize(
    ("names", "paths", "expected"),
    [
        ("./a.py b/../c.py", "a.py c.py", "a.py=1 c.py=2"),
        ("utils.py", "utils.py shop/utils.py", "utils.py=1"),
        ("utils.py", "shop/utils.py", "shop/utils.py=1"),
        ("utils.py cart.py", "utils.py shop/utils.py shop/cart.py", "shop/cart.py=2 shop/utils.py=1"),
        ("/ci/shop/utils.py", "utils.py shop/utils.py bill/utils.py", "shop/utils.py=1"),
        ("/w/x/utils.py /w/x/x/utils.py", "utils.py x/utils.py", "utils.py=1 x/utils.py=2"),
        ("/app/shop/cart.py", "src/shop/cart.py", "src/shop/cart.py=1"),
        ("checkout/src/a.c", "src/a.c", "src/a.c=1"),
        ("../src/a.c", "src/a.c", "src/a.c=1"),
        ("src/a.js ../lib/b.js", "web/src/a.js lib/b.js", "lib/b.js=2 web/src/a.js=1"),
        (r"D:\a\Src\a.cs d:\a\src\B.CS", "src/A.cs src/B.cs", "src/A.cs=1 src/B.cs=2"),
        (r"src\a.cs", "src/a.cs", "src/a.cs=1"),
        (r"\\host\share\src\a.cs", "src/a.cs", "src/a.cs=1"),
        ("file:///ci/src/%C3%A9.js", "src/é.js", "src/é.js=1"),
        (
            "https://raw.githubusercontent.com/o/r/1a2b/src/%C3%A9/A.cs",
            "src/é/A.cs",
            "src/é/A.cs=1",
        ),
        (
            "https://dev.azure.com/o/_apis/git/items?version=1a2b&path=/src/A.cs",
            "src/A.cs A.cs",
            "src/A.cs=1",
        ),
        ("https://git.example.com/projects/o/raw/src/A.cs?at=1a2b", "src/A.cs", "src/A.cs=1"),
        ("/_/src/A.cs", "src/A.cs", "src/A.cs=1"),
        (r"/ci/shop/cart.py C:\ci\shop\cart.py", "shop/cart.py", "shop/cart.py=1+2"),
        ("ROOT/shop/utils.py ROOT/build/shop/utils.py", "utils.py shop/utils.py", "shop/utils.py=1"),
        # Namesakes get nothing.
        ("/ci/a.py /ci/gone/utils.py", "a.py utils.py shop/utils.py", "a.py=1"),
        ("/ci/src/a.py /opt/other/utils.py", "src/a.py utils.py", "src/a.py=1"),
        ("/ci/shop/cart.py /ci/build/lib/shop/cart.py", "shop/cart.py", "shop/cart.py=1"),
        ("/ci/a.py /env/site-packages/shop/cart.py", "a.py shop/cart.py", "a.py=1"),
        ("a.js node_modules/x/b.js dist/shop/cart.js", "a.js b.js shop/cart.js", "a.js=1"),
        ("/ci/node_modules/x/b.js", "b.js node_modules/x/b.js", "node_modules/x/b.js=1"),
        ("src/a.py A.py", "src/a.py a.py", "src/a.py=1"),
        # Two packages' reports, joined.
        (
            "cart/a.js index.js user/b.js index.js",
            "web/cart/a.js web/index.js admin/user/b.js admin/index.js",
            "admin/user/b.js=3 web/cart/a.js=1",
        ),
    ],
)
def test_paths_are_matched(read, root, names, paths, expected):
    names = [name.replace("ROOT", str(root)) for name in names.split()]
    assert owners(read(lcov(names), paths.split())) == expected


@pytest.mark.parametrize(
    ("names", "paths"),
    [
        ("utils.py", "shop/utils.py bill/utils.py"),
        ("other/utils.py", "utils.py shop/utils.py"),
        ("/ci/other/utils.py /ci/other/__init__.py", "shop/utils.py shop/__init__.py"),
        ("/env/site-packages/shop/cart.py", "shop/cart.py cart.py"),
        ("/ci/node_modules/x/src/index.js", "src/index.js"),
        ("/build/shop/shop/utils.py", "utils.py shop/utils.py"),
        ("/build/checkout/utils.py", "utils.py checkout/utils.py"),
        ("setup.py x/a.py x/b.py x/c.py x/d.py", "setup.py shop/a.py"),
        (r"C:\ci\a.cs", "a.cs A.cs"),
    ],
)
def test_a_report_of_namesakes_matches_nothing(read, names, paths):
    with pytest.raises(SdpError, match="matches no source file"):
        read(lcov(names.split()), paths.split())


def test_another_projects_report_is_refused_although_a_file_or_two_fit(read):
    ours, theirs = (
        [f"{package}/m{n}.py" for n in range(50)] + ["docs/conf.py"] for package in ("shop", "bank")
    )
    with pytest.raises(SdpError, match="matches no source file"):
        read(lcov(theirs), ours)


@pytest.mark.parametrize("name", ["src/index.js", "/app/src/index.js"])
def test_a_report_inside_a_package_is_about_that_package(read, name):
    paths = [f"packages/p{n}/src/index.js" for n in range(40)]
    assert owners(read(lcov([name]), paths, "packages/p7/coverage/lcov.info")) == f"{paths[7]}=1"


@pytest.mark.parametrize("seed", range(40))
def test_no_file_gets_anothers_lines(read, seed):
    draw = random.Random(seed)
    folders, files = ["shop", "bill", "src", "core"], ["utils.py", "__init__.py", "cart.py", "tax.py"]
    paths = sorted(
        {"/".join([*draw.choices(folders, k=draw.randrange(4)), draw.choice(files)]) for _ in range(60)}
    )
    start = draw.choice(["", "shop/"])
    measured = [path for path in paths if path.startswith(start)]
    prefix = draw.choice(["", "/build/shop/shop/" + start, "C:/src/" + start, "/app/"])
    names = [prefix + path.removeprefix(start) for path in measured]
    names += [f"/env/site-packages/{path}" for path in paths]
    found = read(lcov(names), paths, start + "lcov.info")
    assert found == {path: {n: True} for n, path in enumerate(measured, 1)}


@pytest.mark.parametrize(
    ("sources", "name", "expected"),
    [
        (["/ci/src/shop"], "utils.py", "src/shop/utils.py=1"),
        (["src/billing"], "utils.py", "src/billing/utils.py=1"),
        (["/ci/tests", "/ci/src"], "shop/utils.py", "src/shop/utils.py=1"),
        (["C:\\"], r"ci\src\shop\utils.py", "src/shop/utils.py=1"),
        (["/"], "ci/src/shop/utils.py", "src/shop/utils.py=1"),
        ([""], "utils.py", "utils.py=1"),
        (["."], "/ci/src/shop/utils.py", "src/shop/utils.py=1"),
    ],
)
def test_cobertura_names_start_from_a_source_root(read, sources, name, expected):
    assert owners(read(cobertura([name], sources))) == expected


def test_a_name_that_a_dependency_under_another_root_shares_is_unmeasured(read):
    report = cobertura(["utils.py", "utils.py", "basket.py"], ["/ci/src/shop", "/env/site-packages/x"])
    assert owners(read(report)) == "src/shop/basket.py=3"


def test_go_files_are_named_by_their_module(read):
    files = {"go.mod": '// module old\nmodule "x.io/m" // ours\n', "v2/go.mod": "module x.io/m/v2\r\n"}
    names = ["x.io/m/a.go", "x.io/m/v2/a.go", "x.io/other/pay/card.go", "x.io/m/v3/pay/card.go"]
    assert (
        owners(read(go_profile(names), ["a.go", "v2/a.go", "pay/card.go"], files=files)) == "a.go=1 v2/a.go=2"
    )


@pytest.mark.parametrize("name", ["x.io/m/pay/a.go", "_/ci/pay/a.go", r"C:\ci\pay\a.go"])
def test_go_files_outside_any_module(read, name):
    assert owners(read(go_profile([name]), ["a.go", "pay/a.go"])) == "pay/a.go=1"


def test_a_class_in_two_modules_goes_by_the_reports_name_or_place(read):
    paths = [f"{module}/src/main/java/com/x/A.java" for module in ("core", "app")]
    assert list(read(jacoco("com/x/A.java", "app"), paths)) == paths[1:]
    assert list(read(jacoco("com/x/A.java"), paths, "core/target/jacoco.xml")) == paths[:1]
    with pytest.raises(SdpError, match=r"may be app/\S+ or core/"):
        read(jacoco("com/x/A.java"), paths)


@pytest.mark.parametrize(
    ("name", "expected"),
    [("com/x/in/A.kt", "flat/A.kt"), ("x/A.kt", "x/A.kt"), ("A.kt", "bare/A.kt"), ("p/q/A.scala", "A.scala")],
)
def test_jvm_files_are_named_by_the_package_that_they_declare(read, name, expected):
    files = {
        "flat/A.kt": '/*\npackage x\n*/\n@file:JvmName("B")\npackage com.x.`in`\n',
        "x/A.kt": "package x\nclass A",
        "com/x/A.kt": "package com.x;",
        "bare/A.kt": "class A",
        "A.scala": "package p\npackage q\npackage object r {}",
    }
    assert list(read(jacoco(name), list(files), files=files)) == [expected]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        (" \n", "is empty"),
        ("mode: set\n", "measures no lines"),
        ("<coverage><packages/></coverage>", "measures no lines"),
        ("SF:utils.py\nDA:1,1\n", "cut short"),
        ("mode: set\nm/a.go:3.2,4", "cut short"),
        ("SF:utils.py\nDA:1,x\nend_of_record\n", "damaged at line 2"),
        ("SF:a.py\nDA:1,1\nSF:utils.py\nend_of_record\n", "damaged at line 3"),
        ("TN:\nDA:1,1\n", "damaged at line 2"),
        ("mode: set\nm/a.go:9.1,3.1 1 1\n", "damaged at line 2"),
        ("mode: set\nm/a.go:1.1,999999999.2 1 1\n", "limit of 10,000,000 lines"),
        ("<coverage>\n<a></b></coverage>", "damaged at line 2"),
        (cobertura(["utils.py"], []).replace('hits="1"', ""), "no 'hits' attribute"),
        (cobertura(["utils.py"], []).replace('hits="1"', 'hits="x"'), "expected a number"),
        ("<coverage>" + "<a>" * 200, "nests deeper"),
        ('<!DOCTYPE coverage [<!ENTITY a "aa">]><coverage>&a;</coverage>', "declares entities"),
        ('<!DOCTYPE coverage [<!ATTLIST line hits CDATA "1">]><coverage/>', "declares entities or defaults"),
        ('{"RSpec": {"coverage": {"a.rb": {"lines": [1, nu', "cut short"),
        ('{"RSpec": {"coverage": {"a.rb": {"lines": [1,, 2]}}}}', "damaged at line 1"),
        ('{"RSpec": {"coverage": {"a.rb": 3}}}', "not laid out"),
        ("[" * 100_000, "damaged"),
        (llvm([[1, 1, "many", True, True]]), "not laid out"),
        (llvm([[999_999_999, 1, 1, True, True]]), "limit of 10,000,000 lines"),
        ("<!DOCTYPE html>\n<html lang=en>", "an HTML page"),
        ("<testsuites/>", "JUnit"),
        ('{"meta": {}}', "is JSON"),
        (gzip.compress(b"SF:a", mtime=0), "gzip"),
        (bytes(range(256)), "binary"),
        ("Name Stmts Miss", "no format that we know"),
        (lcov(["\x1b[2Jnone.py"]), r"its \\x1b\[2Jnone.py has no sure match"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_bad_report_is_refused_with_the_cause(read, content, cause):
    with pytest.raises(SdpError, match=f"^the coverage report .*report .*{cause}"):
        read(content)


@pytest.mark.parametrize("name", ["c8.lcov", "c8.xml", "c8-clover.xml", "jacoco.xml"])
def test_a_report_cut_anywhere_is_refused(read, name):
    text = (REPORTS / name).read_text().strip()
    for end in range(20, len(text), 23):
        with pytest.raises(SdpError, match="cut short"):
            read(text[:end])


def test_what_is_no_report_is_refused(tmp_path):
    database = sqlite3.connect(tmp_path / ".coverage")
    database.execute("create table file (path)")
    database.close()
    for name, cause in [
        (".coverage", "a .coverage database"),
        ("none", "does not exist"),
        (".", "regular file"),
    ]:
        with pytest.raises(SdpError, match=cause):
            read_coverage([REPORTS / "c8.lcov", tmp_path / name], tmp_path, PATHS)


def test_a_doctypes_file_is_never_read(read, root):
    text = (REPORTS / "jacoco.xml").read_text().replace("report.dtd", str(root / "report.dtd"))
    assert read(text, files={"report.dtd": "<!not a DTD"}) == EXPECTED["jacoco.xml"]


def test_sizes_are_limited(read, monkeypatch):
    monkeypatch.setattr(xml_reports, "MAX_TAG_BYTES", 0)
    with pytest.raises(SdpError, match="tag longer"):
        read(f'<coverage a="{"x" * 2_000_000}"/>')
    monkeypatch.setattr(reading, "MAX_REPORT_BYTES", 10)
    with pytest.raises(SdpError, match="larger than the limit"):
        read(lcov(["utils.py"]))
