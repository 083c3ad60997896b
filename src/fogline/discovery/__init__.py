"""Methods that cluster games and players into strategies."""
