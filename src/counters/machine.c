#include "counters/machine.h"

#include "base/file.h"

#include <glob.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

static struct ppaml_machine machine;

static long number_in(const char *path, long otherwise)
{
    char line[32];
    return ppaml_file_first_line(path, line, sizeof line) ? otherwise : strtol(line, NULL, 0);
}

int ppaml_machine_sysctl(const char *name, int otherwise)
{
    char path[PATH_MAX];
    ppaml_path_join(path, "/proc/sys/kernel", name);
    return (int)number_in(path, otherwise);
}

static void identify_cpu(void)
{
#if defined(__x86_64__)
    unsigned signature, b, c, d;
    __cpuid(0, signature, b, c, d);
    machine.vendor = b == signature_INTEL_ebx ? PPAML_VENDOR_INTEL
                     : b == signature_AMD_ebx ? PPAML_VENDOR_AMD
                                              : PPAML_VENDOR_OTHER;
    __cpuid(1, signature, b, c, d);
    machine.family = (signature >> 8 & 0xf) + (signature >> 20 & 0xff);
    machine.model = (signature >> 4 & 0xf) | (signature >> 12 & 0xf0);
#elif defined(__aarch64__)
    long midr = number_in("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1", 0);
    machine.vendor = PPAML_VENDOR_ARM64;
    machine.family = midr >> 24 & 0xff;
    machine.model = midr >> 4 & 0xfff;
    int sve = prctl(PR_SVE_GET_VL, 0, 0, 0, 0);
    machine.sve_bits = sve < 0 ? 0 : 8 * (sve & PR_SVE_VL_LEN_MASK);
#endif
}

/* Only the PMU of a kind of core has a `cpus` file. */
static void find_core_kinds(void)
{
    glob_t found = {0};
    glob("/sys/bus/event_source/devices/*/cpus", 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc && machine.core_kinds < PPAML_MAX_CORE_KINDS; i++) {
        char *path = found.gl_pathv[i];
        memcpy(strrchr(path, '/'), "/type", sizeof "/cpus");
        machine.pmu_types[machine.core_kinds++] = (uint32_t)number_in(path, 0);
    }
    globfree(&found);
    if (!machine.core_kinds)
        machine.core_kinds = 1;
}

static void examine(void)
{
    identify_cpu();
    find_core_kinds();
}

const struct ppaml_machine *ppaml_machine_get(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, examine);
    return &machine;
}
