"""Rounds of editing and checking."""
