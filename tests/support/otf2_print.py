"""Counts a trace's events with otf2-print: a reader other than ours, and fast on large traces."""

import collections
import subprocess
from pathlib import Path

# awk sums the lines up, as Python would take ten times as long.
TALLY = r'''
$1 == "METRIC" { metric[$2] = $3; next }
$1 == "ENTER" || $1 == "LEAVE" {
    bare = !($2 in metric) || metric[$2] != $3
    delete metric[$2]
    count[$1 "\t" $2 "\t" bare "\t" substr($0, index($0, "Region: \"") + 9)]++
}
END { for (key in count) print count[key] "\t" key }
'''


class Tally:
    """Counters by phase (`enters`, `leaves`) and by (location, phase) (`enters_at`), and the
    number of Enters and Leaves with no Metric of the same timestamp before them."""

    def __init__(self, trace):
        self.enters, self.leaves, self.enters_at = (collections.Counter() for _ in range(3))
        self.without_metric = 0
        printer = subprocess.Popen(["otf2-print", Path(trace) / "traces.otf2"],
                                   stdout=subprocess.PIPE)
        lines = subprocess.check_output(["awk", TALLY], stdin=printer.stdout, text=True)
        printer.stdout.close()
        assert printer.wait() == 0, f"otf2-print cannot read {trace}"
        for line in lines.splitlines():
            count, kind, location, bare, region = line.split("\t", 4)
            count, phase = int(count), region.rsplit('" <', 1)[0]
            (self.enters if kind == "ENTER" else self.leaves)[phase] += count
            if kind == "ENTER":
                self.enters_at[int(location), phase] += count
            self.without_metric += count * int(bare)


def calls(trace):
    """Calls by phase, after checking that each Enter has its Leave."""
    tally = Tally(trace)
    assert tally.enters == tally.leaves
    return dict(tally.enters)
