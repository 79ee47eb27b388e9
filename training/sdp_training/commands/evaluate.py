from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping
from pathlib import Path
from time import gmtime, strftime

import numpy as np

from sdp_hook import api, git
from sdp_hook.errors import SdpError
from sdp_hook.formats.sentences import MAX_SUBJECT
from sdp_hook.formats.style import clipped
from sdp_hook.history.log import DAY
from sdp_hook.history.titles import title_of
from sdp_hook.report import LEVELS
from sdp_hook.sources.settings_files import find_table
from sdp_hook.sources.workspace import Workspace
from sdp_hook.support.terminal import printable, standard_output
from sdp_hook.support.wording import counted, percent
from sdp_training.commands.options import add_mining_options, own_repository, sampling_of
from sdp_training.evaluation.advice import USES, WANTED_SHARES, recommendation
from sdp_training.evaluation.comparison import CHANCE, OWN, auc_lines, gain_line
from sdp_training.evaluation.hindsight import Hindsight, can_judge, look_back, threshold_for
from sdp_training.evaluation.skimming import THRESHOLDS, Commits, Flags, commits_of
from sdp_training.mining.own_repository import ADVICE_ON_FIXES
from sdp_training.mining.site import Sampling

# Fewer years would be quicker still, but leave a small project too few fixes.
SAMPLING = Sampling(years=5)
EXAMPLES = 3
MIN_COMMITS_FOR_THRESHOLDS = 20


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("source", metavar="REPO", help="a repository's folder or URL")
    parser.add_argument("--model", type=Path, metavar="DIR", help="a model from sdp-train fit")
    add_mining_options(parser, SAMPLING)


def _figures(past: Hindsight) -> Iterator[str]:
    yield from auc_lines(past.columns, past.scores)
    yield from (gain_line(past.model, rival, gain) for rival, gain in past.gains.items() if rival != CHANCE)
    for level in reversed(LEVELS):
        if len(fixed := past.columns["fixed"][past.levels == level]):
            share = f"{len(fixed) / len(past.rows):>4.0%} of {past.subject}s"
            yield f"  {level:<8} {share}, of which {fixed.mean():.0%} were later fixed"
    if past.subject == "change":
        yield f"  The hook would have spoken on {past.spoken_share:.0%} of commits."


def _examples(repository: git.Repository, changes: Hindsight) -> Iterator[str]:
    """The riskiest warnings that came true, one to a commit, under a count of all that did and did not."""
    warnings = [
        place for place in np.argsort(-changes.risks, kind="stable") if changes.levels[place] == "high"
    ]
    followed = [place for place in warnings if changes.rows[place]["fixed"]]
    by_commit: dict[str, int] = {}
    for place in followed:
        by_commit.setdefault(changes.rows[place]["commit"], place)
    if warnings:
        yield f"A fix followed {len(followed):,} of {counted(len(warnings), 'warning')}" + (
            ". The riskiest of those:" if followed else "."
        )

    def named(commit: str) -> str:
        (message,) = git.commit_messages(repository, [commit]).values()
        return f'{commit[:7]} "{clipped(title_of(message), MAX_SUBJECT)}"'

    for commit, place in list(by_commit.items())[:EXAMPLES]:
        row = changes.rows[place]
        fixed_at, fix = min((git.commit_time(repository, fix), fix) for fix in row["fixed_by"])
        days = max(fixed_at - row["time"], 0) // DAY
        yield f"  high {percent(changes.risks[place])}  {row['path']}"
        yield f"    changed by {named(commit)}, {strftime('%Y-%m-%d', gmtime(max(row['time'], 0)))}"
        yield f"    fixed by   {named(fix)}, {counted(days, 'day')} later"


def _skimming(commits: Commits, today: float) -> Iterator[str]:
    """A row for today's threshold and for some others, each beside the size limit that skims as many."""

    def outcome(skimmed: Flags) -> str:
        return f"{skimmed.sum():>6,} {f'({skimmed.mean():.0%})':>6}  {commits.fixed[skimmed].sum():>11,}"

    yield (
        f"The verdict on {counted(len(commits.fixed), 'commit')} to source, "
        f"of which {commits.fixed.sum():,} were fixed within a year"
    )
    headings = f"{'Skimmed':>13}  Later fixed"
    yield f"  {'skim':<11}  {headings}  |  {'A plain size limit':<23}  {headings}"
    for threshold in sorted({0.0, today, *THRESHOLDS}):
        skimmed, name = commits.skimmed(threshold), f"{threshold:g}" if threshold else "unset"
        line = f"  {f'{name} (now)' if threshold == today else name:<11}  {outcome(skimmed)}"
        if skimmed.any():
            limit = commits.size_limit(int(skimmed.sum()))
            rule = f"up to {counted(limit, 'line')} added"
            line += f"  |  {rule:<23}  {outcome(commits.lines_added <= limit)}"
        yield line


def _suggested_levels(changes: Hindsight) -> dict[str, float]:
    """There are none if the commits are too few."""
    risks = changes.by_commit(changes.risks)
    if len(risks) < MIN_COMMITS_FOR_THRESHOLDS:
        return {}
    return {level: threshold_for(share, risks) for level, share in WANTED_SHARES.items()}


def _thresholds(
    workspace: Workspace, changes: Hindsight, levels: Mapping[str, float], commits: Commits
) -> Iterator[str]:
    """`commits` are judged by the new levels."""
    risks = changes.by_commit(changes.risks)
    verb = "replace the thresholds in {} with" if workspace.settings.thresholds else "add to {}"
    where = verb.format(find_table(workspace.root).path.name)
    yield f"To flag one commit in ten, {where}:"
    yield ""
    yield "[tool.sdp.thresholds]"
    for level, threshold in levels.items():
        reached = (risks >= threshold).mean()
        yield f"{level} = {threshold}  # reached by {reached:.0%} of {len(risks):,} commits"
    if (skim := commits.suggested_threshold()) is not None:
        skimmed = commits.skimmed(skim)
        missed = f"{commits.fixed[skimmed].sum():,} of the {commits.fixed.sum():,} later fixed"
        yield f"skim = {skim}  # skims {skimmed.mean():.0%} of commits, among them {missed}"


def run(arguments: Namespace) -> None:
    repository = own_repository(arguments)
    workspace = api.configured(
        repository.workspace, repository.workspace.settings, api.Options(model=arguments.model)
    )
    models = api.models_of(workspace)
    rows = repository.rows(sampling_of(arguments))
    counts = {
        s: f"{counted(len(rows[s]), s)}, {sum(row['fixed'] for row in rows[s]):,} fixed within a year"
        for s in USES
    }
    pasts = {
        subject: look_back(models, subject, rows[subject]) for subject in USES if can_judge(rows[subject])
    }
    if not pasts:
        raise SdpError(f"too few fixes to judge by ({'; '.join(counts.values())}). {ADVICE_ON_FIXES}")

    parts = [[counts[s], *(_figures(pasts[s]) if s in pasts else ["  Too few to judge by."])] for s in USES]
    thresholds, commits = [], None
    if changes := pasts.get("change"):
        today = workspace.settings.thresholds.get("change", {}).get("skim", 0.0)
        examples = list(_examples(workspace.require_repository(), changes))
        commits = commits_of(models, changes)
        parts += [examples, list(_skimming(commits, today))]
        if levels := _suggested_levels(changes):
            # Only a commit whose files are all low is skimmed, so the new levels bear on the advice.
            commits = commits_of(models._replace(thresholds={"change": levels}), changes)
            thresholds = list(_thresholds(workspace, changes, levels, commits))
            parts.append(thresholds)
    parts.append([repository.corpus_warning() or "The shipped models never saw this repository."])
    if any(past.model == OWN for past in pasts.values()):
        parts[-1].append(
            "If your model learnt from it, trust the test that sdp-train fit printed, not this one."
        )
    advice = recommendation(pasts, commits, bool(thresholds))
    parts.append(["Recommendation", *(f"  {line}" for line in advice)])
    write = standard_output(for_people=True)
    write("\n\n".join("\n".join(map(printable, part)) for part in parts if part) + "\n")
