def test_health(client):
    assert client.get("/health").json == {"status": "ok"}


def test_search_by_author(client):
    response = client.get("/api/books?q=Gogol")
    assert [book["title"] for book in response.json] == ["Dead Souls"]


def test_unknown_book_is_404(client):
    assert client.get("/api/books/9780000000019").status_code == 404


def test_buying_a_book(client, book):
    body = {"email": "reader@example.com", "isbn": book.isbn, "card": "visa"}
    assert client.post("/api/orders", json=body).status_code == 201


def test_shipped_order_cannot_be_cancelled(client, shop, book):
    order = shop.place_order("reader@example.com", book.isbn, 1, "visa")
    shop.orders.set_status(order.id, "shipped")
    assert client.delete(f"/api/orders/{order.id}").status_code == 400
