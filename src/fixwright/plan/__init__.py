"""From an event to a Plan, or to the reason for skipping it."""
