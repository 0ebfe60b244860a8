"""One file for each of the variants, or for a few that belong together."""
