"""What `evaluate` recommends. It advises using a model only where the figures show a clear gain."""

from collections.abc import Iterator, Mapping

from sdp_hook.support.wording import counted
from sdp_training.evaluation.comparison import CHANCE, OWN, SHIPPED
from sdp_training.evaluation.hindsight import Hindsight
from sdp_training.evaluation.ranking import MIN_FIXED, SIZES
from sdp_training.evaluation.skimming import Commits

USES = {"change": "the hook", "file": "sdp-scan", "function": "sdp-scan --by function"}
# The share of commits with a file at each level, or above it.
WANTED_SHARES = {"high": 0.1, "elevated": 0.2}
NEAR_ENOUGH = 0.05


def _best_count(past: Hindsight) -> str:
    """The way of counting lines that the model is least sure to beat."""
    return min(SIZES[past.subject], key=lambda name: past.gains[name].low)


def _beats_counting(past: Hindsight) -> bool:
    return past.gains[_best_count(past)].low > 0 and past.gains[CHANCE].low > 0


def _on_ranking(past: Hindsight) -> str:
    use, lines = USES[past.subject], _best_count(past)
    if past.gains[CHANCE].low <= 0:
        return f"Do not rely on {use} yet: on these fixes it did not clearly beat chance."
    if past.model == OWN and past.gains[SHIPPED].high < 0:
        return f"The shipped model beat yours for {use}: evaluate again without yours."
    if past.gains[lines].high < 0:
        return f"Do not rely on the ranking of {use}: counting {lines} did better."
    if not _beats_counting(past):
        return f"Nothing here shows that {use} ranks better than counting {lines}."
    return f"Use {use}: it beat counting {lines}."


def _on_skimming(commits: Commits) -> str:
    if commits.fixed.sum() < MIN_FIXED:
        return "Leave thresholds.skim unset: there are too few fixed commits to say whether one is safe."
    if (threshold := commits.suggested_threshold()) is None:
        return "Leave thresholds.skim unset: no value was clearly safer than a limit on size."
    limit = commits.size_limit(int(commits.skimmed(threshold).sum()))
    rival = f"those that add at most {counted(limit, 'line')}"
    return f"You may set thresholds.skim = {threshold}: those commits were fixed less often than {rival}."


def recommendation(
    pasts: Mapping[str, Hindsight], commits: Commits | None, has_thresholds: bool
) -> Iterator[str]:
    for subject, use in USES.items():
        if (past := pasts.get(subject)) is None:
            yield f"There are too few fixes to say whether {use} works here."
            continue
        yield _on_ranking(past)
        if subject == "change" and has_thresholds:
            off = past.spoken_share - WANTED_SHARES["high"]
            if abs(off) > NEAR_ENOUGH:
                how = "often" if off > 0 else "seldom"
                yield f"If you run the hook, set the thresholds above, or it will speak too {how}."
    if commits:
        yield _on_skimming(commits)
    if not all(map(_beats_counting, pasts.values())):
        yield "A larger sample (--changes, --files) may show a gain. If fixes were missed, set `issues` or"
        yield "pass --fix-pattern. Otherwise try sdp-train fit."
