"""Languages: each is a declaration, which one shared walker reads to give a file's facts."""
