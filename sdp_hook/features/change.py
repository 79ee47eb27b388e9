"""Features of one file's part in a change."""

from collections import Counter
from collections.abc import Iterable

from sdp_hook.diff.touched import touched_functions
from sdp_hook.features import gains
from sdp_hook.features.extractor import Values, extractor
from sdp_hook.features.subjects import ChangeSubject
from sdp_hook.metrics.halstead import halstead_counts, is_operand
from sdp_hook.metrics.keywords import reserved_words
from sdp_hook.metrics.values import TOKEN_SEPARATOR, CodeLine
from sdp_hook.report import Metrics


def _tokens(lines: Iterable[CodeLine]) -> Counter[str]:
    text = TOKEN_SEPARATOR.join(line.text for line in lines if line.counted)
    return Counter(filter(None, text.split(TOKEN_SEPARATOR)))


@extractor("added removed fresh_lines repeated_share places")
def added_lines(subject: ChangeSubject) -> Values:
    edit, files_adding = subject.file.edit, subject.change.files_adding
    added, old_lines = edit.added, {line.text for line in edit.before.code}
    return {
        "added": len(added),
        "removed": len(edit.removed),
        "fresh_lines": sum(line.text not in old_lines and files_adding[line.text] == 1 for line in added),
        "repeated_share": round(sum(files_adding[line.text] > 1 for line in added) / max(len(added), 1), 3),
        "places": sum(bool(hunk.added) for hunk in edit.hunks),
    }


@extractor("""added_branches added_nesting added_calls added_volume added_operands added_operators
    tokens_gained new_names""")
def added_tokens(subject: ChangeSubject) -> Values:
    """The shipped models read none of these, and so are spared splitting the whole old file."""
    edit = subject.file.edit
    reserved, tokens = reserved_words(edit.after.language), _tokens(edit.added)
    halstead = Metrics(0, 0, 0, 0, 0, 0, *halstead_counts(tokens, reserved))
    unseen = tokens.keys() - _tokens(edit.before.code)
    return {
        "added_branches": sum(tokens[token] for token in gains.BRANCH_WORDS & reserved | gains.BRANCH_SIGNS),
        "added_nesting": max((line.nesting for line in edit.added), default=0),
        "added_calls": tokens["("],
        "added_volume": round(halstead.volume, 1),
        "added_operands": halstead.distinct_operands,
        "added_operators": halstead.distinct_operators,
        "tokens_gained": len(tokens - _tokens(edit.removed)),
        "new_names": sum(is_operand(token, reserved) for token in unseen),
    }


@extractor("touched_cyclomatic cyclomatic_growth volume_growth nloc_growth")
def function_movement(subject: ChangeSubject) -> Values:
    edit = subject.file.edit
    pairs = [(t.before.metrics if t.before else Metrics(), t.after.metrics) for t in touched_functions(edit)]
    return {
        "touched_cyclomatic": max((after.cyclomatic for _, after in pairs), default=0),
        "cyclomatic_growth": sum(after.cyclomatic - before.cyclomatic for before, after in pairs),
        "volume_growth": round(sum(after.volume - before.volume for before, after in pairs), 1),
        "nloc_growth": sum(after.nloc - before.nloc for before, after in pairs),
    }


@extractor("files share_of_change")
def spread(subject: ChangeSubject) -> Values:
    change = subject.change
    return {
        "files": change.edited_files,
        "share_of_change": round(subject.file.edit.size / max(change.size, 1), 3),
    }


EXTRACTORS = (added_lines, added_tokens, function_movement, spread, *gains.EXTRACTORS)
