"""Tells from its message whether a commit fixes a bug."""

import re

# "fix(parser): ...", "BUG: ...", "docs: ...": the author has already said what kind of commit it is.
_TYPED = re.compile(r"\W*(?P<kind>[a-z]+)(?:\((?P<scope>[^)]*)\))?!?[:\]]")
_OTHER_KINDS = frozenset(
    """build chore ci deps doc docs enh feat feature lint perf refactor release style test tests
    tst types typing""".split()
)
_SAYS_FIX = re.compile(r"\b(?:(?:bug|hot)?fix(?:e[sd]|ing)?(?![- ](?:size|width|length|point))|bugs?)\b")
_NAMES_A_FAULT = re.compile(
    r"""\b(?:crash(?:e[sd]|ing)?|segfaults?|panics|npe|nullpointerexception|deadlocks?|hangs?|stuck
    |(?:over|under)flows?|leak(?:s|ed|ing)?|race\ condition|data\ race|regressions?|corrupt\w*
    |use.after.free|double.free|off.by.one|out.of.bounds|(?:infinite|endless)\ (?:loop|recursion)|uncaught
    |incorrect(?:ly)?|wrong(?:ly)?|erroneous(?:ly)?|broken?|breaks|fails|bad|spurious|accidental(?:ly)?
    |correct(?:ly|ed|s)?|properly|repair(?:s|ed)?|guard\ against|null\ check|false\ (?:posi|nega)tives?
    |does(?:n't|\ not)|not\ work(?:ing)?|should(?:n't|\ not)|prevents?)\b""",
    re.VERBOSE,
)
_ADDS_SOMETHING = re.compile(r"\W*(?:add(?:s|ed)?|implement|introduce|refactor|rename|bump|document)\b")
_NOT_ABOUT_BEHAVIOUR = re.compile(
    r"""\b(?:typos?|spelling|misspell\w*|grammar|wording|docs?|(?:java|js|k|php|rust)docs?|docstrings?
    |documentation|readme|changelog|lint(?:s|ing)?|clippy|flake8|pep8|pylint|checkstyle|(?:find|spot)bugs
    |(?:code|coding)\ style|tests?|testcases?|flaky|flakiness|ci|(?:compiler?|build)\ warnings?)\b
    |\bfix\w*\ (?:up\ |an?\ |the\ |some\ |more\ )?(?:comments?|style|formatting
    |indentation|whitespace|warnings?|mypy|eslint|rubocop|typing|type\ hints|specs?|build|links?
    |examples?|merge|conflicts?|review)\b
    (?=\W*$|\ (?:in|on|for|errors?|issues?|offenses?)\b|\ \(\#)""",
    re.VERBOSE,
)
# What comes with a fix does not make it a fix to the tests or the docs.
_ASIDE = re.compile(r"(?:\band|\bwith|[,;+&]) *(?:add\w*|updat\w*|an?|its)? *(?:\w+ ){0,2}(?:tests?|docs?)\b")

_MERGE = re.compile(r"(?:auto |rollup )?merged? (?!\")", re.IGNORECASE)
_REQUEST = re.compile(r"\b(?:pull request|merge of|pr|merge request) \S*\d", re.IGNORECASE)
_BRANCH = re.compile(r"(?:branch '|\d from |\d - |in \S+ from )([^\s',]+)")
_LONG_LIVED = re.compile(
    r"(?:^|[/:])(?:dev|develop|development|next|staging|release[-/]?[\w.]*|v?\d+\.[\dx.]+)$"
)


def is_fix(message: str, pattern: str | None = None) -> bool:
    """A team's own pattern is searched for in the whole message, and replaces our rules."""
    if pattern is not None:
        return re.search(pattern, message, re.IGNORECASE | re.MULTILINE) is not None
    subject = message.strip().partition("\n")[0][:300].lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    typed = _TYPED.match(subject)
    if typed and (typed["kind"] in _OTHER_KINDS or typed["scope"] in _OTHER_KINDS):
        return False
    if _NOT_ABOUT_BEHAVIOUR.search(_ASIDE.sub("", subject)):
        return False
    if _SAYS_FIX.search(subject):
        return True
    return bool(_NAMES_A_FAULT.search(subject)) and not _ADDS_SOMETHING.match(subject)


def merge_is_fix(message: str, pattern: str | None = None) -> bool | None:
    """None for a merge that says nothing of its content, whose commits must speak for themselves."""
    subject, _, body = message.strip().partition("\n")
    if not _MERGE.match(subject):
        return is_fix(message, pattern)
    branch = found[1].lower() if (found := _BRANCH.search(subject)) else ""
    title = body.strip() if _REQUEST.search(message) and not _LONG_LIVED.search(branch) else ""
    if pattern is not None:
        return is_fix(message, pattern) or (False if title else None)
    branch_words = re.sub(r"[\W_]+", " ", branch)
    named_fix = bool(_SAYS_FIX.search(branch_words)) and is_fix(f"{branch_words} {title}")
    return named_fix or (is_fix(title) if title else None)
