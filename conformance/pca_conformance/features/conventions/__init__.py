"""One file for each of the conventions, or for a few that belong together."""
