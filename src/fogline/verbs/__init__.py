"""The library's entry points, one for each command."""
