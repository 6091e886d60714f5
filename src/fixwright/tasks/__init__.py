"""What a run can be asked to do."""
