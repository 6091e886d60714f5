"""The docs guard, one case at a time. In a sample, `«old|new»` marks what the edit changes."""

import re

import pytest

from fixwright.rules.prose import beyond_docs, documentable
from fixwright.values.change import EXECUTABLE, SUBMODULE, SYMLINK, FileChange


def judge(path, sample, encode=str.encode):
    before, after = (encode(re.sub(r"«([^|»]*)\|([^»]*)»", side, sample)) for side in (r"\1", r"\2"))
    assert before != after
    return beyond_docs(FileChange(path, before, after))


ACCEPTED = [
    ("a.py", '«|"""Carts."""\n\n»from __future__ import annotations\n'),
    ("a.py", 'class A:\n«|    """A."""\n»    async def f(self):\n        «"""Old."""|r"""New \\d."""»\n        pass\n'),
    ("a.py", 'LIMIT = 1\n«|"""The limit."""\n»'),
    ("a.py", "x = 1«|  # why»\n«# gone\n|»y = '\\d'\n"),
    ("a.py", '#!/usr/bin/env python\n# coding: utf-8\n# pylint: disable=all\n«|"""Tool."""\n»import os  # noqa\n'),
    ("a.py", 'def f():  # pragma: no cover\n«|    """Go."""\n»    pass\n'),
    ("a.py", 'def f():\n    """«Old|New\n\n    lines\n    »"""  # noqa: D1\n    pass\n'),
    ("a.py", 'def f(a):\n    # type: (int) -> int\n«|    """Go."""\n»    return a\n'),
    ("a.py", "# «The|That» type: a list, by global agreement\nx = []\n"),
    ("a.js", "«|/**\n * Tax.\n * @param {number} n\n */\n»function tax(n) {\n  return n / 5; // «a|b» / c\n}\n"),
    ("a.js", "f(«|/* size */ »1, {«|\n  // why\n» a: `${b /* «c|d» */}`})"),
    ("a.js", "/* eslint-disable */\n«|/** F. */\n»function f() {}\n"),
    ("a.js", "«|/** F. */\n»// eslint-disable-next-line\nfunction f() {}\n"),
    ("a.js", "x = /['\"]/.test(y) // «a|b»\n"),
    ("a.jsx", "x = <p>it's {/* «a|b» */}</p>; // «c|d»\n"),
    ("a.tsx", "const f = <T,>(a: T) => a! / 2; // «a|b»\nlet g: Array<T> = []; // «c|d»\n"),
    ("a.go", "//go:build linux\n\n«|// Package a adds.\n»package a\n\n«|// F adds.\n//\n»//go:noinline\nfunc F() {}\n"),
    ("a.go", 'package a\n\n// #include <a.h>\nimport "C"\n\n«|// F calls C.\n»func F() {}\n'),
    ("a.rs", "«|//! Crate.\n\n/// F.\n»#[inline]\nfn f<'a>(c: &'a u8) { '\"'; /* a /* «b|c» */ d */ }\n"),
    ("a.rs", "«|//! Crate.\n»#![deny(missing_docs)]\n"),
    ("a.js", "// type: «a|b»\n"),
    ("A.java", "«|/** A, in {@code \\u00e9}. */\n»enum A {«|\n  /** B. */\n » B,«|\n  /** C. */\n » C }\n"),
    ("a.c", "«|/* Limits. */\n»#include <a.h>«| // why»\n#define N 1«| /* how\n many */»\nint n;\n"),
    ("a.c", "#define F(x) \\\n«|  /* twice */ \\\n»  x + x\n"),
    ("a.cpp", "int n = 1'000; // «a|b»\n"),
    ("a.cs", '«|/// <summary>A.</summary>\n»class A { string s = @"\\"; /* «a|b» */ }\n'),
    ("a.kt", '«|/** F. */\n»fun f() = "${g("x")}" // «a|b»\n'),
    ("a.swift", '«|/// F.\n»func f() { "\\(g("x"))" } // «a|b»\n'),
    ("a.css", "«|/* Links. */\n»a { color: red; «|/* why */ »top: 0 }\n"),
    ("a.sh", "#!/bin/sh\n«|# Greets.\n\n»cat <<EOF\nit's\nEOF\necho $((1 << 2)) $#«|  # it's why»\n"),
    ("Makefile", "«|# Builds.\n»all:\n\tcc a.c\n"),
    ("Dockerfile", "# syntax=docker/dockerfile:1\n«|# The base.\n»FROM a\n"),
    ("a.yml", "«|# Jobs.\n»a:«|  # why»\n  b: |\n    text\n«|\n  # More.\n»  c: 1\n"),
    ("a.toml", "«|# Tools.\n»[a]\nb = 1«|  # why»\n"),
    ("a.rb", "«|# Adds.\n»def f\n  1«| # why»\nend\n"),
    ("a.php", "<?php\n«|/**\n * Adds.\n */\n»function f() {\n  return 1;«| // why»\n}\n"),
    ("a.lua", "«|-- Adds.\n»local a = 1\n"),
    ("a.mdx", "import A from 'a'\n\n«Old|New `<b>{`\n\n```js\nimport {b} from 'b'\n```»\n\n<A b={1}>«x|y»</A>\n"),
    ("src/notes.md", "«Old|New»\n"),
    ("docs/guide.txt", "«Old|New»\n"),
]

REFUSED = [
    ("docs/conf.py", "x = «1|2»\n"),
    ("a.py", "x = «1|True»\n"),
    ("a.py", 'x = """\n# «a|b»\n"""\n'),
    ("a.py", 'def f():\n    «|f"""{g()}"""»\n    pass\n'),
    ("a.py", 'def f():\n    """A."""«|; g()»\n'),
    ("a.py", 'def f():\n    g()\n    "«a|b»"\n'),
    ("a.py", "if a:\n    b()\n«    |»c()\n"),
    ("a.py", "print 1 # «a|b»\n"),
    ("a.py", "x = 1 # a«|\rboom()»\n"),
    ("a.py", "«|# Tool.\n»#!/usr/bin/env python\n"),
    ("a.py", "«|# a\n# b\n»# coding: latin-1\n"),
    ("a.py", "«|# The encoding: ascii\n»x = 1\n"),
    ("a.py", "x = 1«|  # type: ignore»\n"),
    ("a.py", "x = 1  # why«|  # NOQA»\n"),
    ("a.py", "import a«  # noqa|»\nimport b«|  # noqa»\n"),
    ("a.py", "import a«  |\n»# noqa\n"),
    ("a.py", 'def f(a):\n«|    """Go."""\n»    # type: (int) -> int\n    return a\n'),
    ("a.py", '# /// script\n# dependencies = ["«a|b»"]\n# ///\n'),
    ("a.py", '"""Usage: a «-b|-c»"""\nfrom docopt import docopt\n'),
    ("a.js", 'x = "http://«a|b»"\n'),
    ("a.js", "x = `${`\n// «a|b»\n`}`\n"),
    ("a.js", "x = `a\n«|\n»b`\n"),
    ("a.js", "if (a) /[//]«a|b»/.test(c)\n"),
    ("a.js", "x = a / 2 + '/ // «a|b»'\n"),
    ("a.js", "x = a.in / 2 + '/ // «a|b»'\n"),
    ("a.js", "function f() { return «|/*\n*/ »1 }\n"),
    ("a.js", "a «|// why\n»++ \nb\n"),
    ("a.js", "a +«|/**/»+ b\n"),
    ("a.js", "// a«|\u2028boom()»\n"),
    ("a.js", "«|/* »a()\nb() /* c */\n"),
    ("a.js", "a()\n«|/* open»"),
    ("a.js", "x = «|/*#__PURE__*/ »f()\n"),
    ("a.js", "import(/* webpackChunkName: '«a|b»' */ 'c')\n"),
    ("a.js", "// eslint-disable-next-line\n«|/** F. */\n»function f() {}\n"),
    ("a.js", "/**\n * Tests.\n«| * @jest-environment jsdom\n» */\n"),
    ("a.js", "x = <a>see http://«a|b»</a>\n"),
    ("a.tsx", "x = <a>\n«|  // shown\n»</a>\n"),
    ("a.ts", "«|// @ts-ignore\n»f()\n"),
    ("a.ts", "«// @ts-ignore\n|»f()\n«|// @ts-ignore\n»g()\n"),
    ("a.ts", '/// <reference path="«a|b»" />\n'),
    ("a.go", "//go:build «linux|ignore»\n\npackage a\n"),
    ("a.go", "«|// +build ignore\n\n»package a\n"),
    ("a.go", "package a\n//go:embed «a|b»\nvar s string\n"),
    ("a.go", 'package a\n/*\nint n = «1|2»;\n*/\nimport "C"\n'),
    ("a.go", 'package a\n«|// Calls C.\n»import "C"\n'),
    ("a.go", 'package a\n// int n;\n«|\n»import "C"\n'),
    ("a.go", "package a\nvar s = `\\` + `\n// «a|b»`\n"),
    ("a_test.go", "package a\nfunc Example() {\n\t// Output:\n\t// «1|2»\n}\n"),
    ("a.rs", "#[cfg(«a|b»)]\nfn f() {}\n"),
    ("a.rs", 'const S: &str = r#"" // «a|b» "#;\n'),
    ("a.rs", "/* a «|/* »*/ fn f() {} // */\n"),
    ("a.rs", "fn f() {}\n«|/* a /* b */»"),
    ("A.java", "// a«| \\u000a boom();»\n"),
    ("A.java", "/* a«| \\uu002a/ boom(); /*» */\n"),
    ("A.java", "// in «a|C:\\users»\n"),
    ("A.java", 'String s = """\n  // «a|b»\n  """;\n'),
    ("a.c", '#define URL "http://«a|b»"\n'),
    ("a.c", "#include <a//«b|c».h>\n"),
    ("a.c", "#if 0\nint «a|b»;\n#endif\n"),
    ("a.c", "#define F«|/**/»(x) x\n"),
    ("a.c", "#define N «|// why\n»1\n"),
    ("a.c", "#define N 1«\n|/*\n*/»int n;\n"),
    ("a.c", "int n;«\n| »#define N\n"),
    ("a.c", "// a«| \\»\nf();\n"),
    ("a.c", "/* a «|*\\\n/ f(); /* »*/\n"),
    ("a.cpp", 'auto s = R"x(" // «a|b» )x";\n'),
    ("a.cpp", "f(«|\n»a); // NOLINT\n"),
    ("a.cs", 'var s = $"{f("//«a|b»")}";\n'),
    ("a.kt", 'val s = "${f("//«a|b»")}"\n'),
    ("a.scala", 'val s = s"${f("//«a|b»")}"\n'),
    ("a.swift", 'let s = "\\(f("//«a|b»"))"\n'),
    ("a.dart", "var s = '${f('//«a|b»')}';\n"),
    ("a.scss", "a { b: url(http://«a|b») }\n"),
    ("a.css", "a« |/**/».b {}\n"),
    ("a.sh", 'cat <<"EOF"\nnot EOF\n# «a|b»\nEOF\n'),
    ("a.sh", "cat <<A <<B\nA\n# «a|b»\nB\n"),
    ("a.sh", 'echo "$(f " # «a|b»")"\n'),
    ("a.sh", "echo $a#«a|b»\n"),
    ("a.sh", "echo ${a:- #«a|b»}\n"),
    ("a.sh", "f \\\n«|  # why\n»  a\n"),
    ("a.sh", "f\n«|# Why.\r\n»g«|\r»\n"),
    ("Makefile", "A = b«| # why»\n"),
    ("Makefile", "a:\n«\t|    »b\n"),
    ("Makefile", "a:\n\techo # «a|b»\n"),
    ("Makefile", "# a«| \\»\nA = b\n"),
    ("Makefile", "define A\n# «a|b»\nendef\n"),
    ("Dockerfile", "FROM a\nENV A b«| # why»\n"),
    ("Dockerfile", "FROM a\nCOPY <<EOF b\n# «a|b»\nEOF\n"),
    ("Dockerfile", "«|# Image.\n»# syntax=a\nFROM a\n"),
    ("a.yml", "a: |\n  # «a|b»\n"),
    ("a.yml", "a: |\n  b\n«|\n»  c\n"),
    ("a.yml", "a: |+\n  b\n«|\n»c: 1\n"),
    ("a.yml", "a:\n  b: 1\n«  |»c: 2\n"),
    ("a.yml", "a: b#«a|b»\n"),
    ("a.toml", 'a = """\n# «a|b»\n«|\n»"""\n'),
    ("a.toml", "a = '''\nb\n«|\n»c'''\n"),
    ("a.rb", "a = <<~EOF\n  # «a|b»\nEOF\n"),
    ("a.rb", 'a = <<~"EOF"\n  b\n«|\n»  c\nEOF\n'),
    ("a.rb", "a = %w[b # «a|b»]\n"),
    ("a.rb", "a = /b # «a|b»/\n"),
    ("a.rb", "«|# frozen_string_literal: true\n»a = 1\n"),
    ("a.php", "<?php\n// a«| ?> b»\n"),
    ("a.php", "<?php\n#[«A|B»]\nclass C {}\n"),
    ("a.php", "<?php\n$a = <<<EOF\n // «a|b»\nEOF;\n"),
    ("a.php", "<?php\n$a = `b # «a|b»`;\n"),
    ("a.php", '<?php\n$a = "{$b[" # «a|b»"]}";\n'),
    ("a.lua", "a = [[\n-- «a|b»\n]]\n"),
    ("a.mdx", "import A from '«a|b»'\n\nText.\n"),
    ("a.mdx", "Text.\n«|\nexport const a = f()\n»"),
    ("a.mdx", "Text«| {f()}».\n"),
    ("a.mdx", '<A b="«a|b»" />\n'),
    ("a.mdx", "export function f() {\n\n  «a|b»()\n}\n"),
    ("a.mdx", "A `b\n`«| {f()} »`c`\n"),
    ("a.mdx", "- a\n  ```\n«|{f()}\n»"),
    ("a.sh", "cat <<!\n# «a|b»\n!\n"),
    ("a.sh", "«|\ufeff»#!/bin/sh\n"),
    ("a.c", "int n;«|\0»\n"),
    ("a.go", "package a\n«|/* Why. */ »//go:generate a\n"),
    ("a.unknown", "# «a|b»\n"),
    ("a.go", "// Code generated by a. DO NOT EDIT.\n\n// «a|b»\npackage a\n"),
    ("a.md", "<!-- This file is auto-generated. -->\n«a|b»\n"),
    ("pins.txt", "# Pins\na==«1|2»\n"),
]


@pytest.mark.parametrize(("path", "sample"), ACCEPTED)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_comments_and_prose_may_change(path, sample, ending):
    assert judge(path, sample.replace("\n", ending)) is None


@pytest.mark.parametrize(("path", "sample"), REFUSED)
def test_code_may_not(path, sample):
    assert judge(path, sample).startswith(path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "latin-1"])
@pytest.mark.parametrize(("path", "mark"), [("a.py", "#"), ("a.js", "//"), ("a.c", "//"), ("a.sh", "#")])
def test_other_encodings(path, mark, encoding):
    def encode(text):
        return (b"# coding: latin-1\n" if (path, encoding) == ("a.py", "latin-1") else b"") + text.encode(encoding)

    assert judge(path, f'«|{mark} thé\n»x = "é" {mark} café\n', encode) is None
    assert judge(path, 'x = "«é|è»"\n', encode)


def test_a_refusal_says_where_and_what_to_do():
    assert re.search("near line 3.*keep every statement", judge("a.py", "a = 1\n\nb = «1|2»\n"))
    assert "no longer parse" in judge("a.py", 'def f():\n«|"""A."""\n»    pass\n')


@pytest.mark.parametrize(
    "change",
    [
        FileChange("a.py", None, b'"""Only a docstring."""\n'),
        FileChange("a.js", b"// only a comment\n", None),
        FileChange("a.md", b"a", b"a", new_mode=EXECUTABLE),
        FileChange("a.md", None, b"a", new_mode=EXECUTABLE),
        FileChange("a.md", b"a", b"b", SYMLINK, SYMLINK),
        FileChange("a.md", b"a", None, SUBMODULE),
        FileChange("a.md", b"a", b"\0"),
        FileChange("a.mdx", None, b"<A />"),
        FileChange("CHANGELOG.md", b"a", b"b"),
    ],
)
def test_only_the_text_of_ordinary_files_may_change(change):
    assert beyond_docs(change)


def test_prose_may_come_and_go_and_scripts_keep_their_mode():
    assert beyond_docs(FileChange("docs/new.md", None, b"New.\n")) is None
    assert beyond_docs(FileChange("docs/old.rst", b"Old.\n", None)) is None
    assert beyond_docs(FileChange("a.sh", b"f\n", b"# Why.\nf\n", EXECUTABLE, EXECUTABLE)) is None


def test_documentable():
    yes = """README README.MD docs/a.rst src/a.adoc notes.txt docs/requirements.md docs/conf.py history.py license.go
        src/changes/a.py agents.py Makefile tests/README.txt docs/news-feed.md licensing.md changelog.py"""
    no = """requirements.txt docs/requirements-dev.txt requirements/a.txt CMakeLists.txt robots.txt tests/out.txt a.json
        CHANGELOG.md docs/changes.rst HISTORY.rst changelog.d/1.md LICENSE LICENSE-MIT.txt COPYING.md NOTICE.txt
        AGENTS.md a/CLAUDE.md .claude/commands/a.md .github/copilot-instructions.md a_pb2.py a.min.js pnpm-lock.yaml
        vendor/a.go testdata/a.md a.png"""
    assert [path for path in yes.split() + no.split() if documentable(path)] == yes.split()
