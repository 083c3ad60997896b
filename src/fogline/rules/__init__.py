"""The game's facts: its pieces, clock and eras."""
