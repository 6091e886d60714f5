"""What is taken for a registry's package, which lock a manifest belongs to, and what takes an update back."""

import json

import pytest

from fixwright.ecosystems.lockers import projects
from fixwright.ecosystems.lockers.base import CannotInstall, LockRequest
from fixwright.ecosystems.lockers.groups import groups_in_use
from fixwright.ecosystems.lockers.pins import pinned_back
from fixwright.work.relocking import vetting


def project(files):
    (found,) = projects.projects_of(files, files, lambda paths: [files[path].encode() for path in paths])
    return found


def node(spec, lock=None, **fields):
    files = {"package.json": json.dumps({"dependencies": {"a": spec}, **fields})}
    if lock:
        files["package-lock.json"] = json.dumps({"lockfileVersion": 3, "packages": {"node_modules/a": lock}})
    return project(files)


def pip(text):
    return project({"requirements.txt": text})


def pyproject(text):
    return project({"pyproject.toml": text})


def cargo(text):
    return project({"Cargo.toml": f"[dependencies]\n{text}", "Cargo.lock": ""})


@pytest.mark.parametrize(
    ("before", "after"),
    [
        *((node("1"), node(spec)) for spec in ("a/b", "github:a/b", "file:..", "..", "a.tgz", "link:x", "npm:b@c/d")),
        (node("1"), node("1", overrides={"a": {"b": "http://x.test/b.tgz"}})),
        (node("1"), node("1", packageManager="yarn@http://x.test/yarn.js")),
        (node("1"), node("1", pnpm={"configDependencies": {"b": "1"}})),
        *((pip("a"), pip(f"a\n{line}")) for line in ("b @ http://x.test", "-e .", "./b", "b.whl", "b${X}", "-r ../x")),
        *((pip("a"), pip(line)) for line in ("a --no-binary a", "a; os_name=='x' --config-settings=b", "-i http://x")),
        (pyproject(""), pyproject('[tool.uv.sources]\na = { git = "http://x.test" }')),
        (pyproject(""), pyproject('[tool.poetry.dependencies]\na = { path = "../a" }')),
        (pyproject(""), pyproject('[build-system]\nrequires = ["b"]')),
        (pip("a"), pip("a; os_name == 'x --no-binary a'")),
        (cargo(""), cargo('[dev_dependencies]\na = { git = "http://x.test" }')),
        (cargo(""), cargo('a = { git = "http://x.test" }')),
        (project({"go.mod": "", "go.sum": ""}), project({"go.mod": "replace (\na => ../a\n)", "go.sum": ""})),
    ],
)
def test_only_a_registrys_names_and_versions_may_be_new(before, after):
    with pytest.raises(CannotInstall):
        vetting.check_manifests(after, [before])
    vetting.check_manifests(after, [after])


@pytest.mark.parametrize(
    ("after", "name"),
    [
        *((node(spec), "a") for spec in ("^1.2.3 || >=2.0.0-rc.1", "latest", "", "workspace:*", "catalog:")),
        (node("npm:@real/name@^1"), "@real/name"),
        (pip("Some_Name[x, y] >=1.0, <2 ; python_version < '3.12' \\\n  --hash=sha256:0a  # why"), "some-name"),
        (pyproject('[project]\ndependencies = ["a (>=1,<2)"]'), "a"),
        (cargo('a = { package = "real", version = "1" }'), "real"),
    ],
)
def test_the_name_that_is_looked_up(after, name):
    assert [(each.name, each.from_registry) for each in after.requirements] == [(name, True)]


@pytest.mark.parametrize(
    ("setup", "used"),
    [
        ("pip install -r requirements-dev.txt", {"file requirements-dev.txt", "file requirements.txt"}),
        ("pip install -e '.[test]'", {"main", "extra test"}),
        ("pip install .", {"main"}),
        ("make deps", {"main", "file requirements.txt"}),
    ],
)
def test_only_the_lists_that_setup_installs_count(setup, used):
    files = {"requirements.txt": "a", "requirements-dev.txt": "-r requirements.txt\nb"}
    both = project({**files, "pyproject.toml": '[project]\ndependencies = ["a"]\noptional-dependencies.test = ["b"]'})
    assert groups_in_use(LockRequest(both, both, setup, "pytest", {"installed": "a"})) == used


def test_a_strangers_lock_may_name_no_new_host():
    known = node("1", {"version": "1.0.0", "resolved": "http://own.test/a/-/a-1.0.0.tgz"})
    vetting.check_lock(node("2", {"version": "2.0.0", "resolved": "http://own.test/a/-/a-2.0.0.tgz"}), [known], False)
    with pytest.raises(CannotInstall, match=r"x\.test"):
        vetting.check_lock(node("1", {"resolved": "http://own.test@x.test/a/-/a-1.0.0.tgz"}), [known], False)


def test_the_nearest_lock_decides_and_other_tools_manifests_are_left_alone():
    paths = ["uv.lock", "libs/a/pyproject.toml", "web/bun.lock", "web/package.json", "tests/fixtures/x/package.json"]
    found = projects.projects_of(paths, paths, lambda names: [b"" for _ in names])
    assert [(each.locker.TOOL.name, list(each.manifests)) for each in found] == [("uv", ["libs/a/pyproject.toml"])]


@pytest.mark.parametrize(
    ("base", "theirs", "ours", "taken_back"),
    [
        ("a==1.4", "a==2.0", "a==1.9", True),
        ("a==1.4", "a==2.0", "a<2", True),
        ("a>=1,<2", "a>=1,<3", "a>=1,<2", True),
        ("a==1.4", "a==2.0", "a==2.1", False),
        ("a==1.4\nb==1", "a==2.0\nb==1", "a==2.0\nb==2", False),
        ("a==1.4", "a==2.0", "b==1", False),
    ],
)
def test_taking_an_update_back(base, theirs, ours, taken_back):
    assert bool(pinned_back(pip(base), pip(theirs), pip(ours))) == taken_back
