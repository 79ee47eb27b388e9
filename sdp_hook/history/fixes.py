"""Tells from its message whether a commit fixes a bug, and which commits it blames."""

import re
from itertools import dropwhile, pairwise

from sdp_hook.history import phrases as known
from sdp_hook.history.hosts import MAX_BODY, MAX_SUBJECT, read_merge
from sdp_hook.history.phrases import said, says, spaced, without

_NEVER_FIXES = ("fixup!", "squash!", "amend!", *known.OTHER_EMOJI)

# Each is compiled when a message first needs it.
# "fix(parser): ...", "BUG/MINOR: ...", "[docs] ...": the author has said what kind of commit it is.
_TYPED = r"\W*([a-z]+)(?:/\w+)?(?:\(([^)]*)\))?!?[:\]]"
# Some trackers call every task a bug.
_TICKET = r"\bbug:? ?#?\d+|^\W*(?!bug|fix)[a-z]+-\d+"
# The rule `Lint/Void` is a part of the program, and no chore.
_QUOTED_NAME = r"`(?!tests?/|docs?/)\w+(?:/|::)[\w/:]+`"
_CLOSES_AN_ISSUE = r"(?m)\bfix(?:e[sd])?:? +(?:[\w./-]*#|http\S{0,200}/|[a-z]+-)\d|\d fixed\b|^reported-by:"
# "Fixes #12" is how any work closes its issue.
_CLOSING_WORDS = r"\bfix(?:e[sd])?:? +(?:issue )?(?:[\w./-]{0,100}#|gh-)\d+"
# Links, and what a pull request's template leaves behind: its hints, headings and check boxes.
_NOT_PROSE = r"(?m)http\S+|<!--[^>]{0,500}>|^[ \t]*(?:#+ |[*-] ).*"
_COMPILER_WARNING = r"\n*.{0,300}[ `'(]-W[a-z]{3}"
_HASH = r"(?:commit:?\s+|http\S{0,200}/commit/)?[`(]?([0-9a-f]{7,64})\b"
_TRAILER = rf"(?m)^[ \t]*fixes:? +{_HASH}"
_BLAME = (
    r"\b(?:(?:introduced|caused|broken?|regress(?:ion|ed))\s+(?:in|by|from|since|with)|reverts)\s+"
    rf"(?:the\s+)?{_HASH}"
)

# "Release 1.2.1", "chore: bump the version", "Prepare for v2", or only the number.
_RELEASE = (
    r"(?i)(?:\W*[\w()-]+[:\]] *)?\W*(?:v?\d+\.\d[\w.-]*(?: release\b| *$| *[:(-])"
    r"|(?:(?:prepar\w+|cut|tag|publish|bump\w*)(?: \w+){0,2} )?(?:release[ds]?|version)"
    r"(?: \S+)?:? *(?:v?\d+\.\d|$|\(#)|(?:prepar\w+|bump\w*)(?: for| to)? v?\d+\.\d)"
)


def _hashes(pattern: str, text: str) -> list[str]:
    """A short run of digits alone is an issue's number, and one of letters alone a word."""
    found = re.findall(pattern, text)
    return [name for name in found if len(name) >= 10 or not (name.isdigit() or name.isalpha())]


def _plain(text: str) -> str:
    return without(spaced(text), known.LOOKALIKES)


def _subject_of(title: str) -> str:
    return spaced(re.sub(_TICKET, "", re.sub(_QUOTED_NAME, "name", title) if "`" in title else title))


def _main_clause(subject: str) -> str:
    starts = (subject.find(phrase, 1) for phrase in said(subject, known.CLAUSES))
    return subject[: min((start + 1 for start in starts if start > 0), default=None)]


def _is_chore(subject: str) -> bool:
    """Whether what was put right is a text, a test or the build."""
    if says(subject, known.TYPOS):
        return not says(subject, known.FAULTS)
    main = _main_clause(subject)
    if says(main, known.CHORES_ABROAD):
        return not says(subject, known.FAULTS)
    words = main.split()
    for index, (word, following) in enumerate(pairwise([*words, "."])):
        ends_phrase = following in known.ENDS_A_PHRASE or not (following.isalpha() and following.isascii())
        if word in known.CHORES and (ends_phrase or word == "flaky"):
            return True
        if word in known.CHORES_IF_FIXED and ends_phrase:
            before = dropwhile(lambda w: w in known.QUALIFIERS or w == ":", reversed(words[:index]))
            verb = next(before, following)
            if says(f" {verb} ", known.FIXES, known.CURES) or verb.startswith("correct"):
                return True
    return False


def _is_upkeep(subject: str) -> bool:
    """Whether it answers a deprecation, a type checker or a compiler, and names no fault besides."""
    main = _main_clause(subject)
    if says(subject, known.FAULTS):
        return False
    # "Fix harmless unused-result warnings", but not "fix the missing warning".
    clears_warnings = re.search(r" warnings [^a-z]*$", main) is not None and says(main, known.FIXES)
    return says(main, known.UPKEEP) or (clears_warnings and not says(main, known.SYMPTOMS, known.CORRECTS))


def _verbs(subject: str) -> set[str]:
    """A subject's verb comes first, or after the name of an area."""
    return {next(filter(str.isalpha, part.split()), "") for part in subject.replace("]", ":").split(":")}


def _adds(subject: str) -> bool:
    return not known.ADDS.isdisjoint(_verbs(subject)) or says(subject, known.ADDS_ABROAD)


def _says_fix_abroad(subject: str) -> bool:
    if not says(subject, known.FIXES_ABROAD):
        return False
    if any("\u3041" <= kana <= "\u30ff" for kana in subject) and not says(subject, known.JAPANESE_FAULTS):
        return False
    # "Add a repair tool" is no fix, but "add a tool, repair the export" is.
    clauses = subject.replace("\N{FULLWIDTH COMMA}", ",").split(",")
    adding = tuple(map(str.lstrip, known.ADDS_ABROAD))
    return any(says(c, known.FIXES_ABROAD) and not c.lstrip().startswith(adding) for c in clauses)


def _names_a_fault(text: str) -> bool:
    return (
        says(text, known.FAULTS, known.SYMPTOMS)
        or says(_main_clause(text), known.COMPLAINTS)
        or (says(text, known.CURES) and says(text, known.TROUBLES))
    )


def _body_tells_of_a_fault(subject: str, body: str) -> bool:
    # A squashed branch lists its commits, whose fixes are to work that never landed.
    text = spaced(re.sub(_NOT_PROSE, "", body)) if body else ""
    closes = ("fix" in body or "reported-by" in body) and re.search(_CLOSES_AN_ISSUE, body) is not None
    if not (closes or says(text, known.FAULTS, known.TELLS_OF_A_FIX)):
        return False
    text = without(text, known.LOOKALIKES)
    sentences = (f" {part} " for part in text.split(" . "))
    if says(text, known.FAULTS) and any(says(s, known.FAULTS) and says(s, known.HAPPENED) for s in sentences):
        return True
    if says(text, known.TELLS_OF_A_FIX):
        return True
    return closes and (says(subject, known.CORRECTS) or says(text, known.ERRORS) or _names_a_fault(text))


def _revert_gives_a_fault(subject: str, body: str) -> bool:
    """The title of what is reverted is no reason."""
    reason = _plain(re.sub(r'".*"|^revert[:(].*', "", subject) + " . " + re.sub(r'"[^"]*"', "", body))
    return says(reason, known.FAULTS, known.BREAKS) and not says(reason, known.BREAKS_A_CHORE)


def _speaks_of_a_fix(kind: str, subject: str, body: str, closes_an_issue: bool) -> bool:
    if kind in known.FIX_KINDS or _says_fix_abroad(subject) or ("fixes" in body and _hashes(_TRAILER, body)):
        return True
    if says(subject, known.FIXES):
        found = True
    elif kind in ("minor", "medium", "major"):
        # Projects that grade every commit write BUG before the grade of a fix.
        found = says(subject, known.FAULTS)
    elif _names_a_fault(subject):
        found = True
    else:
        # A subject that announces other work is not outweighed by an issue, or by what its body recalls.
        announces_other_work = not known.IMPROVES.isdisjoint(_verbs(subject))
        closes_a_bug = closes_an_issue and known.TIDIES.isdisjoint(_verbs(subject))
        found = not announces_other_work and (closes_a_bug or _body_tells_of_a_fault(subject, body))
    return found and (not _adds(subject) or says(subject, known.GUARDS) or subject.startswith(" fix"))


def _by_our_rules(message: str) -> bool:
    title, _, body = message.strip().lower().partition("\n")
    title, body = title[:MAX_SUBJECT].strip(), body[:MAX_BODY]
    if " " not in title:
        title = title.replace("_", " ")
    if title.startswith(_NEVER_FIXES):
        return False
    if title.startswith(("revert ", "revert:", "revert(", "reverted ", "reverting ")) or 'revert "' in title:
        return _revert_gives_a_fault(title, body)
    title, closed = re.subn(_CLOSING_WORDS, "", title) if "fix" in title else (title, 0)
    kind, scope = typed.groups() if (typed := re.match(_TYPED, title)) else ("", "")
    if kind in known.OTHER_KINDS or scope in known.OTHER_KINDS:
        return False
    subject = _subject_of(title)
    return (
        (
            any(map(title.__contains__, known.FIX_EMOJI))
            or _speaks_of_a_fix(kind, without(subject, known.LOOKALIKES), body, closed > 0)
        )
        and not _is_chore(subject)
        and not _is_upkeep(subject)
        and not ("-W" in message and re.match(_COMPILER_WARNING, message))
    )


def matches(pattern: str | None, message: str) -> bool:
    return pattern is not None and re.search(pattern, message, re.IGNORECASE | re.MULTILINE) is not None


def is_fix(message: str, pattern: str | None = None, extra_pattern: str | None = None) -> bool:
    """A team's patterns are searched for in the whole message. The first replaces our rules."""
    if matches(extra_pattern, message):
        return True
    return _by_our_rules(message) if pattern is None else matches(pattern, message)


def announces_a_release(title: str) -> bool:
    return re.match(_RELEASE, title[:MAX_SUBJECT]) is not None


def announces_a_chore(title: str) -> bool:
    """Whether it is about a text, a test or a tool. A changelog often lists these among its fixes."""
    title = title[:MAX_SUBJECT].lower()
    if (typed := re.match(_TYPED, title)) and not known.CHORE_KINDS.isdisjoint(typed.groups()):
        return True
    subject = _subject_of(title)
    return _is_chore(subject) or _is_upkeep(subject)


def is_typed_as_a_feature(title: str) -> bool:
    typed = re.match(_TYPED, title[:MAX_SUBJECT].lower())
    return typed is not None and typed[1] in ("feat", "feature", "enh")


def announces_an_addition(title: str) -> bool:
    return _adds(spaced(title[:MAX_SUBJECT]))


def merge_is_fix(message: str, pattern: str | None = None, extra_pattern: str | None = None) -> bool | None:
    """None for a merge that says nothing of its content, whose commits must speak for themselves."""
    merge = read_merge(message)
    if merge is None or matches(extra_pattern, message):
        return is_fix(message, pattern, extra_pattern)
    text = "" if merge.is_release else merge.text
    if pattern is not None:
        return is_fix(f"{message}\n{text}", pattern, extra_pattern) or (False if text else None)
    branch_words = re.sub(r"[\W_]+", " ", merge.branch.lower())
    # Many people call every branch `fix-12`, whatever issue 12 asks for.
    announces_other_work = not _verbs(spaced(merge.title)).isdisjoint(known.ADDS | known.IMPROVES)
    if (
        says(_plain(branch_words), known.FIXES)
        and not announces_other_work
        and is_fix(f"{branch_words} {text}")
    ):
        return True
    return is_fix(text, None, extra_pattern) if text else None


def commit_is_fix(message: str, pattern: str | None = None, extra_pattern: str | None = None) -> bool:
    """Of a commit with one parent, whose message may still be the one that a host writes for a request."""
    merge = read_merge(message)
    return bool((merge_is_fix if merge and merge.number else is_fix)(message, pattern, extra_pattern))


def named_causes(message: str) -> list[str]:
    """The commits that a message names as the cause of a fault, abbreviated as it has them."""
    text = message.lower()
    blamed = _hashes(_BLAME, text)
    # Anything may be introduced or reverted. Only a fix says so of a fault.
    return list(dict.fromkeys(_hashes(_TRAILER, text) + (blamed if blamed and is_fix(message) else [])))
