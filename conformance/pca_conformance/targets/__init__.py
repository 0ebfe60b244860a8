"""What the user named: built-in libraries, the configuration and its tables."""
