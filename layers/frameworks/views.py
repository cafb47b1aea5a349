"""Which HTTP methods a class-based view serves, and with which of its own."""

from opora.layers.frameworks.evaluation import attributes
from opora.layers.frameworks.evaluation.values import Items
from opora.layers.frameworks.site import Site
from opora.layers.linking.definitions import Definition
from opora.layers.linking.hierarchy import lineage, member
from opora.layers.linking.values import External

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
    """Each HTTP method with the name of the class's method for it. Empty if the class says none."""
    project = site.reading.project
    listed = attributes.attribute(site.reading, cls, "methods")
    if type(listed) is Items and isinstance(one := site.one_of(listed, "methods"), str):
        return [(one.upper(), one.lower() if member(project, cls, one.lower()) else None)]
    outside = [each.name for each in lineage(project, cls) if type(each) is External]
    return [
        (method, method.lower())
        for method in HTTP_METHODS
        if _defines(site, cls, method) or any(_brings(base, method) for base in outside)
    ]


def _defines(site: Site, cls: Definition, method: str) -> bool:
    found = member(site.reading.project, cls, method.lower())
    # Every view inherits `options`, and nobody counts it among the view's routes.
    return bool(found) and (method != "OPTIONS" or method.lower() in cls.scope.bindings)


def _brings(base: str, method: str) -> bool:
    package, name = base.partition(".")[0], base.rpartition(".")[2]
    words = _INHERITED.get(package, {}).get(method, "").split()
    return name.endswith("View") and any(word in name for word in words)
