"""Code that nobody would write a test for: logging, warnings, timing, assertions, versions and platforms."""

import re
from collections.abc import Sequence

from sdp_hook.analysis.testing.names import words_of
from sdp_hook.probing.pieces.sites import Found, Site, Span

LONGEST_CALLEE = 300
# Whatever is called on one of these only logs, warns or keeps time.
_OBSERVERS = frozenset(
    """log logger logging console slog klog glog logrus tracing tracer warnings stderr cerr debug trace assert
    stopwatch timer time metrics statsd performance profiler""".split()
)
# But `log.append(entry)` is the program's own work.
_STORING = frozenset("add append push extend insert update remove pop clear put set save".split())
_OBSERVING_WORDS = frozenset(
    """log logf syslog debug debugf dbg trace warn warnf warning warnx deprecate deprecated deprecation assert
    dcheck invariant sleep usleep nanosleep""".split()
)
_OBSERVING_CALL = re.compile(
    r"""(?x) (?:(?:fmt|System\.(?:out|err))\.)?(?:e?[pP]rint(?:ln|f)?|puts)!?$
    | (?:info!|error!|unreachable!|perror|trigger_error|clearTimeout|clearInterval)$
    | .*\.(?:unref|print_exc|printStackTrace)$"""
)
_SURROUNDINGS = re.compile(
    rb"""(?x) \b(?:
        sys\.(?:version\w*|hexversion|platform|implementation|byteorder) | os\.(?:name|platform)
        | platform\.\w+\( | process\.(?:platform|versions?|arch|env\.NODE_ENV) | navigator\.\w+
        | runtime\.(?:GOOS|GOARCH|Version) | cfg!\( | OperatingSystem\.\w+ | RuntimeInformation | SDK_INT
        | RUBY_(?:VERSION|PLATFORM|ENGINE) | PHP_(?:VERSION|OS)\w* | Gem\.win_platform | \w*__version__
        | _?PY\d\w* | TYPE_CHECKING | __name__\s*==\s*["']__main__ | require\.main | __DEV__ | __debug__
        | typeof\s+(?:window|document|process|module|define|exports|global\w*|self)\s*[!=]=
        | (?i:_?(?:is_?|on_?)(?:windows|win32|win|linux|mac(?:os)?|darwin|unix|posix|pypy))\b
        | _?(?:WINDOWS|WIN|WIN32|LINUX|MACOS|PYPY)\b
    ) | ["'](?:win32|darwin|cygwin|os\.name)["']"""
)
# Without a look into a cache the result is the same and only comes later.
_CACHE_LOOKUP = re.compile(
    rb"(?i)\bin\s+[\w.]*(?:cache|memo)\b|(?:cache|memo)\.(?:has|contains)\w*\(|\bcached\b"
)
# Comments and these keywords may stand in a branch that does nothing.
_WORD_OF_WORK = re.compile(rb"/\*(?s:.*?)\*/|(?://|#).*|\b(?:else|then|end|do|pass)\b|(\w)")


def _only_observes(site: Site, source: bytes) -> bool:
    callee = site.callee.of(source)[:LONGEST_CALLEE].decode(errors="replace").strip() if site.callee else ""
    if _OBSERVING_CALL.match(callee) or re.match(
        rb"(?:fmt\.)?[fF]print\w*\(\s*(?:os\.S|s)tderr", site.code.of(source)
    ):
        return True
    *receivers, name = [words_of(part) for part in re.findall(r"\w+", re.sub(r"\(.*?\)", "", callee))] or [[]]
    if name[:2] in (["log", "in"], ["log", "out"]) or (name and name[0] in _STORING):
        return False
    is_observer = any(words and words[-1] in _OBSERVERS for words in receivers)
    return is_observer or not _OBSERVING_WORDS.isdisjoint(name)


class _Blanked:
    """A file from which parts are struck out."""

    def __init__(self, source: bytes) -> None:
        self._rest = bytearray(source)

    def strike(self, span: Span) -> None:
        self._rest[span.start : span.end] = bytes(span.end - span.start)

    def is_struck(self, span: Span) -> bool:
        return self._rest[span.start : span.start + 1] == b"\0"

    def has_work(self, spans: Sequence[Span]) -> bool:
        """True as well if nothing was struck from them, since an empty branch keeps others from running."""
        has_word = any(found[1] for span in spans for found in _WORD_OF_WORK.finditer(self._rest, *span))
        return has_word or all(self._rest.find(b"\0", *span) < 0 for span in spans)


def worth_trying(found: Found, source: bytes) -> list[Site]:
    """Whatever lies in an observing call is left alone with it, as is a branch that holds nothing else."""
    blanked = _Blanked(source)
    for span in found.set_aside:
        blanked.strike(span)
    # Inner sites come first, so that an outer branch sees what is left of its body.
    for site in sorted(found.sites, key=lambda site: (site.kind != "call", -site.code.start)):
        if site.kind == "call":
            if _only_observes(site, source):
                blanked.strike(site.code)
        elif _SURROUNDINGS.search((site.whole or site.code).of(source)):
            for span in (site.whole or site.code, *site.governs):
                blanked.strike(span)
        elif _CACHE_LOOKUP.search(site.code.of(source)) or (
            site.governs and not blanked.has_work(site.governs)
        ):
            blanked.strike(site.code)
    return [site for site in found.sites if site.removal and not blanked.is_struck(site.code)]
