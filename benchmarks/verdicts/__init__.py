"""How often the verdict is right, on real bug fixes and on bad versions of them."""
