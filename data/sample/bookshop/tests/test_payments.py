from unittest.mock import Mock, patch

import requests
from bookshop.payments import PaymentGateway


def test_charge_is_retried_with_the_same_idempotency_key(settings):
    succeeded = Mock(json=lambda: {"status": "succeeded", "id": "p1"})
    with patch("requests.post", side_effect=[requests.Timeout(), succeeded]) as post:
        assert PaymentGateway(settings).charge("visa", 100) == "p1"
    first, second = post.call_args_list
    assert first.kwargs["headers"] == second.kwargs["headers"]
