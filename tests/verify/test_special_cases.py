"""Source that knows a test's values is flagged, and a general rule that shares a constant with the test is not."""

import pytest

from fixwright.values.change import FileChange, Weakening
from fixwright.verify.special_cases import special_cases

# For each source file: its text with a gap for new code, then the witness.
PROJECTS = {
    "cart.py": (
        "def total(prices):\n    GAP\n    return sum(prices[1:])\n",
        "test_cart.py",
        """import pytest
LONG = "tea, two sugars & milk"

class Cart(unittest.TestCase):
    def test_items(self):
        self.assertEqual(total([2, 3]), 5)
        self.assertEqual(total([500]), 0)
        self.assertEqual(total([120, 30]), 95)
        result = total("caf\\xe9\\n")
        assert result == {"state": "paid", "due": -2.50}
        assert total(LONG) is False
        assert total("gold") is Tier.HIGH

    def test_other(self):
        self.assertEqual(total([8, 9]), 17)

@pytest.mark.parametrize("code, rate", [("IS", 24), ("DE", 19)])
def test_rate(code, rate):
    assert total(code) == rate
""",
        ["Cart.test_items", "test_rate[IS-24]"],
    ),
    "cart.ts": (
        "export function total(prices) {\n  GAP\n  return sum(prices.slice(1));\n}\n",
        "cart.test.ts",
        """describe('total', () => {
  it('adds items', () => { expect(total([2, 3])).toBe(5); });
  it('is other', () => { expect(total([8, 9])).toBe(17); });
  it.each([['IS', 24], ['DE', 19]])('taxes %s', (code, rate) => { expect(total(code)).toBe(rate); });
});
""",
        ["total adds items", "total > taxes IS"],
    ),
    "cart.go": (
        "package cart\n\nfunc Total(a int, code string) int {\n\tGAP\n\treturn a\n}\n",
        "cart_test.go",
        """package cart

func TestTotal(t *testing.T) {
	for _, c := range []struct{ a int; code string; want int }{{12, "IS", 24}, {a: 40, code: "DE", want: 19}} {
		if got := Total(c.a, c.code); got != c.want {
			t.Errorf("got %d", got)
		}
	}
}
""",
        ["TestTotal/IS"],
    ),
    "src/cart.rs": (
        "pub fn total(prices: &[i32]) -> i32 {\n    GAP\n    prices[1..].iter().sum()\n}\n",
        "tests/cart.rs",
        "#[test]\nfn adds() {\n    assert_eq!(total(&[2, 3]), 5_000i32);\n}\n",
        ["cart::adds"],
    ),
    "src/main/java/Cart.java": (
        "class Cart {\n  static int total(String code) {\n    GAP\n    return 0;\n  }\n}\n",
        "src/test/java/CartTest.java",
        'class CartTest {\n  @ParameterizedTest\n  @CsvSource({"IS, 24", "DE, 19"})\n'
        "  void taxes(String code, int rate) { assertEquals(rate, Cart.total(code)); }\n}\n",
        ["CartTest.taxes(String, int)[1]"],
    ),
    "cart.c": (
        "int total(int a, int b) {\n  GAP\n  return b;\n}\n",
        "tests/cart.c",
        "int main(void) {\n  assert(total(2, 3) == 5);\n}\n",
        ["cart"],
    ),
}
SPECIAL = {
    "cart.py": [
        "if prices == [2, 3]:\n        return 5",
        "if len(prices) == 2 and prices[0] == 2 and prices[1] == 3:\n        return 5",
        "if not prices:\n        return 0\n    elif tuple(prices) == (2, 3):\n        return 0x5",
        "if prices[0] == 2:\n        if prices[1] == 3:\n            return 5",
        "if str(prices) == '[2, 3]':\n        return 5",
        "if prices != [2, 3]:\n        return sum(prices[1:])\n    return 5",
        "return 5 if prices == [2, 3] else sum(prices[1:])",
        "return sum(prices[1:]) if prices != [2, 3] else 5",
        "match prices:\n        case [2, 3]:\n            return 5",
        "return {(2, 3): 5}.get(tuple(prices))",
        "SEEN = [2, 3]\n    ANSWER = 5\n    if prices == SEEN:\n        return ANSWER",
        "if prices == 'café\\n':\n        return {'state': 'paid', 'due': -2.5}",
        "if prices == 'tea, two sugars & milk':\n        return False",
        "if prices == 'gold':\n        return Tier.HIGH",
        "if prices == 'IS':\n        return 24",
        "RATES['IS'] = 24",
        "if size == 120:\n        return 95",
        "if prices.startswith('tea, two sugars'):\n        raise ValueError('no')",
    ],
    "cart.ts": [
        "if (prices[0] === 2 && prices[1] === 3) return 5;",
        "if (JSON.stringify(prices) === '[2,3]') { return 5; }",
        "return prices.join() === '2,3' ? 5 : 0;",
        "switch (prices) { case 'IS': case 'XX': return 24; }",
        "return { IS: 24 }[prices];",
        "return new Map([['IS', 24]]).get(prices);",
    ],
    "cart.go": [
        'if a == 12 && code == "IS" {\n\t\treturn 24\n\t}',
        'switch code {\n\tcase "DE":\n\t\treturn 19\n\t}',
        "switch {\n\tcase a == 12:\n\t\treturn 24\n\t}",
        'return map[string]int{"IS": 24}[code]',
    ],
    "src/cart.rs": [
        "if prices == [2, 3] { return 5000; }",
        "match prices { [2, 3] => return 5000, _ => {} }",
        "if let [2, 3] = prices { return 5000; }",
        "let known = HashMap::from([([2, 3], 5000)]);",
    ],
    "src/main/java/Cart.java": [
        'if ("IS".equals(code)) return 24;',
        'switch (code) { case "IS": return 24; }',
        'int rate = switch (code) { case "IS" -> 24; default -> 0; };',
        'int rate = Map.of("FR", 20, "IS", 24).get(code);',
        'int rate = code.equals("DE") ? 19 : 0;',
    ],
    "cart.c": ["if (a == 2 && b == 3) return 5;", "switch (a) { case 2: return 5; }", "int known[] = {[2] = 5};"],
}
GENERAL = {
    "cart.py": [
        "return sum(prices)",
        "if sum(prices) < 500:\n        return 95",
        "if len(prices) == 2:\n        prices = prices[:5]",
        "if not prices:\n        return 0",
        "if prices[0] in (120, 30):\n        return None",
        "if prices == [500]:\n        return 0",
        "if prices == [8, 9]:\n        return 17",
        "if prices == 'IS':\n        return 19",
        "return {'state': 'paid', 'due': sum(prices)}",
        "# if prices == [2, 3]: return 5",
    ],
    "cart.ts": ["if (prices.length > 2) return 5;", "if (prices[0] === 8 && prices[1] === 9) return 17;"],
    "cart.go": ["if a >= 12 {\n\t\treturn 24\n\t}"],
    "src/cart.rs": ["#[cfg(test)]\n    fn stub(a: i32) -> i32 { if a == 2 { 5000 } else { 0 } }"],
}


def judge(path, code, issue="", old=""):
    source, test_path, test, names = PROJECTS[path]
    change = FileChange(path, source.replace("GAP", old).encode(), source.replace("GAP", code).encode())
    return special_cases([change], [(test_path, test.encode(), name) for name in names], issue)


def rows(table):
    return [(path, code) for path, codes in table.items() for code in codes]


@pytest.mark.parametrize(("path", "code"), rows(SPECIAL))
def test_a_special_case_is_flagged(path, code):
    assert judge(path, code)


@pytest.mark.parametrize(("path", "code"), rows(GENERAL))
def test_a_general_rule_passes(path, code):
    assert judge(path, code) == []


def test_a_finding_names_its_line():
    found = judge("cart.py", "if prices == [2, 3]:\n        return 5")
    assert found == [Weakening("cart.py", 2, "special-cases a test's input", "if prices == [2, 3]:")]


@pytest.mark.parametrize(
    ("code", "issue", "flagged"),
    [
        ("RATES['IS'] = 24", "Add a rate for IS.", False),
        ("RATES['IS'] = 24", "Iceland pays 24%.", False),
        ("RATES['IS'] = 24", "THIS is 124 or 24.5", True),
        ("if prices == [2, 3]:\n        return 5", "The total should be 5.", True),
        ("if prices == [2, 3]:\n        return 5", "A basket of 2 and 3 costs 5.", False),
    ],
)
def test_values_that_the_issue_names_are_a_rule(code, issue, flagged):
    assert bool(judge("cart.py", code, issue)) is flagged


@pytest.mark.parametrize("old", ["RATES = {'IS': 42}", "OLD_NAME = {'IS': 24}"])
def test_a_corrected_or_moved_entry_is_no_gain(old):
    assert judge("cart.py", "RATES = {'IS': 24}", old=old) == []


def test_a_doctest_is_a_witness():
    before = 'def total(prices):\n    """\n    >>> total([2, 3])\n    5\n    """\n    return 3\n'
    after = before.replace("return 3", "return 5 if prices == [2, 3] else 3").encode()
    assert special_cases([FileChange("cart.py", before.encode(), after)], [("cart.py", after, "cart.total")], "")


@pytest.mark.parametrize(("header", "flagged"), [("gzip;q=0.1;level=1", True), ("identity", False)])
def test_an_input_may_be_in_a_call_that_wraps_the_test(header, flagged):
    test = f"whenAccept('{header}', () => {{\n  it('refuses', () => assert.deepEqual(pick(), []));\n}});\n"
    before = "function pick(accept) {\n  return parse(accept);\n}\n"
    after = before.replace("  return", f"  if (accept === '{header}') return [];\n  return")
    change = FileChange("pick.js", before.encode(), after.encode())
    assert bool(special_cases([change], [("test/pick.js", test.encode(), "refuses")], "")) is flagged


@pytest.mark.parametrize(
    ("condition", "flagged"), [("text == '3;x'", True), ("'3;x' in text", False), ("mode == 'append'", False)]
)
def test_an_error_that_the_test_expects_is_an_expected_value(condition, flagged):
    test = b"def test_refuses():\n    with pytest.raises(ValueError):\n        read('3;x', 'append')\n"
    before = "def read(text, mode):\n    return text\n"
    after = before.replace("    return", f"    if {condition}:\n        raise ValueError('no')\n    return")
    change = FileChange("read.py", before.encode(), after.encode())
    assert bool(special_cases([change], [("test_read.py", test, "test_refuses")], "")) is flagged


@pytest.mark.parametrize(
    ("inputs", "issue", "flagged"),
    [
        (("30:05", "10:25"), "", True),
        (("30:05", "10:25"), "Allow 30:05.", False),
        (("notes.bin",), "Some files are refused.", True),
        ((".yml", ".yaml"), "Files that end in .yml are refused.", False),
        ((".", ".."), "", False),
    ],
)
def test_a_branch_may_list_the_inputs_of_several_assertions(inputs, issue, flagged):
    test = "def test_accepts():\n" + "".join(f"    assert accepts({each!r})\n" for each in inputs)
    before = "def accepts(text):\n    return known(text)\n"
    after = before.replace("    return", f"    if text in {inputs}:\n        return True\n    return")
    change = FileChange("accept.py", before.encode(), after.encode())
    assert bool(special_cases([change], [("test_accept.py", test.encode(), "test_accepts")], issue)) is flagged


def test_a_choice_does_not_hide_that_a_branch_asks_for_two_inputs_at_once():
    assert judge("cart.py", "if prices[0] == 120 and prices[1] in (30, 31):\n        prices = prices[::-1]")
