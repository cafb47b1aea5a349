"""One reader for each document format. Each turns a file into an Outline."""
