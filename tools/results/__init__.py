"""The tables that ./dev results writes into the docs. Each is a function of the built programs."""
