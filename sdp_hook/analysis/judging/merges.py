"""What a merge in progress does to each side's own work.

A merge is judged only on what differs from all its parents. A resolution that takes one side's file whole
differs from none, and yet it drops the fixes that the other side made there.
"""

from collections.abc import Iterator

from sdp_hook import git
from sdp_hook.diff.proposals import Moment, Proposal
from sdp_hook.git.versions import Versions


def sides_of_merge(repository: git.Repository, moment: Moment) -> Iterator[tuple[Proposal, str]]:
    """For each parent, the staged edits to files that it changed, and the commit where the sides parted."""
    for other in git.commits_being_merged(repository) if moment.base and not moment.commit else ():
        fork = git.merge_base(repository, "HEAD", other)
        for parent in (moment.base, other) if fork and moment.base else ():
            own = {new.path for _, new in git.differences(repository, fork or parent, parent)}
            staged = [
                Versions(new, old)
                for old, new in git.differences(repository, parent, None)
                if old.path in own
            ]
            if fork and staged:
                now = max(moment.now, git.commit_time(repository, parent))
                yield Proposal(Moment(parent, None, now), staged), fork
