"""The page in Firefox, for which Debian has no driver: a script in the page does the steps."""

import json
import re
import subprocess

import product

product.need_program("firefox-esr", "firefox-esr")

STEPS = """<script type="module">
const problems = [];
addEventListener("error", (event) => problems.push(event.message));
const text = (selector) => document.querySelector(selector).textContent;
const frames = () => new Promise((resolve) => setTimeout(resolve, 300));
while (!performance.getEntriesByName("unpacked").length) await frames();
document.querySelector("#slowest button").click();
await frames();
document.querySelector("#band-scroller").dispatchEvent(
  new KeyboardEvent("keydown", { key: "ArrowDown" }));
await frames();
dump(`RESULT ${JSON.stringify([problems, text("#tooltip"), text("#timeline-note")])}\\n`);
</script></body>"""
PREFERENCES = {"browser.dom.window.dump.enabled": True}


def test_from_the_list_to_the_child_of_a_slow_call(tmp_path):
    product.run(product.BUILD / "tests/html/workload", "service", tmp_path / "trace", 50_000)
    page = tmp_path / "run.html"
    page.write_text(product.ppaml_trace("html", tmp_path / "trace", "-o-").stdout.replace(
        "</body>", STEPS))
    (tmp_path / "user.js").write_text("".join(
        f"user_pref({json.dumps(key)}, {json.dumps(value)});\n"
        for key, value in PREFERENCES.items()))
    # With no network, and as one process tree that can be killed.
    isolated = ["unshare", "--map-current-user", "--net", "--pid", "--fork", "--kill-child"]
    product.skip_unless(product.run(*isolated, "true", status=None).returncode == 0,
                        "needs user namespaces")
    log = tmp_path / "log"
    with log.open("w") as out, subprocess.Popen(
            [*isolated, "firefox-esr", "--headless", "--profile", tmp_path, page.as_uri()],
            stdout=out, env=product.environment() | {"HOME": str(tmp_path)}) as firefox:
        try:
            found = product.wait_until(lambda: re.search("RESULT (.*)\n", log.read_text()),
                                       "Firefox")
        finally:
            firefox.kill()
    problems, tooltip, note = json.loads(found[1])
    slowest = product.rows_by_phase(tmp_path / "trace")["query"]["max_ns"]
    assert problems == [] and tooltip.startswith("query") and f"{slowest:,} ns" in tooltip
    assert "In view" in note
