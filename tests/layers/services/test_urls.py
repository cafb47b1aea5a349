import pytest
from hypothesis import given
from hypothesis import strategies as st

from opora.layers.services.layout import Layout
from opora.layers.services.urls import PUBLIC, parse_url, route_path
from tests.support import write_files

PIECES = ["http://", "//", "/", "…", "a", ".", ":", "80", "?", "{", "}", "${x}", "@", "[", " ", "é"]


@pytest.mark.parametrize(
    ("url", "host"),
    [
        ("http://user:word@orders:80/a", "orders"),
        ("http://orders.shop.svc.cluster.local/a", "orders"),
        ("http://127.0.0.1:8000/a", "localhost"),
        ("http://[::1]:8000/a", "localhost"),
        ("http://…:8000/a", "…"),
        ("https://….example.com/a", PUBLIC),
        ("//cdn.example.com/a", PUBLIC),
        ("/a", ""),
    ],
)
def test_a_host_is_a_name_of_ours_or_public_or_unknown(url, host):
    assert parse_url(url).host == host


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_text_gives_a_tidy_path_or_none(text):
    for path in filter(None, [getattr(parse_url(text), "path", None), route_path(text)]):
        assert path.removeprefix("…").startswith("/")
        assert "//" not in path
        assert "…" not in path[1:]


def test_a_service_is_the_nearest_folder_with_a_manifest():
    layout = Layout("shop", ["go.mod", "cart/src/Dockerfile", "services/mail/app.py"])
    paths = ["main.go", "cart/tests/a.cs", "services/mail/x/y.py"]
    assert list(map(layout.service_of, paths)) == ["shop", "cart", "mail"]


def test_a_stub_that_an_inner_function_assigns_is_followed(opora, tmp_path):
    client = """
        package main

        import pb "example.com/shop/proto"

        func Pay() {
            var stub pb.PaymentServiceClient
            connect := func() { log(1); log(2); log(3); stub = pb.NewPaymentServiceClient(dial()) }
            connect()
            stub.Charge(nil)
        }
    """
    opora("index", write_files(tmp_path / "client", {"main.go": client}))
    assert opora.column("SELECT status FROM files") == ["indexed"]
    assert opora.column("SELECT name FROM service_endpoints WHERE kind = 'grpc'") == [
        "PaymentService/Charge"
    ]
