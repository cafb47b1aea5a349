"""Sources, languages, the fourteen layers, the search index and the warehouse."""
