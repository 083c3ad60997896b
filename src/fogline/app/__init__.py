"""The local app: its routes, what guards them, and the server that runs them."""
