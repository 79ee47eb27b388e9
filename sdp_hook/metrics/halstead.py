"""Halstead's four counts, by one definition for every language.

A name or a literal is an operand. A reserved word or a sign is an operator, and a pair of brackets is one.
"""

import re
from collections import Counter
from functools import lru_cache

_NAME_OR_LITERAL = re.compile(r"""[$@:.#]{0,2}[\w"'`]""")
_CLOSERS = frozenset(")]}")


@lru_cache(maxsize=8192)  # most tokens come up in many functions, and again for the whole file
def is_operand(token: str, reserved: frozenset[str]) -> bool:
    return token not in reserved and _NAME_OR_LITERAL.match(token) is not None


def halstead_counts(tokens: Counter[str], reserved: frozenset[str]) -> tuple[int, int, int, int]:
    """Distinct operators, distinct operands, all operators, all operands."""
    operators, operands = [], []
    for token, count in tokens.items():
        if is_operand(token, reserved):
            operands.append(count)
        elif token not in _CLOSERS:
            operators.append(count)
    return len(operators), len(operands), sum(operators), sum(operands)
