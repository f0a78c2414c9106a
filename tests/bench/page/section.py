"""`ppaml-trace html` beside `report`: time, memory, the page's size and the time to draw it."""

import shutil
import statistics
import sys

import harness
import product

WORKLOAD = product.BUILD / "tests/html/workload"
LARGE = "33 million transitions"
TRACES = {
    LARGE: ("tree", 16_500_000),
    "10,000 threads": ("many-threads", 10_000),
    "Recursion 100,000 deep": ("deep", 100_000),
    "20,000 phases": ("many-phases", 20_000),
}


def measure_writing(page, case, size):
    trace = page.with_suffix("")
    product.run(WORKLOAD, case, trace, size)
    medians = harness.interleave({
        "report": lambda: harness.measure(product.PPAML_TRACE, "report", trace),
        "html": lambda: harness.measure(product.PPAML_TRACE, "html", trace, "-o", page),
    }, rounds=min(harness.ROUNDS, 5))
    shutil.rmtree(trace)
    return {"ms": 1000 * medians["html"]["seconds"],
            "ratio": medians["html"]["seconds"] / medians["report"]["seconds"],
            "peak_mib": medians["html"]["peak_mib"], "page_mb": page.stat().st_size / 1e6}


def measure_drawing(pages):
    """Milliseconds from asking for each page to its first paint; None without a browser."""
    if not shutil.which("chromedriver"):
        return dict.fromkeys(pages)
    sys.path.insert(0, str(product.SOURCE / "tests/html"))
    import browser
    with browser.Browser() as chromium:
        return {name: 1000 * statistics.median(chromium.open(page) for _ in range(3))
                for name, page in pages.items()}


def main():
    with harness.scratch() as folder:
        pages = {name: folder / f"{case}.html" for name, (case, _) in TRACES.items()}
        written = {name: measure_writing(pages[name], *TRACES[name]) for name in TRACES}
        drawn = measure_drawing(pages)
    harness.table(
        "The HTML page",
        ["Trace", "Written in, ms", "Times report", "Peak MiB", "Page MB", "Drawn in, ms"],
        [[name, *figures.values(), drawn[name]] for name, figures in written.items()])
    large = written[LARGE]
    harness.targets(f"Targets for {LARGE}", [
        harness.at_most("Size of the page", large["page_mb"], 10, " MB"),
        harness.at_most("Time of html over report", large["ratio"], 2.5),
        harness.at_most("Peak memory", large["peak_mib"], 128, " MiB"),
        harness.at_most("Time to draw in Chromium", drawn[LARGE], 2000, " ms"),
    ])
