"""The qualified names and ids of a file's definitions."""

from opora.layers.core.ids import symbol_id
from opora.layers.syntax.facts import FileFacts, Variable
from opora.layers.syntax.registry import languages


def symbol_names(repo: str, path: str, facts: FileFacts) -> "SymbolNames":
    """Kept with the facts, since C0, C1 and the linker all ask."""
    known: dict[tuple[str, str], SymbolNames] = vars(facts).setdefault("names", {})
    if (repo, path) not in known:
        known[repo, path] = SymbolNames(repo, path, facts)
    return known[repo, path]


class SymbolNames:
    """By position in the file's scopes. An anonymous scope has those of the scope around it."""

    def __init__(self, repo: str, path: str, facts: FileFacts) -> None:
        self._repo, self._path, self._scopes = repo, path, facts.summaries
        self._key = str.lower if languages()[facts.language].ignores_case else str
        self.qualified = [languages()[facts.language].module_name(path) or repo]
        self._ordinals = [0]
        self._seen: dict[str, int] = {}
        for scope in facts.summaries[1:]:
            parent = scope.parent or 0
            name, ordinal = self.qualified[parent], self._ordinals[parent]
            if "anonymous" not in scope.traits:
                name = ".".join(filter(None, (name, scope.owner, scope.name)))
                ordinal = self._seen.get(name, 0)
                self._seen[name] = ordinal + 1
            self.qualified.append(name)
            self._ordinals.append(ordinal)
        self._ids = [""] * len(self.qualified)

    def scope_id(self, position: int) -> str:
        if not self._ids[position]:
            name, ordinal = self.qualified[position], self._ordinals[position]
            self._ids[position] = symbol_id(self._repo, self._path, name, ordinal)
        return self._ids[position]

    def variables(self, position: int) -> dict[str, Variable]:
        """A scope's variables by their bound names. The first assignment is the definition."""
        first: dict[str, Variable] = {}
        for variable in self._scopes[position].variables:
            if f"{self.qualified[position]}.{variable.name}" not in self._seen:
                first.setdefault(self._key(variable.name), variable)
        return first

    def variable_id(self, position: int, variable: Variable) -> str:
        name = f"{self.qualified[position]}.{variable.name}"
        return symbol_id(self._repo, self._path, name, self._ordinals[position])
