"""Cobertura, JaCoCo, Clover and OpenCover reports, streamed through expat, which fetches nothing.

Their timestamps are not read. A build cache rightly restores an old report for code that has not changed.
"""

from collections.abc import Mapping, Sequence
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

# OpenCover gives this line to code that the compiler made.
_HIDDEN_LINE = 0xFEEFEE

Attributes = Mapping[str, str]


class _Format:
    """Collects lines from the elements of one format, as they open."""

    def __init__(self) -> None:
        self.files: dict[tuple[str, str], Lines] = {}  # by name and module
        self.lines: Lines | None = None  # those of the open file

    def start(self, tag: str, attributes: Attributes, outer: Sequence[Attributes]) -> None:
        raise NotImplementedError

    def open_file(self, name: str, module: str = "") -> None:
        self.lines = self.files.setdefault((name, module), {})

    def count(self, number: str, *hits: str) -> None:
        if self.lines is not None:
            record(self.lines, int(number), any(map(float, hits)))

    def parsed(self, source_roots: Sequence[str]) -> Parsed:
        entries = [Entry(name, lines, module) for (name, module), lines in self.files.items()]
        return Parsed("paths", entries, source_roots)


class _Cobertura(_Format):
    def __init__(self) -> None:
        super().__init__()
        self.repeated: set[str] = set()

    def start(self, tag: str, attributes: Attributes, outer: Sequence[Attributes]) -> None:
        if tag == "line":
            self.count(attributes["number"], attributes["hits"])
        elif tag == "class":
            name = attributes["filename"]
            # coverage.py writes one class for each file. In other languages, a file may hold several.
            if name.endswith(".py") and (name, "") in self.files:
                self.repeated.add(name)
            self.open_file(name)

    def parsed(self, source_roots: Sequence[str]) -> Parsed:
        return super().parsed(source_roots)._replace(mixed=self.repeated if len(source_roots) > 1 else ())


class _Jacoco(_Format):
    def start(self, tag: str, attributes: Attributes, outer: Sequence[Attributes]) -> None:
        if tag == "line":
            self.count(attributes["nr"], attributes["ci"])
        elif tag == "sourcefile":
            module, package = (each.get("name", "") for each in outer[-2:])
            self.open_file(f"{package}/{attributes['name']}".lstrip("/"), module)

    def parsed(self, source_roots: Sequence[str]) -> Parsed:
        return super().parsed(source_roots)._replace(naming="jvm")


class _Clover(_Format):
    def start(self, tag: str, attributes: Attributes, outer: Sequence[Attributes]) -> None:
        if tag == "file":
            self.open_file(attributes.get("path") or attributes["name"])
        elif tag == "line":
            # Methods count too, since PHPUnit lists no statement on the line where one starts.
            # A condition may have only a count for each outcome.
            names = ("count",) if "count" in attributes else ("truecount", "falsecount")
            self.count(attributes["num"], *(attributes[name] for name in names))


class _OpenCover(_Format):
    def __init__(self) -> None:
        super().__init__()
        self.names: dict[str, str] = {}  # by the number that the report gives each file
        self.method_file = ""

    def start(self, tag: str, attributes: Attributes, outer: Sequence[Attributes]) -> None:
        if tag == "File":
            self.names[attributes["uid"]] = attributes["fullPath"]
        elif tag == "FileRef":
            self.method_file = attributes["uid"]
        elif tag == "SequencePoint":
            name = self.names.get(attributes.get("fileid", self.method_file))
            if name and int(attributes["sl"]) != _HIDDEN_LINE:
                self.open_file(name)
                self.count(attributes["sl"], attributes["vc"])


# Both tables go by the first element, or the first two.
_FORMATS: Mapping[str, type[_Format]] = {
    "coverage": _Cobertura,
    "coverage/project": _Clover,
    "report": _Jacoco,
    "CoverageSession": _OpenCover,
}
_OTHER_FORMATS = {
    "coverage/file": "SonarQube's generic XML",
    "coverage/module": "NCover XML",
    "CoverageDSPriv": "Visual Studio's XML",
    "results": "Visual Studio's XML",
    "phpunit": "PHPUnit's XML",
    "testsuite": "JUnit test results, not coverage",
    "testsuites": "JUnit test results, not coverage",
}
ROOT_ELEMENTS = [tags for tags in _FORMATS if "/" not in tags]


class _Reader:
    """Tells the format from the first elements, and hands it the rest."""

    def __init__(self) -> None:
        self.format = _Format()
        self.tags: list[str] = []  # of the open elements
        self.attributes: list[Attributes] = []
        self.sources: list[list[str]] = []

    def start(self, tag: str, attributes: Attributes) -> None:
        if len(self.tags) < 2:
            self._choose_format("/".join([*self.tags, tag]))
        elif tag == "source":
            self.sources.append([])
        else:
            self.format.start(tag, attributes, self.attributes)
        self.tags.append(tag)
        self.attributes.append(attributes)
        if len(self.tags) > MAX_DEPTH:
            raise BadReport(f"nests deeper than the limit of {MAX_DEPTH} elements")

    def end(self, _tag: str) -> None:
        self.tags.pop()
        self.attributes.pop()

    def text(self, text: str) -> None:
        if self.sources and self.tags[-1] == "source":
            self.sources[-1].append(text)

    def _choose_format(self, tags: str) -> None:
        if tags in _OTHER_FORMATS:
            raise foreign(_OTHER_FORMATS[tags])
        if tags in _FORMATS and not self.format.files:
            self.format = _FORMATS[tags]()
        elif not self.tags:
            raise foreign(f"XML of another kind (<{tags[:40]}>)")


def _refuse_declaration(*_: object) -> None:
    raise BadReport("declares entities or defaults in its DOCTYPE, which is unsafe: remove them")


def parse_xml(text: str) -> Parsed:
    reader = _Reader()
    parser = expat.ParserCreate("utf-8")
    parser.EntityDeclHandler = parser.AttlistDeclHandler = _refuse_declaration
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
    return reader.format.parsed(list(dict.fromkeys("".join(parts).strip() for parts in reader.sources)))
