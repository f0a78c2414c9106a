"""Reads the page's figures back."""

import json
import re

NS = {"ns": 1, "µs": 1e3, "ms": 1e6, "s": 1e9}


def whole(text):
    return None if text == "not measured" else int(re.sub(r"\D", "", text))


def nanoseconds(text):
    if text == "–":
        return None
    value, unit = text.removeprefix("at least ").split("(")[-1].rstrip(")").split()
    return float(value.replace(",", "")) * NS[unit]


def table(page):
    """For each phase in order, {(group, column): (text, exact value)}."""
    columns, rows = page.script("""
        const [groups, headings, ...rows] = document.querySelectorAll("#table tr");
        const titles = [...groups.cells].flatMap(c => Array(c.colSpan).fill(c.textContent));
        return [[...headings.cells].map((c, i) => [titles[i], c.textContent]),
                rows.map(row => [...row.cells].map(c => [
                    c.querySelector("button")?.title ?? c.textContent, c.title]))];""")
    return {row[0][0]: dict(zip(map(tuple, columns), row)) for row in rows}


def calls_in_view(page):
    """Those drawn singly, and those merged."""
    found = re.search(r"([\d,]+) single calls?, (?:and ([\d,]+)|none) merged",
                      page.text("#timeline-note"))
    return whole(found[1]), whole(found[2] or "0")


def window(page):
    """The timeline's first and last moment."""
    return [nanoseconds(moment) for moment in page.text("#window").split(" (")[0].split(" to ")]


def frames(page):
    """Each frame's share of the flame graph's width."""
    return dict(page.script("""return [...document.querySelectorAll("#frames button")].map(
        b => [b.ariaLabel.split(" · ")[0], parseFloat(b.style.width) / 100])"""))


def choose(page, phase):
    page.click(f"#table tbody button[title={json.dumps(phase)}]")
    assert page.text("#chosen") == phase


def tooltips(page, selector):
    """The title and facts of each mark in a chart."""
    return page.script("""return [...document.querySelectorAll(arguments[0])].map(mark => {
        mark.dispatchEvent(new PointerEvent("pointermove", {bubbles: true}));
        return [...document.querySelectorAll("#tooltip :is(strong, dd)")].map(e => e.textContent);
    })""", selector)
