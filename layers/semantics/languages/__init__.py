"""Linking rules that only some languages have. A `Language` switches each on."""
