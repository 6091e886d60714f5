import pytest

from fixwright.plan.commands import CommentCommand, find_command


@pytest.mark.parametrize(
    ("comment", "order"),
    [
        *[
            (typed, CommentCommand("fix", "", False))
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
        ("/claude fix: use `a_b`\nand keep it small", CommentCommand("fix", "use `a_b`\nand keep it small", False)),
        ("/claude fix .github/CODEOWNERS", CommentCommand("fix", ".github/CODEOWNERS", False)),
        ("/claude fix --commit the typo", CommentCommand("fix", "the typo", True)),
        ("/claude fix —commit", CommentCommand("fix", "", True)),
        ("/claude fix the `--commit` flag", CommentCommand("fix", "the `--commit` flag", False)),
        ("/claude bump-deps now", CommentCommand("bump-deps", "now", False)),
        ("> It breaks.\n\n/claude fix", CommentCommand("fix", "> It breaks.", False)),
        ('<img src="x">\n/claude fix', CommentCommand("fix", "[image]", False)),
        ("/claude", CommentCommand("help", "", False)),
        ("/claude?", CommentCommand("help", "", False)),
    ],
)
def test_commands(comment, order):
    assert find_command(comment, "/claude") == order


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
    assert find_command("@fix.bot docs", "@fix.bot") == CommentCommand("docs", "", False)
    assert find_command("@fixxbot docs", "@fix.bot") is None
