"""One module for each command. Each has `add_arguments(parser)` and `run(args, settings)`.

The modules named `*_options` hold the flags that several commands share.
"""
