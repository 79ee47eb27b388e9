"""One risk for a whole change, and how closely to read it."""

from collections.abc import Sequence

from sdp_hook.model.card import Model
from sdp_hook.model.whole import whole_of, whole_risk
from sdp_hook.report import Finding, Verdict
from sdp_hook.skipped import Skipped


def verdict_on(model: Model, findings: Sequence[Finding], skipped: Sequence[Skipped]) -> Verdict:
    whole = whole_of(model)
    risk = whole_risk(
        [finding.risk for finding in findings if finding.lines_to_review], whole.weight_of_others
    )
    if risk >= model.thresholds["high"]:
        return Verdict(risk, "careful")
    is_plain = not any(finding.undone or finding.level != "low" for finding in findings)
    return Verdict(
        risk, "skim" if risk < whole.skim_below and is_plain and is_all_read(skipped) else "normal"
    )


def is_all_read(skipped: Sequence[Skipped]) -> bool:
    return all(item.is_expected for item in skipped)
