"""Writes the warning and the suspects that the docs show, and the picture of a comment. It needs Chromium.

    python benchmarks/example.py

The project is made up, and the output is real.
"""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import cmarkgfm
from cmarkgfm.cmark import Options
from playwright.sync_api import sync_playwright
from timing import git

from sdp_hook import api, formats
from sdp_hook.diff import proposals
from sdp_hook.formats import suspects
from sdp_hook.formats.context import Context
from sdp_hook.report import EVERYTHING, View
from sdp_training.evaluation.page import rewrite_page

ROOT = Path(__file__).parents[1]
PATH, TEST = "shop/basket.py", "tests/test_basket.py"
BASKET = """class Basket:
    def total(self, customer):
        amount = sum(item.price * item.count for item in self.items)
{}        return round(amount + self.postage, {})
{}"""
GUARD = "        if not self.items:\n            return 0\n"
DISCOUNTS = """        if not self.items or customer.is_blocked:
            return Money.zero(customer.currency)
        for offer in sorted(customer.offers, key=priority):
            if offer.expires < clock.today() or offer.minimum > amount:
                continue
            if offer.kind == "percent" and not offer.used:
                amount -= min(amount * offer.rate / 100, offer.cap)
            elif offer.kind == "bundle":
                for group in bundles(self.items, offer.products):
                    if len(group) >= offer.size and group[0].in_stock:
                        amount -= cheapest(group).price * (len(group) // offer.size)
            elif offer.kind == "credit" and customer.balance > 0:
                spent = min(customer.balance, amount)
                ledger.reserve(customer.account, spent, reason=offer.code)
                amount -= spent
        if customer.country not in TAX_FREE and amount > 0:
            amount += taxes.due(amount, customer.country, customer.region)
"""
MERGE = """
    def merge(self, other, stock):
        by_product = {item.product: item for item in self.items}
        for item in other.items:
            known = by_product.get(item.product)
            if known is None:
                self.items.append(item.copy(basket=self))
            elif known.options == item.options and not known.is_gift:
                known.count = min(known.count + item.count, stock.left(item.product))
            elif other.updated > self.updated:
                self.items[self.items.index(known)] = item.copy(basket=self)
        self.postage = shipping.quote(self.items, other.address or self.address)
        other.close(reason="merged", into=self.id)
"""
TRACE = """Traceback (most recent call last):
  File "/srv/shop/basket.py", line 7, in total
    if offer.expires < clock.today() or offer.minimum > amount:
TypeError: '<' not supported between instances of 'NoneType' and 'datetime.date'
"""
STYLE = """
body { font: 14px/1.5 sans-serif; color: #1f2328; margin: 0; padding: 0 16px; width: 860px }
body { border: 1px solid #d1d9e0; border-radius: 6px }
a { color: #0969da; text-decoration: none }
li { margin: 3px 0 }
code { font: 12px monospace; background: #818b981f; padding: 2px 5px; border-radius: 6px }
"""


def commit(folder: Path, day: int, message: str, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    git(folder, "add", "-A")
    dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{1_760_000_000 + day * 86_400} +0000")
    identity = ("-c", "user.name=Example", "-c", "user.email=example@example.invalid")
    subprocess.run(
        ["git", *identity, "commit", "-qm", message], cwd=folder, env=os.environ | dates, check=True
    )


def case(name: str) -> str:
    return f"def test_{name}():\n    assert total_of('{name}') == expected('{name}')\n\n\n"


def shop(folder: Path) -> None:
    git(folder, "init", "-q")
    tests = ""
    for day in range(8):
        message = {3: "Fix postage being charged twice", 6: "Fix rounding"}.get(day, "Extend the basket")
        tests += case(f"order_{day}")
        commit(folder, day * 20, message, {PATH: BASKET.format("", day, ""), TEST: tests})
    files = {PATH: BASKET.format(GUARD, 7, ""), TEST: tests + case("empty_basket")}
    commit(folder, 160, "Fix crash on an empty basket", files)
    for day in range(171, 196):
        commit(folder, day, "Extend the shop", {f"shop/part{day % 5}.py": f"LIMIT = {day}\n"})
    (folder / PATH).write_text(text := BASKET.format(DISCOUNTS, 7, MERGE))
    git(folder, "add", "-A")
    numbers = [number for number, line in enumerate(text.splitlines(), 1) if line]
    lines = "".join(f"DA:{line},{int(not 12 <= line <= 14)}\n" for line in numbers)
    (folder / "lcov.info").write_text(f"SF:{PATH}\n{lines}end_of_record\n")


def rendered(folder: Path, name: str, options: api.Options) -> str:
    workspace = api.open_workspace([folder], options)
    report = api.judge_change(workspace, proposals.staged(workspace.require_repository()), EVERYTHING, View())
    return formats.render(name, report, Context(files_url="#", commit_url="#"))


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        shop(folder := Path(name))
        warning = rendered(folder, "hook", api.Options())
        comment = rendered(folder, "markdown", api.Options(coverage=(folder / "lcov.info",)))
        commit(folder, 196, "Apply offers and taxes (#41)", {})
        crash = suspects.render("text", api.suspects(TRACE, folder, top=2))
    rewrite_page(ROOT / "docs/suspects.md", {"suspects": f"```text\n{crash}```"}, add=False)
    for page in ("README.md", "docs/warnings.md"):
        rewrite_page(ROOT / page, {"example": f"```text\n{warning}```"}, add=False)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(device_scale_factor=1.25)
        html = cmarkgfm.github_flavored_markdown_to_html(comment, Options.CMARK_OPT_UNSAFE)
        tab.set_content(f"<!doctype html><style>{STYLE}</style>{html}")
        tab.locator("body").screenshot(path=ROOT / "docs/comment.png")


if __name__ == "__main__":
    main()
