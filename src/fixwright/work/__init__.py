"""From a Plan to a Result: the model edits, and the checks judge."""
