"""One file for each of the options, or for a few that belong together."""
