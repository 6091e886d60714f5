import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fixwright.sandbox.environment import without_password
from fixwright.sandbox.process import Output


@settings(derandomize=True, deadline=None, database=None, max_examples=50)
@given(st.lists(st.integers(0, 9000), max_size=6))
def test_output_does_not_depend_on_how_it_arrives(sizes):
    chunks = [bytes([97 + index]) * size for index, size in enumerate(sizes)]
    whole, output = b"".join(chunks).decode(), Output()
    for chunk in chunks:
        output.add(chunk)
    gap = f"\n[... {len(whole) - 16000:,} bytes left out ...]\n"
    assert output.text() == (whole if len(whole) <= 16000 else whole[:8000] + gap + whole[-8000:])


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("http://me:p@s/s,w@proxy:3128", "http://proxy:3128"),
        ("me:secret@proxy:3128", "proxy:3128"),
        ("https://token@a/x https://me:secret@b/y", "https://a/x https://b/y"),
        ("https://me:secret@a,https://token@b|direct", "https://a,https://b|direct"),
        ("localhost,.example.com", "localhost,.example.com"),
    ],
)
def test_addresses_lose_their_passwords(address, shown):
    assert without_password(address) == shown
