"""From the command line of `git push` to the commits that it publishes."""

import os
import sys

import pytest

from sdp_hook import git
from sdp_hook.git.pushes import push_arguments, tips_sent_by
from sdp_hook.support import processes


@pytest.mark.parametrize(
    ("command", "setting", "expected"),
    [
        ("push", "", "two"),
        ("-C push -c a=b push -o ci.skip --force-with-lease origin +one:other", "", "one"),
        ("push origin tag v1 :two main", "", "one"),
        ("push --tags", "", "one"),
        ("push --all origin", "", "one two"),
        ("push origin refs/heads/o*:refs/heads/o*", "", "one"),
        ("push origin --delete one", "", ""),
        ("push", "remote.origin.push=refs/heads/one", "one"),
        ("push", "push.default=matching", None),
    ],
)
def test_what_a_command_pushes(repo, command, setting, expected):
    repo.git("update-ref", "refs/remotes/origin/main", repo.commit("Start"))
    names = {}
    for name in ("one", "two"):
        repo.git("switch", "-qc", name, "main")
        names[repo.commit(name)] = name
    repo.git("tag", "-am", "Release", "v1", "one")
    if setting:
        repo.git("config", *setting.split("="))
    tips = tips_sent_by(git.find_repository(repo.path), push_arguments(["git", *command.split()]))
    assert (None if tips is None else " ".join(sorted(map(names.get, tips)))) == expected


def test_another_command_is_no_push():
    assert push_arguments(["git", "commit", "-m", "push"]) is None


@pytest.mark.skipif(sys.platform != "linux" or not os.access("/bin/ps", os.X_OK), reason="compares the two")
def test_ps_tells_what_proc_does():
    parent, words = processes._from_proc(os.getpid())
    assert processes._from_ps(os.getpid()) == (parent, " ".join(words).split())
