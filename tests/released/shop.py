"""A seeded repository: six years of plain edits in seven languages. Stored results pin its every byte."""

import random
from typing import NamedTuple

from repos import Repo

COMMITS = 540
FOLDERS = ("basket", "billing", "catalogue", "shipping", "stock", "examples")
WORDS = "price stock tax fee weight margin refund credit parcel voucher deposit rebate".split()


class Syntax(NamedTuple):
    function: str
    branch: str = "if ({}) {{"
    close: str = "}"
    end: str = ";"
    file: str = "{}"


SYNTAX = {
    "py": Syntax("def {}(total, limit):", "if {}:", "", ""),
    "js": Syntax("function {}(total, limit) {{"),
    "ts": Syntax("function {}(total: number, limit: number) {{"),
    "go": Syntax("func {}(total int, limit int) int {{", "if {} {{", "}", "", "package shop\n\n{}"),
    "java": Syntax("int {}(int total, int limit) {{", file="class Shop {{\n{}}}\n"),
    "c": Syntax("int {}(int total, int limit) {{"),
    "rb": Syntax("def {}(total, limit)", "if {}", "end", ""),
}


class Step(NamedTuple):
    """An assignment below some nested conditions."""

    conditions: list[str]
    value: str


def source(path, functions):
    syntax, lines = SYNTAX[path.rpartition(".")[2]], []
    for name, steps in functions.items():
        lines.append((0, syntax.function.format(name)))
        for conditions, value in steps:
            lines += [(depth, syntax.branch.format(text)) for depth, text in enumerate(conditions, 1)]
            lines.append((len(conditions) + 1, f"total = {value}{syntax.end}"))
            lines += [(depth, syntax.close) for depth in range(len(conditions), 0, -1) if syntax.close]
        lines += [(1, f"return total{syntax.end}"), (0, syntax.close)]
    return syntax.file.format("".join(f"{'    ' * depth}{text}\n" for depth, text in lines))


class Shop:
    def __init__(self):
        # Of its methods, Python promises only of this one to give the same numbers in every version.
        self.chance = random.Random(0).random
        self.files, self.frailty, self.faults, self.serial = {}, {}, [], 0

    def below(self, limit, skew=1):
        return int(limit * self.chance() ** skew)

    def pick(self, items, skew=1):
        return list(items)[self.below(len(items), skew)]

    def unique(self):
        """No line is written twice, so that none can be taken for a moved one."""
        self.serial += 1
        return self.serial

    def value(self):
        operand = f"{self.pick(WORDS)}_of(limit)" if self.chance() < 0.4 else "limit"
        return f"total {self.pick('+-*/')} {operand} {self.pick('+-*')} {self.unique()}"

    def step(self, depth):
        signs = ("<", ">", "==", "!=")
        return Step([f"total {self.pick(signs)} {self.unique()}" for _ in range(depth)], self.value())

    def new_file(self):
        folder = self.pick(FOLDERS)
        path = f"{folder}/{self.pick(WORDS)}{len(self.files)}.{self.pick(SYNTAX)}"
        self.files[path] = {}
        self.frailty[path] = self.chance() ** 2 * {"billing": 3, "examples": 0.2}.get(folder, 1)
        return path

    def extend(self, path, now):
        """Long and deeply nested additions to frail files are the likeliest to need a fix."""
        functions, depth = self.files[path], self.below(5, 2)
        for _ in range(1 + self.below(4, 3)):
            if not functions or self.chance() < 0.35:
                functions[f"{self.pick(WORDS)}_{self.unique()}"] = []
            steps = functions[self.pick(functions)] if self.chance() < 0.3 else [*functions.values()][-1]
            for _ in range(1 + self.below(4, 3)):
                steps.append(self.step(self.below(depth + 1)))
                if self.chance() < 0.14 * self.frailty[path] * (1 + 2 * len(steps[-1].conditions)):
                    self.faults.append((now + 1 + self.below(70), path, steps, len(steps) - 1))

    def commit(self, now):
        self.faults.sort(key=lambda fault: fault[0])
        if self.faults and self.faults[0][0] <= now and self.chance() < 0.6:
            _, path, steps, index = self.faults.pop(0)
            steps[index] = steps[index]._replace(value=self.value())
            return f"Fix a crash in the {self.pick(WORDS)} total", self.sources([path])
        paths = [
            self.new_file() if now < 15 or self.chance() < 0.05 else self.pick(self.files, 1.5)
            for _ in range(1 + self.below(4, 2))
        ]
        for path in paths:
            self.extend(path, now)
        return f"Add a {self.pick(WORDS)} rule", self.sources(paths)

    def sources(self, paths):
        return {path: source(path, self.files[path]) for path in paths}


def build(folder):
    """The last commit also brings what settings and selection act on. A large change is left staged."""
    repo, shop = Repo.create(folder), Shop()
    commits = [shop.commit(now) for now in range(COMMITS)]
    small = {"check": [shop.step(1)]}
    others = {path: source(path, small) for path in ("tests/test_basket.py", "vendor/money.js")}
    repo.import_commits([*commits, ("Add a test and a library", others)], days=4)

    frailest = sorted(shop.files, key=shop.frailty.get, reverse=True)[:3]
    for path, size in zip(frailest, (8, 2, 1), strict=True):
        next(iter(shop.files[path].values())).extend(shop.step(n % 4) for n in range(size))
    shop.files["billing/invoice.py"] = {f"line_{n}": [shop.step(n), shop.step(3)] for n in range(4)}
    repo.stage(shop.sources([*frailest, "billing/invoice.py"]))
    return repo
