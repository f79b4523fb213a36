"""One module for each subcommand of ./dev, found by name.

A module has a docstring, whose first line is its summary, `add_arguments(parser)`, and
`run(args)`, which returns the exit status. One that hands the arguments that it does not know to
another program sets `PASSES_ON = True` and finds them in `args.passed_on`.
"""
