"""What the commands advise when a user would otherwise be misled."""

import json

import pytest
from product import ppaml_trace
from test_diff import write_runs


@pytest.mark.parametrize("before, after, verdict, advised", [
    ([1000, 2000, 4000], [2000, 4000, 8000], "same", True),
    ([2000, 4000, 8000], [1000, 2000, 4000], "same", True),
    ([1000, 1010, 990], [1020, 1000, 995], "same", False),
    ([1000, 1010, 990], [2000, 2020, 1980], "worse", False)])
def test_diff_says_when_noise_hides_a_large_change(tmp_path, before, after, verdict, advised):
    sides = [write_runs(tmp_path / name, {"solve": [1000 * total for total in totals]})
             for name, totals in [("before", before), ("after", after)]]
    answer = json.loads(ppaml_trace("diff", *sides, "--format", "json").stdout)
    assert [row["verdict"] for row in answer["rows"]] == [verdict]
    assert ("'solve' is `same` only in that" in json.dumps(answer["notes"])) == advised


@pytest.mark.parametrize("command", ["html", "export --to csv"])
def test_an_output_file_without_its_option(command):
    assert "-o FILE" in ppaml_trace(*command.split(), "trace", "out", status=2).stderr
