"""Programming languages, and how a file's name shows which it is in."""

from posixpath import basename, splitext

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
    "dart": ".dart",
    "objectivec": ".m .mm",
    "lua": ".lua",
    "groovy": ".groovy .gvy .gradle",
    "zig": ".zig",
    "solidity": ".sol",
}
JAVASCRIPTS = frozenset({"javascript", "typescript", "vue", "svelte"})
# We do not read these, and say so. Markup, styles, data and build settings are not source.
OTHER_EXTENSIONS = {
    "ABAP": ".abap", "ActionScript": ".as", "Ada": ".ada .adb .ads", "Agda": ".agda",
    "Apex": ".trigger .apex", "Apex or Visual Basic": ".cls", "AppleScript": ".applescript",
    "Arduino": ".ino .pde", "ASP": ".asp .aspx", "Assembly": ".asm .s .nasm .wat", "Astro": ".astro",
    "AutoHotkey": ".ahk", "AWK": ".awk", "Batch": ".bat .cmd", "Cairo": ".cairo",
    "Clojure": ".clj .cljs .cljc", "COBOL": ".cob .cbl .cpy", "CoffeeScript": ".coffee",
    "ColdFusion": ".cfm .cfc", "Crystal": ".cr", "CUDA": ".cu .cuh", "Cython": ".pyx .pxd .pxi", "D": ".d",
    "Elixir": ".ex .exs", "Elm": ".elm", "Erlang": ".erl .hrl", "F#": ".fs .fsi .fsx",
    "Fortran": ".f .for .f77 .f90 .f95 .f03 .f08", "GDScript": ".gd", "Gleam": ".gleam",
    "Glimmer": ".gjs .gts", "Hack": ".hack", "Haskell": ".hs .lhs .hsc",
    "Haxe": ".hx", "Idris": ".idr", "JSP": ".jsp", "Julia": ".jl", "Lean": ".lean", "Lex": ".l",
    "Lisp": ".lisp .lsp .el .fnl .hy", "Lisp or OpenCL": ".cl", "Luau": ".luau", "Mojo": ".mojo",
    "Move": ".move", "Nim": ".nim", "Nix": ".nix", "notebook": ".ipynb .rmd .qmd",
    "OCaml": ".ml .mli", "Odin": ".odin",
    "Pascal": ".pas .dpr", "Pascal or Puppet": ".pp", "Perl": ".pl .pm .t", "PowerShell": ".ps1 .psm1",
    "PureScript": ".purs", "Python stub": ".pyi", "QML": ".qml", "R": ".r", "Racket": ".rkt",
    "Raku": ".raku .rakumod", "Razor": ".razor .cshtml", "ReScript": ".res", "SAS": ".sas",
    "Scheme": ".scm .ss", "shader": ".glsl .hlsl .wgsl .vert .frag .metal .shader",
    "Shell": ".sh .bash .zsh .ksh .csh .fish .nu .bats", "SQL": ".sql .pls .pkb .plsql",
    "Standard ML": ".sml", "Starlark": ".bzl .star", "Tcl": ".tcl", "Terraform": ".tf", "Vala": ".vala",
    "Verilog or V": ".v .sv .svh", "VHDL": ".vhd .vhdl", "Vim script": ".vim",
    "Visual Basic": ".vb .vbs .bas", "Vyper": ".vy", "Yacc": ".y .yy",
}  # fmt: skip
# Files with these extensions or names are not opened in search of a `#!` line.
_NO_SCRIPT = frozenset(
    """.md .mdx .rst .txt .adoc .tex .po .pot .mo .json .jsonc .jsonl .yaml .yml .toml .ini .cfg .conf
    .xml .csv .tsv .lock .mod .sum .properties .plist .resx .html .htm .css .scss .sass .less .map .snap
    .proto .graphql .svg .png .jpg .jpeg .gif .webp .ico .pdf .ttf .otf .woff .woff2 .mp3 .mp4 .wav .zip
    .gz .xz .jar .bin .dat .dll .so .exe .wasm .log .out .patch .diff .in .am .ac .m4 .mk .cmake .csproj
    .sln .tmpl .tpl .template .j2 .jinja .erb .sample .example .orig .bak .gitignore .gitattributes
    .gitkeep .gitmodules .dockerignore .editorconfig .mailmap makefile dockerfile license copying notice
    authors readme changelog news codeowners version""".split()
)


def _by_extension(languages: dict[str, str]) -> dict[str, str]:
    return {extension: name for name, listed in languages.items() for extension in listed.split()}


_READ, _OTHER = _by_extension(EXTENSIONS), _by_extension(OTHER_EXTENSIONS)


def extension_of(path: str) -> str:
    return splitext(path)[1].lower()


def language_of(path: str) -> str | None:
    """Of those that we read."""
    return _READ.get(extension_of(path))


def any_language_of(path: str) -> str | None:
    extension = extension_of(path)
    return _READ.get(extension) or _OTHER.get(extension)


def may_be_source(path: str) -> bool:
    """In any language. If the name tells none, `scripts` must look at the first line."""
    return (extension_of(path) or basename(path).lower()) not in _NO_SCRIPT
