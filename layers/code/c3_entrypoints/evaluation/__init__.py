"""Works out the strings, lists and objects of registration code, without running it."""
