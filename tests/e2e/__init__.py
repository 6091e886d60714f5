"""The real `action.yml`, run as a workflow runner would run it, against the stand-ins."""
