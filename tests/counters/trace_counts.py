"""Each call's time and counts, from python3-otf2: a reader other than ours."""

import collections

import otf2


def calls_in(trace):
    """By phase, a list with a dict for each call: `ns`, `thread` and a count for each counter."""
    calls = collections.defaultdict(list)
    totals, stacks = {}, collections.defaultdict(list)
    with otf2.reader.open(str(trace / "traces.otf2")) as reader:
        for thread, event in reader.events:
            if isinstance(event, otf2.events.Metric):
                totals[thread] = dict(zip((m.name for m in event.metric.members), event.values))
            elif isinstance(event, otf2.events.Enter):
                stacks[thread].append(totals.pop(thread, {}) | {"ns": event.time})
            elif isinstance(event, otf2.events.Leave):
                before, after = stacks[thread].pop(), totals.pop(thread, {}) | {"ns": event.time}
                counts = {name: after[name] - before[name] for name in after}
                calls[event.region.name].append(counts | {"thread": thread})
    return calls


def counters_of(call):
    return [name for name in call if name not in ("ns", "thread")]
