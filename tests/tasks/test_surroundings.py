"""What the rest of a repository tells the docs guard about a file."""

import pytest

from fixwright.tasks.base import StartingFiles
from fixwright.tasks.docs import objection
from fixwright.values.change import FileChange
from fixwright.workspace.store import Store

TEXT = "Old words about the shop.\n"
TOOL = 'def search():\n    """Old."""\n'
MARKED = f"<!-- options:start -->\n{TEXT}<!-- options:end -->\n"


@pytest.fixture
def judge(tmp_path):
    def judge(path, others):
        files = {path: TEXT, **others}
        store = Store(tmp_path)
        index = store.index(None)
        store.stage(index, [FileChange(name, None, text.encode()) for name, text in files.items()])
        change = FileChange(path, files[path].encode(), files[path].replace("Old", "New").encode())
        return objection(change, StartingFiles(store, index.text("write-tree")))

    return judge


@pytest.mark.parametrize(
    ("path", "others", "why"),
    [
        ("docs/api/a.md", {".gitattributes": "docs/api/** linguist-generated=true\n"}, "linguist-generated"),
        ("docs/a.md", {"docs/.gitattributes": "*.md text linguist-vendored\n"}, "linguist-vendored"),
        ("README.md", {"README.md.j2": "{{ text }}"}, "built from README.md.j2"),
        ("README.md", {"README.Rmd": ""}, "built from"),
        ("README.md", {"README.tpl": ""}, "built from"),
        ("README.md", {"README.template.md": ""}, "built from"),
        ("docs/index.md", {"templates/index.md.tmpl": TEXT + "{{ .Schema }}\n"}, "built from"),
        ("docs/cli.md", {"Makefile": "docs:\n\tshop --help > docs/cli.md\n"}, "written by Makefile"),
        ("docs/cli.md", {"scripts/a.py": "Path('docs/cli.md').write_text(usage)\n"}, "written by"),
        ("README.md", {"README.md": MARKED, "scripts/a.py": "fill('README.md', '<!-- options:start -->')"}, "fills in"),
        ("app/system.md", {"app/a.py": "(Path(__file__).parent / 'system.md').read_text()\n"}, "loaded by app/a.py"),
        ("docs/help.md", {"app/a.py": "open('docs/help.md')\n"}, "loaded by"),
        ("app/mail/hello.md", {"app/a.py": "read(HERE / 'mail' / f'{name}.md')\n"}, "loaded by"),
        ("app/mail/hello.md", {"app/a.js": "readFileSync(`./mail/${name}.md`)\n"}, "loaded by"),
        ("src/help.md", {"src/a.ts": "import help from './help.md?raw'\n"}, "loaded by"),
        ("src/help.txt", {"src/a.rs": 'const A: &str = include_str!("help.txt");\n'}, "loaded by"),
        ("cmd/help/a.md", {"cmd/a.go": "//go:embed help\nvar help embed.FS\n"}, "loaded by"),
        ("review.md", {"bot.yml": "prompt_file: review.md\n"}, "loaded by"),
        ("a.py", {"a.py": TOOL, "b.py": "from a import search\nAgent(tools=[search])\n"}, "`search`"),
        ("a.py", {"a.py": TOOL, "b.py": "import a\nprint(a.search.__doc__)\n"}, "`search`"),
        ("a.py", {"a.py": f"@add\n{TOOL}", "b.py": "def add(f):\n    HELP.append(f.__doc__)\n"}, "`search`"),
    ],
)
def test_refused(judge, path, others, why):
    assert why in judge(path, others)


@pytest.mark.parametrize(
    ("path", "others"),
    [
        ("docs/a.md", {".gitattributes": "docs/** linguist-generated\ndocs/a.md -linguist-generated\n"}),
        ("docs/a.md", {".gitattributes": "docs/** linguist-generated=false linguist-documentation\n"}),
        ("README.md", {"starter/README.md.j2": "Welcome to your new project.\n"}),
        (
            "README.md",
            {"setup.py": "open('README.md').read()\n", "src/lib.rs": '#![doc = include_str!("../README.md")]'},
        ),
        ("README.md", {"README.md": MARKED, "docs/index.md": "{include} README.md <!-- options:start -->\n"}),
        ("docs/a.md", {"mkdocs.yml": "nav: ['a.md']\n", "scripts/links.py": "open('docs/a.md'); glob('docs/*.md')\n"}),
        ("docs/a.md", {"tests/test_docs.py": "doctest(open('docs/a.md'))\n"}),
        ("notes/a.md", {"a.py": "# See 'notes/a.md'\nprint('See notes/a.md', 'https://a.example/notes/a.md')\n"}),
        ("notes/a.md", {"a.py": "open('other/a.md')\n"}),
        ("a.py", {"a.py": TOOL, "tests/test_a.py": "from a import search\nassert search.__doc__\n"}),
        ("a.py", {"a.py": TOOL, "b.py": "def search(): ...\nAgent(tools=[search])\n"}),
    ],
)
def test_accepted(judge, path, others):
    assert judge(path, others) is None
