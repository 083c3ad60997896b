"""Numbers that describe games, derived from the tables alone."""
