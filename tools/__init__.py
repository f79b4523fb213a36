"""The code behind ./dev, shared with the tests. docs/development.md is its manual."""
