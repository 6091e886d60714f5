import pytest

from fixwright.plan.commands import Order, find_order


@pytest.mark.parametrize(
    ("comment", "order"),
    [
        *[
            (typed, Order("fix", "", False))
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
        ("/claude fix: use `a_b`\nand keep it small", Order("fix", "use `a_b`\nand keep it small", False)),
        ("/claude fix .github/CODEOWNERS", Order("fix", ".github/CODEOWNERS", False)),
        ("/claude fix --commit the typo", Order("fix", "the typo", True)),
        ("/claude fix —commit", Order("fix", "", True)),
        ("/claude fix the `--commit` flag", Order("fix", "the `--commit` flag", False)),
        ("/claude bump-deps now", Order("bump-deps", "now", False)),
        ("> It breaks.\n\n/claude fix", Order("fix", "> It breaks.", False)),
        ('<img src="x">\n/claude fix', Order("fix", "[image]", False)),
        ("/claude", Order("help", "", False)),
        ("/claude?", Order("help", "", False)),
    ],
)
def test_commands(comment, order):
    assert find_order(comment, "/claude") == order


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
    assert find_order(comment, "/claude") is None


def test_another_trigger():
    assert find_order("@fix.bot docs", "@fix.bot") == Order("docs", "", False)
    assert find_order("@fixxbot docs", "@fix.bot") is None
