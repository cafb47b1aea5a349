"""Checks what an answer says about the code against the index, with no model.

`reading` finds what the text mentions, `statements` what it says of each, `checks` whether that
holds in a `codebase`, and `stance` whether the author meant it as a fact. `auditor` joins them.
"""
