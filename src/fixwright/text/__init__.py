"""Reading other people's text, and writing it so that it stays text."""
