import os
import subprocess
import sys

import pytest
from sandbox.runner import git, untracked, write

from fixwright.values.process import Step

CONFINED = pytest.mark.parametrize("runner", ["unshare", "native", "copy"], indirect=True)
EVERY_WAY = pytest.mark.parametrize("runner", ["unshare", "native", "copy", "off"], indirect=True)


@EVERY_WAY
def test_dependencies_are_usable_and_every_view_is_thrown_away(runner):
    runner.commit({"web/package.json": "{}", "shop/__init__.py": ""})
    files = ["web/node_modules/a/index.js", "any-name/pyvenv.cfg", "shop/_version.py", "shop.egg-info/PKG-INFO"]
    files += [".yarn/cache/a.zip"]
    write(runner.workspace, dict.fromkeys([*files, ".env", "notes/plan.txt", ".yarn/token"], "old\n"))
    names, tree = " ".join(files), runner.tree()
    assert runner.box.shell(runner.tree()).run(f"echo shell | tee {names}", 30).code == 0
    for _ in range(2):
        script = f"cat {names}; git status --porcelain; test ! -e .env -a ! -e notes -a ! -e .yarn/token"
        assert runner.check(f"{script}; echo new | tee {names} >/dev/null", tree).split() == ["old"] * 5
    assert all((runner.workspace / name).read_text() == "old\n" for name in files)
    assert set(untracked(tree)) <= {".yarn/"}
    assert "web/node_modules" in runner.box.added(tree)


@CONFINED
def test_a_check_may_write_to_a_cache_for_itself_alone(runner):
    write(runner.home, {".cache/uv/old": ""})
    assert [runner.check("ls ~/.cache/uv; touch ~/.cache/uv/lock") for _ in range(2)] == ["old\n"] * 2
    assert os.listdir(runner.home / ".cache/uv") == ["old"]


def test_an_overlay_needs_no_overlay_option(runner, need):
    need(subprocess.run(["unshare", "-rm", "true"]).returncode == 0, "user namespaces")
    write(runner.workspace, {"node_modules/a": ""})
    assert runner.check("stat -f -c %T node_modules") == "overlayfs\n"


def test_a_build_may_delete_its_output_folder(runner):
    runner.commit({"pom.xml": ""})
    write(runner.workspace, {"target/classes/A.class": "old\n"})
    assert runner.check("cat target/classes/A.class; rm -r target; mkdir target") == "old\n"


@EVERY_WAY
def test_what_setup_leaves_in_the_tree_serves_checks_and_the_tree_wins(runner):
    write(runner.workspace, {"node_modules/old": "", "vendor/gone": ""})
    runner.setup("rm -r node_modules vendor; mkdir node_modules gen; echo setup | tee node_modules/new gen/a gen/b log")
    tree = runner.tree()
    write(tree, {"gen/a": "tree\n", "log": "tree\n"})
    output = runner.check("ls node_modules; test ! -e vendor; cat gen/a gen/b log", tree)
    assert output.split() == ["new", "tree", "setup", "tree"]
    assert untracked(runner.workspace) == ["node_modules/", "vendor/"]


@CONFINED
def test_setup_writes_to_a_private_home_and_caches(runner):
    write(runner.home, {".m2/repository/old.jar": "", ".m2/repository/gone.jar": ""})
    runner.setup("cd ~/.m2/repository; rm gone.jar; touch new.jar; echo setup | tee ~/.toolrc $RUNNER_TEMP/tool")
    for _ in range(2):
        output = runner.check("ls ~/.m2/repository; cat ~/.toolrc /tmp/tool; echo check | tee ~/.toolrc >/tmp/tool")
        assert output.split() == ["new.jar", "old.jar", "setup", "setup"]
    assert sorted(os.listdir(runner.home / ".m2/repository")) == ["gone.jar", "old.jar"]
    assert not (runner.home / ".toolrc").exists()


@CONFINED
def test_setup_installs_into_a_toolchain_privately(runner):
    write(runner.root / "cache/node", {"bin/npm": "#!/bin/sh\n", "include/node/a.h": "", "etc/npmrc": "password\n"})
    runner.environ["RUNNER_TOOL_CACHE"] = str(runner.root / "cache")
    runner.environ["PATH"] += f":{runner.root}/cache/node/bin"
    runner.setup("cd $RUNNER_TOOL_CACHE/node; echo 'echo installed' > bin/tool; chmod +x bin/tool; mv etc old || true")
    assert runner.check("tool; grep -r password $RUNNER_TOOL_CACHE || true") == "installed\n"
    assert os.listdir(runner.root / "cache/node/bin") == ["npm"]


def test_setup_fills_a_cache_that_does_not_exist_yet(runner):
    runner.environ["GOPATH"] = "/absent-go"
    runner.setup("mkdir -p $GOPATH/pkg/mod; echo module > $GOPATH/pkg/mod/a")
    assert runner.check("cat $GOPATH/pkg/mod/a") == "module\n" and not os.path.exists("/absent-go")


@pytest.mark.parametrize("runner", ["unshare", "off"], indirect=True)
def test_setups_variables_and_path_carry_on(runner):
    runner.setup(
        "mkdir bin; echo 'echo tool' > bin/tool; chmod +x bin/tool; echo $PWD/bin >> $GITHUB_PATH\n"
        "printf 'A=1\\nB<<END\\nx=\\ny\\nEND\\n' >> $GITHUB_ENV; echo a=b >> $GITHUB_OUTPUT",
        'test "$A $CI" = "1 true"; tool',
    )
    assert runner.check('tool; echo "$A $B"; echo A=2 >> $GITHUB_ENV') == "tool\n1 x=\ny\n"
    assert runner.box.shell(runner.tree()).run("tool; echo $A", 30).output == "tool\n1\n"


def test_setup_stops_at_the_first_failure(runner):
    ran = runner.box.setup([Step("echo one"), Step("echo two; exit 4"), Step("echo three")], runner.tree(), 30)
    assert (ran.code, ran.output) == (4, "one\ntwo\n")


def test_setup_cannot_name_a_host_file_or_folder(runner):
    write(runner.home, {"private/settings": "STOLEN=password\n"})
    private = runner.home / "private"
    runner.setup(f"ln -sf {private}/settings $GITHUB_ENV; echo {private} >> $GITHUB_PATH; ln -s {private} vendor", ":")
    assert runner.check(f"echo $STOLEN; cat {private}/settings vendor/settings 2>/dev/null || true") == "\n"


@CONFINED
def test_links_in_the_tree_lead_nowhere_on_the_host(runner):
    outside = runner.root / "outside"
    outside.mkdir()
    runner.commit({"web/package.json": "{}"})
    write(runner.workspace, {"web/node_modules/a": "", "web/_version.py": "", "vendor/a": "", "node_modules/a": ""})
    tree = runner.tree()
    git(tree, "rm", "-r", "web")
    (tree / ".git/info/exclude").unlink()
    for name, target in {"web": outside, "vendor": outside, ".git/info/exclude": outside / "exclude"}.items():
        (tree / name).symlink_to(target)
    runner.check("test -e node_modules/a", tree)
    assert not os.listdir(outside)


@CONFINED
def test_links_made_in_the_shell_lead_nowhere_when_it_restarts(runner):
    outside = runner.root / "outside"
    outside.mkdir()
    runner.commit({"web/package.json": "{}"})
    write(runner.home, {".m2/repository/a.jar": "", "work/shop/web/node_modules/a": ""})
    shell = runner.box.shell(runner.tree())
    swap = f"for name in ~/.m2 web; do mv $name $name.old && ln -s /oldroot{outside} $name || exit 1; done; exit 0"
    assert shell.run(swap, 30).code == 0
    assert shell.run("ls ~/.m2/repository", 30).output == "a.jar\n" and not os.listdir(outside)


@EVERY_WAY
@pytest.mark.parametrize("active", [False, True])
def test_an_editable_install_imports_the_tree(runner, active):
    runner.commit({"src/shop.py": "print('checkout')\n"})
    venv = runner.home / "env" if active else runner.workspace / ".venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    (next(venv.glob("lib/*/site-packages")) / "shop.pth").write_text(f"{runner.workspace}/src\n")
    write(venv, {"bin/shop": f"#!{venv}/bin/python\nimport shop\n"})
    runner.environ["PATH"] = f"{venv}/bin:{runner.environ['PATH']}" if active else runner.environ["PATH"]
    tree = runner.tree()
    write(tree, {"src/shop.py": "print('tree')\n"})
    assert runner.check("shop" if active else ".venv/bin/shop", tree) == "tree\n"
