"""Checks what an answer says about the code against the index, with no model.

`reading` finds what the text mentions, and `statements` what it says of each, with the help of
`wording`, `ties` and `negation`. `checks` finds whether that holds in a `codebase`; where it does
not, `stance` and `ownership` ask whether it was meant as a fact about it. `auditor` joins them.
"""
