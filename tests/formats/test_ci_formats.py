"""The formats markdown, github, sarif and gitlab."""

import json
import random
import re
from html.parser import HTMLParser
from urllib.parse import unquote

import cmarkgfm
import pytest
from cmarkgfm.cmark import Options

from apps.github.jobs import annotations
from repos import Repo, scan, simple, tangled
from sdp_hook.formats import github, gitlab, markdown, sarif
from sdp_hook.formats.context import Context
from sdp_hook.report import (
    ChangeFacts,
    Explanation,
    Finding,
    FixTest,
    Metrics,
    PastFix,
    Place,
    Reason,
    Report,
    Shap,
    Verdict,
)
from sdp_hook.report import Tests as Companions
from sdp_hook.skipped import NEWLY_SILENCED, Skipped

FILES_URL = "https://github.example/acme/shop/blob/0123abc"
RATES = {"all": 0.06, "low": 0.04, "elevated": 0.15, "high": 0.31}
PIECES = [
    *"`|\\*_~[]()<>&#!%,:{}$ \n\r\t\x1b\u202e\udcff",
    *(
        "``",
        "\\|",
        "@team",
        "#12",
        "GH-12",
        ":smile:",
        "www.example.com",
        "https://example.com",
        "a@b.example",
    ),
    *(
        "<img src=x>",
        "</details>",
        "<!--",
        "-->",
        "[a](b)",
        "[^1]",
        "&#64;",
        "\n::error::",
        "##[error]",
        "%0A",
    ),
]


def finding(path="app/pay.py", level="high", risk=0.4, function="charge", line=12):
    reason = Reason("feature", 80, 0.693, "Adds 80 lines")
    place = Place(function, line, line + 3, "complexity 9 -> 17, 40 lines")
    fix = PastFix("9f3c2ab" + "0" * 33, 0, 35, function or "Fix a crash", "lines", function, 4)
    fix = fix._replace(
        tests=[FixTest(f"tests/{path}", function, "kept")], command=f"pytest tests/{path}"[:99]
    )
    change = ChangeFacts(path, Metrics(nloc=100, cyclomatic=9), 80, 0)
    tests = Companions([], [f"tests/{path}"], 7, 9)
    explanation = Explanation(Shap(-2.0, {}, {}, {}, {}, [reason]), [place], [fix], tests, telling=fix)
    return Finding(path, "python", risk, level, Metrics(nloc=180, cyclomatic=17), change, explanation)


def change(*files, skipped=(), notes=()):
    return Report("change", "0123abc", "full", files, skipped, RATES, notes, Verdict(0.52, "careful"))


def named(name):
    """A report with one name in every place where a name can go."""
    skipped = [Skipped(name, NEWLY_SILENCED), Skipped(name, f"cannot parse {name}")]
    return change(finding(name, function=name), finding(f"{name}2", "low"), skipped=skipped, notes=[name])


def hostile_names():
    chance = random.Random(5)
    return [f"{''.join(chance.choices(PIECES, k=chance.randint(1, 7)))}.py" for _ in range(300)]


class Page(HTMLParser):
    """Markdown as GitHub's parser reads it, with raw HTML let through."""

    def __init__(self, text):
        super().__init__()
        self.tags, self.links, self.code, self.words, self.in_code = [], [], [], "", False
        self.feed(cmarkgfm.github_flavored_markdown_to_html(text, Options.CMARK_OPT_UNSAFE))

    def handle_starttag(self, tag, attributes):
        self.in_code = tag == "code"
        self.tags += [tag] * (tag != "code")
        self.links += [value for name, value in attributes if name == "href"]

    def handle_endtag(self, tag):
        self.in_code = False

    def handle_data(self, data):
        if self.in_code:
            self.code.append(data)
        else:
            self.words += data.replace("\xa0", " ")


def test_markdown_gives_the_verdict_then_places_reasons_and_folded_figures():
    files = finding(), finding("app/tax.py", "elevated", 0.2, None, 3), finding("app/ok.py", "low", 0.02)
    standing = {"app/pay.py": finding(level="elevated", risk=0.55)}
    text = markdown.render(
        change(*files), Context(files_url=FILES_URL, commit_url="/commit", standing=standing)
    )
    fix = f"[`9f3c2ab`](/commit/9f3c2ab{'0' * 33})"
    shown, _, folds = text.partition("<details>")
    assert shown.splitlines() == [
        "**Defect risk: 52%, worth a careful review.** 1 high and 1 elevated, of 3 changed files.",
        "",
        "1. **High, 40%** `app/pay.py`",
        f"   - Read first: [`charge`, line 12]({FILES_URL}/app/pay.py#L12-L15) (complexity 9 → 17, 40 lines)",
        f"   - Rewrites 4 lines of the fix {fix} `charge`, 5 weeks ago",
        "   - Why: adds 80 lines",
        "   - Run: `pytest tests/app/pay.py`",
        "",
        "2. **Elevated, 20%** `app/tax.py`",
        f"   - Read first: [line 3]({FILES_URL}/app/tax.py#L3-L6) (complexity 9 → 17, 40 lines)",
        f"   - Rewrites 4 lines of the fix {fix} `Fix a crash`, 5 weeks ago",
        "   - Why: adds 80 lines",
        "   - Run: `pytest tests/app/tax.py`",
        "",
    ]
    assert "| `app/pay.py` | high, 40% | elevated, 55% | 100 → 180 | 9 → 17 |" in folds.replace("&nbsp;", " ")
    assert "No test changed. `tests/app/pay.py` came with 7 of its last 9 changes" in folds
    assert "| `app/pay.py` | Adds 80 lines | +0.69 |" in folds
    assert "1 other file" in folds and "`app/ok.py`" in folds
    assert "31% of high, 15% of elevated, 4% of low changes (6% of all)" in folds


def test_names_stay_text_in_markdown():
    context = Context(files_url=FILES_URL)
    expected = Page(markdown.render(named("plain.py"), context._replace(label="key")))
    for name in hostile_names():
        text = markdown.render(named(name), context._replace(label=name))
        page = Page(text)
        assert page.tags == expected.tags, name
        assert [unquote(link, errors="surrogateescape") for link in page.links] == [
            f"{FILES_URL}/{name}#L12-L15"
        ]
        # GitHub makes mentions, references and emoji of any text outside code.
        assert not re.search(r"[@#$]|GH-\d|:\w+:", page.words), name
        assert annotations(text) == []
        if name.isprintable() and "##[" not in name:
            assert name in page.code


@pytest.mark.parametrize("limit", [2_000, 65_536])
def test_markdown_is_shortened_to_a_limit_and_stays_whole(limit):
    files = [finding(f"{'界' * 900}/{n}.py", function="f" * 9_000) for n in range(60)]
    text = markdown.render(change(*files), Context(files_url=FILES_URL, max_bytes=limit))
    listed = len(Page(text).links)
    assert len(text.encode()) <= limit and bool(listed) == (limit > 10_000)
    assert "60 high" in text and f"And {60 - listed} more risky files." in text
    assert text.count("<details>") == text.count("</details>") and text.endswith("</sub>\n")


def test_annotations_come_riskiest_first_within_the_cap():
    files = [finding(f"{n}.py", "high" if n >= 12 else "elevated", n / 100) for n in range(25)]
    text = github.render(change(*files, finding("low.py", "low", 0.0)), Context())
    found = [(item["kind"], item["file"]) for item in annotations(text)]
    assert found[:10] == [("warning", f"{n}.py") for n in range(24, 14, -1)]
    assert found[10:] == [("notice", f"{n}.py") for n in range(11, 1, -1)]
    assert "5 more left out" in text


def test_names_make_no_command_and_keep_their_annotation():
    for name in [*hostile_names(), "f" * 9_000]:
        [item] = annotations(github.render(named(name), Context()))
        assert (item["kind"], item["line"], item["endLine"]) == ("warning", "12", "15")
        assert len(item["message"]) <= 4_096 and "\nRun: pytest tests/" in item["message"]
        if name.replace("\n", "").replace("\r", "").isprintable() and "##[" not in name:
            assert item["file"] == name


def test_names_survive_sarif_and_gitlab():
    for name in hostile_names():
        as_sarif, as_gitlab = sarif.render(named(name), Context()), gitlab.render(named(name), Context())
        assert annotations(as_sarif + as_gitlab) == []
        [result] = json.loads(as_sarif)["runs"][0]["results"]
        uri = result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
        assert re.fullmatch(r"[\w.~/%-]+", uri) and unquote(uri, errors="surrogateescape") == name
        assert not re.search(r"[][{}]", re.sub(r"\\.|\{\{|\}\}", "", result["message"]["text"]))
        assert [item["location"]["path"] for item in json.loads(as_gitlab)] == [name]


def test_a_fingerprint_depends_on_the_path_and_not_on_the_score_or_line():
    files = finding(), finding(level="elevated", risk=0.2, line=90), finding("app/tax.py")
    first, moved, other = (
        item["fingerprint"] for item in json.loads(gitlab.render(change(*files), Context()))
    )
    assert first == moved != other
    results = json.loads(sarif.render(change(*files), Context()))["runs"][0]["results"]
    assert [list(result["partialFingerprints"].values()) for result in results] == [[first], [first], [other]]


@pytest.fixture(scope="module")
def staged(tmp_path_factory):
    repo = Repo.create(tmp_path_factory.mktemp("formats") / "repo")
    repo.commit("Start", {"app/my pay.py": simple(), "app/ok.py": simple()})
    repo.stage({"app/my pay.py": simple() + tangled(), "app/ok.py": simple(value=2), "app/raw.py": b"\0" * 9})

    def run(name, *paths):
        result = scan(repo.path, "--staged", "--format", name, *paths)
        assert result.status == 0, result.err
        return result.out

    return run


def test_sdp_scan_raises_the_risky_file_on_an_added_line(staged):
    [annotation], [issue] = annotations(staged("github")), json.loads(staged("gitlab"))
    line = int(annotation["line"])
    assert annotation["file"] == "app/my pay.py" and line > simple().count("\n")
    assert issue["location"] == {"path": "app/my pay.py", "lines": {"begin": line}}
    assert (issue["severity"], issue["check_name"]) == ("major", "risky-change")
    assert issue["description"] == annotation["message"].replace("\n", " ")
    assert {"app/my pay.py", "app/ok.py", "app/raw.py"} <= set(Page(staged("markdown")).code)

    [run] = json.loads(staged("sarif"))["runs"]
    [rule], [result] = run["tool"]["driver"]["rules"], run["results"]
    assert all(rule[part]["text"] for part in ("shortDescription", "fullDescription", "help"))
    location = result["locations"][0]["physicalLocation"]
    assert (result["ruleId"], location["artifactLocation"]["uri"]) == (rule["id"], "app/my%20pay.py")
    assert location["region"].keys() == {"startLine", "startColumn", "endLine", "endColumn"}
    assert location["region"]["startLine"] == line


def test_a_clean_change_gives_empty_reports(staged):
    assert staged("github", "app/ok.py") == ""
    assert staged("gitlab", "app/ok.py") == "[]\n"
    assert json.loads(staged("sarif", "app/ok.py"))["runs"][0]["results"] == []
    assert staged("markdown", "app/ok.py").count("worth a normal review.** No risky file")


def test_a_scan_speaks_of_files_not_of_changes():
    report = change(finding()._replace(change=None))._replace(mode="scan", verdict=None)
    for module in (markdown, github, sarif, gitlab):
        assert "touches the file" in module.render(report, Context()) and "rewrites" not in module.render(
            report, Context()
        )
