"""The model's tools, and the dispatcher that runs and records every call."""
