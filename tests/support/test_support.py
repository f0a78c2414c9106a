"""A test that hangs fails, and the tests after it still run."""

import pytest

import product

HANGING = """
import subprocess, pytest

@pytest.mark.deadline(0.2)
def test_hangs():
    with subprocess.Popen(["sh", "-c", "sleep 1000; true"], stdout=subprocess.PIPE) as child:
        child.stdout.readline()

def test_next():
    pass
"""


def test_a_blocked_read_ends_at_the_deadline(tmp_path):
    (tmp_path / "test_hanging.py").write_text(HANGING)
    said = product.run("sh", product.SOURCE / "tests/support/run-pytest.sh", "test_hanging.py",
                       cwd=tmp_path, status=1).stdout
    assert "deadline of 0.2 s" in said and "1 failed, 1 passed" in said


def test_a_wait_gives_the_first_true_answer_or_fails():
    assert product.wait_until(iter([None, 0, 7]).__next__, "a number") == 7
    with pytest.raises(TimeoutError, match="for the impossible"):
        product.wait_until(lambda: False, "the impossible", seconds=0.05)


def test_no_full_volume_is_hidden_from_the_full_run():
    """`make check-full` looks for the calls in the test files, and not in their helpers."""
    helpers = [file for file in (product.SOURCE / "tests").rglob("*.py")
               if not file.name.startswith("test_")]
    assert [file.name for file in helpers if "volume(" in file.read_text()] == ["product.py"]
