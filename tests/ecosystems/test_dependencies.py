import pytest

from fixwright.ecosystems.dependencies import notable, relock_command
from fixwright.values.change import FileChange

MANIFESTS = {
    "pyproject.toml": '[project]\nversion = "0.1"\ndependencies = ["a>=1", "b"] #note\n[tool.tox]\nrequires = ["c"]\n',
    "setup.py": "setup(version='0.1', install_requires=['a>=1'])  # note\n",
    "setup.cfg": "[metadata]\nversion = 0.1\n# note\n[options]\ninstall_requires =\n    a>=1\n",
    "requirements/dev.txt": "a>=1  # note\n",
    "package.json": '{"version": "0.1", "scripts": {"deps": "note"}, "devDependencies": {"a": ">=1"}}',
    "Cargo.toml": '[package]\nversion = "0.1"\n[dependencies]\na = ">=1"\nown = { path = "own", version = "0.1" }\n',
    "go.mod": "module note\n\ngo 0.1\n\nrequire (\n\ta v>=1 // note\n)\n",
    "pom.xml": "<project><version>0.1</version><properties><a>>=1</a></properties><!-- note -->"
    "<dependencies><dependency><groupId>a</groupId><version>${a}</version></dependency></dependencies></project>",
    "build.gradle": "version = '0.1'\ndependencies {\n    testImplementation 'a:a:>=1' // note\n}\n",
    "Gemfile": "gem 'a', '>=1' # note\n",
}


def edit(path, old, new, folder=""):
    return FileChange(folder + path, MANIFESTS[path].encode(), MANIFESTS[path].replace(old, new).encode())


@pytest.mark.parametrize(
    ("path", "beside", "command"),
    [
        ("pyproject.toml", "uv.lock", "uv lock"),
        ("pyproject.toml", "poetry.lock", "poetry lock"),
        ("pyproject.toml", "other/uv.lock", "pip install -e ."),
        ("setup.py", "", "pip install -e ."),
        ("setup.cfg", "", "pip install -e ."),
        ("requirements/dev.txt", "", "pip install -r requirements/dev.txt"),
        ("package.json", "package-lock.json", "npm install"),
        ("package.json", "pnpm-lock.yaml", "pnpm install"),
        ("package.json", "yarn.lock", "yarn install"),
        ("Cargo.toml", "Cargo.lock", "cargo update --workspace"),
        ("go.mod", "go.sum", "go mod tidy"),
        ("pom.xml", "mvnw", "./mvnw dependency:resolve"),
        ("build.gradle", "gradlew", "./gradlew dependencies --write-locks"),
        ("Gemfile", "", "bundle install"),
    ],
)
def test_a_changed_dependency_needs_relocking(path, beside, command):
    assert relock_command([edit(path, ">=1", ">=2")], [path, beside]) == command


@pytest.mark.parametrize("path", MANIFESTS)
def test_versions_scripts_and_comments_do_not(path):
    assert relock_command([edit(path, "0.1", "0.2"), edit(path, "note", "remark")], [path]) is None


@pytest.mark.parametrize(
    "change",
    [
        edit("pyproject.toml", '"a>=1", "b"', '"b",\n "a >= 1"'),
        edit("pyproject.toml", '"c"', '"d"'),
        edit("setup.py", "['a>=1']", '[\n    "a >= 1",  # why\n]'),
        edit("setup.py", "version=", "python_requires='>=3.9', version="),
        edit("setup.py", "'a>=1'])", "'a>=2'"),
        edit("setup.cfg", "[metadata]", "metadata"),
        edit("build.gradle", "{\n", "{\n    /*\n    api 'b:b:1'\n    */\n"),
        edit("package.json", "}}", ""),
        edit("package.json", ">=1", ">=2", "tests/fixtures/app/"),
        FileChange("package.json", None, b"{}"),
        FileChange("docs/requirements.md", None, b"a\n"),
    ],
)
def test_nor_do_order_tools_fixtures_and_broken_files(change):
    assert relock_command([change], []) is None


@pytest.mark.parametrize(
    ("path", "template"),
    [
        ("setup.py", "print 'old'\nsetup(extras_require={'test': ['a', ('b==VERSION')]})\n"),
        ("build.gradle", "api 'https://a.test/b:VERSION'\n"),
        ("requirements.txt", "a @ git+https://a.test/a#tag=VERSION\r\n"),
    ],
)
def test_a_version_is_seen_wherever_it_stands(path, template):
    assert relock_command([FileChange(path, *(template.replace("VERSION", v).encode() for v in "12"))], [])


def test_each_project_is_relocked_once_where_its_lock_is():
    changes = [edit("package.json", ">=1", ">=2", f"web/{name}/") for name in "ab"] + [
        edit("go.mod", ">=1", "2", "a b/")
    ]
    assert relock_command(changes, ["web/pnpm-lock.yaml"]) == "(cd web && pnpm install) && (cd 'a b' && go mod tidy)"


@pytest.mark.parametrize(
    ("kind", "paths"),
    [
        (
            "build",
            "Makefile a/Dockerfile.dev setup.py build.rs .github/workflows/ci.yml .husky/pre-push CMakeLists.txt",
        ),
        (
            "dependencies",
            "uv.lock web/package.json go.sum pnpm-lock.yaml requirements-dev.txt requirements/a.txt .npmrc",
        ),
        (
            "agent instructions",
            "AGENTS.md a/claude.md .cursorrules .claude/settings.json .github/copilot-instructions.md",
        ),
        (None, "README.md src/build.py docs/requirements.md src/lock.py my.claude/a.py"),
    ],
)
def test_notable_files(kind, paths):
    assert {path: notable(path) for path in paths.split()} == dict.fromkeys(paths.split(), kind)
