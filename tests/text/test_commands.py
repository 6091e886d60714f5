import pytest

from fixwright.text.commands import find_command


def parts(comment, trigger="/claude"):
    found = find_command(comment, trigger)
    return found.word, found.instructions, found.directly


@pytest.mark.parametrize(
    ("comment", "order"),
    [
        *[
            (typed, ("fix", "", False))
            for typed in (
                *("/claude fix", "/CLAUDE Fix!", "/claude: fix", "/claude, fix.", "/claude - fix", "/claude\tfix\r\n"),
                *(
                    "**/claude fix**",
                    "/claude `fix`",
                    "\ufeff/claude\u00a0fix",
                    "/claude — fix",
                    "<!-- x -->\n/claude fix",
                ),
            )
        ],
        ("/claude fix: use `a_b`\nand keep it small", ("fix", "use `a_b`\nand keep it small", False)),
        ("/claude fix .github/CODEOWNERS", ("fix", ".github/CODEOWNERS", False)),
        ("/claude fix --commit the typo", ("fix", "the typo", True)),
        ("/claude fix —commit", ("fix", "", True)),
        ("/claude fix the `--commit` flag", ("fix", "the `--commit` flag", False)),
        ("/claude bump-deps now", ("bump-deps", "now", False)),
        ("> It breaks.\n\n/claude fix", ("fix", "> It breaks.", False)),
        ('<img src="x">\n/claude fix', ("fix", "[image]", False)),
        ("/claude", ("help", "", False)),
        ("/claude?", ("help", "", False)),
    ],
)
def test_commands(comment, order):
    assert parts(comment) == order


@pytest.mark.parametrize(
    "comment",
    [
        *("> /claude fix", "> quoted\n/claude fix", "    /claude fix", "`/claude fix`", "~~~\n/claude fix\n~~~"),
        *("```\n/claude fix", "<pre>\n/claude fix\n</pre>", "<blockquote>\n\n/claude fix\n\n</blockquote>"),
        *("<!-- /claude fix -->", "<!--\n\n/claude fix", "Try /claude fix", "/claudefix", "/claude-bot fix"),
        *("/claude.md is stale", "/claude/notes", "- /claude fix", "~~/claude fix~~"),
    ],
)
def test_not_commands(comment):
    assert find_command(comment, "/claude") is None


def test_another_trigger():
    assert parts("@fix.bot docs", "@fix.bot") == ("docs", "", False)
    assert find_command("@fixxbot docs", "@fix.bot") is None


@pytest.mark.parametrize(
    ("comment", "word", "request_"),
    [
        ("/claude please fix this", "please", "please fix this"),
        ("/claude, why does this fail?", "why", "why does this fail?"),
        ("/claude docs/index.md is wrong", "", "docs/index.md is wrong"),
        ("/claude test's name is odd", "", "test's name is odd"),
        ("/claude test’s name is odd", "", "test’s name is odd"),
        ("/claude合計が違います", "", "合計が違います"),
        ("/claude docsを更新して", "docs", "docsを更新して"),
        ("/claude réparer ceci", "", "réparer ceci"),
        ("/claude\nThe total is off.", "", "The total is off."),
        ("/claude --commit mend the typo", "mend", "mend the typo"),
    ],
)
def test_whatever_follows_is_the_request(comment, word, request_):
    found = find_command(comment, "/claude")
    assert (found.word, found.request) == (word, request_)


@pytest.mark.parametrize(
    ("comment", "stops"),
    [("/claude stop", True), ("/claude STOP, please!\nWrong file.", True), ("/claude stop the crash", False)],
)
def test_stop_stands_alone(comment, stops):
    assert find_command(comment, "/claude").is_stop == stops
