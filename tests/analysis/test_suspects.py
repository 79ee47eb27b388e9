"""`--suspects`. The traces in `cases/traces` are what the programs in its `app` folder really printed."""

import json
import random
import re
import sys
from pathlib import Path

import pytest

import sdp_hook
from repos import Repo, report, scan, simple
from sdp_hook.analysis.suspects.evidence import gather
from sdp_hook.analysis.suspects.traces import MAX_TRACE_BYTES, read_trace
from sdp_hook.history import records
from sdp_hook.sources.workspace import find_workspace

TRACES = Path(__file__).parents[1] / "cases" / "traces"
SOURCES = {
    path.relative_to(TRACES / "app").as_posix(): path.read_text()
    for path in (TRACES / "app").rglob("*.*")
    if path.suffix != ".pyc"
}
# For each trace, the file and the line of `rate` that it failed in.
FAULTS = {
    "python": ("shop/basket.py", 6),
    "pytest": ("shop/basket.py", 6),
    "jvm": ("src/main/java/shop/Basket.java", 7),
    "node": ("lib/basket.js", 3),
    "go": ("basket.go", 6),
    "rust": ("src/basket.rs", 5),
    "dotnet": ("src/Basket.cs", 10),
    "ruby": ("lib/basket.rb", 4),
    "php": ("src/Basket.php", 8),
    "gdb": ("src/basket.cpp", 8),
    "sanitizer": ("src/basket.cpp", 8),
}
PASTINGS = {
    "as printed": lambda text: text,
    "in a CI log": lambda text: "".join(
        f"2026-05-01T10:00:{n % 60:02}.1234567Z \x1b[31m{line}\x1b[0m\r\n"
        for n, line in enumerate([*["Compiling a dependency"] * 80, *text.splitlines(), "Exit code 1"])
    ),
    "from a container": lambda text: re.sub(r"(?m)^", "web-1  | ", text),
    "from Windows": lambda text: re.sub(
        r"/srv/app(/[\w./]+)", lambda path: "D:\\a\\shop" + path[1].replace("/", "\\"), text
    ).encode("utf-16"),
}


def trace(name):
    return (TRACES / f"{name}.txt").read_text(encoding="utf-8")


def with_line(path, number, text):
    lines = SOURCES[path].split("\n")
    lines[number - 1] = re.sub(r"\S.*", text, lines[number - 1])
    return "\n".join(lines)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """One commit breaks each file, and thirty others follow."""
    repo = Repo.create(tmp_path_factory.mktemp("suspects") / "shop")
    sound = {path: with_line(path, line, "return 1;") for path, line in FAULTS.values()}
    repo.commit("Start", SOURCES | sound, days=1)
    repo.commit("Release", days=400)
    culprits = {path: repo.commit("Use the real figure", {path: SOURCES[path]}) for path in sound}
    repo.grow_history()
    return repo.path, culprits


@pytest.mark.parametrize("pasting", PASTINGS)
@pytest.mark.parametrize("name", FAULTS)
def test_the_commit_that_wrote_the_failing_line_comes_first(shop, name, pasting):
    (folder, culprits), (path, line) = shop, FAULTS[name]
    found = sdp_hook.suspects(PASTINGS[pasting](trace(name)), folder)
    first, second, *_ = found.frames
    assert (first.path, first.function[-4:], first.line) == (path, "rate", line)
    assert (second.path, second.function[-5:]) == (path, "total")
    assert found.suspects[0].commit == culprits[path]
    assert found.suspects[0].why[0] == f"wrote line {line} of {first.function}, frame 1"


@pytest.mark.parametrize("name", FAULTS)
def test_a_name_is_trusted_over_the_lines_of_another_version(shop, name):
    (folder, culprits), (path, _) = shop, FAULTS[name]
    shifted = re.sub(r"(:|line |\()(\d\d?)\b", lambda found: f"{found[1]}{int(found[2]) + 100}", trace(name))
    found = sdp_hook.suspects(shifted, folder)
    assert (found.frames[0].function[-4:], found.frames[0].line) == ("rate", None)
    assert culprits[path] in [suspect.commit for suspect in found.suspects[:2]]
    assert not any("wrote line" in fact for suspect in found.suspects for fact in suspect.why)


def test_each_format_gives_the_evidence_and_a_command_but_no_person(shop):
    folder, culprits = shop
    culprit, arguments = culprits["lib/basket.rb"], ("--suspects", TRACES / "ruby.txt", "--top", "1")
    (suspect,) = report(folder, *arguments)["suspects"]
    assert (suspect["commit"], suspect["subject"]) == (culprit, "Use the real figure")
    for name in ("text", "markdown"):
        status, out, _ = scan(folder, *arguments, "--format", name)
        assert status == 0 and suspect["date"] in out and "wrote line 4 of" in out and "Tests" not in out
        assert f"git show {culprit[:12]}" in out.splitlines()[-1]


def test_standard_input_and_a_base(shop):
    folder, culprits = shop
    command = sys.executable, "-m", "sdp_hook", "--suspects", "-", "--format", "json", "--base"
    repo, culprit = Repo(folder), culprits["basket.go"]
    before, since = (
        json.loads(repo.run(*command, b, stdin=trace("go")).out) for b in (f"{culprit}^", culprit)
    )
    assert before["suspects"][0]["commit"] == culprit and before["searched"] == since["searched"] + 1
    assert culprit not in [suspect["commit"] for suspect in since["suspects"]]


@pytest.mark.parametrize(
    "text",
    [
        "The weather is poor on Tuesdays",
        'Traceback (most recent call last):\n  File "/env/site-packages/other/basket.py", line 6, in rate\n'
        "    return len(items)\nKeyError: 1",
    ],
)
def test_no_match_is_said_and_lists_no_commit(shop, tmp_path, text):
    (tmp_path / "trace").write_text(text)
    status, out, _ = scan(shop[0], "--suspects", tmp_path / "trace")
    assert (status, out) == (0, "Nothing in this text matches the 40 commits of the last year.\n")


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b" \n", "is empty"), (b"\x7fELF\0\0\1\2" * 99, "not text"), (b"x" * (MAX_TRACE_BYTES + 1), "10 MB")],
    ids=["empty", "binary", "oversized"],
)
def test_what_is_no_trace_is_refused(shop, tmp_path, content, cause):
    (tmp_path / "trace").write_bytes(content)
    status, out, err = scan(shop[0], "--suspects", tmp_path / "trace")
    assert (status, out) == (2, "") and cause in err


def postage(rate):
    return f"def weigh_parcel(parcel):\n    grams = parcel.grams()\n    return grams * {rate} + parcel.fee\n"


@pytest.fixture
def repo(tmp_path):
    repo = Repo.create(tmp_path / "post")
    repo.commit("Start", {"post.py": postage(1) + simple()})
    repo.commit("Release", days=400)
    return repo


def suspects_of(repo, text="weigh_parcel\n"):
    return [suspect.commit for suspect in sdp_hook.suspects(text, repo.path).suspects]


def test_renames_and_moves_are_followed_and_formatting_is_passed_over(repo):
    culprit = repo.commit("Charge more", {"post.py": postage(2) + simple()})
    repo.git("mv", "post.py", "mail.py")
    repo.commit("Rename")
    repo.commit("Split", {"mail.py": simple(), "parcels.py": postage(2)})
    repo.commit("Format", {"parcels.py": postage(2).replace(" * ", "*")})
    swept = repo.commit("Sweep", {"parcels.py": postage(2).replace("grams =", "grams: int =")})
    repo.commit("Ignore the sweep", {".git-blame-ignore-revs": f"{swept}\n"})
    assert suspects_of(repo) == [culprit]
    assert suspects_of(repo, '  File "/srv/post.py", line 3, in weigh_parcel\n') == [culprit]


def test_the_commit_inside_a_merged_branch_is_named_with_its_request(repo):
    repo.git("switch", "-qc", "rates")
    culprit = repo.commit("Charge more", {"post.py": postage(2) + simple()})
    repo.commit("Add a part", {"part.py": simple("part")})
    repo.git("switch", "-q", "main")
    repo.git("merge", "--no-ff", "-m", "Merge pull request #12 from shop/rates\n\nNew rates", "rates")
    first = sdp_hook.suspects("weigh_parcel\n", repo.path).suspects[0]
    assert (first.commit, first.pull_request) == (culprit, "#12")


def test_a_report_with_no_frames_is_matched_by_its_words(repo):
    culprit = repo.commit("Let a voucher expire", {"vouchers.py": simple("has_expired")})
    repo.grow_history()
    assert suspects_of(repo, "Since Monday an expired voucher is still taken at the till.") == [culprit]


@pytest.mark.parametrize("name", ["text", "json", "markdown"])
def test_users_text_stays_text(repo, tmp_path, name):
    repo.commit("::error::\x1b[2J ##[group] <img src=x> | @team", {"post.py": postage(2) + simple()})
    (tmp_path / "trace").write_text("weigh_parcel\n")
    out = scan(repo.path, "--suspects", tmp_path / "trace", "--format", name).out
    assert "@team" in out and "\x1b" not in out and "##[" not in out and not re.search(r"(?m)^\s*::", out)
    assert name != "markdown" or not re.search("<img|@", re.sub(r"`.*?`", "", out))


def test_any_shuffle_of_real_traces_is_read():
    chance = random.Random(0)
    lines = [line for name in FAULTS for line in trace(name).splitlines()]
    for _ in range(200):
        picked = [line[: chance.choice([999, chance.randint(0, 60)])] for line in chance.sample(lines, 12)]
        frames = read_trace("\n".join(picked)).frames
        assert len(set(frames)) == len(frames) and all(frame.name or frame.path for frame in frames)


def test_of_two_commits_alike_the_newer_comes_first(repo):
    older = repo.commit("Tune", {"a.py": "LIMIT = lost_voucher(1)\n"})
    newer = repo.commit("Tune", {"b.py": "LIMIT = lost_voucher(2)\n"})
    assert suspects_of(repo, "We have a lost_voucher again.") == [newer, older]


def test_a_pull_request_takes_one_place_with_its_likeliest_commit(repo):
    alone = repo.commit("Charge more", {"post.py": postage(2) + simple()})
    repo.git("switch", "-qc", "rates")
    likeliest = repo.commit("Charge yet more", {"post.py": postage(3) + simple()})
    for value in range(2, 8):
        repo.commit("Count more", {"post.py": postage(3) + simple(value=value)})
    repo.git("switch", "-q", "main")
    repo.git("merge", "--no-ff", "-m", "Merge pull request #12 from shop/rates\n\nNew rates", "rates")
    assert suspects_of(repo, '  File "post.py", line 3, in weigh_parcel') == [likeliest, alone]


def test_a_trace_with_no_frame_of_ours_does_as_well_as_its_message(repo):
    culprit = repo.commit("Let a voucher be expired", {"till.py": simple("check")})
    repo.commit("Decode what the parser reads", {"reader.py": simple("raw_decode")})
    message = "ValueError: this voucher has expired\n"
    frame = '  File "/usr/lib/python3.11/json/decoder.py", line 353, in raw_decode\n    parser.reads()\n'
    whole = sdp_hook.suspects(f"Traceback (most recent call last):\n{frame}{message}", repo.path)
    assert whole == sdp_hook.suspects(message, repo.path) and [s.commit for s in whole.suspects] == [culprit]


def test_only_rare_words_are_evidence(repo):
    repo.commit("Add parts", {f"lib/{name}.py": simple(f"parcel_{name}") for name in "abcde"})
    repo.commit("Release", days=700)
    link = "LINK = 'https://gitforge.example/post/parcel/{}'\n"
    repo.commit("Link to the post site", {"links.py": link.format("home")})
    culprit = repo.commit("Link again", {"more.py": link.format("voucher")})
    text = "post loses the voucher of a parcel, see https://gitforge.example/post/issues/1"
    (suspect,) = sdp_hook.suspects(text, repo.path).suspects
    assert (suspect.commit, suspect.why) == (culprit, ["has voucher in its changed lines"])


@pytest.mark.parametrize(
    ("call", "is_ours"),
    [("items.append(1)", False), ("list.append(items, 1)", False), ("Text.append(items, 1)", True)],
)
def test_a_method_is_not_linked_by_its_bare_name(repo, call, is_ours):
    text = "class Text:\n    def append(self, more):\n        self.size += {}\n"
    repo.commit("Add", {"rich.py": text.format(1), "fill.py": f"def fill(items):\n    {call}\n"})
    repo.commit("Release", days=400)
    edit = repo.commit("Grow faster", {"rich.py": text.format(2)})
    assert suspects_of(repo, '  File "fill.py", line 2, in fill') == ([edit] if is_ours else [])


def test_beside_frames_one_plain_word_ties_no_commit(repo):
    repo.commit("Add parts", {f"lib/{name}.py": simple(f"parcel_{name}") for name in "abcde"})
    repo.commit("Release", days=400)
    repo.commit("Add a label", {"labels.py": "TEXT = 'missing parcel'\n"})
    assert suspects_of(repo, '  File "post.py", line 3, in weigh_parcel\nKeyError: missing parcel') == []


def test_a_commit_that_only_comments_or_formats_is_no_suspect(repo):
    repo.commit("Explain the lost_voucher", {"post.py": "# No lost_voucher.\n" + postage(1) + simple()})
    assert suspects_of(repo, "We have a lost_voucher again.") == []


def test_the_commit_that_edited_a_perl_file_is_a_suspect(repo):
    culprit = repo.commit("Divide", {"lib/Basket.pm": SOURCES["lib/Basket.pm"]})
    (suspect,) = sdp_hook.suspects(trace("perl-die"), repo.path).suspects
    assert (suspect.commit, suspect.why) == (culprit, ["edited lib/Basket.pm, which holds frame 1"])


@pytest.mark.parametrize("name", ["text", "markdown"])
def test_with_a_base_the_report_ends_with_a_bisection_that_finds_the_cause(repo, tmp_path, name):
    base = repo.git("rev-parse", "HEAD")
    culprit = repo.commit("Charge more", {"post.py": postage(2) + simple()})
    repo.grow_history(5)
    (tmp_path / "trace").write_text("weigh_parcel\n")
    arguments = ("--suspects", tmp_path / "trace", "--base", base)
    command = report(repo.path, *arguments)["bisect"]
    assert command in scan(repo.path, *arguments, "--format", name).out.splitlines()[-1]
    assert report(repo.path, *arguments[:2])["bisect"] is None
    repo.git(*command.split()[1:])
    repo.git("bisect", "run", "git", "grep", "-qF", "grams * 1")
    assert repo.git("rev-parse", "refs/bisect/bad") == culprit


def test_lines_and_words_share_one_read_of_each_patch(repo, monkeypatch):
    repo.commit("Charge more", {"post.py": postage(2) + simple(), "tests/test_post.py": "a = 1\n"})
    repo.commit("Add a part", {"part.py": simple("part")})
    parsed, parse = [], records.parse_patch
    monkeypatch.setattr(records, "parse_patch", lambda text: parsed.append(text.new) or parse(text))
    gather(find_workspace([repo.path]), "weigh_parcel\n", repo.git("rev-parse", "HEAD"), None)
    assert sorted(parsed) == ["part.py", "post.py", "tests/test_post.py"]
