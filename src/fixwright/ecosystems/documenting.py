"""Which rules hold for a file's comments and docs."""

from fixwright.ecosystems import known
from fixwright.ecosystems.base.doc_rules import DocRules

# The first that fits a file wins.
DOC_RULES = known().doc_rules

_BY_NAME = {name: rules for rules in DOC_RULES for name in rules.files.split()}


def doc_rules(path: str) -> DocRules | None:
    """The rules for this file's language, if it is a known one."""
    name = path.rpartition("/")[2]
    for key, rules in _BY_NAME.items():
        if name == key or (key[0] in "._" and name.endswith(key)):
            return rules
    return None
