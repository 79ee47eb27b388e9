import pytest

from sdp_hook.errors import SdpError
from sdp_training.mining.targets import targets_in


def listed(folder, text, encoding="utf-8"):
    (folder / "list.csv").write_bytes(text.encode(encoding))
    return [(target.name, target.commit, target.split) for target in targets_in(str(folder / "list.csv"))]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("separator", ",;\t|")
def test_commit_and_split_may_be_left_out(tmp_path, separator, encoding):
    text = "Our repo list\r\rRepo,Commit,Split\ra/b,c1, Test\ra/c,,\r,,\ra/d\r".replace(",", separator)
    assert listed(tmp_path, text, encoding) == [
        ("a/b", "c1", "test"),
        ("a/c", "HEAD", "train"),
        ("a/d", "HEAD", "train"),
    ]


def test_a_list_of_one_column(tmp_path):
    assert listed(tmp_path, "repo\na/b\n") == [("a/b", "HEAD", "train")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("repo,split\na/b,tset\n", "train or test, not tset"),
        ('repo,commit\na/b,"c1\na/c,c2\n', "line 2 opens a quote"),
    ],
)
def test_a_doubtful_list_is_refused(tmp_path, text, cause):
    with pytest.raises(SdpError, match=cause):
        listed(tmp_path, text)
