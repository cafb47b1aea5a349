"""What opora.toml makes of the places that it names."""

import pytest

from opora.flows.settings import load_settings


@pytest.mark.parametrize(
    ("source", "is_url"),
    [
        ("https://git.example.com/shop.git", True),
        ("git@git.example.com:team/shop.git", True),
        ("git.example.com:team/shop.git", True),
        ("checkouts/shop", False),
    ],
)
def test_a_source_is_a_url_or_lies_beside_the_settings(tmp_path, source, is_url):
    file = tmp_path / "opora.toml"
    file.write_text(f'[[repositories]]\nsource = "{source}"\n')
    (repository,) = load_settings(file).repositories
    assert repository.source == (source if is_url else str(tmp_path.resolve() / source))
