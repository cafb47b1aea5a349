"""A line that ends in `links: REPO NAME, ...` has exactly those links; no other line has any."""

import re
import shutil

from tests.queries.company.conftest import FIXTURES
from tests.support import write_files

LINKS = "SELECT repo || '/' || path, line, target_repo || ' ' || name FROM service_links"


def marked_links():
    for file in sorted(path for path in FIXTURES.rglob("*") if path.is_file()):
        for number, line in enumerate(file.read_text("utf-8").splitlines(), 1):
            if (marker := re.search(r"links: (.*)", line)) and marker[1] != "nothing":
                path = file.relative_to(FIXTURES).as_posix()
                yield from ((path, number, link) for link in marker[1].split(", "))


def test_the_links_are_those_that_are_marked(company):
    found, marked = set(company.rows(LINKS)), set(marked_links())
    assert (sorted(found - marked), sorted(marked - found)) == ([], [])


def test_a_link_leads_to_the_line_that_serves_it(company):
    rows = company.rows(
        "SELECT DISTINCT name, target_repo, target_path, target_line FROM service_links"
    )
    served = {
        (name, repo): (FIXTURES / repo / path).read_text("utf-8").splitlines()[line - 1].strip()
        for name, repo, path, line in rows
    }
    assert served["POST /api/orders", "orders"] == '@app.post("/api/orders")'
    assert served["PaymentService/Charge", "billing"].startswith("func (s *server) Charge(")
    assert served["order_placed", "stock"].startswith("@KafkaListener")
    assert served["audit/order.paid", "web"].startswith('channel.consume("trail"')


def test_links_follow_a_reindex_or_a_removal_of_either_side(opora, company, tmp_path):
    company.copy_to(opora.db)
    callers = (
        "SELECT DISTINCT repo FROM service_links WHERE name = 'GET /api/orders/latest' ORDER BY 1"
    )
    assert opora.column(callers) == ["money", "web"]
    opora("remove", "web")
    assert opora.column(callers) == ["money"]

    orders = shutil.copytree(FIXTURES / "orders", tmp_path / "orders")
    api = (orders / "app/api.py").read_text("utf-8")
    opora("index", write_files(orders, {"app/api.py": api.replace("/api/orders/", "/api/carts/")}))
    assert opora.column(callers) == []
    assert "`web`" not in opora("ask", "who calls create_order?").out


def test_a_repository_of_documents_links_to_the_code_of_the_others(company):
    assert company.rows(
        "SELECT repo, name, target_repo, target_path FROM doc_links ORDER BY 2"
    ) == [
        ("handbook", "POST /api/orders", "orders", "app/api.py"),
        ("handbook", "app/events.py", "orders", "app/events.py"),
        ("handbook", "round_price", "money", "src/acme_money/__init__.py"),
    ]
