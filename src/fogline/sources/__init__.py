"""Files and simulations, turned into the tables."""
