from textwrap import dedent

from opora.layers.code.c4_execution_paths.layer import MAX_CALLS, MAX_PATHS, trace_paths
from tests.layers.code.entrypoints.marked import code_tables

APP = "import flask, flask.views, os\napp = flask.Flask('shop')\n"


def paths(source, **others):
    """Each path as `route: symbol > symbol > effect`, in the table's order."""
    tables, names = code_tables({"app.py": APP + dedent(source)} | others)
    entrypoints = tables["c3_entrypoints"].select("entrypoint_id", "method", "route").rows()
    titles = {key: f"{method or ''} {route}".strip() for key, method, route in entrypoints}
    found = []
    for steps in trace_paths(tables).partition_by("path_id"):
        assert steps["step"].to_list() == list(range(len(steps)))
        *before, effect = steps["effect"]
        assert not any(before)
        hops = [*(names[each] for each in steps["symbol_id"]), effect]
        found.append(f"{titles[steps['entrypoint_id'][0]]}: {' > '.join(hops)}")
    return found


def test_the_shortest_way_to_each_effect_with_writes_first():
    assert paths("""
        class Store:
            def __init__(self):
                self.db = connect(os.environ["DATABASE_URL"])
            def add(self):
                self.db.execute("INSERT INTO orders VALUES (1)")
        def place():
            Store().add()
        @app.post("/orders")
        def create():
            place()
            Store()
    """) == [
        "POST /orders: create > place > add > sql_table write: orders",
        "POST /orders: create > __init__ > reads_env: DATABASE_URL",
    ]


def test_a_cycle_is_entered_once():
    assert paths("""
        def ping(): pong()
        def pong():
            ping()
            open("log", "a")
        @app.get("/")
        def home(): ping()
    """) == ["GET /: home > ping > pong > file_io write: log"]


def test_paths_are_bounded_in_length_and_number():
    chain = [f"def f{n}():\n    db.execute('DELETE FROM t{n}')\n    f{n + 1}()" for n in range(20)]
    assert len(paths("@app.get('/')\n" + "\n".join(chain))) == MAX_CALLS + 1
    wide = "".join(f"    open('{n}')\n" for n in range(40))
    assert len(paths("@app.get('/')\ndef home():\n" + wide)) == MAX_PATHS


def test_a_class_based_view_is_followed_through_the_method_of_each_request():
    assert paths("""
        class Page(flask.views.MethodView):
            def get(self): self.load()
            def load(self): open("default.html")
        class Cart(Page):
            def load(self): open("cart.html")
            def post(self): open("cart.log", "a")
        class Other(Page):
            def load(self): open("other.html")
        app.add_url_rule("/cart", view_func=Cart.as_view("cart"))
    """) == [
        "GET /cart: Cart > get > load > file_io read: cart.html",
        "POST /cart: Cart > post > file_io write: cart.log",
    ]


def test_an_only_implementation_is_followed_but_not_one_in_a_test():
    fake = "from app import Mail\nclass Fake(Mail):\n    def send(self): open('fake', 'w')"
    source = """
        class Mail:
            def send(self): raise NotImplementedError
        class Spool(Mail):
            def send(self): open("spool", "w")
        @app.post("/mail")
        def mail(mailer: Mail): mailer.send()
    """
    assert paths(source, **{"tests/test_mail.py": fake}) == [
        "POST /mail: mail > send > file_io write: spool"
    ]


def test_a_main_block_has_only_its_own_calls():
    assert paths("""
        open("on_import")
        if __name__ == "__main__":
            open("on_run")
    """) == ["python app.py: app > file_io read: on_run"]


def test_routine_errors_count_only_near_the_handler():
    assert paths("""
        def deep(): raise TypeError
        def check():
            deep()
            raise ValueError
        @app.get("/")
        def home(): check()
    """) == ["GET /: home > check > raises: ValueError"]
