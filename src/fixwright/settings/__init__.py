"""The settings: declared once, and read from inputs, flags and the config file."""
