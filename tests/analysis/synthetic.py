"""Writes OTF2 archives event by event, so that a test knows every figure in advance."""

import _otf2 as otf2

UNDEFINED = 0xFFFFFFFF
MARKS = ["unfinished", "mismatch", "suspended", "continued", "end_known", "uncounted"]
# Phases that would break a careless terminal, spreadsheet, page or parser.
AWKWARD_NAMES = [
    'say "hi", then', "two\nlines", "\x1b[2J\x1b]0;title\x07", "\x9b31m", "=cmd|' /C calc'!A0",
    "+1", "-1", "@SUM(A1)", "a;b", "back\\slash", "排序 ünï 🙂", "\u202egnp.exe", "%s%n",
    "</script>", "x" * 4096]


def _typed(value, string):
    if isinstance(value, str):
        return otf2.TYPE_STRING, otf2.AttributeValue(stringRef=otf2.StringRef(string(value)))
    if isinstance(value, float):
        return otf2.TYPE_DOUBLE, otf2.AttributeValue(float64=value)
    return otf2.TYPE_UINT64, otf2.AttributeValue(uint64=value)


class Thread:
    def __init__(self, archive, location, name, process, kind, properties):
        self.archive, self.location, self.name = archive, location, name
        self.process, self.kind, self.properties = process, kind, properties
        self.writer = otf2.Archive_GetEvtWriter(archive.handle, location)

    def _transition(self, write, time, phase, counts, marks):
        if counts is not None:
            self.metric(time, counts)
        attributes = otf2.AttributeList_New() if marks else None
        for mark in marks:
            otf2.AttributeList_AddUint8(attributes, MARKS.index(mark), 1)
        write(self.writer, attributes, time, self.archive.region(phase))

    def metric(self, time, counts):
        kinds = [otf2.TYPE_DOUBLE if isinstance(c, float) else
                 otf2.TYPE_INT64 if c < 0 else otf2.TYPE_UINT64 for c in counts]
        values = [otf2.MetricValue(floating_point=c) if isinstance(c, float) else
                  otf2.MetricValue(unsigned_int=c % 2**64) for c in counts]
        otf2.EvtWriter_Metric(self.writer, None, time, 0, kinds, values)

    def enter(self, time, phase, counts=None, size=None, marks=()):
        self._transition(otf2.EvtWriter_Enter, time, phase, counts, marks)
        if size is not None:
            otf2.EvtWriter_ParameterUnsignedInt(self.writer, None, time, 0, size)

    def leave(self, time, phase, counts=None, marks=()):
        self._transition(otf2.EvtWriter_Leave, time, phase, counts, marks)

    def call(self, start, end, phase, size=None):
        self.enter(start, phase, size=size)
        self.leave(end, phase)

    def flush(self, start, end):
        otf2.EvtWriter_BufferFlush(self.writer, None, start, end)


class Archive:
    """A context manager. `ours` gives it ppamltracer's properties; otherwise its definitions come
    in the reverse of the proper order, with wrong event counts, as other writers' may."""

    marks = MARKS  # that it defines
    functions = ()  # the phases that were traced automatically

    def __init__(self, path, counters=(), ours=True, name="traces", ticks_per_second=10**9,
                 anchor=None, mode=otf2.METRIC_ACCUMULATED_START, clock=True):
        self.path, self.counters, self.ours, self.mode = path, counters, ours, mode
        self.ticks_per_second, self.clock = ticks_per_second, clock
        self.regions, self.threads, self.processes = {}, [], []
        self.handle = otf2.Archive_Open(str(path), name, otf2.FILEMODE_WRITE, 256 << 10, 256 << 10,
                                        otf2.SUBSTRATE_POSIX, otf2.COMPRESSION_NONE)
        self.callbacks = otf2.FlushCallbacks(pre_flush=lambda *_: otf2.FLUSH, post_flush=None)
        otf2.Archive_SetFlushCallbacks(self.handle, self.callbacks, None)
        otf2.Archive_SetSerialCollectiveCallbacks(self.handle)
        otf2.Archive_OpenEvtFiles(self.handle)
        for key, value in (({"FORMAT": "1"} if ours else {}) | (anchor or {})).items():
            otf2.Archive_SetProperty(self.handle, "PPAML::" + key, value, True)

    def region(self, phase):
        """The ID of a phase, which is also that of its calling context."""
        return self.regions.setdefault(phase, len(self.regions) * (1 if self.ours else 1000003))

    def process(self, name="Process 0", host="alpha", **properties):
        self.processes.append((name, host, properties))
        return len(self.processes) - 1

    def thread(self, name="main", process=None, kind=otf2.LOCATION_TYPE_CPU_THREAD, **properties):
        if process is None:
            process = 0 if self.processes else self.process()
        location = len(self.threads) << (0 if self.ours else 32)
        self.threads.append(Thread(self, location, name, process, kind, properties))
        return self.threads[-1]

    def _definitions(self, string):
        yield "MetricClass", 0, range(len(self.counters)), otf2.METRIC_SYNCHRONOUS_STRICT, \
            otf2.RECORDER_KIND_CPU
        for i, name in enumerate(self.counters):
            unit, exponent = ("seconds", -9) if name == "task-clock" else ("#", 0)
            yield "MetricMember", i, string(name), string(""), otf2.METRIC_TYPE_OTHER, self.mode, \
                otf2.TYPE_UINT64, otf2.BASE_DECIMAL, exponent, string(unit)
        yield "Parameter", 0, string("size"), otf2.PARAMETER_TYPE_UINT64
        for i, mark in enumerate(self.marks):
            yield "Attribute", i, string("ppaml::" + mark), string(""), otf2.TYPE_UINT8
        for phase, i in self.regions.items():
            yield "CallingContext", i, i, UNDEFINED, UNDEFINED
            name = UNDEFINED if phase is None else string(phase)
            paradigm = otf2.PARADIGM_COMPILER if phase in self.functions else otf2.PARADIGM_USER
            yield "Region", i, name, name, UNDEFINED, otf2.REGION_ROLE_CODE, paradigm, \
                otf2.REGION_FLAG_NONE, UNDEFINED, 0, 0
        for thread in self.threads:
            events = otf2.EvtWriter_GetNumberOfEvents(thread.writer) if self.ours else 2
            for key, value in thread.properties.items():
                yield "LocationProperty", thread.location, string("ppaml::" + key), \
                    *_typed(value, string)
            yield "Location", thread.location, string(thread.name), thread.kind, events, \
                thread.process
        for i, (name, host, properties) in enumerate(self.processes):
            for key, value in properties.items():
                yield "LocationGroupProperty", i, string("ppaml::" + key), *_typed(value, string)
            yield "LocationGroup", i, string(name), otf2.LOCATION_GROUP_TYPE_PROCESS, i, UNDEFINED
            yield "SystemTreeNode", i, string(host), string("node"), UNDEFINED

    def __enter__(self):
        return self

    def __exit__(self, *_):
        strings = {}
        records = list(self._definitions(lambda text: strings.setdefault(text, len(strings))))
        texts = [("String", i, text) for text, i in strings.items()]
        writer = otf2.Archive_GetGlobalDefWriter(self.handle)
        if self.clock:
            otf2.GlobalDefWriter_WriteClockProperties(writer, self.ticks_per_second, 0, 10**9,
                                                      otf2.UNDEFINED_TIMESTAMP)
        for kind, *fields in texts + records if self.ours else records + texts:
            getattr(otf2, "GlobalDefWriter_Write" + kind)(writer, *fields)
        otf2.Archive_Close(self.handle)
