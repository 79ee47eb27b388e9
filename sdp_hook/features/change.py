"""Features of one file's part in a change."""

from collections import Counter
from collections.abc import Iterable

from sdp_hook.changes import Change, FileEdit
from sdp_hook.edits import Edit
from sdp_hook.features.code import is_auxiliary
from sdp_hook.languages import language_of, reserved_words
from sdp_hook.metrics.halstead import halstead_counts, is_operand
from sdp_hook.metrics.values import TOKEN_SEPARATOR, CodeLine, Metrics
from sdp_hook.touched import touched_functions

BRANCH_WORDS = frozenset(
    """if elif elsif elseif unless for foreach while until case when catch except rescue match
    guard and or""".split()
)
BRANCH_SIGNS = frozenset({"&&", "||", "??", "?:"})


def _tokens(lines: Iterable[CodeLine]) -> Counter[str]:
    return Counter(filter(None, TOKEN_SEPARATOR.join(line.text for line in lines).split(TOKEN_SEPARATOR)))


def _added_code(file: FileEdit, files_adding: Counter[str]) -> dict[str, float]:
    edit, reserved = file.edit, reserved_words(language_of(file.path) or "")
    added, tokens = edit.added, _tokens(edit.added)
    halstead = Metrics(0, 0, 0, 0, 0, 0, *halstead_counts(tokens, reserved))
    old_lines = {line.text for line in edit.before.code}
    unseen = tokens.keys() - _tokens(edit.before.code).keys()
    return {
        "added": len(added),
        "removed": len(edit.removed),
        "fresh_lines": sum(line.text not in old_lines and files_adding[line.text] == 1 for line in added),
        "repeated_share": round(sum(files_adding[line.text] > 1 for line in added) / max(len(added), 1), 3),
        "places": sum(bool(hunk.added) for hunk in edit.hunks),
        "added_branches": sum(tokens[token] for token in BRANCH_WORDS & reserved | BRANCH_SIGNS),
        "added_nesting": max((line.nesting for line in added), default=0),
        "added_calls": tokens["("],
        "added_volume": round(halstead.volume, 1),
        "added_operands": halstead.distinct_operands,
        "added_operators": halstead.distinct_operators,
        "tokens_gained": len(tokens - _tokens(edit.removed)),
        "new_names": sum(is_operand(token, reserved) for token in unseen),
    }


def _function_movement(edit: Edit) -> dict[str, float]:
    pairs = [(t.before.metrics if t.before else Metrics(), t.after.metrics) for t in touched_functions(edit)]
    return {
        "touched_cyclomatic": max((after.cyclomatic for _, after in pairs), default=0),
        "cyclomatic_growth": sum(after.cyclomatic - before.cyclomatic for before, after in pairs),
        "volume_growth": round(sum(after.volume - before.volume for before, after in pairs), 1),
        "nloc_growth": sum(after.nloc - before.nloc for before, after in pairs),
    }


def change_features(change: Change) -> list[dict[str, float]]:
    sizes = [len(file.edit.added) + len(file.edit.removed) for file in change.files]
    total, edited = max(sum(sizes), 1), sum(map(bool, sizes))
    files_adding = Counter(text for file in change.files for text in {line.text for line in file.edit.added})
    return [
        _added_code(file, files_adding)
        | _function_movement(file.edit)
        | {
            "files": edited,
            "share_of_change": round(size / total, 3),
            "auxiliary": int(is_auxiliary(file.path)),
        }
        for file, size in zip(change.files, sizes, strict=True)
    ]
