"""Python's comments and docstrings. Its source is read with Python's own parser."""

from fixwright.ecosystems.base.doc_rules import NEVER, DocRules

PYTHON = DocRules(
    ".py .pyi .pyw",
    "python",
    code_comments=(
        r"#\s*+(?:(?:type|pylint|pyright|mypy|ty|pyrefly|pytype|ruff|flake8|isort|fmt|yapf|autopep8|cython|distutils)"
        r" ?:|pyre-\w|numpydoc ignore|%%)"
    ),
    passages=r"^# /// [\w-]+$(?:\n#(?!.?///$).*)*+(?:\n# ///$)?",  # a script's metadata
    language="Python",
    styles=(
        ("NumPy", r"\n[ \t]*+(?:Parameters|Returns|Yields|Raises) *+\n[ \t]*+---"),
        ("Google", r"\n[ \t]*+(?:Args|Arguments|Parameters|Returns|Yields|Raises): *+\n"),
        ("Sphinx", r":(?:param |returns?:|rtype:|raises? )"),
        ("Epydoc", r"@(?:param |returns?:|rtype:)"),
    ),
    fences="python py python3 pycon",
)
DOC_RULES = (PYTHON,)

# Python's docstrings that become a command's help, a tool's description, a schema or a grammar.
SHOWN_BY_DECORATOR = r"(?:.*\.)?(?:(?:\w+_)?(?:command|group|tool)|tool_plain|kernel_function|\w*magic)|.*mcp\.\w+"
SHOWN_BY_BASE = r"(?:.*\.)?(?:Signature|BaseTool|OpenAISchema)"
SHOWN_BY_CALL = r"(?:.*\.)?(?:\w*_tools?|\w*Tool|tool|from_function|command)|typer\.run|(?:fire\.)?Fire"
# Libraries that read docstrings, each with the decorators and the names by which it picks them.
SHOWN_BY_IMPORT = {
    "docopt": (NEVER, r"<module>"),
    "ply": (NEVER, r"[tp]_\w+"),
    "cmd cmd2": (NEVER, r"do_\w+"),
    "typer cyclopts": (r".*\.(?:callback|default)", NEVER),
    "invoke fabric nox": (r"(?:.*\.)?(?:task|session)", NEVER),
    "mcp fastmcp": (r".*\.(?:prompt|resource)", NEVER),
    "fastapi": (r".*\.(?:get|post|put|patch|delete|api_route)", NEVER),
}
