"""Finds the test cases of a file and their assertions, and tells an assertion that can fail from one that cannot."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum, auto
from functools import cached_property

from fixwright.verify.testsource import Source, words


class Strength(IntEnum):
    FIRM = auto()
    VAGUE = auto()  # holds for nearly any value, like `is not None`
    ROW = auto()  # one entry in a table of cases
    VOID = auto()  # cannot fail, is never reached, or has its failure caught


@dataclass(frozen=True)
class Assertion:
    tokens: str
    strength: Strength
    start: int = field(compare=False)
    end: int = field(compare=False)


@dataclass(eq=False)
class Case:
    source: Source
    name: str
    start: int
    body_start: int
    end: int
    scope: str = ""
    runs: bool = True  # whether the test runner would collect it
    assertions: list[Assertion] = field(default_factory=list)

    @cached_property
    def real(self) -> Counter[Assertion]:
        """The assertions that can fail."""
        return Counter(assertion for assertion in self.assertions if assertion.strength is not Strength.VOID)

    @cached_property
    def body(self) -> str:
        return self.source.tokens(self.body_start, self.end)


_RUST_TEST = r"#\[(?:\w+::){0,3}(?:test|rstest|test_case|quickcheck|proptest|wasm_bindgen_test)\b"
_JAVA_TEST = r"@(?:\w+\.){0,6}(?:Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate|Property|Theory)\b"
_HEADS = {
    "python": r"(?:\basync )?\bdef (?=test)",
    "js": r"(?<![\w.$])(?:[xf]?it|x?test|specify|Deno\.test)(?:\.(?!describe|before|after|step|use"
    r"|extend)\w+){0,3}(?=[(\"])",
    "go": r"(?m)^func (?:\([^()\n]{0,100}\) )?(?=(?:Test|Fuzz|Example)(?![a-z]|Main\b))",
    "rust": _RUST_TEST,
    "java": _JAVA_TEST,
}
_NAME = re.compile(r"(?:\b(?:def|fn|fun|void|func)\s++(?:\([^()]*+\) )?(\w++)|(?<![@.\w])(\w++)(?=\())")
_COLLECTED_FILE = {
    "python": r"(?:^|/)test[^/]*+$|_tests?\.py$",
    "js": r"[._-](?:test|spec|cy)s?[.-]|(?:^|/)(?:__tests__|tests?|specs?)[/.-]",
    "go": r"_test\.go$",
    "java": r"/(?:Test|IT)\w*+\.\w+$|(?:Tests?|TestCase|IT|Spec)\.\w+$",
}

_ASSERTS = r"(?:_?assert|expect|verify|check|must|should)\w*+"
_EXITS = r"\b(?:exit|SystemExit)\([1-9\"]"
_ASSERTIONS = {
    "python": rf"\bassert\b|\b(?:{_ASSERTS}|fail|raises|warns|deprecated_call)\(|\braise AssertionError|{_EXITS}",
    "js": rf"\b(?!expect\.(?:any|not|\w+ing\b)){_ASSERTS}(?:\.\w+){{0,2}}[(<]|\.should\b|\bt\.(?!test|plan|end|log"
    rf"|skip|mock|teardown)\w+\("
    rf"|\bthrow new\b|{_EXITS}",
    "go": rf"\b(?:[tbf]|tb|tt)\.(?:Error|Fatal|Fail)\w*+\(|\b(?:assert|require|is|qt)\.(?!New\()\w+\("
    rf"|\b(?i:{_ASSERTS})\("
    r"|\b(?:s|suite)\.(?:Require|Equal|NoError|Error|True|False|Nil|NotNil|Len|Contains)\w*+\(",
    "rust": rf"\b(?:(?:debug_|prop_)?{_ASSERTS}|panic|eqnice\w*+)!|(?<!\.)\b{_ASSERTS}\(|\.assert\w*+\(",
    "java": rf"\bassert\b|\b(?:{_ASSERTS}|fail)\(",
}
_OTHER_ASSERTIONS = r"(?i)\b(?:xct)?(?:assert|expect|refute|require_|check|should|must_)"
_FOLLOWS_STATEMENT = re.compile(r"(?:[{;)]\s++|\)\s*+\.)$")
_DEFINES = re.compile(r"\b(?:def|fn|func|function|void|boolean) $")
_TABLE = re.compile(
    r"\bparametrize\(\s*+(?:\"[ ]*+\"|\([\s\",]*+\)|\[[\s\",]*+\])\s*+,\s*+[\[(]|\.(?:each|expand)\(\s*+\["
    r"|@(?:Csv|Value)Source\((?:\w++ ?= ?)?\{"
    r"|\b\w{0,30}(?i:cases|tests)\b ?:?= ?(?:\[(?!\])|(?:\[\]|map\[string\])\w++ ?\{)|\[\]struct ?\{(?=\n)"
)
_ROW_ATTRIBUTE = re.compile(r"#\[(?:case|test_case)\b")

_CONSTANT = re.compile(
    r"""(?:assert|assertTrue|assert!|assert\.ok|(?:assert|require)\.True) ?\(?(?:t, )?(?:[Tt]rue|[1-9]|not False|" "
    "?")"""
    r"""(?:, " ?")?\)?|assertFalse\([Ff]alse\)|(?:expect|assertThat)\((?:true|\d)\)\.[\w.]++(?:\(\))?"""
)
_VAGUE = re.compile(
    r"^assert .{1,400} (?:is not None|! = None|> = 0)$|^assert isinstance\b|^assert(?:IsNotNone|NotNull|IsInstance)\b"
    r"|\. (?:toBeDefined|toBeTruthy|not \. toBe(?:Null|Undefined)|isNotNull) \(\)$|expect \. anything"
    r"|= = (?:mock \. )?ANY$"
    r"|^(?:assert|require) \. NotNil\b|^(?:raises|assertRaises) (?:Base)?Exception :$"
)
_ALWAYS_TRUE = re.compile(
    r"^if (\w++) ! = \1 \{|(?:\bor|\| \|) (?:[Tt]rue|1)(?: ,|$)|^assert\w*+ (?:! )?(?:[Tt]rue|1) (?:or|\| \|) "
)
_NEVER_RUNS = re.compile(
    r"\b(?:if|while) ?\(?(?:[Ff]alse|0|None|not True|!true)(?:\)? ?[:{]|\) | and | &&)"
    r"|\bif [^\n{]{1,200}(?:&& false\)? ?\{|\band False:)"
    r"|\bwith [^\n:]{0,100}?(?:suppress\([^()]{0,100}\b(?:AssertionError|(?:Base)?Exception|failureException)"
    r"|[rR]aises\(AssertionError)"
    r"|\blet _\w*+ = [\w:]{0,20}catch_unwind"
)
_YIELD_OR_DEF = re.compile(r"\b(?:yield|(?:async )?def)\b")
_DRIVES_TEST = re.compile(r"@[\w.]{0,60}(?i:async|inlineCallbacks|gen_test|coroutine|run)")
_TRY = re.compile(r"\btry\b(?= ?[:{])")
_HANDLER = re.compile(r"\s*+(?=(?:except|catch)\b)")
_CATCHES_FAILURE = {
    "python": r"^except ?$|\b(?:AssertionError|(?:Base)?Exception)\b",
    "js": "",
    "java": r"\b(?:Assertion\w*+|Throwable|Error)\b",
}
_FAILS_AGAIN = re.compile(r"\b(?:raise|throw|fail|assert\w*+|expect|reject|done(?=\(\w))\b")


def cases(source: Source) -> list[Case]:
    """The file's tests in order, then a nameless case with the assertions that lie outside them."""
    found = list(_cases(source))
    if source.language == "python":  # a later definition replaces an earlier one of the same name
        last = {(case.scope, case.name): case for case in found}
        for case in found:
            case.runs &= last[case.scope, case.name] is case
    rest, starts = Case(source, "", 0, 0, 0), [case.start for case in found]
    for assertion in _assertions(source):
        index = bisect_right(starts, assertion.start) - 1
        (found[index] if index >= 0 and assertion.start < found[index].end else rest).assertions.append(assertion)
    return [*found, rest]


def inline_tests(source: Source) -> list[tuple[int, int]]:
    """The items of a Rust source file that exist only for its tests."""
    spans: list[tuple[int, int]] = []
    if source.language == "rust":
        for match in re.finditer(rf"#\[cfg\((?:all\()?test\b|{_RUST_TEST}", source.code):
            if not spans or match.start() >= spans[-1][1]:
                spans.append((match.start(), source.block_end(match.start())))
    return spans


def _cases(source: Source) -> Iterator[Case]:
    if source.language not in _HEADS:
        return
    head = _HEADS[source.language]
    if source.language == "java" and re.search(r"\bextends \w*TestCase\b", source.code):
        head += r"|\bpublic (?=void test)"
    collected = bool(re.search(_COLLECTED_FILE.get(source.language, ""), "/" + source.path))
    read = {"python": _python_case, "js": _js_case}.get(source.language, _braced_case)
    done = 0
    for match in re.finditer(head, source.code):
        if match.start() >= done and (case := read(source, match)):
            case.start, done = max(case.start, done), case.end
            case.runs &= collected
            yield case


def _python_case(source: Source, head: re.Match[str]) -> Case | None:
    name = _NAME.search(source.code, head.start())
    if not name or head.start() not in source.blocks:
        return None
    end, parent = source.blocks[head.start()]
    case = Case(source, name[1] or name[2], _decorated_from(source, head.start()), name.end(), end)
    if "fixture" in words(re.sub(r"\(.*", "", source.code[case.start : head.start()])):
        return None
    if parent is not None:
        header = source.code[parent : source.line_span(parent)[1]]
        case.scope = header.partition("(")[0].rstrip(": ")
        case.runs = not re.match(r"(?:async )?def |class (?!Test)\w++(?:\((?:object)?\))?:", header)
        case.runs &= not _NEVER_RUNS.match(header)
    if not _DRIVES_TEST.search(source.code, case.start, head.start()):
        is_unawaited = head[0].startswith("async") and parent is not None and "(unittest.TestCase)" in header
        case.runs &= not is_unawaited and not _yields(case)
    return case


def _yields(case: Case) -> bool:
    """Whether the Python test is a generator, so that calling it runs none of its body."""
    done = case.body_start
    while match := _YIELD_OR_DEF.search(case.source.code, done, case.end):
        if match[0] == "yield":
            return True
        done = max(case.source.block_end(match.start()), match.end())
    return False


def _decorated_from(source: Source, start: int) -> int:
    """Where the decorators of the Python definition at `start` begin."""
    while (above := source.before.get(start)) is not None and source.code[above] == "@":
        start = above
    return start


def _js_case(source: Source, head: re.Match[str]) -> Case | None:
    call = head.end()
    if source.code[call] == '"':  # a table in a tagged template
        call = source.code.find('"', call + 1) + 1
    elif source.code.startswith("(", source.closing[call]):
        call = source.closing[call]
    arguments = source.items(call) if call in source.closing else []
    if len(arguments) < 2 or source.code[arguments[0][0]] != '"':
        return None
    case = Case(source, source.tokens(*arguments[0]), head.start(), arguments[1][0], source.closing[call])
    case.runs = not re.match(r"(?:async )?function ?\*", source.code[case.body_start : case.body_start + 20])
    return case


def _braced_case(source: Source, head: re.Match[str]) -> Case:
    end = source.block_end(head.start())
    signature = source.code[head.start() : source.find("{;", head.start())]
    names = list(_NAME.finditer(signature))
    name = next((match for match in names if match[1]), names[-1] if names else None)
    case = Case(source, name[1] or name[2] if name else "?", head.start(), head.start() + len(signature), end)
    case.runs = source.language != "java" or not re.search(r"\b(?:private|static)\b", signature)
    return case


def _assertions(source: Source) -> Iterator[Assertion]:
    unreached = _unreached(source)
    starts, done = [start for start, _ in unreached], 0
    found = [match.start() for match in re.finditer(_ASSERTIONS.get(source.language, _OTHER_ASSERTIONS), source.code)]
    # An assertion in another's callback, or chained after it, counts on its own.
    apart = [start for start in found if _FOLLOWS_STATEMENT.search(source.code, max(0, start - 60), start)]
    for start in found:
        if start < done or _DEFINES.search(source.code, max(0, start - 9), start):
            continue
        following = bisect_right(apart, start) if source.language in ("js", "java") else len(apart)
        end = source.statement_end(start, apart[following] if following < len(apart) else len(source.code))
        tokens = source.tokens(_subject_start(source, start, done), end)
        index = bisect_right(starts, start) - 1
        if (index >= 0 and start < unreached[index][1]) or _cannot_fail(source, start, end, tokens):
            strength = Strength.VOID
        else:
            strength = Strength.VAGUE if _VAGUE.search(tokens) else Strength.FIRM
        done = end
        yield Assertion(tokens, strength, start, end)
    for start, end in _rows(source):
        yield Assertion(source.tokens(start, end), Strength.ROW, start, end)


def _subject_start(source: Source, start: int, earliest: int) -> int:
    """Where the thing that is asserted is named: in Go's `if` above, or before `.should` and `.assert_called`."""
    window = max(earliest, start - 300)
    before = source.code[window:start]
    if source.language == "go" and (condition := re.search(r"\bif [^\n]*\{\s*+$", before)):
        return window + condition.start()
    if (before.endswith(".") and not before.endswith(("self.", "pytest."))) or source.code[start] == ".":
        return window + before.rfind("\n") + 1
    return start


def operands(tokens: str) -> list[str]:
    """What an assertion compares, without the words that do the comparing."""
    compared = re.sub(r"^(?:assert|require) \. \w++ (?:t , )?|^\w++ (?:! )?", "", tokens)
    return re.split(r" (?:,|= =(?: =)?|is|\. (?:to|is)[A-Z.]?\w*+(?: \. \w++)*+) ", compared)


def _cannot_fail(source: Source, start: int, end: int, tokens: str) -> bool:
    code = source.code[start:end].strip()
    if _ALWAYS_TRUE.search(tokens):
        return True
    if not re.match(r"(?:assert|require|expect)", code) or source.code.endswith(").", 0, start):
        return False
    if re.match(r"assert ?\(", code) and source.language == "python":  # a tuple is true whatever it holds
        bracket = start + code.index("(")
        if source.closing[bracket] == start + len(code) and len(source.items(bracket)) > 1:
            return True
    if source.language == "js" and code.startswith("expect(") and source.closing[start + 6] == start + len(code):
        return source.code[start - 1 : start] != "."  # no matcher follows
    sides = operands(tokens)
    half = len(sides) // 2
    if half and (sides[:half] == sides[half:] or not re.search(r"[^\W\d]", " ".join(sides))):
        return True
    return bool(_CONSTANT.fullmatch(" ".join(code.split())))


def _unreached(source: Source) -> list[tuple[int, int]]:
    """Blocks that never run or whose failures are caught, in order and disjoint."""
    spans = [(match.start(), source.block_end(match.start())) for match in _outermost(source, _NEVER_RUNS)]
    if source.language in _CATCHES_FAILURE:
        attempts = ((match.start(), source.block_end(match.start())) for match in _TRY.finditer(source.code))
        spans += [(start, end) for start, end in attempts if _is_swallowed(source, end)]
    disjoint: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if not disjoint or start >= disjoint[-1][1]:
            disjoint.append((start, end))
    return disjoint


def _is_swallowed(source: Source, end: int) -> bool:
    """Whether the handlers after a `try` block catch a failed assertion, and let the test go on."""
    while handler := _HANDLER.match(source.code, end):
        body, end = source.find(":{", handler.end()), source.block_end(handler.end())
        if re.search(_CATCHES_FAILURE[source.language], source.code[handler.end() : min(body, handler.end() + 300)]):
            return not _FAILS_AGAIN.search(source.code, body, min(end, body + 2000))
    return False


def _outermost(source: Source, header: re.Pattern[str]) -> Iterator[re.Match[str]]:
    done = 0
    while match := header.search(source.code, done):
        done = max(source.block_end(match.start()), match.end())
        yield match


def _rows(source: Source) -> Iterator[tuple[int, int]]:
    done = 0
    while match := _TABLE.search(source.code, done):
        bracket = match.end() - 1
        done = source.closing[bracket]
        if match[0].endswith(("struct {", "struct{")):  # Go declares the fields, then lists the rows
            bracket = done
        if bracket in source.closing:
            done = source.closing[bracket]
            yield from source.items(bracket)
    done = 0
    while match := _ROW_ATTRIBUTE.search(source.code, done):
        done = source.closing[match.start() + 1]
        yield match.start(), done
