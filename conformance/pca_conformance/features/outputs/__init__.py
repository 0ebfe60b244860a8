"""One file for each of the outputs, or for a few that belong together."""
