"""Random scripts for scripted.c, and a model of the calls that they make."""

import collections
import csv
import random
from dataclasses import dataclass
from pathlib import Path

import product

SCRIPTED = product.BUILD / "tests/bounded/scripted"
OVERLAP_MAX = 16


@dataclass(eq=False)
class Call:
    phase: str
    size: int
    start_ns: int
    writes: int
    amounts: collections.Counter
    ns: int = 0
    exclusive_ns: int = 0
    unfinished: bool = False
    depth: int = 1
    hidden: bool = False


class Thread:
    """Builds a script, and keeps the calls that it makes."""

    def __init__(self):
        self.words, self.stack, self.calls = [], [], []
        self.now = self.written = 0
        self.amounts, self.strays = collections.Counter(), set()
        self.paused = self.at_once = False

    def shown(self):
        return [call for call in self.stack if not call.hidden]

    def wait(self, ns):
        self.words.append(f"t{ns}")
        self.now += ns
        if self.shown():
            self.shown()[-1].exclusive_ns += ns

    def write(self, times):
        self.words.append(f"w{times}")
        self.written += times

    def add(self, number, amount):
        self.words.append(f"a{number}:{amount}")
        self.amounts[f"a{number}"] += amount

    def unwind(self, phase):
        self.words.append(f"u{phase}")
        while self.stack[-1].phase != phase:
            self.end(self.stack[-1])
        self.end(self.stack[-1])

    def pause(self):
        self.paused = not self.paused
        self.words.append("p" if self.paused else "r")

    def start(self, phase, size=None):
        self.words.append(f"+{phase}" if size is None else f"*{phase}:{size}")
        depth = 1 + sum(call.phase == str(phase) for call in self.shown())
        self.stack.append(Call(str(phase), size, self.now, self.written, self.amounts.copy(),
                               depth=depth, hidden=self.paused))

    def end(self, call, unfinished=False):
        self.stack.remove(call)
        call.ns, call.writes = self.now - call.start_ns, self.written - call.writes
        call.amounts = self.amounts - call.amounts
        call.unfinished = unfinished
        if not call.hidden:
            self.calls.append(call)

    def stop(self, phase):
        self.words.append(f"-{phase}")
        call = next((each for each in reversed(self.stack) if each.phase == str(phase)), None)
        if not call:
            self.strays.add(str(phase))
            return
        above = [each for each in self.stack[self.stack.index(call) + 1:] if not each.hidden]
        for each in reversed(above) if len(above) > OVERLAP_MAX and not call.hidden else ():
            self.end(each, unfinished=True)
        self.end(call)

    def finish(self):
        for call in self.stack[::-1]:
            self.end(call, unfinished=True)
        return self


def random_thread(chance, steps, may_pause, watch):
    thread = Thread()
    phases = chance.sample(range(200), chance.choice([1, 3, 6]))
    deepest = chance.choice([3, 8, 24])
    thread.start(phases[0])
    has_strays = chance.random() < 0.3
    for step in range(steps):
        thread.wait(int(2 ** chance.uniform(0, 28 if chance.random() < 0.002 else 10)))
        luck = chance.random()
        if watch and chance.random() < 0.05:
            thread.write(chance.randint(1, 3))
        if chance.random() < 0.02:  # new amounts come up while calls are open
            thread.add(chance.randint(0, 4 * step // steps), chance.randint(1, 2**33))
        if luck < 0.002 and may_pause:
            thread.pause()
        elif luck < 0.004 and thread.stack and thread.shown() == thread.stack:
            thread.unwind(chance.choice(thread.stack).phase)
        elif luck < 0.01 and (has_strays or thread.stack):  # it may overlap others
            thread.stop(chance.choice(phases) if has_strays else chance.choice(thread.stack).phase)
        elif thread.stack and (luck < 0.5 or len(thread.stack) >= deepest):
            thread.stop(thread.stack[-1].phase)
        else:
            thread.start(chance.choice(phases), chance.choice([None, None, 0, 7, 31]))
    while thread.stack and chance.random() < 0.9:
        thread.stop(thread.stack[-1].phase)
    if thread.paused:
        thread.pause()
    return thread.finish()


def random_program(seed, steps, watch=False):
    chance = random.Random(seed)
    at_once = chance.random() < 0.5
    threads = [random_thread(chance, chance.choice([20, steps, steps]), not at_once, watch)
               for _ in range(chance.randint(1, 3))]
    threads[0].at_once = at_once
    return threads


def record(threads, trace, watch=False, status=0, **settings):
    scripts = [Path(f"{trace}.{number}.script") for number in range(len(threads))]
    for script, thread in zip(scripts, threads):
        script.write_text(" ".join(thread.words))
    env = product.environment(**settings) | ({"WATCH": "1"} if watch else {})
    env |= {"AT_ONCE": "1"} if threads[0].at_once else {}
    return product.run(SCRIPTED, trace, *scripts, env=env, status=status)


def exported(trace):
    product.ppaml_trace("export", trace, "--to", "csv", "-o", f"{trace}.csv")
    with open(f"{trace}.csv") as file:
        return list(csv.DictReader(file))
