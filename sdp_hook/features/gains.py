"""Features of what a change's lines gained and lost, where `features.change` counts whole lines."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from sdp_hook.diff.changes import Change
from sdp_hook.diff.edits import Edit
from sdp_hook.diff.gains import Part
from sdp_hook.diff.imports import import_lines
from sdp_hook.diff.touched import touched_functions
from sdp_hook.features.extractor import Values, extractor
from sdp_hook.features.subjects import ChangeSubject
from sdp_hook.metrics.halstead import halstead_counts, is_operand
from sdp_hook.metrics.keywords import reserved_words
from sdp_hook.metrics.values import TOKEN_SEPARATOR, CodeLine
from sdp_hook.report import Metrics

BRANCH_WORDS = frozenset(
    """if elif elsif elseif unless for foreach while until case when catch except rescue match
    guard and or""".split()
)
BRANCH_SIGNS = frozenset({"&&", "||", "??", "?:"})
EXITS = frozenset("return break continue goto throw raise".split())
ASSIGNMENTS = frozenset("= := += -= *= /= %= &= |= ^= <<= >>= >>>= **= //= &&= ||= ??= .= &^=".split())
COMPARISONS = frozenset("== != === !== < > <= >= ! not".split())
ARITHMETIC = frozenset("[ -> * & + - / % << >> | ^ ~ ++ -- += -= sizeof".split())


def _once(parts: Iterable[Part]) -> Iterator[Part]:
    """The same touch to many lines, such as a rename, is one thing to get right."""
    seen = set()
    for part in parts:
        touch = tuple(part.tokens)
        if part.share == 1 or touch not in seen:
            seen.add(touch)
            yield part


def _gained(edit: Edit) -> list[Part]:
    return list(_once(part for _, parts in edit.parts for part in parts))


def _lost(edit: Edit) -> list[Part]:
    return list(_once(part for parts, _ in edit.parts for part in parts))


def _count(parts: Iterable[Part]) -> Counter[str]:
    return Counter(token for part in parts for token in part.tokens)


def _among(tokens: Counter[str], wanted: Iterable[str]) -> int:
    return sum(tokens[token] for token in wanted)


def _calls(parts: Iterable[Part], reserved: frozenset[str]) -> int:
    """The names that come or go right before a bracket."""
    return sum(
        is_operand(token, reserved) and f"{token}{TOKEN_SEPARATOR}(" in part.line.text
        for part in parts
        for token in set(part.tokens)
    )


def _lines(parts: Iterable[Part]) -> float:
    return round(sum(part.share for part in parts), 1)


@extractor("""gained_nloc gained_fresh_lines gained_tokens gained_volume gained_operands gained_operators
    gained_names gained_calls gained_branches gained_nesting gained_places gained_exits gained_assignments
    gained_arithmetic gained_comparisons altered_conditions lost_nloc lost_tokens lost_branches lost_calls""")
def gains(subject: ChangeSubject) -> Values:
    edit, files_adding = subject.file.edit, subject.change.files_adding
    reserved = reserved_words(edit.language)
    branches = BRANCH_WORDS & reserved | BRANCH_SIGNS
    gained, lost = _gained(edit), _lost(edit)
    tokens, lost_tokens = _count(gained), _count(lost)
    halstead = Metrics(0, 0, 0, 0, 0, 0, *halstead_counts(tokens, reserved))
    old_lines = {line.text for line in edit.before.code}
    old_tokens = set(TOKEN_SEPARATOR.join(old_lines).replace("'", '"').split(TOKEN_SEPARATOR))
    counted = {part.line.number for part in gained}
    heads = {function.start for function in edit.after.functions}
    old_heads = {function.start for function in edit.before.functions}

    def conditions(parts: Sequence[Part]) -> int:
        return sum(p.share < 1 and not branches.isdisjoint(p.line.text.split(TOKEN_SEPARATOR)) for p in parts)

    return {
        "gained_nloc": round(_lines(gained)),
        "gained_fresh_lines": round(
            _lines(p for p in gained if p.line.text not in old_lines and files_adding[p.line.text] == 1)
        ),
        "gained_tokens": tokens.total(),
        "gained_volume": round(halstead.volume, 1),
        "gained_operands": halstead.distinct_operands,
        "gained_operators": halstead.distinct_operators,
        "gained_names": sum(
            is_operand(t, reserved) and t.replace("'", '"') not in old_tokens for t in tokens
        ),
        "gained_calls": _calls((part for part in gained if part.line.number not in heads), reserved),
        "gained_branches": _among(tokens, branches),
        "gained_nesting": max((part.line.nesting for part in gained), default=0),
        "gained_places": sum(any(p.line.number in counted for p in parts) for _, parts in edit.parts),
        "gained_exits": sum(bool(p.line.nesting) and not EXITS.isdisjoint(p.tokens) for p in gained),
        "gained_assignments": _among(tokens, ASSIGNMENTS),
        "gained_arithmetic": _among(tokens, ARITHMETIC),
        "gained_comparisons": _among(tokens, COMPARISONS),
        "altered_conditions": max(conditions(gained), conditions(lost)),
        "lost_nloc": round(_lines(lost)),
        "lost_tokens": lost_tokens.total(),
        "lost_branches": _among(lost_tokens, branches),
        "lost_calls": _calls((part for part in lost if part.line.number not in old_heads), reserved),
    }


@extractor("""gained_in_old_functions gained_in_new_functions gained_outside_functions gained_in_imports
    gained_logic_share new_functions reworked_functions reworked_cyclomatic reworked_nloc""")
def gains_by_place(subject: ChangeSubject) -> Values:
    edit = subject.file.edit
    gained = {part.line.number: len(part.tokens) for part in _gained(edit)}
    lost = {part.line for part in _lost(edit)}

    def gain(lines: Iterable[CodeLine]) -> int:
        return sum(gained.get(line.number, 0) for line in lines)

    touched = [
        each for each in touched_functions(edit) if gain(each.added) or not lost.isdisjoint(each.removed)
    ]
    in_old = sum(gain(each.added) for each in touched if each.before)
    in_new = sum(gain(each.added) for each in touched if not each.before)
    imports = (edit.after.code[at] for span in import_lines(edit.after) for at in span)
    in_imports, total = gain(line for line in imports if line.function < 0), sum(gained.values())
    return {
        "gained_in_old_functions": in_old,
        "gained_in_new_functions": in_new,
        "gained_outside_functions": total - in_old - in_new - in_imports,
        "gained_in_imports": in_imports,
        "gained_logic_share": round((in_old + in_new) / max(total, 1), 3),
        "new_functions": sum(not each.before for each in touched),
        "reworked_functions": sum(bool(each.before) for each in touched),
        "reworked_cyclomatic": max((each.after.metrics.cyclomatic for each in touched), default=0),
        "reworked_nloc": max((each.after.metrics.nloc for each in touched), default=0),
    }


@lru_cache(maxsize=1)  # every file of a change asks about the same one
def _tokens_gained(change: Change) -> tuple[dict[Edit, int], int]:
    counts = {file.edit: sum(len(part.tokens) for part in _gained(file.edit)) for file in change.files}
    return counts, sum(counts.values())


@extractor("gained_share")
def share_of_gains(subject: ChangeSubject) -> Values:
    counts, total = _tokens_gained(subject.change)
    return {"gained_share": round(counts[subject.file.edit] / max(total, 1), 3)}


EXTRACTORS = (gains, gains_by_place, share_of_gains)
