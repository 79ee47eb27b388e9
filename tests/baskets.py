"""A small file with a fix in its past, for the tests of what a warning says."""

from repos import by_path, report

BASKET = """class Basket:
    def total(self, discount):
        amount = sum(item.price for item in self.items)
        amount = amount - discount.applied_to(amount)
        return round(amount, 2)

    def merge(self, other):
        combined = self.items + other.items
        return Basket(combined)


def describe(basket):
    return ", ".join(item.name for item in basket.items)
"""
GUARD = "        if not self.items:\n            return self.empty_total\n"
FIXED = BASKET.replace("        amount = sum", f"{GUARD}        amount = sum")
PATH = "shop/basket.py"


def with_a_fix(repo):
    repo.grow_history()
    repo.commit("Add a basket", {PATH: BASKET})
    fix = repo.commit("Fix crash on an empty basket", {PATH: FIXED})
    repo.commit("Describe the shop", {"README.md": "A shop"}, days=35)
    return fix


def staged(repo, text, *arguments, path=PATH):
    repo.stage({path: text})
    return by_path(report(repo.path, "--staged", *arguments))[path]
