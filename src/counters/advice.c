#include "counters/advice.h"

#include "counters/machine.h"
#include "counters/sandbox.h"

#include <errno.h>
#include <string.h>

const char *ppaml_advice_on_loss(int errnum)
{
    switch (errnum) {
    case EMFILE:
    case ENFILE:
        return "no file descriptor is left for counters; raise `ulimit -n`";
    case EBADF:
        return "the program closed the counter's file descriptor; close only the program's own";
    case EBUSY:
    case ENOSPC:
        return "another user took the hardware counters; stop other profilers, or name fewer "
               "events";
    case EXDEV:
        return "the thread ran on a kind of core that lacks the event; pin it with taskset";
    case ENOMEM:
        return "out of memory; free some";
    case EACCES:
    case EPERM:
    case ENOSYS:
        return "perf_event_open is blocked, as containers do; run with --cap-add PERFMON, or allow "
               "it in the seccomp profile";
    case PPAML_FILTER_KILLS:
        return "the seccomp filter would kill the program for it; allow perf_event_open and its "
               "ioctls, or set events = none";
    case PPAML_FILTER_UNTESTED:
        return "the seccomp filter could not be tested, as no child process could be made; allow "
               "clone and wait4, or set events = none";
    default:
        return "the kernel refused the counter; see what `ppaml-trace events` says";
    }
}

/* Whether the kernel lacks cycles on the PMU of that type, or with 0 on the one that it picks. */
static bool lacks_cycles(uint64_t pmu_type)
{
    struct ppaml_code cycles = {PERF_TYPE_HARDWARE, PPAML_MODE_USER,
                                .config = PERF_COUNT_HW_CPU_CYCLES | pmu_type
                                                                         << PPAML_PMU_TYPE_SHIFT};
    struct ppaml_handle handle;
    int status = ppaml_kernel_open(&handle, &cycles, NULL, 0);
    ppaml_kernel_close(&handle, false);
    return status == -ENOENT || status == -EOPNOTSUPP || status == -ENODEV;
}

static bool cannot_choose_pmu(const struct ppaml_event *event)
{
    const struct ppaml_machine *machine = ppaml_machine_get();
    return machine->core_kinds > 1 && ppaml_code_is_generic(&event->terms[0].code) &&
           lacks_cycles(machine->pmu_types[0]);
}

static void diagnose_refusal(struct ppaml_event *event, int errnum)
{
    enum {
        NO_PERF = -100
    };
    int level = ppaml_machine_sysctl("perf_event_paranoid", NO_PERF);
    int needed = event->terms[0].code.modes & PPAML_MODE_KERNEL ? 1 : 2;
    if (errnum == ENOSYS && level == NO_PERF)
        ppaml_event_refuse(event, ENOENT,
                           "this kernel or sandbox has no perf_event; use one that has");
    else if (errnum == EACCES && level > needed)
        ppaml_event_refuse(event, EACCES,
                           "kernel.perf_event_paranoid is %d, which forbids %s; run `sudo sysctl "
                           "kernel.perf_event_paranoid=%d`",
                           level, level > 2 ? "all counters" : "counting in the kernel", needed);
    else
        ppaml_event_refuse(event, EACCES, "%s", ppaml_advice_on_loss(errnum));
}

static void diagnose_breakpoint(struct ppaml_event *event, int errnum)
{
    if (errnum == ENOSPC)
        ppaml_event_refuse(event, ENOSPC, "the CPU has no breakpoint left; watch fewer addresses");
    else
        ppaml_event_refuse(event, ENOENT,
                           "the CPU cannot watch that; use an address of the program, aligned to "
                           "the length, and on x86 rw in place of r");
}

static void diagnose_shortage(struct ppaml_event *event)
{
    ppaml_event_refuse(event, ENOSPC, "too few hardware counters are free; name fewer events%s",
                       ppaml_machine_sysctl("nmi_watchdog", 0)
                           ? ", or free the NMI watchdog's with `sudo sysctl kernel.nmi_watchdog=0`"
                           : ", or stop other profilers");
}

void ppaml_advice_diagnose(struct ppaml_event *event, int errnum)
{
    /* A missing PMU is reported before a missing permission, since permission would not help. */
    if (ppaml_event_is_hardware(event) && lacks_cycles(0))
        ppaml_event_refuse(event, ENOENT,
                           "this machine has no PMU, as is usual in a VM; turn on its virtual PMU, "
                           "or count software events such as task-clock");
    else if (errnum == EACCES || errnum == EPERM || errnum == ENOSYS ||
             errnum == PPAML_FILTER_KILLS || errnum == PPAML_FILTER_UNTESTED)
        diagnose_refusal(event, errnum);
    else if (errnum == EMFILE || errnum == ENFILE || errnum == ENOMEM || errnum == EXDEV)
        ppaml_event_refuse(event, errnum, "%s", ppaml_advice_on_loss(errnum));
    else if (event->terms[0].code.type == PERF_TYPE_BREAKPOINT)
        diagnose_breakpoint(event, errnum);
    else if (errnum == ENOSPC || errnum == EBUSY)
        diagnose_shortage(event);
    else if (cannot_choose_pmu(event))
        ppaml_event_refuse(
            event, ENOENT,
            "this kernel cannot count a generic event on each kind of core; upgrade it (Linux 6.12 "
            "can), or pin the program with taskset and name a native event");
    else
        ppaml_event_refuse(event, ENOENT,
                           "not supported by this CPU or kernel; pick another from `ppaml-trace "
                           "events`");
}
