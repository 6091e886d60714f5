"""Runs a check that we did not write, and says what each of its commands and each test did."""

from fixwright.verify.running.check import how_to_run, run_check, run_setup

__all__ = ["how_to_run", "run_check", "run_setup"]
