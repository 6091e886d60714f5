"""Finds where the source gains a branch or a table entry that maps a test's literal inputs to its expected value."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from fixwright.ecosystems.languages import is_test
from fixwright.syntax import Span
from fixwright.values.change import FileChange, Weakening
from fixwright.verify.inline_tests import examples
from fixwright.verify.literals import Literal, is_trivial, literals, parts
from fixwright.verify.named_tests import tests_named
from fixwright.verify.testcases import Case, Strength, gaps, inline_tests, suite_of
from fixwright.verify.testsource import Source, SpanSet, versions, words

RULE = "special-cases a test's input"

_MEASURE = r"(?:\blen\([\w.]+\)|\.(?:len|length|size)(?:\(\))?|\btypeof [\w.]+)"
_ORDERED_BEFORE = re.compile(rf"(?:(?<![=-])[<>]=?|[-+*/%]|\.\.=?|[\w)\]]\[|{_MEASURE} ?[=!]=+) ?$")
_ORDERED_AFTER = re.compile(r" ?(?:[<>]|\.\.)")
_FIELD_BEFORE = re.compile(r"(?:[\w)\]]\[|\.(?:get|has)\w*\()$")
_CHOICE = re.compile(r"\b(?:in|or|includes|contains|has)\b|\|")
_AND = re.compile(r"\band\b|&&")
_NEGATED = re.compile(r"!=|\bnot\b|^\(?!")
_RAISES = re.compile(r"[\s):{]*+(?:raise|throw new) (?:\w++\.)*+(\w++)")
_ANSWERS = re.compile(r"[\s):{]*+return (?i:true|false)[\s;}]*+")
_COMPOUND = re.compile(r"\w[^\w\s-]++\w")
_TELLING_LENGTH = 6  # a shorter text is easily shared by chance
_NAME = re.compile(r"[A-Za-z_./:+-]+\d*(?: [A-Za-z]+)?")


@dataclass(frozen=True)
class _Mapping:
    """A branch or a table entry: the values that select it, and those that it gives."""

    keys: tuple[str, ...]
    results: tuple[str, ...]
    is_entry: bool
    is_choice: bool  # any one of the keys selects it
    terms: tuple[frozenset[str], ...]  # the values in each part of a condition that `and` joins
    raises: str  # the kind of error that it gives in place of a value
    answers: bool  # all that it does is to return true or false
    source: Source = field(compare=False)
    start: int = field(compare=False)


@dataclass
class _Example:
    """The values that one assertion or row of a test works with."""

    values: Counter[str] = field(default_factory=Counter)
    arguments: set[str] = field(default_factory=set)  # those that are not the name of a field
    names: set[str] = field(default_factory=set)  # the words of its code, such as the error that it expects
    is_pooled: bool = False  # they are those of many assertions, so only peculiar ones tell anything

    def add(self, source: Source, spans: Sequence[Span], is_row: bool = False) -> None:
        self.names.update(word for span in spans for word in words(source.code[slice(*span)]))
        for literal in (literal for span in spans for literal in literals(source, *span)):
            found = {literal.value, *parts(literal.value)} if is_row else {literal.value}
            self.values.update(found)
            before = source.code[max(0, literal.start - 20) : literal.start]
            if not _FIELD_BEFORE.search(before) and not source.code.startswith(":", literal.end):
                self.arguments |= found

    def copy(self) -> "_Example":
        return _Example(self.values.copy(), self.arguments.copy(), self.names.copy())


def special_cases(
    changes: Sequence[FileChange],
    witnesses: Sequence[tuple[str, bytes, str]],
    issue_text: str,
    data: Mapping[str, bytes] | None = None,
) -> list[Weakening]:
    """Each witness is a test file's path, its content, and the test's name as a runner reports it.

    `data` holds the other files from which the witnesses may take their values.
    """
    mappings = _gained([versions(change) for change in changes if not is_test(change.path)])
    if not mappings:
        return []
    found = {}
    for name, example in (*_examples(witnesses), *_surroundings(witnesses, data or {})):
        for mapping in mappings:
            if _knows(mapping, example, issue_text):
                source, line = mapping.source, mapping.source.line_number(mapping.start)
                logging.getLogger(__name__).debug("%s:%d holds the values of %s", source.path, line, name)
                found[source.path, line] = Weakening(source.path, line, RULE, source.line(mapping.start))
    return [found[place] for place in sorted(found)]


def _knows(mapping: _Mapping, example: _Example, issue_text: str) -> bool:
    keys = _held(mapping.keys, example)
    if mapping.is_entry:
        keys = [key for key in keys if key in example.arguments]
    if example.is_pooled:
        if not mapping.is_entry and _lists_inputs(keys, issue_text):
            return True
        keys = [key for key in keys if _is_peculiar(key)]
    inputs = {key for key in keys if not is_trivial(key)}
    if not inputs and len(keys) < 2:
        return False
    unnamed = {key for key in inputs if not _names(issue_text, key)}
    if not mapping.is_entry and (_are_peculiar(unnamed, mapping) or _refuses_just(unnamed, mapping, example)):
        return True
    if mapping.answers and _nobody_asked_for(inputs & example.arguments, mapping, issue_text):
        return True
    return _gives_the_expected(mapping, example, keys, issue_text)


def _nobody_asked_for(inputs: set[str], mapping: _Mapping, issue_text: str) -> bool:
    """A sign or two, such as `..`, is a rule whether or not the issue spells it out."""
    return any(len(value) > 2 for value in inputs) and not any(_names(issue_text, key) for key in mapping.keys)


def _lists_inputs(keys: list[str], issue_text: str) -> bool:
    """A rule may list words or numbers. It seldom lists two values such as `30:05` that nobody asked for."""
    return len({key for key in keys if _COMPOUND.search(key) and not _names(issue_text, key)}) > 1


def _refuses_just(inputs: set[str], mapping: _Mapping, example: _Example) -> bool:
    """Whether it raises the error that the test expects. Refusing a word, a number or a sign may well be a rule."""
    if mapping.is_choice or mapping.raises not in example.names:
        return False
    return any(len(value) > 2 and not _NAME.fullmatch(value) and not value.isdigit() for value in inputs)


def _gives_the_expected(mapping: _Mapping, example: _Example, keys: list[str], issue_text: str) -> bool:
    expected = _expected(mapping, example, keys)
    if not expected:
        return False
    is_named = [all(_names(issue_text, value) for value in values) for values in (keys, expected)]
    return not (any(is_named) if len(keys) == 1 or mapping.is_choice else all(is_named))


def _expected(mapping: _Mapping, example: _Example, keys: list[str]) -> list[str]:
    """The mapping's results that the test holds too, other than as those keys. None unless most of them are."""
    results = [result for result in mapping.results if not is_trivial(result)]
    held = [result for result in results if example.values[result] > keys.count(result)]
    return held if 2 * len(held) > len(results) else []


def _held(keys: Iterable[str], example: _Example) -> list[str]:
    """The keys that are among the example's values: whole, as most of one, or several written out as one text."""
    found = []
    for key in keys:
        pieces = parts(key)
        held_pieces = [piece for piece in pieces if piece in example.values]
        if key in example.values or any(_is_most_of(key, value) for value in example.values):
            found.append(key)
        elif 2 * len(held_pieces) >= len(pieces):
            found += held_pieces
    return found


def _is_most_of(key: str, value: str) -> bool:
    return len(key) >= _TELLING_LENGTH and 2 * len(key) > len(value) and key in value


def _are_peculiar(inputs: set[str], mapping: _Mapping) -> bool:
    """Whether a branch for just these values is hardly a rule of the program, whatever it gives."""
    terms_with_inputs = [term for term in mapping.terms if term & inputs]
    if len(inputs) > 1 and (not mapping.is_choice or len(terms_with_inputs) > 1):
        return True
    return any(map(_is_peculiar, inputs))


def _is_peculiar(value: str) -> bool:
    return len(value) >= _TELLING_LENGTH and not _NAME.fullmatch(value)


def _names(text: str, value: str) -> bool:
    flags = re.IGNORECASE if len(value) > 2 else re.NOFLAG
    return bool(re.search(rf"(?<!\w)(?<!\d\.){re.escape(value)}(?!\w|\.\d)", text, flags))


def _gained(files: list[tuple[Source, Source]]) -> list[_Mapping]:
    """A branch that only moves, or whose result is corrected, is no gain."""
    before = [mapping for old, _ in files for mapping in _mappings(old, set())]
    after = [mapping for old, new in files for mapping in _mappings(new, words(new.code) - words(old.code))]
    more = Counter(mapping.keys for mapping in after) - Counter(mapping.keys for mapping in before)
    changed = Counter(after) - Counter(before)
    return [mapping for mapping in after if more[mapping.keys] and changed[mapping]]


def _mappings(source: Source, new_names: set[str]) -> Iterator[_Mapping]:
    """A constant stands for its value where it is among the new names."""
    in_tests = SpanSet(inline_tests(source))
    constants = {name: spans for name, spans in _definitions(source).items() if name in new_names}

    def read(span: Span) -> list[Literal]:
        spans = [span, *_definitions_of(words(source.code[slice(*span)]), constants)]
        return [literal for each in spans for literal in literals(source, *each)]

    for kind, selector, result in _selections(source):
        code = source.code[slice(*selector)]
        keys = tuple(literal.value for literal in read(selector) if _is_compared_whole(source, literal, selector))
        if kind == "key" and code.isidentifier():
            keys = keys or (code,)
        if keys and selector[0] not in in_tests:
            results = tuple(literal.value for literal in read(result))
            is_choice = bool(_CHOICE.search(code)) or (kind == "label" and not re.search(r"[(\[]", code))
            terms, raises = _terms(source, selector), _raised(source, result)
            answers = bool(_ANSWERS.fullmatch(source.code, *result))
            yield _Mapping(keys, results, kind == "key", is_choice, terms, raises, answers, source, selector[0])


def _terms(source: Source, selector: Span) -> tuple[frozenset[str], ...]:
    spans = gaps(selector, [joint.span() for joint in _AND.finditer(source.code, *selector)])
    return tuple(frozenset(literal.value for literal in literals(source, *span)) for span in spans)


def _raised(source: Source, result: Span) -> str:
    found = _RAISES.match(source.code, *result)
    return found[1] if found else ""


def _selections(source: Source) -> Iterator[tuple[str, Span, Span]]:
    """For each branch or entry: the name of the capture that selects it, its span, and the code that it leads to."""
    for match in source.matches("key"):
        yield "key", match["key"], match["value"]
    for match in source.matches("branch"):
        kind = "label" if "label" in match else "condition"
        selector, (start, end) = match[kind], match["branch"]
        if start <= selector[0] < end:
            start = selector[1]
        yield kind, selector, (start, end)
        falls_through = kind == "label" and not re.search(r'[\w"]', source.code[start:end])
        if falls_through or _NEGATED.search(source.code[slice(*selector)]):
            yield kind, selector, _next_statement(source, max(end, selector[1]))


def _next_statement(source: Source, offset: int) -> Span:
    lead = re.compile(r"(?:[\s;:{]|else\b|case [^:\n]*+:)*+").match(source.code, offset)
    start = lead.end() if lead else offset
    return start, source.statement_end(start, len(source.code))


def _is_compared_whole(source: Source, literal: Literal, selector: Span) -> bool:
    """A bound, a length, an index or a term of a sum belongs to a general rule."""
    if literal.is_member:
        return False
    if literal.start == selector[0] and literal.end == selector[1]:
        return True
    before = source.code[max(0, literal.start - 40) : literal.start]
    return not _ORDERED_BEFORE.search(before) and not _ORDERED_AFTER.match(source.code, literal.end)


def _definitions(source: Source) -> dict[str, list[Span]]:
    found: dict[str, list[Span]] = {}
    for match in source.matches("binding"):
        if "value" in match:
            found.setdefault(source.text[slice(*match["binding"])], []).append(match["value"])
    return found


def _definitions_of(names: set[str], definitions: dict[str, list[Span]]) -> list[Span]:
    """A name that is given several values is no constant."""
    return sorted(definitions[name][0] for name in names if len(definitions.get(name, ())) == 1)


def _examples(witnesses: Sequence[tuple[str, bytes, str]]) -> Iterator[tuple[str, _Example]]:
    names: dict[tuple[str, bytes], list[str]] = {}
    for path, content, name in witnesses:
        names.setdefault((path, content), []).append(name)
    for (path, content), reported in names.items():
        source = Source(path, content)
        suite = suite_of(source)
        if not suite.holds_tests:  # doctests, or a script that the check runs
            suite = suite_of(
                Source(path, "\n".join(examples(source.text)).replace(">>>", "").encode() or content), True
            )
        for case in dict.fromkeys(case for name in reported for case in tests_named(suite.tests, name) or suite.cases):
            yield from ((case.name or path, example) for example in _examples_in(case))


def _surroundings(
    witnesses: Sequence[tuple[str, bytes, str]], data: Mapping[str, bytes]
) -> Iterator[tuple[str, _Example]]:
    """A test's input may be written outside it: in a call that wraps or makes it, or in a file of cases."""
    files = {path: content for path, content, _ in witnesses if is_test(path)}
    for path, content in {**data, **files}.items():
        source, example = Source(f"{path}.js" if path.endswith(".json") else path, content), _Example(is_pooled=True)
        if source.language:
            example.add(source, suite_of(source, is_all_tests=True).between_tests)
        else:
            cells = [cell.strip(" \"'") for line in source.lines for cell in (line, *re.split(r"[,|]|: ", line))]
            example.values.update(set(cells))
        yield path, example


def _examples_in(case: Case) -> Iterator[_Example]:
    """One for each row of the test's table, or else for each assertion, with the values that the rest sets up.

    The last one pools them all.
    """
    source = case.source
    rows = [(each.start, each.end) for each in case.assertions if each.strength is Strength.ROW]
    checks = [(each.start, each.end) for each in case.assertions if each.strength is not Strength.ROW]
    title = [span for span in source.spans("name", case.start, case.body_start) if source.code[span[0]] == '"']
    shared = _Example()
    shared.add(source, [gap for span in case.spans for gap in gaps(span, sorted(title + (rows or checks)))])
    shared.add(source, _used_by(case), is_row=True)
    yield shared
    for span in rows or checks:
        example = shared.copy()
        example.add(source, [span], is_row=bool(rows))
        yield example
    whole = _Example(is_pooled=True)
    whole.add(source, rows or checks)
    yield whole


def _used_by(case: Case) -> list[Span]:
    """The constants, tables, fixtures and helpers of the file that a test names."""
    source = case.source
    definitions = _definitions(source)
    for function in source.matches("function"):
        definitions.setdefault(source.text[slice(*function["name"])], []).append(function["function"])
    used = _definitions_of(words(source.plain[case.start : case.end]), definitions)
    return [span for span in used if not case.start <= span[0] < case.end and span[1] != case.end]
