"""How frameworks register routes, commands and tasks: the makings of C3."""
