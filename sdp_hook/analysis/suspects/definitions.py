"""Which files seem to define a function. It is a quick guess, so that only those few need be measured."""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

from sdp_hook import git
from sdp_hook.errors import Unreadable
from sdp_hook.sources.languages import language_of
from sdp_hook.support.cache import Cache

_BY_KEYWORD = re.compile(rb"(?:def|fn|func|fun|function) +(?:\([^()\n]*\) *|\w+\.)?(\w+)")
# In these languages, a definition is a line of types and a name, then a bracket, that ends no statement.
_NO_KEYWORD = ("c", "cpp", "java", "csharp", "javascript", "typescript", "vue", "svelte")
_BY_SHAPE = re.compile(
    rb"(?m)^[ \t]*+(?!(?:return|else|if|for|await|new|\*)[ \t(])(?:\w++[ \t:*&<>,\[\]~?]++)*?(\w++)"
    rb"[ \t]*+(?:\((?![^\n{]*;)|[=:] (?:async )?(?:function|\())"
)


def defining_files(entries: Iterable[git.Entry], blobs: git.Blobs, cache: Cache) -> dict[str, list[str]]:
    """By the function's name."""
    keys = {e: f"defined/{e.blob}/{language}" for e in entries if (language := language_of(e.path))}
    stored, fresh = cache.get(keys.values()), {}
    found = defaultdict(list)
    for entry, key in keys.items():
        if key not in stored:
            pattern = _BY_SHAPE if language_of(entry.path) in _NO_KEYWORD else _BY_KEYWORD
            with suppress(Unreadable):
                stored[key] = fresh[key] = b" ".join(set(pattern.findall(blobs.read(entry.blob))))
        for name in stored.get(key, b"").decode().split():
            found[name].append(entry.path)
    cache.put(fresh)
    return found
