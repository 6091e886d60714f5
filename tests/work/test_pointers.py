import os
import re
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fixwright.work.briefing.pointers import pointed_code
from fixwright.work.briefing.pointers.languages import defined_by


class Repository:
    def __init__(self, root, files):
        self.root, self.paths, self.greps = root, sorted(files), 0
        for path, content in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(content if isinstance(content, bytes) else content.encode())
        self.git("init")
        self.git("add", ".")

    def git(self, *arguments):
        env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1", "LANG": "C.UTF-8"}
        done = subprocess.run(["git", *arguments], cwd=self.root, env=env, capture_output=True)
        assert done.returncode in (0, 1), done.stderr
        return done.stdout

    def grep(self, arguments):
        self.greps += 1
        return self.git("grep", "-I", *arguments)[:8_000_000]

    def code(self, text, **options):
        return pointed_code(text, self.paths, lambda path: (self.root / path).read_bytes(), self.grep, **options)


def long(label):
    return "".join(f"{label}{n}\n" for n in range(1, 301))


def files_in(code):
    return list(dict.fromkeys(re.findall(r"^(?!\d+\t)(.+):\d+-\d+$", code, re.M)))


LONG = [
    "pkg/rates.py", "old/rates.py", "pkg/decoder.py", "pkg/my rates.py", "pkg/größe.py", "web/[id]/page.tsx",
    "web/(shop)/page.tsx", "src/main/java/com/acme/Cart.java", "src/main/java/org/other/Cart.java", "cmd/serve.go",
    "src/lex.rs", "lib/io.c", "App/Till.cs", "Makefile", "config/site.yml", *(f"part{n}/index.js" for n in range(9)),
]  # fmt: skip


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    padding = "# padding\n" * 150
    files = {path: long(f"f{index}_") for index, path in enumerate(LONG)} | {
        "pkg/ship.py": f"{padding}def postage_for(weight):\n    return weight * 7731\n\n\ndef other():\n    return 0\n",
        "pkg/till.py": f"{padding}print(postage_for(3))\n",
        "pkg/stock.py": f'{padding}raise ValueError(f"cannot reserve {{n}} units of a withdrawn product")\n{padding}',
        "pkg/tax/__init__.py": "LEVY = 20\n",
        "pkg/retry.py": f"{padding}def pause(attempt):\n    # exponential backoff with jitter\n    return 2**attempt\n",
        "tests/test_ship.py": f"{padding}def postage_for(weight):\n    return 'a fake'\n",
        "cmd/serve_test.go": long("served"),
        "web/bundle.js": "function postage_for(){};" * 4_000,
        "README.md": "# Shop\n",
        "logo.png": b"\x89PNG\0\0",
        "pkg/legacy.py": b"\xef\xbb\xbfa = 1\r\nb = '\xe9\x0c'\r\nc = 3\r\n",
    }
    return Repository(tmp_path_factory.mktemp("repository"), files)


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ('File "/home/someone/venv/lib/pkg/rates.py", line 150, in <module>', "pkg/rates.py"),
        ('File "/v/lib/python3.12/site-packages/pkg/rates.py", line 150', "pkg/rates.py"),
        (r'File "C:\Users\Some One\shop\old\rates.py", line 150', "old/rates.py"),
        (r'{"trace": "C:\\shop\\old\\rates.py:150"}', "old/rates.py"),
        ('File "/srv/pkg/my rates.py", line 150', "pkg/my rates.py"),
        ("https://github.com/acme/shop/blob/0a1b2c3/pkg/rates.py#L150", "pkg/rates.py"),
        ("https://github.com/acme/shop/blob/fix/x/pkg/gr%C3%B6%C3%9Fe.py#L120C3-L152C9", "pkg/größe.py"),
        ("See line 150 of `pkg/rates.py`.", "pkg/rates.py"),
        ("It is in pkg/rates.py, line 150.", "pkg/rates.py"),
        ("    at Page (webpack:///./web/[id]/page.tsx:150:7)", "web/[id]/page.tsx"),
        ("web/(shop)/page.tsx(150,7): error TS2322", "web/(shop)/page.tsx"),
        ("    at file:///app/part7/index.js:150:1", "part7/index.js"),
        ("\tat com.acme.Cart$Line.total(Cart.java:150)", "src/main/java/com/acme/Cart.java"),
        ("[ERROR] /w/src/main/java/org/other/Cart.java:[150,9] oops", "src/main/java/org/other/Cart.java"),
        ("\t/home/runner/work/shop/shop/cmd/serve.go:150 +0x1d", "cmd/serve.go"),
        ("  --> src/lex.rs:150:5", "src/lex.rs"),
        ("../lib/io.c:150:3: error: oops", "lib/io.c"),
        (r"   at App.Till.Sum() in D:\a\shop\App\Till.cs:line 150", "App/Till.cs"),
        ("make: *** [Makefile:150: all] Error 1", "Makefile"),
        ("config/site.yml:150: oops", "config/site.yml"),
    ],
)
def test_a_place_is_followed(repository, text, path):
    code = repository.code(text)
    assert files_in(code)[0] == path
    assert f"\n150\tf{LONG.index(path)}_150\n" in code
    assert len(code) < 2_000


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Something is off, please have a look.",
        'File "/usr/lib/python3.11/json/scanner.py", line 150',
        "index.js:150",
        "See logo.png",
        f"{'Oh. ' * 60} I have read README.md",
        '  File "/v/site-packages/other/api.py", line 9, in pause\n    return postage_for(1)',
        "pkg/rates.py:9999",
    ],
)
def test_nothing_is_shown_when_nothing_is_pointed_at(repository, text):
    assert repository.code(text) == ""


def test_a_dependency_is_not_taken_for_our_file_of_the_same_name(repository):
    assert "\n150\t" not in repository.code('File "/usr/lib/python3.11/json/decoder.py", line 150')


def test_a_name_leads_to_its_definition_and_not_to_fakes_or_bundles(repository):
    code = repository.code("`postage_for` is wrong.")
    assert files_in(code) == ["pkg/ship.py"]
    assert "151\tdef postage_for(weight):\n152\t    return weight * 7731" in code


def test_a_message_is_found_whatever_its_values(repository):
    assert "151\traise" in repository.code("ValueError: cannot reserve 12 units of a withdrawn product")


def test_a_dotted_module_is_followed(repository):
    assert repository.code("Importing pkg.tax is slow.") == "pkg/tax/__init__.py:1-1\n1\tLEVY = 20"


def test_prose_finds_code_in_which_its_rare_words_meet(repository):
    assert "2**attempt" in repository.code("Retries have no jitter in their backoff")


def test_a_failing_test_brings_the_file_that_it_is_named_after(repository):
    assert files_in(repository.code("    serve_test.go:150: got 1, want 2")) == ["cmd/serve_test.go", "cmd/serve.go"]


def test_lines_are_numbered_as_git_numbers_them(repository):
    assert repository.code("pkg/legacy.py") == "pkg/legacy.py:1-3\n1\ta = 1\n2\tb = '\ufffd\x0c'\n3\tc = 3"


def test_neighbouring_places_share_one_excerpt(repository):
    assert repository.code("src/lex.rs:150 src/lex.rs:155").count("src/lex.rs") == 1


def test_a_tight_budget_goes_to_what_comes_first(repository):
    assert files_in(repository.code(f"lib/io.c:150 {'. ' * 2_000} src/lex.rs:150", limit=300)) == ["lib/io.c"]


def test_a_tight_budget_goes_to_the_innermost_python_frame(repository):
    text = '  File "old/rates.py", line 150, in a\n  File "pkg/rates.py", line 150, in b\n'
    assert files_in(repository.code(text, limit=300)) == ["pkg/rates.py"]


def test_a_minified_line_is_clipped(repository):
    assert len(repository.code("web/bundle.js:1:9000").partition("\n\n")[0]) < 300


def test_a_name_used_everywhere_does_not_crowd_out_definitions(tmp_path):
    files = {f"a{n}.py": f"log_event({'1, ' * 60})\n" * 5_000 for n in range(10)}
    files |= {"y.py": "def log_event():\n    return 41\n", "z.py": "def rare_thing():\n    return 42\n"}
    repository = Repository(tmp_path, files)
    code = repository.code("`log_event` and `rare_thing` disagree")
    assert "return 41" in code and "return 42" in code
    assert repository.greps <= 4


@pytest.mark.parametrize(
    "line",
    [
        "    async def total(self):", "class total(Base):", "total = 3", "total: int = 3", "  def self.total",
        "export default async function total(a) {", "export const total = 3", "  total: function (a) {",
        "  const total = (a) => {", "Cart.prototype.total = function () {", "  async total(a: number): number {",
        "func (c *Cart) total() int {", "type total struct {", "    pub(crate) fn total(&self) -> u32 {",
        "macro_rules! total {", "  public static <T> List<T> total(int a) {", "  public final class total {",
        "static struct cart *total(int a) {", "total(struct cart *cart)", "#define total(a) 1",
        "int Cart::total() const {", "    public function total(): int", "    override fun total(): Int {",
    ],
)  # fmt: skip
def test_definitions(line):
    assert defined_by(line) == "total"


@pytest.mark.parametrize(
    "line",
    [
        "    return total(a)", "    x = total(a)", "    total(a);", "int total(int a);", "  struct total *next;",
        "    assert total(a) == 3", "    total = 3", "  } else if (total(a)) {", "# the function total is slow",
    ],
)  # fmt: skip
def test_uses(line):
    assert defined_by(line) != "total"


PIECES = [
    "pkg/rates.py",
    "src/lex.rs",
    "postage_for",
    ":150",
    ":0",
    "#L9-L2",
    "`",
    '"',
    "Error: ",
    " ",
    "\n",
    "\\",
    ".",
]


@settings(derandomize=True, deadline=None, database=None, max_examples=40)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=12), max_size=30).map("".join), st.integers(0, 3_000))
def test_any_text_gives_true_lines_within_the_limit(repository, text, limit):
    code = repository.code(text, limit=limit)
    assert len(code) <= limit
    for excerpt in filter(None, code.split("\n\n")):
        heading, *lines = excerpt.split("\n")
        path, first, last = re.fullmatch(r"(.+):(\d+)-(\d+)", heading).groups()
        source = (repository.root / path).read_text().split("\n")
        assert lines == [f"{n}\t{source[n - 1]}" for n in range(int(first), int(last) + 1)]


@pytest.mark.parametrize(
    "unit", ["a", "a.", "a/", "A", "`", '"', "at a.", "Error: ", "a b ", "\\", "a_", "-", "\ud800"]
)
def test_long_repetitive_text_is_harmless(repository, unit):
    assert repository.code(unit * (60_000 // len(unit))) == ""
