"""One game in the words of a coach: what was played, where it turned and what was missed."""
