"""One offline HTML page about a run.

Alike rows of the log are merged into *questions*, and each question is tagged with its values of
the *facets* in data/report/facets.toml. Every figure is a sum over those tags and links to the
filter on the same tags, so a figure and the list behind it cannot disagree.
"""
