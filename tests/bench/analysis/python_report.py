"""The script that a user would otherwise write: calls and inclusive time by phase."""

import collections
import sys

import otf2

calls, inclusive = collections.Counter(), collections.Counter()
starts = collections.defaultdict(list)
with otf2.reader.open(sys.argv[1]) as trace:
    for location, event in trace.events:
        if isinstance(event, otf2.events.Enter):
            starts[location, event.region].append(event.time)
        elif isinstance(event, otf2.events.Leave):
            stack = starts[location, event.region]
            began = stack.pop()
            calls[event.region.name] += 1
            if not stack:
                inclusive[event.region.name] += event.time - began
print(f"transitions={2 * sum(calls.values())}", dict(inclusive))
