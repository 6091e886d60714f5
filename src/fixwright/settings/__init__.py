"""Reading the settings from inputs, flags and the config file."""
