"""The rules for how the C files depend on each other. docs/development.md lists them."""
