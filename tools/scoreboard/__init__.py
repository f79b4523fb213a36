"""The reports of ./dev score."""
