"""The only code that knows the replay format."""
