"""The English of `features.change`."""

from sdp_hook.features.catalogue.entry import Feature

CHANGE = {
    "added": Feature("lines of code added", 1, "new code", "Adds {} line(s) of code"),
    "fresh_lines": Feature("added lines unlike any other", 1, "new code", "Adds {} line(s) of original code"),
    "added_volume": Feature("Halstead volume added", 1, "new code", "Adds a lot to read: Halstead volume {}"),
    "added_operands": Feature(
        "different names and values added", 1, "new code", "The added code uses {} different names and values"
    ),
    "added_operators": Feature(
        "different operators added", 1, "new code", "The added code mixes {} kinds of operator and keyword"
    ),
    "added_calls": Feature(
        "calls and brackets added", 1, "new code", "Adds {} calls and bracketed expressions"
    ),
    "tokens_gained": Feature(
        "different tokens used more than before",
        1,
        "new code",
        "Brings in {} different names, values and operators",
    ),
    "new_names": Feature(
        "names and values new to the file", 1, "new code", "Uses {} names and values new to the file"
    ),
    "volume_growth": Feature(
        "growth of functions' Halstead volume", 1, "new code", "Grows its functions' Halstead volume by {}"
    ),
    "nloc_growth": Feature("growth of functions' lines", 1, "new code", "Grows its functions by {} line(s)"),
    "added_branches": Feature(
        "conditions added", 1, "new branching", "Adds or rewrites {} condition(s)", notable=2
    ),
    "cyclomatic_growth": Feature(
        "growth of functions' complexity",
        1,
        "new branching",
        "Raises its functions' complexity by {} in all",
        notable=2,
    ),
    "added_nesting": Feature(
        "nesting depth of added code", 1, "tangled place", "Adds code nested {} deep", notable=3
    ),
    "touched_cyclomatic": Feature(
        "highest complexity of a touched function",
        1,
        "tangled place",
        "Works in a function of complexity {}",
        notable=8,
    ),
    "places": Feature(
        "places where code is added", 1, "scatter", "Adds code in {} separate places", notable=4
    ),
    "removed": Feature("lines of code removed", 1),
    "repeated_share": Feature("share of added lines repeated in other files", -1),
    "share_of_change": Feature("its share of the whole change", 1),
    "files": Feature("source files in the whole change", -1),
}
