"""How D6 finds what a mention names, and decides that it is gone."""
