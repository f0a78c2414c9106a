#include "output/readable.h"

#include "base/compiler.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* With a point before the last `decimals` digits. printf would take most of a long table's time. */
static struct ppaml_readable digits_of(uint64_t value, int decimals, bool has_commas)
{
    struct ppaml_readable readable;
    char digits[24], *out = readable.text;
    int count = 0;
    for (; value || count <= decimals; value /= 10)
        digits[count++] = (char)('0' + value % 10);
    while (count--) {
        *out++ = digits[count];
        if (count && (count == decimals || (has_commas && count % 3 == 0)))
            *out++ = has_commas ? ',' : '.';
    }
    *out = '\0';
    return readable;
}

struct ppaml_readable ppaml_readable_integer(uint64_t value)
{
    return digits_of(value, 0, true);
}

static struct ppaml_readable fixed(double value, int decimals, const char *suffix)
{
    static const long double scales[] = {1, 10, 100}; /* so wide that the product is exact */
    struct ppaml_readable readable;
    if (signbit(value) || value >= 1e9) {
        snprintf(readable.text, sizeof readable.text, "%.*f%s", decimals, value, suffix);
        return readable;
    }
    readable = digits_of((uint64_t)llrintl(value * scales[decimals]), decimals, false);
    memcpy(strchr(readable.text, '\0'), suffix, strlen(suffix) + 1);
    return readable;
}

/* Three digits, in the first of the steps of 1000 that keeps the number short. */
static struct ppaml_readable scaled(double value, const char *const *suffixes, size_t count)
{
    struct ppaml_readable readable;
    size_t step = 0;
    for (; fabs(value) >= 999.5 && step + 1 < count; step++)
        value /= 1000;
    int decimals = fabs(value) < 9.995 ? 2 : fabs(value) < 99.95 ? 1 : 0;
    if (step == 0 && value == rint(value))
        decimals = 0;
    if (value == 0 || (fabs(value) >= 0.1 && fabs(value) < 1e9))
        return fixed(value, decimals, suffixes[step]);
    snprintf(readable.text, sizeof readable.text, "%.2g%s", value, suffixes[step]);
    return readable;
}

struct ppaml_readable ppaml_readable_real(double value, enum ppaml_unit unit)
{
    static const char *const times[] = {" ns", " us", " ms", " s"};
    static const char *const amounts[] = {"", " k", " M", " G", " T", " P", " E"};
    struct ppaml_readable readable = {"-"};
    if (!isfinite(value))
        return readable;
    if (unit == PPAML_UNIT_NS)
        return scaled(value, times, PPAML_LENGTH(times));
    if (unit == PPAML_UNIT_RATIO)
        return fixed(value, 2, "");
    if (unit == PPAML_UNIT_PERCENT)
        return fixed(value, 1, "%");
    if (unit == PPAML_UNIT_CHANGE)
        snprintf(readable.text, sizeof readable.text, "%+.1f%%", value);
    else if (value >= 0 && value == rint(value) && value < (unit == PPAML_UNIT_EXACT ? 1e18 : 1e5))
        return ppaml_readable_integer((uint64_t)value);
    else
        return scaled(value, amounts, PPAML_LENGTH(amounts));
    return readable;
}
