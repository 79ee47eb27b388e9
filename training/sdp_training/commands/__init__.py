"""One module for each `sdp-train` command, with `add_arguments(parser)` and `run(arguments)`."""
