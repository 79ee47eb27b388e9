"""The `sdp-github` command."""

import os
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from sdp_hook.api.gates import require_judged
from sdp_hook.api.probes import Request
from sdp_hook.apps.github import comment
from sdp_hook.apps.github.api import ApiError, Refused
from sdp_hook.apps.github.event import Event, read_events
from sdp_hook.apps.github.inputs import Inputs, parse
from sdp_hook.apps.github.probing import probe_request
from sdp_hook.apps.github.pulls import has_moved_on
from sdp_hook.apps.github.review import Review, review_event
from sdp_hook.apps.github.runner import MAX_SUMMARY_BYTES, Runner, read_runner
from sdp_hook.apps.output import check_output, write_report
from sdp_hook.errors import SdpError
from sdp_hook.formats import github, json, markdown, probes, sarif, tests
from sdp_hook.formats.alerts import risky
from sdp_hook.formats.context import Context
from sdp_hook.formats.markup import prose
from sdp_hook.formats.sentences import gate_lines
from sdp_hook.report import LEVELS, Report
from sdp_hook.support.exits import GATE_TRIPPED, exit_status
from sdp_hook.support.storage import write_atomically
from sdp_hook.support.terminal import note, standard_output
from sdp_hook.support.wording import counted

# More than this many files in full is no longer a place to start.
FILES_IN_COMMENT = 10
# Left in the summary for a word about the comment.
SPARE_BYTES = 4_096
READ_ONLY = (
    "The job needs the permission pull-requests: write. "
    "A fork never gets it: its comment comes from a workflow_run job."
)
NO_PULL_REQUEST = "Nothing was judged: that run was not for the present head of an open pull request."


def _write_results(runner: Runner, event: Event, inputs: Inputs, report: Report) -> None:
    path = runner.new_folder() / "report.json"
    write_atomically(path, json.render(report, Context()).encode())
    level = max((finding.level for finding in report.files), key=LEVELS.index, default="low")
    runner.set_outputs({"level": level, "risky-files": len(risky(report)), "report": path})
    if report.verdict:
        runner.set_outputs({"review": report.verdict.review, "risk": report.verdict.risk})
    runner.set_outputs({"tests": tests.render(report, Context()).removesuffix("\n")})
    runner.set_outputs({"pull-request": event.pull_request or ""})
    if inputs.sarif_file:
        write_report(inputs.sarif_file, [sarif.render(report, Context())])


def _comment(runner: Runner, event: Event, inputs: Inputs, review: Review, context: Context) -> str | None:
    """Returns what went wrong. No trouble with a comment fails the job."""
    api, number = runner.api, event.pull_request
    if number is None or inputs.comment_from == "never":
        return None
    if not api.token:
        return "No comment was written: there is no token."
    key = inputs.comment_key
    room = comment.MAX_BYTES - len(comment.marker(key))
    body = markdown.render(review.report, context._replace(in_full=FILES_IN_COMMENT, max_bytes=room))
    is_due = comment.deserves_comment(review.report, inputs.comment_from, review.gate)
    # Once it is merged, its base holds the change, and a relayed run would find nothing in it.
    is_stale = partial(has_moved_on, api, runner.repository, number, event.head, event.is_relayed)
    try:
        note(comment.publish(api, runner.repository, number, key, body, is_due, is_stale))
    except ApiError as error:
        lacks_permission = isinstance(error, Refused) and error.status in (403, 404)
        return f"No comment was written: {error}." + (f" {READ_ONLY}" if lacks_permission else "")
    return None


def _warn(troubles: Sequence[str], report: Report, write: Callable[[str], None]) -> None:
    """Files come first in GitHub's allowance of warnings."""
    if sum(finding.level == "high" for finding in report.files) < github.MAX_PER_KIND:
        write(github.command("warning", *troubles, title="sdp-hook"))
    else:
        note(" ".join(troubles))


def _judge(
    runner: Runner,
    event: Event,
    inputs: Inputs,
    probe: Request | None,
    room: int,
    write: Callable[[str], None],
) -> int:
    review = review_event(runner, event, inputs, probe)
    report = review.report

    _write_results(runner, event, inputs, report)
    if not event.is_relayed:  # they would land on the default branch's lines
        write(github.render(report, Context()))
    context = Context(
        gate=review.gate,
        files_url=runner.files_url(report.commit),
        commit_url=runner.commit_url,
        standing=review.standing,
        label=inputs.comment_key,
    )
    runner.add_to_summary(markdown.render(report, context._replace(max_bytes=room - SPARE_BYTES)))
    note(f"Judged {counted(len(report.files), 'changed file')}: {len(risky(report)):,} risky.")
    for message in (
        *report.notes,
        *(item.message for item in report.unread),
        *(probes.notes(report.probe) if report.probe else ()),
        *gate_lines(report, review.gate),
    ):
        note(message)

    troubles = [f"Could not fetch history: {review.fetch_failure}"] if review.fetch_failure else []
    if trouble := _comment(runner, event, inputs, review, context):
        troubles.append(trouble)
        runner.add_to_summary(f"\nNote: {prose(trouble)}\n")
    if troubles:
        _warn(troubles, report, write)

    require_judged(report, review.gate)
    if blocking := len(report.blocking(review.gate)):
        message = f"Blocked by fail-on {review.gate}: {counted(blocking, 'file')}. The summary says why."
        write(github.command("error", message, title="sdp-hook"))
        return GATE_TRIPPED
    return 0


def _check_sarif_file(path: Path, checkout: Path) -> None:
    if path.is_relative_to(checkout) and path.is_symlink():  # a pull request could aim it anywhere
        raise SdpError(f"sarif-file {path} is a link in the checkout: choose another name")
    check_output(path, "sarif", "sarif-file")


def _run(argv: Sequence[str], write: Callable[[str], None]) -> int:
    runner = read_runner(os.environ)
    inputs = parse(argv, runner.workspace)
    probe = probe_request(inputs, os.environ, runner.api.token)
    events = read_events(os.environ, runner)
    if inputs.sarif_file:
        _check_sarif_file(inputs.sarif_file, inputs.checkout)
    if not events:
        note(NO_PULL_REQUEST)
        runner.add_to_summary(f"{NO_PULL_REQUEST}\n")
        return 0
    room = MAX_SUMMARY_BYTES // len(events)
    return max(_judge(runner, event, inputs, probe, room, write) for event in events)


def run(argv: Sequence[str]) -> int:
    write = standard_output(for_people=False)
    try:
        return _run(argv, write)
    except SdpError as error:
        write(github.command("error", str(error), title="sdp-hook"))
        raise


def main(argv: Sequence[str] | None = None) -> int:
    return exit_status("sdp-github", lambda: run(sys.argv[1:] if argv is None else argv))
