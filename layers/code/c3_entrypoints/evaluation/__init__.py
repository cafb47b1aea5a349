"""Works out the strings, lists and objects of registration code, without running it.

It shares the linker's facts, name look-up, class hierarchy and declared types, but not its
evaluator, which answers another question. The linker asks what an expression may be for any
caller: it joins the values of all branches, loop turns and calls, cuts each set to a dozen, and
remembers the answer for incremental work. A route needs the opposite: in
`for prefix, router in pairs`, each prefix must stay with its own router, and none may be dropped.
So a reading here has one value for each expression, and code is read once for each way that it
can go (choices.py). Giving the linker's values that context would make its answers unshareable,
and slow the linking of every call for the sake of the few that register something.
"""
