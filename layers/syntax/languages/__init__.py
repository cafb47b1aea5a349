"""One folder for each language: its declaration and the handlers of its grammar."""
