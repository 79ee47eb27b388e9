"""The work that a changelog's entry is about: its pull requests, tickets and commits.

The keys are those of `tickets`, and `@9f3c2ab` for a commit.
"""

import re
from collections import Counter

from sdp_hook.history.fix_rules import commit_key

_TARGET = r"https?://[^\s/]+/([\w./-]{1,200}?)(?:/-)?/(issues|pulls?|pull-?requests?|merge_requests)/(\d+)"
_LINK = r"\[([^][]{0,200})\]\((http[^\s)]*)\)|`([^`<]{0,200})<(http[^\s>]*)>`_+|<?(http[^\s>)\]]*)"
_ROLE = r"(?i)[:{](?:issue|issues|pr|pull|gh|ghpull|ghissue|ticket|bug|mr)[:}]`#?([\d, ]+)`"
_NUMBER = r"(?i)(?:(?<![\w/&-])([#!])|\b(?:gh[-#]|(pr|mr|pull request) ?#?))(\d+)\b"
# Elsewhere in a sentence, a name of this shape is more often a standard's.
_TICKET = r"(?:^\W*|[(\[] ?|\d, )(?!(?:GH|UTF|SHA|ISO|RFC|PEP|CVE|AES|UCS)-)([A-Z][A-Z\d]+-\d+)\b"
_COMMIT = r"[(\[]`?(?=\d*[a-f])([0-9a-f]{7,40})`?[)\]]"
# "A regression from #12" names the cause, and not the cure. "By @ann in #12" is how GitHub gives credit.
_CREDIT = r"\bby \S+ in\b"
_ASIDE = (
    r"(?i)\b(?:in|by|from|since|after|of|with|when|to|reverts?|reverted|reverting|upstream|broke)"
    r" (?:the )?(?:pr |mr |pull request |commit |issue )?\[*(?:[#!]\d+|`?[0-9a-f]{7,40}\b)"
    r"(?:\]?(?:,| and) \[?[#!]\d+)*"
)


def home_of(changelog: str) -> str:
    """The project that most of its links lead to. Numbers in links to any other are not ours."""
    places = Counter(place.lower() for place, _, _ in re.findall(_TARGET, changelog))
    return max(places, key=places.__getitem__, default="")


def _without_links(text: str, home: str) -> str:
    def plain(link: re.Match[str]) -> str:
        label, target = link[1] or link[3] or "", re.match(_TARGET, link[2] or link[4] or link[5])
        if target is None:
            return f"[{label}]"
        place, kind, number = target.groups()
        # A bare link to an issue is as likely to be another project's, which the fix works around.
        if (
            place.lower() != home
            or re.search(r"\w/\S*#", label)
            or (kind == "issues" and number not in label)
        ):
            return ""
        return f"[{'!' if kind in ('merge_requests', 'pullrequest') else '#'}{number}]"

    return re.sub(_LINK, plain, text)


def references_in(entry: str, home: str) -> list[str]:
    text = _without_links(entry, home) if "http" in entry else entry
    text = re.sub(_ROLE, lambda role: ", ".join(f"#{n}" for n in re.findall(r"\d+", role[1])), text)
    text = re.sub(_ASIDE, "", re.sub(_CREDIT, "", text))
    keys = [*re.findall(_TICKET, text), *map(commit_key, re.findall(_COMMIT, text))]
    for sign, word, number in re.findall(_NUMBER, text):
        keys += [f"#{number}", f"!{number}"] if word else [f"{sign or '#'}{number}"]
    return list(dict.fromkeys(keys))
