"""Checks what an answer says about the code against the index, with no model.

`reading` finds what the text mentions, and `statements` what it says of each, with the help of
`wording`, `ties` and `negation`. `checks` finds whether that holds in a `codebase`. Where it does
not, `excuses` asks whether it was claimed at all: `stance` reads that from the `context`, and
`faults` weighs it with the other `signs`. `auditor` joins them.
"""
