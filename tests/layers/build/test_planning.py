from hypothesis import given
from hypothesis import strategies as st

from opora.layers.build.manifest import FileState, Shard
from opora.layers.build.planning import SHARD_BYTES, plan_shards
from opora.layers.sources.scan import Entry

trees = st.dictionaries(st.text("ab/я", min_size=1, max_size=4), st.integers(0, SHARD_BYTES))


def entries(tree):
    return [Entry(path, size, str(size), None) for path, size in tree.items()]


def built(plans):
    return [
        Shard(
            plan.before.first_path,
            {e.path: FileState(e.stamp, "", None) for e in plan.entries},
            "x",
        )
        for plan in plans
    ]


@given(trees, trees)
def test_every_file_old_or_new_is_in_exactly_one_shard(old, new):
    plans = plan_shards(entries(new), built(plan_shards(entries(old), ())))
    assert [entry.path for plan in plans for entry in plan.entries] == sorted(new)
    assert [path for plan in plans for path in plan.before.files] == sorted(old)


@given(trees)
def test_an_unchanged_tree_needs_no_work(tree):
    plans = plan_shards(entries(tree), built(plan_shards(entries(tree), ())))
    assert all(plan.is_unchanged for plan in plans)
