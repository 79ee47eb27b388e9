"""Cobertura and JaCoCo reports, streamed through expat, which fetches nothing."""

from collections.abc import Mapping
from xml.parsers import expat

from sdp_hook.sources.coverage.values import (
    BadReport,
    Entry,
    Lines,
    Parsed,
    damaged,
    foreign,
    record,
    truncated,
)

MAX_DEPTH = 100
# Expat reads an unfinished tag again with every chunk, which takes quadratic time.
MAX_TAG_BYTES = 10_000_000
_CHUNK = 1_000_000

# By the first element, or the first two.
_OTHER_FORMATS = {
    "coverage/project": "Clover XML",
    "coverage/file": "SonarQube's generic XML",
    "coverage/module": "NCover XML",
    "CoverageSession": "OpenCover XML",
    "CoverageDSPriv": "Visual Studio's XML",
    "results": "Visual Studio's XML",
    "phpunit": "PHPUnit's XML",
    "testsuite": "JUnit test results, not coverage",
    "testsuites": "JUnit test results, not coverage",
}


class _Reader:
    def __init__(self) -> None:
        self.is_jacoco = False
        self.open: list[tuple[str, Mapping[str, str]]] = []
        self.files: dict[tuple[str, str], Lines] = {}  # by name and module
        self.lines: Lines | None = None  # those of the open file
        self.sources: list[list[str]] = []
        self.repeated: set[str] = set()

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag == "line" and self.lines is not None:
            number, count = ("nr", "ci") if self.is_jacoco else ("number", "hits")
            record(self.lines, int(attributes[number]), float(attributes[count]) != 0)
        elif len(self.open) < 2:
            self._check_format([*(name for name, _ in self.open), tag])
        elif tag == "source":
            self.sources.append([])
        elif tag == "class" and not self.is_jacoco:
            name = attributes["filename"]
            if name.endswith(".py") and (name, "") in self.files:  # in other languages, a second class
                self.repeated.add(name)
            self.lines = self.files.setdefault((name, ""), {})
        elif tag == "sourcefile" and self.is_jacoco:
            module, package = (outer.get("name", "") for _, outer in self.open[-2:])
            self.lines = self.files.setdefault((f"{package}/{attributes['name']}".lstrip("/"), module), {})
        self.open.append((tag, attributes))
        if len(self.open) > MAX_DEPTH:
            raise BadReport(f"nests deeper than the limit of {MAX_DEPTH} elements")

    def end(self, tag: str) -> None:
        self.open.pop()
        if tag in ("class", "sourcefile"):
            self.lines = None

    def text(self, text: str) -> None:
        if self.sources and self.open[-1][0] == "source":
            self.sources[-1].append(text)

    def _check_format(self, tags: list[str]) -> None:
        if kind := _OTHER_FORMATS.get("/".join(tags)):
            raise foreign(kind)
        if tags[0] not in ("coverage", "report"):
            raise foreign(f"XML of another kind (<{tags[0][:40]}>)")
        self.is_jacoco = tags[0] == "report"


def _check_doctype(_name: str, _system: str | None, _public: str | None, has_declarations: bool) -> None:
    if has_declarations:
        raise BadReport("declares entities or defaults in its DOCTYPE, which is unsafe: remove them")


def parse_xml(text: str) -> Parsed:
    reader = _Reader()
    parser = expat.ParserCreate("utf-8")
    parser.StartDoctypeDeclHandler = _check_doctype
    parser.StartElementHandler = reader.start
    parser.EndElementHandler = reader.end
    parser.CharacterDataHandler = reader.text
    content = text.lstrip().encode(errors="replace")
    is_at_end = False
    try:
        for start in range(0, len(content), _CHUNK):
            parser.Parse(content[start : start + _CHUNK], False)
            if start - parser.CurrentByteIndex > MAX_TAG_BYTES:
                raise BadReport(f"has a tag longer than the limit of {MAX_TAG_BYTES // 1_000_000} MB")
        is_at_end = True
        parser.Parse(b"", True)
    except expat.ExpatError as error:
        fault = expat.ErrorString(error.code)
        raise (truncated() if is_at_end else damaged(error.lineno, fault)) from error
    except KeyError as error:
        raise damaged(parser.CurrentLineNumber, f"no {error} attribute") from error
    except ValueError as error:
        raise damaged(parser.CurrentLineNumber, "expected a number") from error
    entries = [Entry(name, lines, module) for (name, module), lines in reader.files.items()]
    roots = list(dict.fromkeys("".join(parts).strip() for parts in reader.sources))
    return Parsed(
        "jvm" if reader.is_jacoco else "paths", entries, roots, reader.repeated if len(roots) > 1 else ()
    )
