"""From an event to a task, or to the reason for skipping it."""
