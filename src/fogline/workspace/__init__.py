"""The folder that holds the stored games and the results."""
