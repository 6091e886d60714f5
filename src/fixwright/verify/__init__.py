"""Running a check, and the verdict."""
