"""What sets a strategy apart, in figures and in words."""
