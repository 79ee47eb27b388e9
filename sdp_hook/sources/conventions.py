"""What a path alone says: that a file is a test, vendored, generated or minified.

Where a name is ambiguous the file is source, since a wrong skip is the worse mistake. The hook asks about
every path in the history, so most rules are sets of words, and a folder is looked at once an extension.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from posixpath import splitext


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_JVM = _words(".java .kt .scala .groovy")
_NATIVE = _words(".c .h .cc .cpp .cxx .hh .hpp .hxx .m .mm .swift")
_WEB = _words(".js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte")
# Below these a name tells what the program is about: `controllers/vendor/`, `models/lab_test.rb`.
_LAYERS = _words(
    """controllers controller models model views components pages routes features domain entities services
    handlers commands http screens forms serializers policies jobs mailers"""
)
_ASSETS = _words("assets static public www wwwroot webroot js javascripts")
_SOURCE_ROOTS = _words("src lib app sources")
_PACKAGE_FOLDERS = _words(
    """node_modules bower_components jspm_packages web_modules site-packages dist-packages .venv .tox
    .nox .yarn .mvn _vendor _vendored vendored godeps lua_modules .luarocks"""
)
_THIRD_PARTY = _words("third_party third-party thirdparty 3rd_party 3rd-party 3rdparty")
_TEST_FOLDERS = _words(
    """test tests __test__ __tests__ __mocks__ __fixtures__ __snapshots__ testdata e2e unittest unittests
    integrationtest integrationtests selftest selftests testfixtures step_definitions test_driver"""
)
_BUILD_FOLDERS = _words(
    """generated __generated__ generated-sources generated-src generated-test-sources .next .nuxt .svelte-kit
    cmakefiles deriveddata .dart_tool .zig-cache zig-cache zig-out"""
)
_TEST_SUPPORT = r"test[-_]?(?:utils?|utilities|helpers?|support|data|fixtures)"
_NO_SOFTWARE_TEST = r"(?i)(?:ab|a[-_]b|[tzf]|lab|blood|speed|hit)[-_]?tests?"
_LIBRARIES = "jquery|jquery-ui|bootstrap|angular|lodash|underscore|backbone|knockout|modernizr|moment|d3"


def _holds_packages(name: str, above: Sequence[str], below: Sequence[str], extension: str) -> bool:
    parent = above[-1] if above else ""
    if name in _PACKAGE_FOLDERS or (parent, name) in (("wwwroot", "lib"), (".build", "checkouts")):
        return True
    if parent == "carthage" or name == "pods":
        return name in ("checkouts", "build", "pods") and extension in _NATIVE
    if name in ("vendor", "vendors") and (parent in _ASSETS or (not above and name == "vendor")):
        return True
    if name == "vendor" or name in _THIRD_PARTY:
        is_library = name != "vendor" or extension in _NATIVE or (below and below[0] not in _LAYERS)
        return bool(is_library) and _LAYERS.isdisjoint(above)
    if name == "deps" and below and extension in _NATIVE:
        return True
    if name in ("deps", "extern", "external") and not above:
        return extension in _NATIVE or (name != "external" and bool(below))
    return name == "venv" and not above


def _holds_tests(folder: str, above: Sequence[str], below: Sequence[str], extension: str) -> bool:
    name, parent = folder.lower(), above[-1] if above else ""
    if name in _TEST_FOLDERS or name.startswith("testsuite"):
        return True
    if name in ("spec", "specs"):
        return not above or (extension in (".rb", ".lua") and _SOURCE_ROOTS.isdisjoint(above))
    if name in ("testing", "fixtures"):
        return not above
    if name == "cypress":
        return not above or (bool(below) and below[0] in ("support", "integration", "plugins", "component"))
    if parent == "features":
        if (name, extension) in (("support", ".rb"), ("steps", ".py"), ("bootstrap", ".php")):
            return _SOURCE_ROOTS.isdisjoint(above)
    elif (
        parent == "src" and extension in _JVM and re.fullmatch(r"it|test[A-Z]\w*|\w+Test([A-Z]\w*)?", folder)
    ):
        return name != "it" or (bool(below) and below[0] in ("java", "kotlin", "scala", "groovy"))
    if "test" not in name or re.fullmatch(_NO_SOFTWARE_TEST, name) or not _LAYERS.isdisjoint(above):
        return name.endswith(".specs") and extension == ".cs"
    if re.fullmatch(rf"{_TEST_SUPPORT}|.*[-_.]tests|.*\.test|(?:unit|integration|e2e)[-_]test", name):
        return True
    if "." in folder:  # .NET: `Acme.UnitTests`, `Acme.Tests.Shared`
        return bool(re.search(r"\.\w*Tests?(?:\.|$)", folder))
    # Xcode's `AppTests`, and Gradle's `jvmTest`.
    return folder.endswith("Tests") or (extension in _JVM and bool(re.fullmatch(r"[a-z]\w*Test", folder)))


def _holds_output(name: str, above: Sequence[str], extension: str) -> bool:
    if name == "dist":
        return not above or (extension in _WEB and _SOURCE_ROOTS.isdisjoint(above))
    return name in _BUILD_FOLDERS


@lru_cache(maxsize=4096)
def _kind_by_folder(folder: str, extension: str) -> tuple[str | None, bool]:
    """Also whether the build tool says that this is no place for tests."""
    # What follows is a package, whose name may be any word.
    main = re.search(r"(?:^|/)src/(?:main|\w+Main)/(?:java|kotlin|scala|groovy)\b", folder)
    is_main = main is not None and extension in _JVM
    folders = (folder[: main.end()] if main and is_main else folder).split("/")
    names = [name.lower() for name in folders]
    places = [(index, names[:index], names[index + 1 :]) for index in range(len(names))]
    if any(_holds_packages(names[i], above, below, extension) for i, above, below in places):
        return "vendored", is_main
    if any(_holds_tests(folders[i], above, below, extension) for i, above, below in places):
        return "test", is_main
    is_output = any(_holds_output(names[i], above, extension) for i, above, _ in places)
    return "generated" if is_output else None, is_main


def _named_as_test(folders: Sequence[str], stem: str, extension: str) -> bool:
    name = stem.lower()
    if extension == ".go":
        return name.endswith("_test") or bool(re.fullmatch(_TEST_SUPPORT, name))
    if (
        name.endswith((".test", ".tests", ".spec", ".test-d", ".e2e", "e2e-spec", ".cy"))
        and ".config." not in name
    ):
        return not name.endswith(".cy") or {"locale", "locales", "i18n", "lang"}.isdisjoint(folders)  # Welsh
    if extension == ".sol":
        return name.endswith(".t")  # Foundry's
    if extension == ".groovy" and stem.endswith("Spec"):  # Spock's
        return _SOURCE_ROOTS.isdisjoint(folders)
    if name.endswith("_spec"):
        return extension in (".rb", ".lua", ".cr") and _SOURCE_ROOTS.isdisjoint(folders)
    if "test" not in name or re.fullmatch(_NO_SOFTWARE_TEST, name):
        return False
    if re.fullmatch(
        rf"conftest|setup-?tests|(?:.*[-_.])?{_TEST_SUPPORT}|.*_(?:unit|perf|browser|fuzz)test", name
    ):
        return True
    if extension == ".rs" and name.endswith("_test"):
        return False  # `cargo_test.rs`. Rust marks its tests, and the reader leaves those out
    in_layer = not _LAYERS.isdisjoint(folders)
    if extension in (".cs", ".php", ".rb", ".swift") and name.endswith("test"):
        return (
            not in_layer and _SOURCE_ROOTS.isdisjoint(folders) and bool(re.search(r"Test$|(^|_)test$", stem))
        )
    # In these languages tests sit beside the code, in any folder.
    beside_code = extension in (".py", ".rs", ".dart", ".zig") or extension in _NATIVE
    if name in ("test", "tests"):
        return not in_layer or (name == "tests" and beside_code)
    if name.startswith("test_") or name.endswith(("_test", "_tests", "-test", "-tests")):
        return not in_layer or beside_code or extension in _WEB
    if in_layer and not beside_code:
        return False
    return extension not in _WEB and bool(re.search(r"\w(?:Tests?|TestCase)$", stem))


def _kind_by_name(name: str, extension: str) -> str | None:
    if extension in (".js", ".mjs", ".cjs"):
        if name.endswith((".min", "-min", ".bundle")):
            return "minified"
        if re.fullmatch(rf"jquery|\.pnp(?:\.loader)?|(?:{_LIBRARIES})[-.]v?\d+\.\d.*", name):
            return "vendored"
    if extension in _NATIVE and (name.startswith(("moc_", "qrc_")) or name.endswith((".tab", ".yy"))):
        return "generated"
    if extension in (".cs", ".vb", ".dart") and name.endswith(
        (".g", ".g.i", ".designer", ".freezed", ".mocks", ".gr")
    ):
        return "generated"
    protobuf = ("_pb2", "_pb2_grpc", ".pb", ".pb.gw", ".pbobjc", ".pbenum", ".pbjson", ".pbgrpc", "_grpc_pb")
    is_named = name.endswith((*protobuf, ".gen", ".generated", "_generated")) or name.startswith(
        "zz_generated"
    )
    return "generated" if is_named and name != "is_generated" else None


def kind_by_path(path: str, ruled_out: Sequence[str] = ()) -> str | None:
    folder, _, name = path.rpartition("/")
    stem, extension = splitext(name)
    extension = extension.lower()
    by_folder, is_main = _kind_by_folder(folder, extension)
    if by_folder and by_folder not in ruled_out:
        return by_folder
    if not is_main and _named_as_test(folder.lower().split("/"), stem, extension):
        return "test"
    by_name = _kind_by_name(stem.lower(), extension)
    return None if by_name in ruled_out else by_name
