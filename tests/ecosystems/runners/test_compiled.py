import shutil
from pathlib import Path

import pytest
from sandbox.checks import TOOLS, named, outcomes

GO = {
    "go.mod": "module example.com/shop\n\ngo 1.21\n",
    "cart/cart.go": "package cart\n\nfunc First(prices []int) int { return prices[0] }\n",
    "cart/cart_test.go": """package cart
import "testing"
func TestSum(t *testing.T) {
    t.Run("a b", func(t *testing.T) { t.Error(`got "3" <5> \\n`) })
    t.Run("empty", func(t *testing.T) { t.Log("chatter") })
}
func TestLater(t *testing.T) { t.Skip() }
func TestFirst(t *testing.T) { First(nil) }
""",
    "tax/tax_test.go": 'package tax\nimport "testing"\nfunc TestRate(t *testing.T) { Rate() }\n',
    "slow/slow_test.go": 'package slow\nimport ("testing"; "time")\n'
    "func TestSlow(t *testing.T) { time.Sleep(time.Hour) }\n",
}


def test_go(project):
    project.use("conda/bin")
    project.commit(GO)
    project.runner.environ |= {"GOCACHE": str(TOOLS / "go-cache"), "CGO_ENABLED": "0"}
    script = "go test -failfast -timeout 1s ./...\ngo list -f '{{.Name}}' ./cart"
    result = project.check(script)
    assert outcomes(result) == {
        "TestSum": "passed",
        "TestSum/a_b": "assertion",
        "TestSum/empty": "passed",
        "TestLater": "skipped",
        "TestFirst": "error",
        "TestSlow": "hung",
        "example.com/shop/tax": "missing_name",
    }
    tests, listing = result.commands
    assert (tests.ran.code, tests.complete, listing.ran.output) == (1, False, "cart\n")
    assert 'got "3" <5> \\n\n' in tests.ran.output and "chatter" not in tests.ran.output
    first, tax = named(result, "TestFirst"), named(result, "example.com/shop/tax")
    assert (first.file, first.raised_in, first.in_test_code) == ("cart/cart_test.go", "cart/cart.go", False)
    assert (tax.file, tax.missing, tax.in_test_code, tax.whole_file) == ("tax", "Rate", True, True)
    assert [test.id for test in project.check(script, only=[first]).tests if not test.whole_file] == [first.id]
    alone = project.run_alone(named(result, "TestSum/a_b")).output
    assert "TestSum/a_b" in alone and "panic" not in alone


CARGO = {
    "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": "pub mod cart;\n",
    "src/cart.rs": """/// ```
/// assert_eq!(shop::cart::first(&[1]), 1);
/// ```
pub fn first(prices: &[u32]) -> u32 { prices[0] }
#[cfg(test)]
mod tests {
    #[test] fn sums() { assert_eq!(super::first(&[2, 3]), 5); }
    #[test] #[ignore] fn later() {}
}
""",
    "tests/till.rs": "#[test] fn empty() { shop::cart::first(&[]); }\n#[test] fn opens() {}\n",
}


def test_cargo(project):
    cargo = shutil.which("cargo")
    if not cargo:
        pytest.skip("needs cargo")
    project.runner.environ["PATH"] += f":{Path(cargo).parent}"
    project.runner.environ["RUSTUP_HOME"] = str(Path.home() / ".rustup")
    project.commit(CARGO)
    result = project.check("cargo test -q")
    assert outcomes(result) == {
        "cart::tests::sums": "assertion",
        "cart::tests::later": "skipped",
        "empty": "error",
        "opens": "passed",
        "src/cart.rs - cart::first": "passed",
    }
    assert (result.ran.code, result.commands[0].complete) == (101, True)
    empty = named(result, "empty")
    assert (empty.file, empty.raised_in, empty.in_test_code) == ("tests/till.rs", "src/cart.rs", False)
    assert named(result, "cart::tests::sums").file == "src/cart.rs"
    assert [test.id for test in project.check("cargo test -q", only=[empty]).tests] == [empty.id]
    (broken,) = project.check("cargo test", edits={"tests/till.rs": "#[test] fn a() { shop::tax(); }\n"}).tests
    assert (broken.failure, broken.missing, broken.in_test_code) == ("missing_name", "tax", True)
    assert broken.covers(empty)


JAVA = {
    "src/main/java/shop/Cart.java": "package shop;\nclass Cart { static int first(int... p) { return p[0]; } }\n",
    "src/test/java/shop/CartTest.java": """package shop;
import org.junit.*;
public class CartTest {
    @Test public void sums() { Assert.assertEquals(5, Cart.first(2, 3)); }
    @Test public void empty() { Cart.first(); }
    @Test public void opens() {}
    @Test @Ignore public void later() {}
}
""",
}
DEBIAN = Path("/usr/share/maven-repo")


def version(folder):
    found = sorted(path.name for path in (DEBIAN / folder).glob("[0-9]*[0-9]"))
    if not found:
        pytest.skip(f"needs Debian's {folder}: run scripts/install-test-runners.sh")
    return found[-1]


def judge_java(project, script):
    result = project.check(script)
    assert outcomes(result) == {
        "CartTest.sums": "assertion",
        "CartTest.empty": "error",
        "CartTest.opens": "passed",
        "CartTest.later": "skipped",
    }
    empty = named(result, "CartTest.empty")
    assert (empty.file, empty.in_test_code) == ("src/test/java/shop/CartTest.java", False)
    assert result.ran.code == 1 and result.commands[-1].complete
    return empty


def test_maven(project):
    plugins = "".join(
        f"<plugin><artifactId>{name}</artifactId><version>{version(f'org/apache/maven/plugins/{name}')}</version></plugin>"
        for name in ("maven-resources-plugin", "maven-compiler-plugin", "maven-surefire-plugin")
    )
    pom = f"""<project><modelVersion>4.0.0</modelVersion><groupId>shop</groupId><artifactId>shop</artifactId>
    <version>1</version><properties><maven.compiler.release>11</maven.compiler.release></properties>
    <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency>
    </dependencies><build><plugins>{plugins}</plugins></build></project>"""
    project.commit({**JAVA, "pom.xml": pom, ".mvn/maven.config": f"-o -B -Dmaven.repo.local={DEBIAN}\n"})
    empty = judge_java(project, "mvn test")
    assert [test.id for test in project.check("mvn test", only=[empty]).tests] == [empty.id]
    edits = {"src/test/java/shop/TaxTest.java": "package shop;\nclass TaxTest { int a = Cart.tax(); }\n"}
    (broken,) = project.check("mvn test", edits=edits).tests
    assert (broken.missing, broken.in_test_code, broken.covers(empty)) == ("tax", True, True)


def test_gradle(project):
    version("junit/junit")
    project.use("conda/bin")
    build = "plugins { id 'java' }\ntest.failFast = true\n"
    build += "dependencies { testImplementation files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar') }\n"
    project.commit({**JAVA, "build.gradle": build, "settings.gradle": ""})
    assert judge_java(project, "gradle --offline test").runner == "gradle"


def report(*cases):
    return f"<testsuites><testsuite>{''.join(cases)}</testsuite></testsuites>"


def test_any_junit_report_that_the_check_leaves(project):
    fresh = report(
        '<testcase classname="cart" name="sums" file="spec/cart_spec.rb"><failure message="3 != 5"/></testcase>',
        '<testcase classname="cart" name="opens"/><testcase classname="cart" name="later"><skipped/></testcase>',
    )
    old = report('<testcase classname="cart" name="old"><error/></testcase>')
    project.commit({"fresh.txt": fresh, "old.xml": old, "spec/cart_spec.rb": ""})
    result = project.check(
        "ln -s old.xml link.xml; echo '<testcase' > cut.xml\nsleep 0.05 | cat; (sleep 0.05; cp fresh.txt /tmp/out.xml)"
    )
    assert outcomes(result) == {"sums": "assertion", "opens": "passed", "later": "skipped"}
    assert [command.runners for command in result.commands] == [(), (), (), ("junit",)]
    assert (named(result, "sums").file, named(result, "sums").output.strip()) == ("spec/cart_spec.rb", "3 != 5")
