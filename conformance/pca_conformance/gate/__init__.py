"""The gate: run a plan on a target, and report."""
