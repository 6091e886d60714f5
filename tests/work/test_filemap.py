from hypothesis import given, settings
from hypothesis import strategies as st

from fixwright.work.briefing.filemap import file_map


def test_a_small_repository_is_named_in_full():
    paths = ["README.md", "cart.py", "src/shop/a.py", "src/shop/b.py", "my notes.txt"]
    assert file_map(paths) == "./: README.md cart.py 'my notes.txt'\nsrc/shop/: a.py b.py"


def test_an_empty_repository_has_no_map():
    assert file_map([]) == ""


def test_source_is_named_before_assets():
    paths = [f"assets/icon{n}.png" for n in range(500)] + [f"src/module{n}.py" for n in range(12)]
    text = file_map(paths, 200)
    assert "assets/ (500 files)" in text and "module11.py" in text and "icon" not in text


def test_a_crowded_folder_shows_its_source_and_counts_the_rest():
    text = file_map([*(f"{n}.png" for n in range(5_000)), "zebra.py"])
    assert "zebra.py" in text and "(+4989 files)" in text


def test_folders_that_only_lead_on_take_one_line():
    paths = [f"src/main/java/com/acme/Thing{n}.java" for n in range(300)]
    assert file_map(paths, 60) == "src/main/java/com/acme/ (300 files)"


def test_a_large_repository_is_folders_with_counts():
    text = file_map([f"pkg/area{n % 50}/part{n % 2_000}/module{n}.py" for n in range(100_000)])
    assert len(text) <= 2_000 and "(2000 files)" in text


def test_a_name_cannot_start_a_line_of_its_own():
    assert "\n" not in file_map(["a\nb.py"])


NAMES = st.sampled_from(["src", "a", "tests", "x.py", "y.png", ".hidden", "long" * 20, "a b", *"0123456789bcdefg"])


@settings(derandomize=True, deadline=None, database=None)
@given(st.sets(st.lists(NAMES, min_size=1, max_size=5).map("/".join), max_size=80), st.integers(0, 600))
def test_the_limit_holds(paths, limit):
    assert len(file_map(sorted(paths), limit)) <= limit
