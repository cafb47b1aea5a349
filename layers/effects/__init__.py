"""What code does to the world outside it: the makings of C6."""
