import product
import pytest


@pytest.fixture(scope="module")
def chromium():
    from browser import Browser
    with Browser() as running:
        yield running


@pytest.fixture
def page(chromium):
    yield chromium
    assert chromium.problems() == []


@pytest.fixture
def show(page, tmp_path):
    def write_and_open(trace, *options, **window):
        product.ppaml_trace("html", trace, "-o", tmp_path / "run.html", *options)
        assert (tmp_path / "run.html").stat().st_size <= 10e6
        assert page.open(tmp_path / "run.html", **window)
        return trace
    return write_and_open
