"""JavaScript and TypeScript, whose grammars differ only in the types."""
