"""The functions that a message names, or that a frame's code calls."""

import re
from collections.abc import Collection, Iterator

from sdp_hook.analysis.suspects.functions import Site
from sdp_hook.analysis.suspects.paths import stem
from sdp_hook.analysis.suspects.tree import Tree
from sdp_hook.analysis.suspects.words import is_compound, names_in, words_in

# A name that more files hold is in use everywhere, and says little about one failure.
MAX_HOLDERS = 12
MAX_FILES_MENTIONED = 8


def _is_meant(site: Site, name: str, text: str, home: str | None) -> bool:
    """`items.append(x)` need not be our `Text.append`. A plain name needs its class or its file beside it."""
    owner = site.owner
    if re.search(rf"(?i)\b{re.escape(owner or stem(site.path))}(?:\.\w+)?(?:\.|::|#|->){name}\b", text):
        return True
    is_called_alone = re.search(rf"(?:(?<![\w.>:])|\b(?:self|this)(?:\.|->|::)){name}[(`]", text)
    return bool(is_called_alone) and (not owner or site.path == home)


def mentioned(tree: Tree, text: str, among: Collection[str], home: str | None = None) -> Iterator[Site]:
    """As far as they lie in the given files. `home` is the file that the text is from, if it is code."""
    called, words = set(re.findall(r"\b(\w+)[(`]", text)), words_in(text)
    holders = tree.holders({name for name in names_in(text) if name in called or is_compound(name)}, among)
    files = {}
    for name, paths in sorted(holders.items()):
        near = [path for path in paths if path == home or stem(path) in words]
        own = list(filter(tree.is_own_source, paths))
        files[name] = near if len(own) > MAX_HOLDERS else list(dict.fromkeys(near + own))
    tree.measure(path for paths in files.values() for path in paths)
    found: dict[str, list[Site]] = {}
    for name, paths in files.items():
        sites = [Site(path, f, None) for path in paths for f in tree.functions(path) if f.name == name]
        # Of the many functions called `parse_line`, the text means one in a file that it names as well.
        if len({site.path for site in sites}) > 1:
            sites = [site for site in sites if site.path == home or stem(site.path) in words]
        for site in sites:
            if is_compound(name) or _is_meant(site, name, text, home):
                found.setdefault(site.path, []).append(site)
    for sites in sorted(found.values(), key=len, reverse=True)[:MAX_FILES_MENTIONED]:
        yield from sites
