"""Finds the cause of a failure in a log of any size. It knows no tool: `ecosystems.logs` hands it their patterns."""
