"""What each language's source and tests look like."""

import posixpath
import re

from fixwright.ecosystems.languages import c, go, java, node, python, rust
from fixwright.syntax import Grammar, Parsed

LANGUAGES = (python.LANGUAGE, node.LANGUAGE, go.LANGUAGE, rust.LANGUAGE, java.LANGUAGE, c.LANGUAGE)

_GRAMMARS = {suffix: grammar for language in LANGUAGES for grammar in language.grammars for suffix in grammar.suffixes}
_TEST_FOLDER = re.compile(
    r"(?i:tests?|__(?:tests?|mocks|snapshots|fixtures)__|test[-_]?(?:data|suite|utils?|helpers?|fixtures|support|cases)"
    r"|(?:unit|integration|functional|acceptance|e2e|runtime)[-_]?tests?|e2e|cypress|tests?[-_]\w+|.+[._-]tests)"
    r"|[a-z]\w*Test|\w+Tests|.+\.Test"
)
_TEST_NAME = re.compile(
    r"^(?:conftest\.py|tests?\.(?:py|rs|[cm]?[jt]s)|test_?(?:utils?|helpers?)\.\w+|setupTests\.\w+|(?:jest"
    r"|vitest)\.setup\.\w+)$"
    r"|^test_.*\.(?:py|rb|c|cc|cpp|sh|lua|R)$|^test-.*\.(?:[cm]?[jt]s|sh|R)$|_(?:tests?|unittest)\.(?!ya?ml|md|txt)\w+$"
    r"|_spec\.(?:rb|lua|[jt]s)$|[.-](?:test|spec|cy|test-d|e2e)\.[cm]?[jt]sx?$|\.(?:snap|ambr|golden|bats|feature)$"
    r"|\w(?:Tests?|TestCase|(?<![A-Z])IT)\.(?:java|kt|scala|groovy|cs|swift|php)$"
)
# Folders that hold tests in some projects, and specifications or application data in others.
_SPEC_CODE = re.compile(r"(?:^|/)specs?/(?:fixtures/|support/|.*(?:\.(?:rb|lua|cr)|[Ss]pec\.\w+)$)")


def grammar_of(path: str) -> Grammar | None:
    return _GRAMMARS.get(posixpath.splitext(path)[1].lower())


def parse(path: str, content: bytes) -> Parsed | None:
    """None where no grammar reads such a file."""
    grammar = grammar_of(path)
    return Parsed(grammar, content) if grammar else None


def is_test(path: str) -> bool:
    """Whether the file is test code, a test helper, a fixture or a snapshot."""
    *folders, name = path.split("/")
    if path.startswith(".github/workflows/") or "/src/main/" in f"/{path}":
        return False
    return any(map(_TEST_FOLDER.fullmatch, folders)) or bool(_TEST_NAME.search(name) or _SPEC_CODE.search(path))
