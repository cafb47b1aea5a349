"""Questions across repositories: which one is meant, links between them, what git knows.

A warehouse's repositories are the `Company`, and each, at one snapshot, is a `Member` of it.
`dispatch.py` takes a question through this package:

1. `placing.py` finds its repository, by what it names (`names.py`) and by its words (`fit.py`).
2. A `Case` is the question put to that one repository, with the others in reach.
3. Its sub-intent picks a strategy: `crossing.py` follows links between services, and `impact.py`,
   `owners.py` and `changes.py` answer from the call graph, CODEOWNERS and commits.
"""
