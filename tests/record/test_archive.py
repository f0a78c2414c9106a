"""The archive's shape, as python3-otf2 and ViTE see it."""

import platform
import re
import time
from pathlib import Path
from xml.etree import ElementTree

import otf2
import pytest
from otf2 import events as record

import otf2_print
import product

SCENARIOS = product.BUILD / "tests/record/scenarios"
SOFTWARE = "task-clock,page-faults"
CLOCK_SOURCE = Path("/sys/devices/system/clocksource/clocksource0/current_clocksource")


class Archive:
    def __init__(self, folder, scenario, prefix=(), **settings):
        self.folder = folder / "trace"
        self.began = time.time()
        self.run = product.run(*prefix, SCENARIOS, scenario, self.folder,
                               env=product.environment(**{"events": SOFTWARE} | settings))
        self.ended = time.time()
        with otf2.reader.open(str(self.folder / "traces.otf2")) as reader:
            self.definitions = reader.definitions
            self.events = {location: [] for location in self.definitions.locations}
            for location, event in reader.events:
                self.events[location].append(event)
        self.properties = {p.name: p.value for p in self.definitions.location_group_properties}

    def of_type(self, *types):
        return [event for events in self.events.values() for event in events
                if isinstance(event, types)]

    def transitions(self):
        return [("+" if isinstance(event, record.Enter) else "-") + event.region.name
                for event in self.of_type(record.Enter, record.Leave)]


@pytest.fixture(scope="module")
def threads(tmp_path_factory):
    return Archive(tmp_path_factory.mktemp("threads"), "three_threads")


def test_the_system_tree_leads_to_named_threads(threads):
    assert sorted(location.name for location in threads.events)[0] == "Main thread"
    assert sorted(location.name[:6] for location in threads.events)[1:] == ["Thread", "worker"]
    for location, events in threads.events.items():
        assert location.type == otf2.LocationType.CPU_THREAD
        assert location.number_of_events == len(events) == 16
        node = location.group.system_tree_parent
        assert (node.name, node.class_name) == (platform.node(), "node")
        assert node.parent.class_name == "machine"


def test_each_phase_has_a_group_of_its_own(threads):
    assert {group.name: [region.name for region in group.members]
            for group in threads.definitions.groups} == {"outer": ["outer"], "inner": ["inner"]}
    assert threads.transitions() == (["+outer"] + ["+inner", "-inner"] * 3 + ["-outer"]) * 3


def test_running_totals_come_before_each_enter_and_leave(threads):
    (metric,) = threads.definitions.metric_classes
    assert metric.occurrence == otf2.MetricOccurrence.SYNCHRONOUS_STRICT
    assert [(m.name, m.metric_mode, m.unit, m.exponent) for m in metric.members] == [
        ("task-clock", otf2.MetricMode.ACCUMULATED_START, "seconds", -9),
        ("page-faults", otf2.MetricMode.ACCUMULATED_START, "#", 0)]
    for events in threads.events.values():
        metrics, transitions = events[0::2], events[1::2]
        assert [event.time for event in metrics] == [event.time for event in transitions]
        for series in zip(*([event.time, *event.values] for event in metrics)):
            assert list(series) == sorted(series)
        assert metrics[-1].values[0] > metrics[0].values[0]


def test_the_clock_spans_the_events_and_has_the_real_date(threads):
    clock = threads.definitions.clock_properties
    times = [event.time for event in threads.of_type(object)]
    assert clock.timer_resolution == 10**9
    assert clock.global_offset <= min(times)
    assert clock.trace_length <= (threads.ended - threads.began) * 1e9
    assert max(times) <= clock.global_offset + clock.trace_length
    assert threads.began <= clock.realtime_timestamp / 1e9 <= threads.ended


def test_the_run_is_described(threads):
    facts = threads.properties
    assert facts["ppaml::command"] == f"{SCENARIOS} three_threads {threads.folder}"
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    assert facts["ppaml::cpu"].startswith(model[1] if model else platform.machine())
    trusted = {"tsc": "tsc", "arch_sys_counter": "cntvct"}
    assert facts["ppaml::clock"] in (trusted.get(CLOCK_SOURCE.read_text().strip()), "clock_gettime")
    assert facts["ppaml::events"] == SOFTWARE
    assert facts["ppaml::transition_ns"] > 0
    assert facts["ppaml::end"] == "done"
    assert threads.run.stdout == threads.run.stderr == ""


def test_vite_draws_the_phases_and_a_curve_per_counter(threads, tmp_path):
    product.need_program("vite", "vite")
    product.run("vite", threads.folder / "traces.otf2", "-e", tmp_path / "trace.svg")
    picture = (tmp_path / "trace.svg").read_text()
    shapes = [node.tag.rpartition("}")[2] for node in ElementTree.fromstring(picture).iter()]
    # A background, 6 containers, and 7 intervals a thread. A curve has 15 segments, and 2 more
    # lead up to it on the threads that start later.
    assert shapes.count("rect") == 1 + 6 + 3 * 7
    assert shapes.count("line") == 2 * (3 * 15 + 2 * 2)
    assert "worker" in picture


def assert_times_match_the_programs(archive):
    events = archive.of_type(record.Enter, record.Leave)
    bounds = [map(int, line.split()) for line in archive.run.stdout.splitlines()]
    assert len(events) == 2 * len(bounds) == 8
    for enter, leave, (least, most) in zip(events[0::2], events[1::2], bounds):
        assert 0.9999 * least - 100 <= leave.time - enter.time <= 1.0001 * most + 100


def test_times_agree_with_the_programs_own_clock(tmp_path):
    assert_times_match_the_programs(Archive(tmp_path, "timed"))


def test_a_counter_that_the_kernel_distrusts_is_not_used(tmp_path):
    (tmp_path / "source").write_text("hpet\n")
    prefix = ["unshare", "--map-root-user", "--mount", "sh", "-c",
              f'mount --bind "$0" {CLOCK_SOURCE} && exec "$@"', tmp_path / "source"]
    product.skip_unless(product.run(*prefix, "true", status=None).returncode == 0,
                        "needs a mount namespace")
    archive = Archive(tmp_path, "timed", prefix)
    assert archive.properties["ppaml::clock"] == "clock_gettime"
    assert_times_match_the_programs(archive)


def test_a_size_follows_its_enter(tmp_path):
    (events,) = Archive(tmp_path, "sized", events="none").events.values()
    assert [type(event) for event in events] == [
        record.Enter, record.ParameterUnsignedInt, record.Leave] * 6
    assert [(event.parameter.name, event.value) for event in events[1::3]] == [
        ("size", size) for size in (0, 31, 32, 2**32, 2**61, 2**64 - 1)]


def test_a_scope_ends_at_return_break_and_goto(tmp_path):
    assert Archive(tmp_path, "scopes").transitions() == ["+outer", "+inner", "-inner", "-outer"] * 4


def test_names_are_copied_and_one_name_is_one_phase(tmp_path):
    archive = Archive(tmp_path, "many_phases")
    assert len(archive.definitions.regions) == 302
    assert otf2_print.calls(archive.folder) == {f"phase {i}": i % 3 + 1 for i in range(300)}


def test_an_empty_trace_opens(tmp_path):
    archive = Archive(tmp_path, "nothing")
    assert list(archive.events.values()) == [[]]
    assert otf2_print.calls(archive.folder) == {}
    assert sorted(path.name for path in archive.folder.iterdir()) == [
        "traces", "traces.def", "traces.otf2"]


@pytest.mark.parametrize("quiet, lines", [("off", 1), ("on", 0)])
def test_timing_goes_on_without_an_event(tmp_path, quiet, lines):
    archive = Archive(tmp_path, "scopes", events="page-fautls", quiet=quiet)
    assert len(archive.transitions()) == 16 and not archive.of_type(record.Metric)
    assert len(archive.run.stderr.splitlines()) == lines
    assert ("page-faults" in archive.run.stderr) == bool(lines)
    assert "page-fautls" in archive.properties["ppaml::events_problem"]


def test_a_mistyped_variable_is_pointed_out(tmp_path):
    assert Archive(tmp_path, "nothing", maxdepth=3, root="/opt").run.stderr == (
        "ppamltracer: PPAMLTRACER_MAXDEPTH is ignored; did you mean PPAMLTRACER_MAX_DEPTH?\n")
