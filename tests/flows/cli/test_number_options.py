import pytest

HUGE = "9" * 20


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["serve", "--port", "70000"], "is over 65,535"),
        (["serve", "--port", "0"], "from 1 up"),
        (["report", "--out", "report.html", "--sample", HUGE], "is over"),
        (["diff", "a", "b", "--examples", HUGE], "is over"),
        (["index", ".", "--workers", "two"], "from 1 up"),
    ],
)
def test_a_number_out_of_range_is_wrong_usage(opora, arguments, message):
    assert message in opora(*arguments, exit_code=2).err
