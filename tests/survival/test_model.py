"""Seeded random scripts, held against a model of doc/trace-format.md."""

import collections
import random
from dataclasses import dataclass

import pytest
from driving import KILLED, drive, recover
from reading import Trace

REOPENED_MAX = 16


@dataclass(eq=False)
class Call:
    phase: str
    recorded: bool
    continued: bool = False


class Process:
    """One single-threaded process, and the events that its trace must have."""

    def __init__(self, max_depth, paused=False, forked=False):
        self.max_depth, self.paused, self.forked = max_depth, paused, forked
        self.stack, self.events = [], []
        self.unstopped = collections.Counter()  # as the program sees it, whatever we have closed
        self.left_out, self.stray_stops = collections.Counter(), collections.Counter()
        self.took_part = False
        self.skipped = collections.Counter()  # by the number of events before them

    def start(self, phase):
        self.unstopped[phase] += 1
        too_deep = self.max_depth and self.unstopped.total() > self.max_depth
        self.stack.append(Call(phase, recorded=not (self.paused or too_deep)))
        if self.stack[-1].recorded:
            self.events.append(f"+{phase}")
        else:
            self.left_out["paused_calls" if self.paused else "deep_calls"] += 1
            self.skipped[len(self.events)] += 1

    def stop(self, phase):
        self.unstopped -= {phase: 1}
        call = next((call for call in reversed(self.stack) if call.phase == phase), None)
        if not call:
            self.stray_stops += {phase: not self.forked}
            return
        above = [each for each in self.stack[self.stack.index(call) + 1:] if each.recorded]
        self.stack.remove(call)
        if not call.recorded:
            return
        if len(above) > REOPENED_MAX:
            self.events += [f"-{each.phase}:mismatch:unfinished" for each in reversed(above)]
            self.stack = [each for each in self.stack if each not in above]
            above = []
        self.events += [f"-{each.phase}:suspended" for each in reversed(above)] + [f"-{phase}"]
        for each in above:
            self.events.append(f"+{each.phase}:continued")
            each.continued = True

    def end(self, killed):
        for call in reversed(self.stack):
            if call.recorded:
                mark = ":uncounted" if killed else ":mismatch" if call.continued else ""
                self.events.append(f"-{call.phase}{mark}:unfinished")


def invent(chance, phases, process, processes, steps):
    """Gives random words for the process, and follows them in the model."""
    processes.append(process)
    words = []
    weights = {"start": chance.choice([30, 45]), "stop": 30, "wild stop": chance.choice([0, 3, 20]),
               "pause": chance.choice([0, 3, 10]), "resume": 10, "fork": 1}
    for step in chance.choices(list(weights), list(weights.values()), k=steps):
        phase = chance.choice(phases)
        if step in ("pause", "resume"):
            process.paused = step == "pause"
            words.append(step)
        elif step == "fork":
            child = Process(process.max_depth, process.paused, forked=True)
            words += ["fork", *invent(chance, phases, child, processes, steps // 4), "end", "reap"]
            child.end(killed=False)
        elif step == "start":
            process.start(phase)
            words.append(f"+{phase}")
        else:
            phase = process.stack[-1].phase if step == "stop" and process.stack else phase
            process.stop(phase)
            words.append(f"-{phase}")
        process.took_part |= step in ("start", "stop", "wild stop")
    return words


@pytest.mark.parametrize("seed", range(60))
def test_random_script(seed):
    chance = random.Random(seed)
    # The first 32 phases have shorter records than the rest.
    phases = [f"p{number}" for number in range(chance.choice([1, 3, 8, 100]))]
    max_depth, killed = chance.choice([None, None, 3, 25]), chance.random() < 0.3
    processes = []
    words = invent(chance, phases, Process(max_depth), processes, steps=200)
    processes[0].end(killed)

    drive("init=trace", *words, "kill" if killed else "done", status=KILLED if killed else 0,
          max_depth=max_depth or "none", events=chance.choice(["none", "auto"]),
          clock=chance.choice(["ordered", "fast"]))
    if killed:
        recover()

    trace = Trace()
    expected = [process for process in processes if process.took_part]
    assert len(trace.threads) == len(trace.processes) == len(expected)
    for thread, properties, process in zip(trace.threads, trace.processes, expected):
        assert thread.events == process.events
        assert thread.times == sorted(thread.times)
        # A stop is left out with its start, unless a resume came between them.
        assert sum(thread.skipped) <= 2 * process.skipped.total()
        for index, skipped in enumerate(thread.skipped):
            assert skipped >= process.skipped[index] or killed
        assert trace.stray_stops(thread) == process.stray_stops
        for key in ("paused_calls", "deep_calls"):
            assert properties.get(key, 0) == process.left_out[key]
    assert trace.complete == (not killed)
