import subprocess
import sys

import pytest

import sdp_hook
from repos import report, simple, tangled


def risks(found):
    return [(file.path, file.risk) for file in found.files]


def printed(repo, *arguments):
    return [(file["path"], file["risk"]) for file in report(repo.path, *arguments)["files"]]


@pytest.fixture
def working(repo):
    repo.grow_history()
    repo.commit("Add a part", {"a.py": simple()})
    repo.stage({"lib/staged.py": tangled()})
    repo.write({"untracked.py": simple("loose")})
    return repo


def test_scan_and_judge_agree_with_the_command(working):
    assert risks(sdp_hook.scan(str(working.path / "lib"))) == printed(working, "lib")
    assert risks(sdp_hook.judge(working.path, staged=True)) == printed(working, "--staged")
    assert risks(sdp_hook.judge(working.path)) == printed(working, "--base", "HEAD")
    assert [file.path for file in sdp_hook.judge(working.path, base="HEAD~", head="HEAD").files] == ["a.py"]


def test_they_follow_the_settings(working):
    working.write({".sdp.toml": 'exclude = ["lib/"]'})
    assert [file.path for file in sdp_hook.judge(working.path).files] == ["untracked.py"]


def test_work_before_the_first_commit_is_judged(repo):
    repo.write({"a.py": simple()})
    assert [file.path for file in sdp_hook.judge(repo.path).files] == ["a.py"]


@pytest.mark.parametrize(
    "arguments",
    [
        {"head": "HEAD"},
        {"base": "HEAD", "staged": True},
        {"base": "none"},
        {"base": ""},
        {"base": "HEAD", "head": ""},
    ],
)
def test_a_mistake_is_our_own_error(working, arguments):
    with pytest.raises(sdp_hook.SdpError):
        sdp_hook.judge(working.path, **arguments)


def test_importing_the_package_loads_nothing_else():
    script = "import sys; old = {*sys.modules}; import sdp_hook; print(*{*sys.modules} - old)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["sdp_hook"]
