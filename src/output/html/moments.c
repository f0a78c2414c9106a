/* The program's values and marks. */
#include "base/error.h"
#include "output/html/parts.h"

#include <math.h>
#include <stdlib.h>

enum {
    ALL_BUCKETS = 16384,
    MOST_BUCKETS = 4096,
    MOST_MARKS = 2000
};

/* The readings of one value in one stretch of time. */
struct ppaml_page_bucket {
    double first_ns, least, greatest, readings;
};

static size_t buckets_a_value(const struct ppaml_trace *trace)
{
    return MIN(ALL_BUCKETS / (trace->values.count + 1) + 1, MOST_BUCKETS);
}

static void add(struct ppaml_page_bucket *into, struct ppaml_page_bucket from)
{
    if (into->readings && from.readings)
        from = (struct ppaml_page_bucket){
            fmin(into->first_ns, from.first_ns), fmin(into->least, from.least),
            fmax(into->greatest, from.greatest), into->readings + from.readings};
    if (from.readings)
        *into = from;
}

struct gatherer {
    const struct ppaml_trace *trace;
    struct ppaml_page_bucket *buckets;
};

static void *start(void *context, const struct ppaml_current_thread *current, size_t slot)
{
    (void)current, (void)slot;
    const struct ppaml_trace *trace = ((const struct ppaml_page *)context)->trace;
    struct gatherer *gatherer = malloc(sizeof *gatherer);
    if (gatherer && (gatherer->buckets = calloc(trace->values.count * buckets_a_value(trace),
                                                sizeof *gatherer->buckets))) {
        gatherer->trace = trace;
        return gatherer;
    }
    free(gatherer);
    return NULL;
}

static int leave(void *state, const struct ppaml_call *call)
{
    (void)state, (void)call;
    return 0;
}

static int take_value(void *state, uint32_t number, int64_t ns, double value)
{
    const struct gatherer *gatherer = state;
    const struct ppaml_window *window = &gatherer->trace->window;
    size_t count = buckets_a_value(gatherer->trace);
    double from = (double)window->from_ns,
           to = fmin(window->is_set ? (double)window->to_ns : INFINITY,
                     (double)gatherer->trace->length_ns);
    double place =
        fmin(fmax(((double)ns - from) / (to - from) * (double)count, 0), (double)count - 1);
    if (isfinite(value))
        add(&gatherer->buckets[number * count + (size_t)place],
            (struct ppaml_page_bucket){(double)ns, value, value, 1});
    return 0;
}

static int merge(void *context, void *state)
{
    struct ppaml_page *page = context;
    struct gatherer *gatherer = state;
    for (size_t i = 0;
         page->buckets && i < page->trace->values.count * buckets_a_value(page->trace); i++)
        add(&gatherer->buckets[i], page->buckets[i]);
    free(page->buckets);
    page->buckets = gatherer->buckets;
    free(gatherer);
    return 0;
}

struct ppaml_consumer ppaml_page_values_consumer(struct ppaml_page *page)
{
    return (struct ppaml_consumer){page, start, .leave = leave, .value = take_value,
                                   .merge = merge};
}

static void write_values(const struct ppaml_page *page, struct ppaml_json *json)
{
    size_t count = buckets_a_value(page->trace);
    ppaml_json_open_array(json, "values");
    for (size_t value = 0; value < page->trace->values.count; value++) {
        ppaml_json_open_object(json, NULL);
        ppaml_page_write_text(json, "name", page->trace->values.items[value],
                              PPAML_PAGE_NAME_BYTES);
        ppaml_json_open_array(json, "points");
        for (const struct ppaml_page_bucket *at = page->buckets + value * count, *end = at + count;
             at < end; at++)
            if (at->readings)
                ppaml_page_write_reals(
                    json, NULL, (double[]){at->first_ns, at->least, at->greatest, at->readings}, 4);
        ppaml_json_close_array(json);
        ppaml_json_close_object(json);
    }
    ppaml_json_close_array(json);
}

void ppaml_page_write_moments(const struct ppaml_page *page, struct ppaml_json *json)
{
    const struct ppaml_trace *trace = page->trace;
    size_t shown = MIN(trace->marks.count, MOST_MARKS);
    write_values(page, json);
    ppaml_json_open_array(json, "marks");
    for (size_t i = 0; i < shown; i++) {
        const struct ppaml_mark_info *mark =
            &trace->marks.items[i * (trace->marks.count - 1) / MAX(shown - 1, 1)];
        ppaml_json_open_array(json, NULL);
        ppaml_json_real(json, NULL, (double)mark->ns);
        ppaml_page_write_text(json, NULL, mark->text, PPAML_PAGE_NAME_BYTES);
        ppaml_page_write_text(json, NULL, trace->processes.items[mark->process].name,
                              PPAML_PAGE_NAME_BYTES);
        ppaml_json_close_array(json);
    }
    ppaml_json_close_array(json);
    ppaml_json_integer(json, "marksLeftOut", trace->marks.count - shown);
}
