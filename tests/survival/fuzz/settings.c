/* libFuzzer target: any text gives settings within their limits, or a refusal that names a line. */
#include "base/settings.h"

#include "base/error.h"

#include <assert.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct ppaml_settings settings = {0};
    int status = ppaml_settings_parse(&settings, (const char *)data, size, "input");
    if (status) {
        assert(status == -EINVAL);
        assert(strncmp(ppaml_last_error(), "input:", strlen("input:")) == 0);
    } else {
        assert(settings.max_depth <= UINT32_MAX);
        assert(!settings.max_size || settings.max_size >= 64000);
        ppaml_patterns_split(&settings.include_patterns, settings.include);
        ppaml_patterns_split(&settings.exclude_patterns, settings.exclude);
        bool selected = ppaml_settings_select(&settings, "solve, again");
        assert(selected || settings.include || settings.exclude);
    }
    ppaml_settings_free(&settings);
    return 0;
}
