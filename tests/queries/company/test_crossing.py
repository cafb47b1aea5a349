import pytest

from tests.queries.company.conftest import FIXTURES


def cited(reply, part):
    return {(item.repo, item.path) for item in reply.evidence if item.part == part}


@pytest.mark.parametrize(
    ("question", "repo", "callers"),
    [
        ("who calls Charge?", None, {"orders", "stock", "web"}),
        ("who calls Charge?", "billing", {"orders", "stock", "web"}),
        ("кто вызывает PaymentService.Charge?", None, {"orders", "stock", "web"}),
        ("who calls DELETE /api/orders/7", None, {"billing", "money", "stock", "web"}),
        ("who calls latest_order?", "orders", {"money", "web"}),
        ("where is round_price used?", "money", {"orders"}),
        ("who publishes to order_placed?", None, {"orders"}),
        ("who calls the billing service?", None, {"orders", "stock", "web"}),
    ],
)
def test_usages_cross_links(ask, question, repo, callers):
    reply = ask(question, repo=repo)
    assert (reply.sub_intent, reply.verdict) == ("FIND_USAGES", "sufficient")
    assert {repo for repo, _ in cited(reply, "usage")} == callers
    for item in reply.evidence:
        lines = (FIXTURES / item.repo / item.path).read_text("utf-8").split("\n")
        assert item.text == "\n".join(lines[item.start_line - 1 : item.end_line])


def test_a_topic_leads_to_each_consumer(ask):
    reply = ask("who consumes the order_placed topic?")
    assert {repo for repo, _ in cited(reply, "definition")} == {"billing", "stock"}


def test_a_flow_goes_on_in_the_next_service_and_the_one_after(ask):
    reply = ask("trace the flow of POST /api/orders")
    assert ("billing", "stock.go") in cited(reply, "hop")
    assert {"billing", "stock"} <= {repo for repo, _ in cited(reply, "callee")}


def test_a_flow_reaches_an_end_in_another_repository(ask):
    reply = ask("trace the flow from create_order to writeLedger", repo="orders")
    hops = [item.detail.rpartition(".")[2] for item in reply.evidence if item.part == "hop"]
    assert (reply.verdict, hops) == ("sufficient", ["take", "Charge", "writeLedger"])


def test_impact_lists_callers_entrypoints_services_and_tests(ask):
    reply = ask("what breaks if I change writeLedger?")
    assert (reply.sub_intent, reply.verdict) == ("FIND_IMPACT", "sufficient")
    assert {("billing", "main.go"), ("orders", "app/payments.py")} <= cited(reply, "usage")
    assert "POST /api/orders" in {
        item.title for item in reply.evidence if item.part == "entrypoint"
    }
    assert cited(reply, "test") == {("orders", "tests/test_api.py")}
    assert "Services: `billing`, `orders`" in reply.answer


def test_impact_is_refused_for_what_is_absent_or_unused(ask):
    assert ask("what breaks if I change launch_rocket?").verdict == "insufficient"
    assert ask("what breaks if I change charge_once?").verdict == "insufficient"


def test_documents_and_libraries_are_found_from_the_other_side(ask):
    documented = ask("where are the docs for round_price?", repo="money")
    assert (documented.verdict, cited(documented, "doc")) == (
        "sufficient",
        {("handbook", "pricing.md")},
    )
    explained = ask("explain round_price", repo="orders")
    assert cited(explained, "definition") == {("money", "src/acme_money/__init__.py")}
