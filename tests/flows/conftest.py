import pytest

from tests.support import Opora, write_files

FUNCTIONS = "SELECT name FROM c1_symbol_catalog WHERE kind = 'function' ORDER BY name"
SHOP = {
    "shop/__init__.py": "",
    "shop/prices.py": '''
        def discount(total):
            """Take a tenth off."""
            return total * 0.9
    ''',
    "shop/cart.py": """
        from shop.prices import discount

        def checkout(total):
            return discount(total)
    """,
    "tests/test_cart.py": """
        from shop.cart import checkout

        def test_checkout():
            assert checkout(10) == 9
    """,
    "README.md": "# Shop\n\nCall `shop.cart.checkout` to pay.\n",
}


@pytest.fixture
def shop(tmp_path):
    """A folder with a very small project."""
    return write_files(tmp_path / "shop", SHOP)


@pytest.fixture(scope="session")
def shop_warehouse(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    opora = Opora(folder / "opora.duckdb")
    opora("index", write_files(folder / "shop", SHOP))
    return opora


@pytest.fixture
def indexed(opora, shop, shop_warehouse):
    """As after `opora index shop`. Copying takes a hundredth of the time."""
    shop_warehouse.copy_to(opora.db)
    return opora
