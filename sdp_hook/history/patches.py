"""Each landing's patch to source files."""

from collections.abc import Iterator, Sequence

from sdp_hook import git
from sdp_hook.git.patches import FilePatch, commit_patches
from sdp_hook.history.log import Landing
from sdp_hook.sources.languages import EXTENSIONS

SOURCE_PATHSPECS = [f":(icase)*{extension}" for listed in EXTENSIONS.values() for extension in listed.split()]


def landing_patches(
    repository: git.Repository, landings: Sequence[Landing]
) -> Iterator[tuple[Landing, list[FilePatch] | None]]:
    """None for a landing whose content this clone lacks."""
    parents = {landing.commit: landing.parent for landing in landings}
    return zip(landings, commit_patches(repository, parents, SOURCE_PATHSPECS), strict=True)
