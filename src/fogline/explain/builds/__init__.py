"""Build orders: of one player, typical of a group, as text and SALT, and set against each other."""
