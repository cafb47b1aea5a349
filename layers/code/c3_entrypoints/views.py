"""Which HTTP methods a class-based view serves, and with which of its own."""

from opora.layers.code.c3_entrypoints.evaluation import attributes
from opora.layers.code.c3_entrypoints.evaluation.values import Items
from opora.layers.code.c3_entrypoints.site import Site
from opora.layers.semantics.definitions import Definition
from opora.layers.semantics.hierarchy import lineage, member
from opora.layers.semantics.memo import remembered
from opora.layers.semantics.names import bindings_of
from opora.layers.semantics.project import Project
from opora.layers.semantics.values import External
from opora.layers.syntax.expressions import Text

HTTP_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE")
# An HTTP method, or None for any, and the method of the class that serves it.
Served = tuple[str | None, str | None]

# What the ready-made views of Django and its REST framework bring, by the words of their names.
_INHERITED = {
    "django": {
        "GET": "Template List Detail Archive Redirect Form Create Update Delete Login Password",
        "POST": "Form Create Update Delete Login Logout Password",
    },
    "rest_framework": {
        "GET": "List Retrieve",
        "POST": "Create",
        "PUT": "Update",
        "PATCH": "Update",
        "DELETE": "Destroy",
    },
}


def served_methods(site: Site, cls: Definition) -> list[Served]:
    """Empty if the class does not say."""
    found = _defined_methods(site.reading.project, cls)
    listed = attributes.attribute(site.reading, cls, "methods")
    if type(listed) is Items and isinstance(one := site.one_of(listed, "methods"), str):
        return [(one.upper(), one.lower() if one.upper() in found else None)]
    allowed = attributes.attribute(site.reading, cls, "http_method_names")
    if type(allowed) is Items and all(type(each.value) is Text for each in allowed.entries):
        names = [each.value.value for each in allowed.entries if type(each.value) is Text]
        found = [method for method in found if method.lower() in names]
    return [(method, method.lower()) for method in found]


@remembered
def _defined_methods(project: Project, cls: Definition) -> list[str]:
    outside = [each.name for each in lineage(project, cls) if type(each) is External]
    return [
        method
        for method in HTTP_METHODS
        if _defines(project, cls, method) or any(_brings(base, method) for base in outside)
    ]


def _defines(project: Project, cls: Definition, method: str) -> bool:
    # Every view inherits these two, and nobody counts them among its routes.
    if method in ("HEAD", "OPTIONS"):
        return bool(bindings_of(project, cls, method.lower()))
    return bool(member(project, cls, method.lower()))


def _brings(base: str, method: str) -> bool:
    package, name = base.partition(".")[0], base.rpartition(".")[2]
    words = _INHERITED.get(package, {}).get(method, "").split()
    return name.endswith("View") and any(word in name for word in words)
