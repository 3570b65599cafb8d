"""Possessive quantifiers on groups, such as `(?:ab)*+`, match wrongly in CPython 3.11.0 to 3.11.4.

Debian 12 has 3.11.2. The atomic group `(?>(?:ab)*)` means the same, and works everywhere.
"""

import ast
import re
from pathlib import Path

import pytest

import mdsel_ext

POSSESSIVE_GROUP = re.compile(r"(?<!\\)\)(?:[*+?]|\{[\d,]+\})\+")


@pytest.mark.parametrize("pattern", ["(?:ab)*+", "(a|b)++c", "(?:a)?+", "(?:a){2,}+"])
def test_every_form_is_recognised(pattern):
    assert POSSESSIVE_GROUP.search(pattern)


def test_no_pattern_has_a_possessive_quantifier_on_a_group():
    found = [
        f"{path.name}:{node.lineno}"
        for path in Path(mdsel_ext.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and POSSESSIVE_GROUP.search(node.value)
    ]
    assert not found
