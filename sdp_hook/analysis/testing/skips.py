"""How the usual frameworks switch a test off. The patterns take tokens with a space between them."""

import re

from sdp_hook.diff.layout import STRING

SKIPPED_BY_HEAD = r"""(?x)
    ^(?:@|\#\ ?\[|\[)\ ?(?:\w+\ \.\ )*(?:skip|xfail|expectedFailure|Disabled|[Ii]gnore|skipif\ \(\ True)\b
    | ^x(?:it|test|describe|context|specify)\b | ^ignore\b | ""\ ignore\b
    | ^\w+(?:\ \.\ \w+)*\ \.\ (?:skip|todo|fixme)\b | ,\ (?:\{\ )?(?::\ ?skip|skip\ ?:\ (?:true|""))
    | \bSkip\ = | \benabled\ =\ false | \bDISABLED_ | \.\ disabled\b
    | ^pytestmark\ =\ pytest\ \.\ mark\ \.\ skip\b"""
SKIPS = r"""(?x) ^(?:throw\ |raise\ )?(?:\$?\w+\ (?:\.|->|::)\ )?
    (?:[Ss]kip(?:Now|f|Test)?|xfail|pending|markTest(?:Skipped|Incomplete)|(?:GTEST_)?SKIP|XCTSkip|Ignore)
    (?:$|\ \(|\ "")(?!.*\ (?:if|unless)\ )"""
# Any line that switches a test off has one of these, and so do many others.
SKIP_WORDS = r"""(?ix) skip|xfail|expectedFailure|disable|enabled|ignore|pending|todo|fixme|incomplete
    | \bx(?:it|test|describe|context|specify)\b | \.only\b"""


def may_skip(line: str) -> bool:
    """For a line as it is written, so that no reader is needed."""
    if not re.search(SKIP_WORDS, line):
        return False
    spaced = " ".join(re.findall(r'\$?\w+|->|::|""|\S', re.sub(STRING, '""', line)))
    return bool(re.search(SKIPPED_BY_HEAD, spaced) or re.match(SKIPS, spaced))


def may_switch_off(line: str) -> bool:
    """By a skip, or by opening a comment around other lines."""
    return may_skip(line) or line.lstrip().startswith("/*")
