"""Seeded programs of valid PTX, aimed at the passes and their near misses. See docs/testing.md."""
