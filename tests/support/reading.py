"""Reads traces with python3-otf2 and otf2-print, and with nothing of ours."""

import collections
import subprocess
from dataclasses import dataclass, field

import _otf2
import otf2


@dataclass
class Thread:
    name: str
    process: int
    properties: dict
    # As in scripts: "+a" and "-a", each followed by its marks, as in "-a:unfinished".
    events: list = field(default_factory=list)
    times: list = field(default_factory=list)
    totals: list = field(default_factory=list)  # by event: {counter: value}
    skipped: list = field(default_factory=list)  # by event: transitions left out before it
    switches: list = field(default_factory=list)  # "off" and "on"


def properties_by_owner(definitions, owner):
    found = collections.defaultdict(dict)
    for each in definitions:
        found[getattr(each, owner)][each.name.removeprefix("ppaml::")] = each.value
    return found


class Trace:
    """Without `events`, only the definitions are read."""

    def __init__(self, folder="trace", events=True):
        with otf2.reader.open(f"{folder}/traces.otf2") as reader:
            known = reader.definitions
            groups = list(known.location_groups)
            of_group = properties_by_owner(known.location_group_properties, "location_group")
            of_location = properties_by_owner(known.location_properties, "location")
            threads = {each: Thread(each.name, groups.index(each.group), of_location[each])
                       for each in known.locations}
            self.complete = _otf2.Reader_GetBoolProperty(reader.handle, "PPAML::COMPLETE")
            self.phases = [region.name for region in known.regions]
            self.processes = [of_group[group] for group in groups]
            self.threads = list(threads.values())
            if events:
                self._read_events(reader, threads)

    @staticmethod
    def _read_events(reader, threads):
        totals, stacks = {}, collections.defaultdict(list)
        for location, event in reader.events:
            thread, stack = threads[location], stacks[location]
            if isinstance(event, otf2.events.Metric):
                totals[location] = dict(zip((m.name for m in event.metric.members), event.values))
            elif isinstance(event, otf2.events.MeasurementOnOff):
                thread.switches.append(
                    "on" if event.measurement_mode == otf2.MeasurementMode.ON else "off")
            elif isinstance(event, (otf2.events.Enter, otf2.events.Leave)):
                entering = isinstance(event, otf2.events.Enter)
                if entering:
                    stack.append(event.region)
                else:
                    assert stack.pop() == event.region, "not well nested"
                marks = {each.name.removeprefix("ppaml:"): value
                         for each, value in (event.attributes or {}).items()}
                thread.skipped.append(marks.pop(":skipped", 0))
                thread.events.append("-+"[entering] + event.region.name + "".join(sorted(marks)))
                thread.times.append(event.time)
                thread.totals.append(totals.pop(location, {}))
        assert not any(stacks.values()), "an Enter lacks its Leave"

    def scripts(self):
        """Each thread's events as one line."""
        return [" ".join(thread.events) for thread in self.threads]

    def stray_stops(self, thread):
        prefix = "stray_stops::"
        return {self.phases[int(key.removeprefix(prefix))]: count
                for key, count in thread.properties.items() if key.startswith(prefix)}

    def total(self, key):
        return sum(process.get(key, 0) for process in self.processes)


def calls_by_thread(folder="trace"):
    """The Enters and Leaves of each location. Other readers open them all at once, which takes
    gigabytes and as many descriptors."""
    counts = []

    def enter(*_):
        counts[-1][0] += 1

    def leave(*_):
        counts[-1][1] += 1

    reader = _otf2.Reader_Open(f"{folder}/traces.otf2")
    _otf2.Reader_SetSerialCollectiveCallbacks(reader)
    locations = range(_otf2.Reader_GetNumberOfLocations(reader))
    for location in locations:
        _otf2.Reader_SelectLocation(reader, location)
    _otf2.Reader_OpenEvtFiles(reader)
    callbacks = _otf2.EvtReaderCallbacks_New()
    _otf2.EvtReaderCallbacks_SetEnterCallback(callbacks, enter)
    _otf2.EvtReaderCallbacks_SetLeaveCallback(callbacks, leave)
    for location in locations:
        counts.append([0, 0])
        events = _otf2.Reader_GetEvtReader(reader, location)
        _otf2.Reader_RegisterEvtCallbacks(reader, events, callbacks, None)
        _otf2.Reader_ReadAllLocalEvents(reader, events)
        _otf2.Reader_CloseEvtReader(reader, events)
    _otf2.EvtReaderCallbacks_Delete(callbacks)
    _otf2.Reader_Close(reader)
    return counts


# An attribute is printed on the line after its event.
TRANSITIONS = r'''
$1 == "ENTER" || $1 == "LEAVE" { count[phase = $5]++ }
/ppaml::(unfinished|suspended|continued)/ { count[phase]-- }
END { for (phase in count) print count[phase], phase }
'''


def transitions(folder="trace"):
    """The starts and stops that the program itself made, by phase. Fast on large traces."""
    with subprocess.Popen(["otf2-print", f"{folder}/traces.otf2"], stdout=subprocess.PIPE) as shown:
        lines = subprocess.check_output(["awk", TRANSITIONS], stdin=shown.stdout, text=True)
    assert shown.returncode == 0
    return {phase.strip('"'): int(count) for count, phase in map(str.split, lines.splitlines())}
