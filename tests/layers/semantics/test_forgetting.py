"""Workers run with the collector off, so what the linker forgets must be freed without it."""

import gc
import weakref

from tests.layers.semantics.repository import Repository

FILES = {
    "till.py": "class Till:\n    def ring_up(self): return self\n\nclass Fast(Till): ...\n",
    "day.py": "from till import Fast\n\ndef close():\n    Fast().ring_up().ring_up()\n",
}


def test_forgotten_files_are_freed_at_once_and_give_the_same_rows_again():
    repository = Repository(FILES)
    gc.disable()
    try:
        rows = repository.relations()
        files = [weakref.ref(repository.project.load(path)) for path in FILES]
        repository.project.forget()
        assert [file() for file in files] == [None, None]
    finally:
        gc.enable()
    assert repository.relations() == rows
