"""What is particular to each language's comments and docs. This package is data, and costs nothing to load."""

from fixwright.ecosystems.documenting import go, java, node, other, python, rust
from fixwright.ecosystems.documenting.rules import DocRules

# The first that fits a file wins.
DOC_RULES = (*python.DOC_RULES, *node.DOC_RULES, *go.DOC_RULES, *rust.DOC_RULES, *java.DOC_RULES, *other.DOC_RULES)

_BY_NAME = {name: rules for rules in DOC_RULES for name in rules.files.split()}


def doc_rules(path: str) -> DocRules | None:
    """The rules for this file's language, if it is a known one."""
    name = path.rpartition("/")[2]
    for key, rules in _BY_NAME.items():
        if name == key or (key[0] in "._" and name.endswith(key)):
            return rules
    return None
