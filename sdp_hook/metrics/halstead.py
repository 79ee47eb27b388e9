"""Halstead's four counts, by one definition for every language.

A name or a literal is an operand. A reserved word or a sign is an operator, and a pair of brackets is one.
"""

import re
from collections import Counter
from collections.abc import Callable
from functools import cache, lru_cache, partial
from itertools import compress

_NAME_OR_LITERAL = re.compile(r"""[$@:.#]{0,2}[\w"'`]""")


def is_operand(token: str, reserved: frozenset[str]) -> bool:
    return token not in reserved and _NAME_OR_LITERAL.match(token) is not None


@cache
def _operand_test(reserved: frozenset[str]) -> Callable[[str], bool]:
    """It remembers its answers, as most tokens come up in many functions and again for the whole file."""
    return lru_cache(maxsize=8192)(partial(is_operand, reserved=reserved))


def halstead_counts(tokens: Counter[str], reserved: frozenset[str]) -> tuple[int, int, int, int]:
    """Distinct operators, distinct operands, all operators, all operands."""
    operands = list(compress(tokens.values(), map(_operand_test(reserved), tokens)))
    no_operators = operands + [tokens[closer] for closer in ")]}" if closer in tokens]
    return len(tokens) - len(no_operators), len(operands), tokens.total() - sum(no_operators), sum(operands)
