"""What we ask of the records: a landing's steps, a unit's hunks, and whether its patch bears out a fix."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache

from sdp_hook.git.patches import FilePatch
from sdp_hook.history.fix_patches import repairs_a_bug
from sdp_hook.history.fix_rules import is_guess
from sdp_hook.history.hunks import PastHunk, revived_hunks, stored_hunks
from sdp_hook.history.log import SWEEPING
from sdp_hook.history.records import Portion, Question, Records
from sdp_hook.history.steps import Step, authors_among, revived_steps, steps_from
from sdp_hook.history.timeline import Timeline, rows_of
from sdp_hook.sources.conventions import kind_by_path


def _within(patches: Iterable[FilePatch], paths: Collection[str]) -> list[FilePatch]:
    return [patch for patch in patches if patch.old in paths or patch.new in paths]


def _steps_of_unit(patches: Sequence[Sequence[FilePatch]], unit: str, is_sweeping: bool) -> list[Step]:
    return steps_from(patches[0], unit, across_files=not is_sweeping)


def _steps_of_merge(
    patches: Sequence[Sequence[FilePatch]], landing: Portion, units: Sequence[str]
) -> list[Step]:
    """The landing's patch comes first, and then one for each of the `units`."""
    of_units = defaultdict[str, list[FilePatch]](list)
    for unit, own in zip(units, patches[1:], strict=True):
        of_units[unit] += _within(own, landing.paths)
    author = authors_among(landing.commit, of_units)
    return steps_from(patches[0], author, across_files=not landing.is_sweeping)


def _repairs_a_bug(patches: Sequence[Sequence[FilePatch]]) -> bool:
    return repairs_a_bug([patch for own in patches for patch in own])


class Queries:
    """Edits, units and landings are rows of the timeline."""

    def __init__(self, timeline: Timeline, records: Records) -> None:
        self._timeline, self._records = timeline, records
        self.disproved: set[str] = set()  # of the guessed fixes read so far, those that repair no bug
        self._source_of_unit = cache(self._source_of_unit_afresh)
        self._tests_of_unit = cache(self._tests_of_unit_afresh)
        self._source_of_landing = cache(self._source_of_landing_afresh)

    def _paths_in(self, edits: Iterable[int]) -> tuple[str, ...]:
        """Every name that some edits' files have, on our branch and in the commits that made the edits."""
        timeline, table = self._timeline, self._timeline.edits
        names = {
            name
            for edit in edits
            for number in (table.old[edit], table.new[edit], table.path[edit])
            for name in (timeline.names[number], timeline.path_before(edit))
        }
        return tuple(sorted(names - {""}))

    def _judged_among(self, edits: Iterable[int]) -> list[int]:
        return list(filter(self._timeline.edits.judged.__getitem__, edits))

    def _is_test(self, edit: int) -> bool:
        names, edits = self._timeline.names, self._timeline.edits
        return kind_by_path(names[edits.new[edit] or edits.old[edit]]) == "test"

    def _of_unit(self, unit: int, edits: Iterable[int]) -> Portion:
        names, units, paths = self._timeline.names, self._timeline.units, self._paths_in(edits)
        parent = names[units.parent[unit]] or None
        return Portion(names[units.commit[unit]], parent, paths, len(paths) > SWEEPING)

    def _source_of_unit_afresh(self, unit: int) -> Portion:
        return self._of_unit(unit, self._judged_among(rows_of(self._timeline.edits.unit, unit)))

    def _tests_of_unit_afresh(self, unit: int) -> Portion:
        return self._of_unit(unit, filter(self._is_test, rows_of(self._timeline.edits.unit, unit)))

    def _source_of_landing_afresh(self, landing: int) -> Portion:
        timeline = self._timeline
        paths = self._paths_in(self._judged_among(timeline.edits_in(landing, landing + 1)))
        parent = timeline.names[timeline.landings.parent[landing]] or None
        return Portion(timeline.commit_of(landing), parent, paths, len(paths) > SWEEPING)

    def portion_of(self, edit: int) -> Portion:
        """The portion of its unit that holds an edit."""
        unit, is_judged = self._timeline.edits.unit[edit], self._timeline.edits.judged[edit]
        whole = self._source_of_unit(unit) if is_judged else self._tests_of_unit(unit)
        if whole.is_sweeping or not (is_judged or self._is_test(edit)):
            return whole._replace(paths=self._paths_in([edit]))
        return whole

    def _steps_question(self, landing: int, edits: Sequence[int], portion: Portion) -> Question:
        timeline = self._timeline
        units = rows_of(timeline.units.landing, landing)
        if len(units) == 1:
            details = timeline.names[timeline.units.commit[units[0]]], portion.is_sweeping
            return Question(_steps_of_unit, (portion,), details, revived_steps)
        oldest_first = sorted(edits, key=lambda edit: timeline.units.time[timeline.edits.unit[edit]])
        own = tuple(dict.fromkeys(map(self.portion_of, oldest_first)))
        commits = tuple(each.commit for each in own)
        return Question(_steps_of_merge, (portion, *own), (portion, commits), revived_steps)

    def _steps_questions(self, landing: int, files: Collection[int] | None) -> Iterator[Question]:
        """A line may have come from any other file of a landing, so they are read together if they can be."""
        table, whole = self._timeline.edits, self._source_of_landing(landing)
        edits = self._timeline.edits_in(landing, landing + 1)
        judged = self._judged_among(edits)
        judged_files = {table.file[edit] for edit in judged}
        wanted = judged_files if files is None else set(files)
        if not whole.is_sweeping and not wanted.isdisjoint(judged_files):
            yield self._steps_question(landing, judged, whole)
            wanted = wanted - judged_files
        by_file = defaultdict(list)
        for edit in (edit for edit in edits if table.file[edit] in wanted):
            by_file[table.file[edit]].append(edit)
        for own in by_file.values():
            yield self._steps_question(landing, own, whole._replace(paths=self._paths_in(own)))

    def _verdict_question(self, unit: int) -> Question | None:
        """None unless the unit is a fix by its message alone."""
        units = self._timeline.units
        if not is_guess(units.verdict[unit]) or units.width[unit] > SWEEPING:
            return None
        return Question(_repairs_a_bug, (self._source_of_unit(unit),))

    def check_fixes(self, units: Iterable[int], alongside: Sequence[Question] = ()) -> None:
        """Adds to `disproved`. Other questions on the same commits share the reading of their patches."""
        questions = list(filter(None, map(self._verdict_question, units)))
        for question, repairs in zip(
            questions, self._records.answers([*questions, *alongside]), strict=False
        ):
            if repairs is False:
                self.disproved.add(question.portions[0].commit)

    def steps(self, wanted: dict[int, Collection[int] | None]) -> dict[int, list[Step]]:
        """For each landing, the steps of at least the given files, or else of all that are judged."""
        timeline, table = self._timeline, self._timeline.edits
        asked = {landing: list(self._steps_questions(landing, files)) for landing, files in wanted.items()}
        questions = [question for own in asked.values() for question in own]
        units = dict.fromkeys(
            table.unit[edit]
            for landing, files in wanted.items()
            for edit in timeline.edits_in(landing, landing + 1)
            if files is None or table.file[edit] in files
        )
        self.check_fixes(units, alongside=questions)
        answers = dict(zip(questions, self._records.answers(questions), strict=True))

        def steps_in(question: Question) -> list[Step]:
            # Where a patch cannot be read, its files start afresh: a line's past is unknown, and not wrong.
            afresh = [Step("", path, (), (), ()) for path in question.portions[0].paths]
            return afresh if answers[question] is None else list(answers[question])

        # A renamed file may be in two questions.
        return {
            landing: list({step[:2]: step for question in own for step in steps_in(question)}.values())
            for landing, own in asked.items()
        }

    def hunks(self, edits: Sequence[int]) -> list[list[PastHunk] | None]:
        """Of each edit. None where this clone lacks the patch."""
        names, table = self._timeline.names, self._timeline.edits
        answers = self._records.answers([Question(stored_hunks, (self.portion_of(edit),)) for edit in edits])
        paths = (names[table.new[edit] or table.old[edit]] for edit in edits)
        return [
            None if by_path is None else revived_hunks(by_path.get(path, ()))
            for path, by_path in zip(paths, answers, strict=True)
        ]
