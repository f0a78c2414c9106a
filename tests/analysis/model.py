"""A reference model of the analysis: every call in a list, and sums straight from the manual."""

import dataclasses
import math
import random

import synthetic

COUNTERS = ["task-clock", "page-faults"]


@dataclasses.dataclass(eq=False)
class Call:
    phase: str
    thread: str
    process: str
    size: object
    ancestors: list
    start: list  # time and counters
    inclusive: list = None
    exclusive: list = dataclasses.field(default_factory=lambda: [0] * 3)
    transitions: int = 0

    @property
    def depth(self):
        return 1 + sum(call.phase == self.phase for call in self.ancestors)

    @property
    def path(self):
        """Recursion folded: a phase that is already on the path cuts it back."""
        path = self.ancestors[-1].path.split("/") if self.ancestors else []
        return "/".join(path[:path.index(self.phase) + 1] if self.phase in path
                        else path + [self.phase])


def _run_thread(rng, thread, process, steps, overlap):
    totals, tracer_ns, stack, calls = [rng.randrange(1000), 0, 0], 0, [], []
    while steps > 0 or stack:
        steps -= 1
        spent = [int(rng.lognormvariate(5, 2)), rng.randrange(500), rng.randrange(3)]
        totals = [total + step for total, step in zip(totals, spent)]
        if stack:
            stack[-1].exclusive = [cost + step for cost, step in zip(stack[-1].exclusive, spent)]
        for call in stack:
            call.transitions += 1
        if rng.random() < 0.02:
            thread.flush(totals[0] + tracer_ns, totals[0] + tracer_ns + 777)
            tracer_ns += 777
        now, counts = totals[0] + tracer_ns, totals[1:]
        if steps > 0 and len(stack) < 8 and (not stack or rng.random() < 0.5):
            call = Call(rng.choice("abcd"), thread.name, process, rng.choice([None, 0, 5, 2**63]),
                        stack[:], totals)
            thread.enter(now, call.phase, counts, call.size)
            stack.append(call)
            continue
        phase = (rng.choice(stack) if rng.random() < overlap else stack[-1]).phase
        at = max(i for i, call in enumerate(stack) if call.phase == phase)
        call = stack.pop(at)
        for above in reversed(stack[at:]):
            thread.leave(now, above.phase, counts, marks=["suspended"])
        thread.leave(now, phase, counts)
        for above in stack[at:]:
            thread.enter(now, above.phase, counts, marks=["continued"])
        call.inclusive = [end - start for end, start in zip(totals, call.start)]
        calls.append(call)
    return calls


def random_trace(path, seed, overlap=0.0, steps=600, transition_ns=3.0):
    """Writes four threads in two processes, and gives their calls."""
    rng, calls = random.Random(seed), []
    with synthetic.Archive(path, COUNTERS) as archive:
        for rank in range(2):
            name = f"MPI Rank {rank}"
            process = archive.process(name, f"host-{rank}", rank=rank, transition_ns=transition_ns)
            for i in range(2):
                thread = archive.thread(f"worker {rank}.{i}", process)
                calls += _run_thread(rng, thread, name, steps, overlap)
    return calls


def percentile(values, share):
    return sorted(values)[math.ceil(share * len(values) - 1e-9) - 1]


def rows(calls, by):
    """(phase, value of `by`) -> (the row's calls, those of them with no ancestor in it)."""
    def key(call):
        return call.phase, getattr(call, by)

    groups = {}
    for call in calls:
        in_row, outermost = groups.setdefault(key(call), ([], []))
        in_row.append(call)
        if all(key(ancestor) != key(call) for ancestor in call.ancestors):
            outermost.append(call)
    return groups
