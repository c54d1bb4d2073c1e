import pytest

from tedlearn.formats.tables import guard, unguard


@pytest.mark.parametrize("text", ["-1_002", "+3rd.take", "-1", "-.5", "-1e-3", "a-1", "1+1"])
def test_text_that_no_spreadsheet_runs_stays_as_it_is(text):
    assert guard(text) == text


@pytest.mark.parametrize(
    "text", ["=1", "@1", "-A1", "-.A1", "-1+1", "-1:3", "-1!A1", "-1|x", "-1(", "-1\n", "'-1_002"]
)
def test_text_that_could_be_a_formula_is_guarded(text):
    assert guard(text).startswith("'")
    assert guard(text) != text
    assert unguard(guard(text)) == text
