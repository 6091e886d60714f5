"""The setup and the check come from CI, and really run."""

import io
import os
import platform
import tarfile
from contextlib import closing

import pytest

from rig.claude import create
from rig.hosted import Leg, Machine, failed_run
from rig.markdown import first_screen, shown
from rig.remote import Remote
from rig.server import Response, Server
from rig.world import CHECK, FIX, SHOP

CI = ".github/workflows/ci.yml"
TOP = "name: CI\non: [push, pull_request]\njobs:\n"


def job(key, *steps, more=""):
    listed = "".join(f"      - {step}\n" for step in ("uses: actions/checkout@v7", *steps))
    return f"  {key}:\n    runs-on: ubuntu-latest\n{more}    steps:\n{listed}"


def test_each_job_has_its_own_setup(world):
    def own(word):
        install = f"{{name: Install, run: 'sh install.sh {word}'}}"
        return job(word, install, f"run: grep -x {word} ~/had && grep -x {word} node_modules/had && {CHECK} -k {word}")

    script = "mkdir -p node_modules; echo $1 > ~/had; echo $1 > node_modules/had\n"
    world.remote.commit("main", {CI: TOP + own("counts") + own("empty"), "install.sh": script})
    world.claude.script(FIX)
    assert world.run(world.comment())["verdict"] == "fixed"
    body = shown(world.pull["body"])
    assert "-k empty" in body and "exit 2" not in body and "already" not in body.lower()
    assert not [call for call in world.github.calls if "/contents/" in call.path]


def test_a_job_that_cannot_be_set_up_does_not_hold_back_the_others_verdict(world):
    old = job("old", "{name: Install, run: 'sh install.sh'}", "run: ancient-runner test")
    world.remote.commit(
        "main",
        {
            CI: TOP + job("test", "run: sh run-tests.sh") + old,
            "install.sh": "exit 2\n",
            "run-tests.sh": "grep -q 'sum(prices)' cart.py\n",
        },
    )
    world.claude.script(FIX)
    assert world.run(world.comment())["verdict"] == "fixed" and "ancient-runner" in first_screen(world.pull["body"])


def test_a_failed_setup_is_given_once_as_the_reason(world):
    steps = "{name: Install, run: 'sh install.sh'}", "run: absent-runner test", "run: absent-linter check"
    world.remote.commit("main", {CI: TOP + job("test", *steps), "install.sh": "exit 2\n"})
    world.claude.script(FIX)
    assert world.run(world.comment())["verdict"] == "unverified"
    assert first_screen(world.pull["body"]).count("The setup failed") == 1


def test_a_step_that_stops_where_it_did_at_the_start_holds_back_no_verdict(world):
    steps = f"run: {CHECK}", f"run: cd plugins; {CHECK}"
    world.remote.commit("main", {CI: TOP + job("test", *steps)})
    world.claude.script(FIX)
    assert world.run(world.comment())["verdict"] == "fixed" and "cd plugins" in first_screen(world.pull["body"])


def test_make_keeps_what_setup_installed_and_builds_the_sources_again(world):
    with closing(Server(lambda request: Response(200))) as index:
        download = f"""python3 -c 'import urllib.request as u; u.urlopen("{index.url}")'"""
        rules = f"tools: requirements.txt\n\t{download}\n\ttouch tools\nbuilt.py: cart.py\n\tcp cart.py built.py\n"
        rules += f"test: tools built.py\n\t{CHECK}\n"
        test = SHOP["test_cart.py"].replace("from cart", "from built")
        world.remote.commit("main", {"Makefile": rules, "requirements.txt": "", "test_cart.py": test})
        world.claude.script(FIX)
        assert world.run(world.comment(), setup="make tools built.py", verify="make test")["verdict"] == "fixed"


def test_the_submodules_that_ci_checks_out_are_there(world):
    library = Remote(world.folder / "library.git")
    pinned = library.commit("main", {"prices.py": "BASKET = [2, 3]\n"})
    library.commit("main", {"prices.py": None})
    with closing(Server(lambda request: library.serve(request, request.path))) as server:
        workflow = TOP + job("test", f"run: {CHECK}").replace("@v7", "@v7\n        with: {submodules: true}")
        test = "from library.prices import BASKET\n" + SHOP["test_cart.py"].replace("[2, 3]", "BASKET")
        modules = f'[submodule "library"]\n\tpath = library\n\turl = {server.url}/\n'
        remote = world.remote
        remote.commit("main", {CI: workflow, "test_cart.py": test, ".gitmodules": modules})
        tree = remote.tree("main", [("library", "160000", pinned)])
        remote.git("update-ref", "refs/heads/main", remote.git("commit-tree", tree, "-p", "main", "-m", "Add it"))
        world.claude.script(FIX)
        assert world.run(world.comment())["verdict"] == "fixed"
    assert world.remote.changed(world.head) == {"cart.py"}


def test_verify_none_takes_nothing_from_ci(world):
    world.remote.commit("main", {CI: TOP + job("test", f"run: {CHECK}")})
    world.claude.script(FIX)
    assert world.run(world.comment(), verify="none")["verdict"] == "unverified" and CHECK not in world.pull["body"]


def test_a_computed_leg_in_another_repositorys_workflow(world):
    world.github.elsewhere["acme/shared/.github/workflows/t.yml"] = (
        "on: {workflow_call: {inputs: {part: {}}}}\njobs:\n" + job("run", f"run: {CHECK} ${{{{ inputs.part }}}}")
    )
    caller = "  test:\n    uses: acme/shared/.github/workflows/t.yml@v1\n    with: {part: '${{ needs.a.outputs.b }}'}\n"
    world.remote.commit("main", {CI: TOP + caller})
    leg = Leg("test/run", needs={"a": {"outputs": {"b": "test_cart"}}})
    event = failed_run(world, leg, *Machine(world, world.folder / "ci", {}).run(leg))
    world.claude.script(FIX)
    assert world.run(event)["verdict"] == "fixed"


def test_a_step_that_ci_never_reached_is_judged(world):
    steps = "{name: Test, run: test -e ready}", "{name: Lint, run: '! grep -q print ready'}"
    world.remote.commit("main", {CI: TOP + job("test", *steps)})
    world.claude.script(create("ready", "print\n"))
    assert world.run(world.failed_run())["verdict"] == "failing"


def test_a_node_that_the_tool_cache_lacks_is_installed(world):
    name, archive = f"node-v99.0.0-linux-{'x64' if platform.machine() == 'x86_64' else 'arm64'}.tar.gz", io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:gz") as files:
        program, entry = b"#!/bin/sh\necho v99\n", tarfile.TarInfo("node/bin/node")
        entry.size, entry.mode = len(program), 0o755
        files.addfile(entry, io.BytesIO(program))
    served = {"/latest-v99.x/SHASUMS256.txt": f"0  {name}\n".encode(), f"/latest-v99.x/{name}": archive.getvalue()}
    mirror = Server(lambda request: Response(200, served[request.path]))
    only_on_it = f"run: {CHECK} $(node | grep -q v99 || echo absent)"
    steps = "{uses: actions/setup-node@v7, with: {node-version: 99}}", only_on_it
    world.remote.commit("main", {CI: TOP + job("test", *steps)})
    world.claude.script(FIX)
    ran = world.run(world.comment(), env={"NODEJS_ORG_MIRROR": mirror.url})
    mirror.close()
    assert ran["verdict"] == "fixed" and "exit 2" not in shown(world.pull["body"])


def test_the_runners_own_node_is_used_where_cis_cannot_be_had(world):
    steps = "{uses: actions/setup-node@v7, with: {node-version: 99}}", "{name: Install, run: sh install.sh}"
    install = f"echo '{CHECK}' > ~/tests.sh\n"
    world.remote.commit("main", {CI: TOP + job("test", *steps, "run: sh ~/tests.sh"), "install.sh": install})
    world.claude.script(FIX)
    with closing(Server(lambda request: Response(404))) as mirror:
        assert world.run(world.comment(), env={"NODEJS_ORG_MIRROR": mirror.url})["verdict"] == "fixed"


def test_a_retry_that_the_fix_makes_needless_is_no_lost_test(world):
    world.remote.commit("main", {CI: TOP + job("test", f"run: {CHECK} || {CHECK}")})
    world.claude.script(FIX)
    assert world.run(world.comment())["verdict"] == "fixed"


def test_a_lint_that_is_left_with_one_of_its_two_complaints_is_already_failing(world):
    lint = "if grep -q '1:' cart.py; then echo 'Found 2 errors.'; else echo 'Found 1 error.'; fi; exit 1\n"
    world.remote.commit("main", {CI: TOP + job("test", f"run: {CHECK}", "run: sh lint.sh"), "lint.sh": lint})
    world.claude.script(FIX)
    assert world.run(world.comment())["verdict"] == "fixed" and "Already failing" in first_screen(world.pull["body"])


def test_a_python_from_the_tool_cache_takes_packages_only_in_the_sandbox(world):
    cache = world.folder / "cache"
    root = cache / "Python/3.9.1/x64"
    (root / "bin").mkdir(parents=True)
    (root / "bin/python3").symlink_to("/usr/bin/python3")
    if os.getuid() == 0:  # as on a hosted runner, it is open to all and belongs to someone else
        for folder in (cache, *root.parents[:2], root, root / "bin"):
            os.chown(folder, 1000, 1000)
            folder.chmod(0o777)
    install = """{name: Install, run: 'echo 1 > $pythonLocation/bin/a; echo 1 > $RUNNER_TOOL_CACHE/b'}"""
    test = f"run: cat $pythonLocation/bin/a $RUNNER_TOOL_CACHE/b && {CHECK}"
    steps = "{uses: actions/setup-python@v7, with: {python-version: '3.9'}}", install, test
    world.remote.commit("main", {CI: TOP + job("test", *steps)})
    world.claude.script(FIX)
    assert world.run(world.comment(), env={"RUNNER_TOOL_CACHE": str(cache)})["verdict"] == "fixed"
    assert not (root / "bin/a").exists() and not (cache / "b").exists()


@pytest.mark.parametrize(("later", "verdict"), [("absent-linter .", "fixed"), ("absent-runner test", "unverified")])
def test_a_mended_lint_can_do_without_a_later_lint_but_not_without_tests(world, later, verdict):
    steps = "{name: Test, run: grep -q yes ready}", f"{{name: Lint, run: {later}}}"
    world.remote.commit("main", {CI: TOP + job("test", *steps), "ready": "no\n"})
    world.claude.script(create("ready", "yes\n"))
    assert world.run(world.failed_run())["verdict"] == verdict


def test_one_jobs_witness_does_not_answer_for_a_failure_that_only_ci_has(world):
    jobs = job("test", f"run: {CHECK}") + job("lint", """{name: Lint, run: 'test -z "$ONLY_IN_CI"'}""")
    world.remote.commit("main", {CI: TOP + jobs})
    event = failed_run(world, Leg("test"), *Machine(world, world.folder / "one", {}).run(Leg("test")))
    [first] = world.github.jobs.values()
    second, log = Machine(world, world.folder / "two", {"ONLY_IN_CI": "1"}).run(Leg("lint"))
    number = next(world.github.ids)
    world.github.jobs[number], world.github.logs[number] = first | second | {"id": number}, log.encode()
    world.claude.script(FIX)
    ran = world.run(event)
    assert ran["verdict"] == "unverified" and "passes here without the change" in shown(world.pull["body"])
