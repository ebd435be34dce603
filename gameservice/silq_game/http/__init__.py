"""The game service's ports, and the HTTP server that other parts of the project share."""
