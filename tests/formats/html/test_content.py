"""What the HTML report says, read in Chromium."""

import math
import random

import pytest

from formats.html.pages import (
    CONTRIBUTIONS,
    FILES,
    FIX,
    PATHS,
    PROJECT,
    boxes,
    chosen,
    finding,
    function,
    listed,
    report_of,
    rows,
    shap,
    texts,
)
from released import shop
from repos import report as json_report
from repos import scan
from sdp_hook.formats import html
from sdp_hook.formats.context import Context
from sdp_hook.formats.html.figures import risk_beside, threshold
from sdp_hook.report import (
    Cause,
    ChangeFacts,
    Comparison,
    Coverage,
    FixTest,
    LostTest,
    Metrics,
    Movement,
    PastFix,
    Place,
    Revert,
    Verdict,
)
from sdp_hook.report import Tests as ChangedTests
from sdp_hook.report import TestsToRun as ToRun
from sdp_hook.skipped import Skipped


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return shop.build(tmp_path_factory.mktemp("html") / "shop").path


def log_odds(page):
    return [float(text.replace("\N{MINUS SIGN}", "-")) for text in texts(page, "#panel .waterfall .log-odds")]


def figures(page):
    return [float(text.strip("<%")) / 100 for text in texts(page, "#items .rating b")]


def page_of(folder, *arguments):
    status, out, err = scan(folder, "--jobs", "1", "--format", "html", *arguments)
    assert status == 0, err
    return out


@pytest.mark.parametrize("arguments", [(), ("--staged",)])
def test_page_agrees_with_the_json_and_text_reports(folder, show, arguments):
    files = json_report(folder, *arguments)["files"][:50]
    text = " ".join(scan(folder, "--top", "99", *arguments).out.split()).lower().replace("(new, ", "(")
    page = show(page_of(folder, *arguments))
    assert listed(page) == [file["path"] for file in files]
    assert figures(page) == pytest.approx([file["risk"] for file in files], abs=0.01)
    for index, file in enumerate(files[:3]):
        page.locator("#items td.path").nth(index).click()
        assert log_odds(page)[-1] == pytest.approx(math.log(file["risk"] / (1 - file["risk"])), abs=0.02)
        named = [place["function"] for place in file["places"] if place["function"]]
        assert texts(page, ".places li code") == texts(page, ".functions code")[: len(named)] == named
        said = texts(page, ".places li:first-child")
        assert texts(page, ".reasons li") == [reason["text"] for reason in file["reasons"]]
        assert said
        assert [line for line in said if line.lower().replace("(new, ", "(") not in text] == []


def test_views_agree_with_the_json_report(folder, show):
    functions = json_report(folder, "--by", "function")["functions"][:50]
    page = show(page_of(folder, "--by", "function"))
    assert listed(page) == [f"{f['qualified_name']} {f['path']}:{f['start']}" for f in functions]
    assert figures(page) == pytest.approx([f["risk"] for f in functions], abs=0.01)

    folders = json_report(folder, "--by", "folder")["folders"]
    assert listed(show(page_of(folder, "--by", "folder"))) == [
        each["path"] if each["path"] != "." else "(top level)" for each in folders
    ]

    for by in ("file", "function", "folder"):
        arguments = "--compare", "HEAD~9", "--by", by
        moved = json_report(folder, *arguments)["comparison"]
        kinds = "rose", "fell", "appeared", "went"
        tones = [tone for tone in kinds for each in moved[tone] if each["driver"] == "change"]
        assert tones
        assert texts(show(page_of(folder, *arguments)), "#items .rating .muted") == tones[:50]


def test_top_keeps_the_whole_detail_of_what_it_lists(folder, show):
    (first, *_) = json_report(folder, "--by", "folder")["folders"]
    page = show(page_of(folder, "--by", "folder", "--top", "1"))
    page.locator("#panel [aria-expanded=false]").evaluate_all("all => all.forEach(e => e.click())")
    assert len(rows(page, ".own-files")) == first["files"] > 1
    for by, section in {"file": ".waterfall", "function": ".waterfall", "folder": ".own-files"}.items():
        page = show(page_of(folder, "--compare", "HEAD~9", "--by", by, "--top", "1"))
        for row in page.locator("#items tbody tr:not(:has(.went))").all():
            row.click()
            assert page.locator(f"#panel {section}").count() == 1


@pytest.mark.parametrize("view", [("--by", "folder"), ("--compare", "HEAD~9")])
def test_top_leaves_each_file_its_true_rank(folder, show, view):
    ranks = {file["path"]: rank for rank, file in enumerate(json_report(folder)["files"], 1)}
    page = show(page_of(folder, *view, "--top", "1"), address="#list=files")
    shown = [(path, int(rank)) for rank, path, *_ in rows(page, "#items")]
    assert shown == [(path, ranks[path]) for path, _ in shown]
    assert shown[-1][1] > len(shown)


def test_top_leaves_each_movement_its_true_rank(show):
    rose = [Movement(path, path, None, 0.1, 0.3, 9, 20) for path in PATHS]
    comparison = Comparison(
        "v1", "fedcba98", rose, [], [], [Movement("old.py", "old.py", None, 0.3, None, 9, 0)]
    )
    page = show(PROJECT._replace(comparison=comparison, view=PROJECT.view._replace(top=1)))
    assert texts(page, "td.rank") == ["1", "5"]


def test_a_base_on_a_clean_tree_is_not_called_uncommitted(repo, show):
    base = repo.commit("Add a", {"a.py": "a = 1\n"})
    repo.commit("Raise a", {"a.py": "a = 2\n"})
    facts = show(page_of(repo.path, "--base", base)).inner_text("#facts")
    assert facts.startswith(f"sdp-scan · changes since {base[:7]} · 1 changed file")


def test_no_risk_reads_as_if_it_were_across_a_threshold():
    assert [risk_beside(risk, {"high": 0.19}) for risk in (0.18, 0.187, 0.18999, 0.19)] == [
        "18%",
        "18.7%",
        "18.9%",
        "19%",
    ]
    chance = random.Random(1)
    for _ in range(2000):
        start = chance.uniform(0.02, 0.9)
        risk = start + chance.uniform(-0.01, 0.01)
        shown, limit = (float(text[:-1]) for text in (risk_beside(risk, {"high": start}), threshold(start)))
        assert (shown < limit) == (risk < start)
        assert shown == pytest.approx(100 * risk, abs=0.5)


def test_summary_notes_and_skipped_files(show):
    unexplained = finding("rest.py", 0.01)._replace(explanation=None)
    skipped = [Skipped("a_test.py", "test"), Skipped("b_test.py", "test"), Skipped("big.c", "too large")]
    view = PROJECT.view._replace(sort="effort")
    page = show(
        PROJECT._replace(files=[*FILES, unexplained], skipped=skipped, notes=["Be warned."], view=view)
    )
    assert page.title() == "shop: defect risk by file · sdp-scan"
    assert texts(page, "#facts") == ["sdp-scan · commit 0123456 · 5 files, 1 not read · full git history"]
    assert texts(page, "#levels strong") == ["1", "1", "3"]
    assert texts(page, "#levels span.muted") == [" from 50%", " from 20%", " under 20%"]
    assert texts(page, "#levels small") == ["In the model's tests, 61% got a fix"]
    assert texts(page, "#remarks li") == ["Note: Be warned."]
    assert texts(page, "#order") == ["Ranked by risk per line to review. 1 more file not shown (--top N)."]
    assert texts(page, "#skipped summary") == ["too large 1 file", "test 2 files"]
    assert texts(page, "#skipped [open] pre") == ["big.c"]
    assert listed(page) == PATHS


@pytest.mark.parametrize(
    ("reason", "headline"),
    [("unreadable", "None judged."), ("newly marked as test", "No changed files to judge.")],
)
def test_nothing_to_judge(show, reason, headline):
    page = show(report_of(mode="change", skipped=[Skipped("a.py", reason)], verdict=Verdict()))
    assert texts(page, "#title, #headline") == ["Defect risk of this change", headline]
    assert len(texts(page, "#remarks li")) == reason.startswith("newly")
    assert page.locator("#map").is_hidden()
    assert page.locator("#skipped pre").is_visible()


def test_a_change_has_its_verdict_evidence_and_reading_order(show):
    path, simpler = "basket.py", Place("Basket.split", 90, 90, "complexity 20 -> 5")
    functions = [
        function(path, "untouched", 1, 0.7),
        function(path, "Basket.total", 20, 0.6),
        function(path, "Basket.split", 90, 0.3, changed=True),
        function(path, "Basket.merge", 140, 0.2, changed=True),
        function(path, "Basket.total", 65, 0.1, changed=True, coverage=Coverage(1, 4)),
    ]
    tested = FIX._replace(tests=[FixTest("test_basket.py", "test_empty", "kept")], command="pytest -k empty")
    lost = FixTest("test_tax.py", "test_half", "removed")
    earlier = PastFix("1234567" + "0" * 33, 0, 3, "Fix rounding", "file", tests=[lost])
    basket = finding(
        path,
        0.6,
        change=ChangeFacts(path, Metrics(), 30, 4, moved=12, simplified=simpler),
        coverage=Coverage(28, 30, [70, 71]),
        places=[Place("Basket.total", 67, 71, "complexity 3 -> 12"), Place("Basket.merge", 140, 140, "new")],
        past_fixes=[tested, earlier],
        telling=tested,
        recent=PastFix("7654321" + "0" * 33, 0, 2, "Tidy", "lines"),
        tests=ChangedTests(usual=["test_basket.py"], came_with=7, out_of=9),
        functions=functions,
    )
    undoing = finding(
        "tax.py", 0.01, change=ChangeFacts("tax.py", Metrics(), 0, 4, revert=Revert(FIX, 1)), telling=FIX
    )
    verdict = Verdict(0.62, "careful", ["reverts a fix"])
    page = show(
        report_of(
            basket, undoing, mode="change", verdict=verdict, base="fedcba98", has_coverage=True
        )._replace(
            lost_tests=[LostTest(earlier, lost, "tax.py", 1)],
            tests_to_run=[ToRun("test_basket.py", ["test_empty"], "came with a fix")],
        )
    )

    cited = '9f3c2ab "Fix crash on an empty basket", 5 weeks ago'
    assert "commit 0123456 against fedcba9" in page.inner_text("#facts")
    assert texts(page, "#headline strong") == [
        "Whole change: 62% risk, worth a careful review: reverts a fix."
    ]
    assert texts(page, "#notices p") == [
        "tax.py",
        f"Reverts part of the fix {cited}: Basket.total, line 1",
        "Check that its bug stays fixed (git show 9f3c2ab)",
        "test_tax.py",
        'Deletes the test of the fix 1234567 "Fix rounding", 3 days ago',
        "The fixed code remains. Restore test_half in test_tax.py",
    ]
    assert texts(page, "#items .flag") == ["reverted fix", "lost test"]
    assert texts(page, "#remarks li") == [
        "Simpler now: basket.py, Basket.split, line 90 (complexity 20 -> 5)."
    ]
    assert texts(page, "#to-run :is(p, .cases li)") == ["test_basket.py: came with a fix", "test_empty"]
    assert "100 lines of code · complexity 7 · 30 added, 4 removed, 12 moved" in page.inner_text(
        "#panel header"
    )
    sections = page.locator(":is(.places, .fixes, .tests) :is(h3, li), .next").all_inner_texts()
    assert [" / ".join(filter(None, text.split("\n"))).lower() for text in sections] == [
        text.lower()
        for text in [
            "Read first",
            "Basket.total, line 67 (complexity 3 -> 12)",
            "Basket.merge, line 140 (new)",
            "Run: pytest -k empty",
            "History",
            f"Rewrites 4 lines of the fix {cited} / Its test: test_empty in test_basket.py",
            'Earlier fix: 1234567 "Fix rounding", 3 days ago / '
            "This change deletes its test: test_half in test_tax.py",
            'Last change to this code: 7654321 "Tidy", 2 days ago',
            "Tests",
            "No test changed. test_basket.py came with 7 of its last 9 changes",
            "No test ran 2 of 30 added lines: lines 70-71",
        ]
    ]
    assert rows(page, ".functions")[0] == ["1Basket.total line 65 changed", "10% low", "9", "4", "25%"]
    assert [row[0] for row in rows(page, ".functions")[1:]] == [
        "2Basket.merge line 140 changed",
        "Basket.split line 90 changed",
        "untouched line 1",
        "Basket.total line 20",
    ]


def test_waterfall_runs_from_the_base_value_to_the_risk(show):
    page = show(PROJECT)
    labels = texts(page, ".waterfall tbody th")
    assert labels[1] == "label 11"
    assert texts(page, ".waterfall td.value")[1::8] == ["never", "80%"]
    assert labels[-2:] == ["5 other features", "In all, a risk of"]
    assert log_odds(page) == [0.18, 0.9, -0.6, 0.5, 0.4, -0.3, 0.2, 0.1, 0.01, 1.39]

    up, down, up_again = boxes(page, ".waterfall .bar")[1:4]
    assert up["width"] / down["width"] == pytest.approx(0.9 / 0.6, rel=0.05)
    assert down["right"] == pytest.approx(up["right"], abs=1)
    assert up_again["left"] == pytest.approx(down["left"], abs=1)

    page.click("text=Show all 12 features")
    assert log_odds(page) == [0.18, *CONTRIBUTIONS[::-1], 1.39]


def test_a_long_table_of_functions_is_folded(show):
    page = show(PROJECT)
    assert len(rows(page, ".functions")) == 8
    page.click("text=Show all 12 functions")
    assert texts(page, ".functions code") == [f"step{n}" for n in range(12)]


def test_by_function(show):
    functions = [
        function("core/engine.py", "run", 5, 0.6, 20, shap=shap(0.6), past_fixes=[FIX]),
        function("setup.py", "lambda", 7, 0.3, 100),
        function("setup.py", "lambda", 7, 0.1, 80),
    ]
    page = show(report_of(*FILES, by="function", functions=functions))
    assert "Reading" not in page.inner_text("#headline")
    assert texts(page, "#levels strong") == ["1", "1", "1"]
    assert texts(page, ".fixes li") == ['Earlier fix: 9f3c2ab "Fix crash on an empty basket", 5 weeks ago']
    assert log_odds(page)[-1] == 0.41

    page.click(".folder >> text=setup.py")
    page.locator("#items td.path").last.click()
    page.reload()
    assert texts(page, "#trail > *") == ["All functions", "setup.py"]
    assert texts(page, ".badge") == ["10%low"]
    assert "Only the first 1 have their reasons" in page.inner_text("#panel")


def test_by_folder_leads_to_its_files(show):
    extra = finding("core/log.py", 0.4, 50, coverage=Coverage(1, 4))
    page = show(report_of(*FILES, extra, by="folder", has_coverage=True))
    assert listed(page) == ["core", "web/src/app", "core/net", "(top level)"]
    assert rows(page, "#items")[0] == [
        "1",
        "core",
        "1.2",
        "2",
        "1",
        "350",
        "25%",
        "80% high",
        "350 lines 1.2 fixes",
    ]
    page.click(".own-files >> text=log.py")
    assert (chosen(page), texts(page, "[aria-pressed=true]")) == ("core/log.py", ["Files"])
    page.go_back()
    page.locator("#items td.path").last.click()
    assert texts(page, ".own-files button") == ["setup.py"]


def test_comparison(show):
    grew = Cause("nloc", "lines", 200, 300, "200", "300", 0.5, "has 300 lines of code (was 200)")
    comparison = Comparison(
        "v1",
        "fedcba98",
        rose=[
            Movement("core/engine.py", "motor.py", None, 0.4, 0.8, 200, 300, causes=[grew]),
            Movement("fixed.py", "fixed.py", None, 0.1, 0.3, 9, 9, driver="fix"),
        ],
        fell=[Movement("aged.py", "aged.py", None, 0.3, 0.1, 9, 9, driver="time")],
        appeared=[Movement("setup.py", "setup.py", None, None, 0.05, 0, 1000)],
        went=[Movement("old.py", "old.py", None, 0.3, None, 700, 0)],
    )
    page = show(PROJECT._replace(comparison=comparison))
    assert texts(page, "#title") == ["shop: defect risk since v1"]
    assert "1 rose, 0 fell, 1 appeared, 1 went" in page.inner_text("#headline")
    assert [row[1:] for row in rows(page, "#items")] == [
        ["core/engine.py", "rose", "40%", "80%", "+100"],
        ["setup.py", "appeared", "-", "5%", "+1,000"],
        ["old.py", "went", "30%", "-", "-700"],
    ]
    assert texts(page, "#panel header p") == ["200 → 300 lines · was motor.py", "40% → 80%rose"]
    assert texts(page, ".places li") == ["step0, line 3 (complexity 4, 9 lines)"]
    assert texts(page, "#panel h3")[0] == "Why it moved"
    assert texts(page, ".causes li") == [grew.text]
    assert texts(page, "#other-moves li") == [
        "Rose only for being just fixed: fixed.py.",
        "Fell, though no simpler: aged.py.",
    ]
    page.click("#items >> text=old.py")
    assert (chosen(page), texts(page, "#panel section")) == ("old.py", [])
    assert texts(page, ".tile b, .badge strong") == ["now 5%", "was 30%", "was 30%"]
    page.click("#lists >> text=Files")
    assert listed(page) == PATHS


def test_odd_names_stay_text(show):
    markup = '<!--<script><b id="odd">&amp;\'$data${x}'
    closing = "</script><b id=odd>"
    names = {
        f"{markup}.py": f"{markup}.py",
        f"{closing}.py": f"{closing}.py",
        "__proto__/constructor/a.py": "__proto__/constructor/a.py",
        "caf\udce9/\x1b\n\t\u202eé名.py": "caf\\udce9/\\x1b\\n\\t\\u202eé名.py",
        "../a b+c&item=%2F#.py": "../a b+c&item=%2F#.py",
        "/absolute.py": "/absolute.py",
    }
    fixes = [FIX._replace(subject=name, commit=str(n) * 40, function=name) for n, name in enumerate(names)]
    files = [finding(name, 0.3, names=list(names), past_fixes=fixes) for name in names]
    skipped = [Skipped(name, closing) for name in names]
    report = report_of(*files, skipped=skipped, notes=list(names), repository=markup)
    page = show(report._replace(comparison=Comparison(closing, "fedcba98", [], [], [], [])))
    shown = list(names.values())
    assert page.title() == f"{markup}: defect risk since {closing} · sdp-scan"
    assert listed(page) == texts(page, ".functions code") == shown
    assert all(f'"{name}"' in line for name, line in zip(shown, texts(page, ".fixes li"), strict=True))
    assert texts(page, "#remarks li") == [f"Note: {name}" for name in shown]
    assert texts(page, "#skipped pre") == ["\n".join(shown)]
    assert page.locator(".tile").count() == len(names)
    assert page.locator("#odd").count() == 0
    for index in (1, 3, 4):
        page.locator("#items td.path").nth(index).click()
        page.reload()
        assert texts(page, "#panel h2") == [shown[index]]


def test_policy_refuses_what_the_page_did_not_ship_with(show, complaints, tmp_path):
    (tmp_path / "extra.css").write_text("h1 { display: none }")
    extras = "<script>window.ran = true</script><link rel=stylesheet href=extra.css></body>"
    page = show(html.render(PROJECT, Context()).replace("</body>", extras))
    assert listed(page) == PATHS
    assert page.evaluate("window.ran") is None
    assert page.locator("h1").is_visible()
    assert all(any(f"{kind}-src" in text for text in complaints) for kind in ("script", "style"))
    complaints.clear()
