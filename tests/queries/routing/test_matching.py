import re

from hypothesis import example, given
from hypothesis import strategies as st

from opora.queries.text.cues import Cue, Step
from opora.queries.text.matching import CueMatcher

kinds = st.tuples(st.sampled_from("abc"), st.booleans(), st.booleans())
required = kinds.map(lambda kind: Step((kind[0],), negated=kind[1], captured=True))
optional = kinds.map(lambda kind: Step((kind[0],), negated=kind[1], optional=True, repeats=kind[2]))
patterns = st.builds(
    lambda first, middle, last: (first, *middle, last),
    required,
    st.lists(required | optional, max_size=4),
    required,
)


def as_regex(steps):
    def one(step):
        count = "*" if step.repeats else "?" if step.optional else ""
        return f"[{'^' * step.negated}{step.marks[0]}]{count}"

    return "".join(map(one, steps))


def match(patterns, text):
    cues = [Cue(str(number), 1, "", steps) for number, steps in enumerate(patterns)]
    return CueMatcher(cues).match(tuple(map(frozenset, text)))


@given(st.lists(patterns, min_size=1, max_size=4), st.text("abc", max_size=10))
@example([(Step(("a",)), Step(("b",), optional=True), Step(("c",)))], "ac")
def test_cues_match_as_regular_expressions_do(patterns, text):
    matches = match(patterns, text)
    found = [matches.holds(str(number)) for number in range(len(patterns))]
    assert found == [bool(re.search(as_regex(steps), text)) for steps in patterns]


@given(patterns, st.text("abc", max_size=10))
def test_captures_include_the_last_word_of_every_match(steps, text):
    ends = {end for end in range(len(text)) if re.search(f"{as_regex(steps)}$", text[: end + 1])}
    captured = set(match([steps], text).captured("0"))
    assert ends <= captured <= set(range(max(ends, default=-1) + 1))


def test_capture_is_found_across_a_gap():
    gap = Step((), negated=True, optional=True, repeats=True)
    steps = (Step(("a",), captured=True), gap, Step(("c",)))
    assert match([steps], "babbbc").captured("0") == (1,)
