"""A change of several pull requests in the HTML report, read in Chromium."""

import pytest

from baskets import BASKET, PATH, with_a_fix
from formats.html.pages import texts
from repos import Repo, scan, tangled

TAX = 'Add <b id="odd">tax (#12)'


@pytest.fixture(scope="module")
def page_of(tmp_path_factory):
    repo = Repo.create(tmp_path_factory.mktemp("release") / "shop")
    with_a_fix(repo)
    repo.git("tag", "v1")
    repo.commit("Tidy the basket (#11)", {PATH: BASKET})
    repo.commit(TAX, {"shop/tax.py": tangled()})

    def page_of(*arguments):
        status, out, err = scan(repo.path, "--jobs", "1", "--base", "v1", "--format", "html", *arguments)
        assert status == 0, err
        return out

    return page_of


@pytest.mark.parametrize("view", [(), ("--top", "1"), ("--by", "function")])
def test_every_view_tells_once_who_reverted_a_fix(show, page_of, view):
    page = show(page_of(*view))
    assert "worth a careful review" in page.inner_text("#headline strong")
    assert "It spans 2 pull requests, of which 1 left a fix undone" in page.inner_text("#headline")
    (notice,) = texts(page, "#notices li")
    assert '"Tidy the basket (#11)"' in notice
    assert '"Fix crash on an empty basket"' in notice


def test_a_place_to_read_names_its_pull_request(show, page_of):
    page = show(page_of(), address="#item=shop/tax.py")
    (written,), (name, *_) = texts(page, ".places li p"), texts(page, ".places li > code")
    assert written.startswith("Written by") and written.endswith(f'"{TAX}"')
    assert texts(page, "[aria-current] .written") == [f"{name}: {written}"]
    assert page.locator("#odd").count() == 0


def test_by_function_lists_only_the_changed_functions(show, page_of):
    page = show(page_of("--by", "function"))
    assert texts(page, "#title") == ["shop: defect risk of this change, by function"]
    assert [name for name in texts(page, "#items td.path b") if "Basket" in name] == ["Basket.total"]
    assert texts(page, "#items b:has(+ .flag)") == ["Basket.total"]
    page.click("#items >> text=tax.py")
    assert TAX in page.inner_text("#panel")
