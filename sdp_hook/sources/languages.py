"""The languages that we read, and how a file shows which it is in."""

from posixpath import splitext

EXTENSIONS = {
    "python": ".py .pyw",
    "c": ".c .h",
    "cpp": ".cpp .cc .cxx .c++ .hpp .hh .hxx .h++ .ipp .inl .tpp .cppm .ixx",
    "java": ".java",
    "javascript": ".js .jsx .mjs .cjs",
    "typescript": ".ts .tsx .mts .cts",
    "go": ".go",
    "rust": ".rs",
    "csharp": ".cs .csx",
    "kotlin": ".kt .kts",
    "ruby": ".rb .rake",
    "php": ".php .phtml",
    "swift": ".swift",
    "scala": ".scala .sc",
    "vue": ".vue",
    "svelte": ".svelte",
}
_BY_EXTENSION = {extension: name for name, listed in EXTENSIONS.items() for extension in listed.split()}


def extension_of(path: str) -> str:
    return splitext(path)[1].lower()


def language_of(path: str) -> str | None:
    return _BY_EXTENSION.get(extension_of(path))
