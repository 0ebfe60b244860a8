"""Discover what a target offers, run problems on it, and judge its answers."""
