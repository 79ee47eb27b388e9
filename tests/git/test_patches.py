import random

from sdp_hook import git
from sdp_hook.git.patches import commit_patches

LINES = [
    "a\n",
    "b\r\n",
    "\n",
    "-- a/x\n",
    "++ b/x\n",
    "@@ -1 +1 @@\n",
    "diff --git a b\n",
    "\\ No\n",
    "\0\n",
    "f" * 40 + "\n",
]
NAMES = ["a.py", "with space.py", "é.c", "UP.PY", "b/a.py", "it's.go"]


def test_replaying_odd_patches_rebuilds_every_file(repo):
    chance, files, expected = random.Random(0), {}, {}
    for _ in range(40):
        for name in chance.sample(NAMES, 2):
            lines = files.pop(name, "").splitlines(keepends=True)
            (repo.path / name).unlink(missing_ok=True)
            at = chance.randint(0, len(lines))
            lines[at : at + chance.randint(0, 2)] = chance.choices(LINES, k=chance.randint(0, 4))
            if (action := chance.random()) > 0.1 and lines:
                text = "".join(lines)
                files[chance.choice(NAMES) if action > 0.7 else name] = text + "end" * (action < 0.3)
        expected[repo.commit("Change", files)] = dict(files)

    repository = git.find_repository(repo.path)
    parents = dict(zip(expected, [None, *expected], strict=False))
    rebuilt = {}
    for commit, patches in commit_patches(repository, parents, NAMES).items():
        for patch, lines in [(patch, rebuilt.pop(patch.old, [])) for patch in patches]:
            for position, removed, added in patch.hunks:
                assert lines[position : position + len(removed)] == removed
                lines[position : position + len(removed)] = added
            if patch.new:
                rebuilt[patch.new] = lines
        found = {name: b"".join(lines).decode() for name, lines in rebuilt.items()}
        assert found == {name: text.removesuffix("\n") + "\n" for name, text in expected[commit].items()}
