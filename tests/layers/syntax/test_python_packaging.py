"""Imports follow the package mappings of manifests, and namespace packages across projects."""

import pytest

from tests.layers.semantics.repository import Repository

USES = (
    "from acme.pay.ledger import post\npost()",
    "from acme.pay import ledger\nledger.post()",
    "from acme import pay\npay.ledger.post()",
    "import acme.pay.ledger\nacme.pay.ledger.post()",
)
MANIFESTS = [
    ("pyproject.toml", '[tool.setuptools.package-dir]\n"acme.pay" = "code/pay"'),
    ("pyproject.toml", '[tool.setuptools]\npackage-dir = {acme = "./code/"}'),
    ("pyproject.toml", '[tool.hatch.build.targets.wheel.sources]\n"code" = "acme"'),
    ("pyproject.toml", '[tool.hatch.build.force-include]\n"code/pay" = "acme/pay"'),
    ("pyproject.toml", '[tool.poetry]\npackages = [{include="pay/**/*", from="code", to="acme"}]'),
    ("setup.cfg", "[options]\npackage_dir =\n    acme.pay = code/pay\n"),
    ("setup.py", "setup(package_dir={'acme.pay': 'code/pay'})"),
]


def called_from(path, texts):
    repository = Repository(texts)
    paths = {each.symbol_id: each.path for each in repository.symbols()}
    calls = (row for row in repository.relations() if row.kind == "calls" and row.path == path)
    return [paths.get(row.target_id, row.target_name) for row in calls]


@pytest.mark.parametrize("use", USES)
@pytest.mark.parametrize(("name", "manifest"), MANIFESTS)
def test_a_package_is_found_under_the_name_that_it_is_installed_as(name, manifest, use):
    texts = {
        f"lib/{name}": manifest,
        "lib/code/pay/__init__.py": "",
        "lib/code/pay/ledger.py": "def post(): ...",
        "app/main.py": use,
    }
    assert called_from("app/main.py", texts) == ["lib/code/pay/ledger.py"]


@pytest.mark.parametrize("use", [*USES, "from ..pay.ledger import post\npost()"])
@pytest.mark.parametrize("init", [None, "__path__ = pkgutil.extend_path(__path__, __name__)"])
def test_a_namespace_package_is_joined_over_projects(init, use):
    texts = {
        "pay/pyproject.toml": "",
        "pay/src/acme/pay/__init__.py": "",
        "pay/src/acme/pay/ledger.py": "def post(): ...",
        "till/setup.cfg": "[options.packages.find]\nwhere = python",
        "till/python/acme/till/main.py": use,
    }
    if init:
        texts |= {"pay/src/acme/__init__.py": init, "till/python/acme/__init__.py": init}
    assert called_from("till/python/acme/till/main.py", texts) == ["pay/src/acme/pay/ledger.py"]


def test_another_projects_loose_module_does_not_hide_a_library():
    texts = {
        "a/pyproject.toml": "",
        "a/redis.py": "def Redis(): ...",
        "b/main.py": "import redis\nredis.Redis()",
    }
    assert called_from("b/main.py", texts) == ["redis.Redis"]


@pytest.mark.parametrize(
    "manifest",
    ["[tool", "tool = 3", "[tool.poetry]\npackages = [1, {include = 2}]", "package_dir={x: [}"],
)
def test_a_malformed_manifest_declares_nothing(manifest):
    texts = dict.fromkeys(("pyproject.toml", "setup.cfg", "setup.py"), manifest)
    assert called_from("app.py", texts | {"app.py": USES[0]}) == ["acme.pay.ledger.post"]
