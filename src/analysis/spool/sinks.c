#include "analysis/spool/sinks.h"

#include "base/error.h"

#include <stdlib.h>

/* ---- Counting ---- */

struct counting_sink {
    struct ppaml_sink sink;
    uint64_t events;
};

static void count_event(struct ppaml_sink *sink)
{
    ((struct counting_sink *)sink)->events++;
}

static void count_transition(struct ppaml_sink *sink, uint32_t region, unsigned traits)
{
    count_event(sink);
}

static void count_plain(struct ppaml_sink *sink, const struct ppaml_plain_transition *transitions,
                        size_t count, uint32_t followers)
{
    ((struct counting_sink *)sink)->events += count;
}

static void count_number(struct ppaml_sink *sink, uint64_t number)
{
    count_event(sink);
}

static void count_pause(struct ppaml_sink *sink, bool paused)
{
    count_event(sink);
}

static void count_amount(struct ppaml_sink *sink, uint32_t number, uint64_t rise)
{
    count_event(sink);
}

static void count_value(struct ppaml_sink *sink, uint32_t number, double value)
{
    count_event(sink);
}

static void count_message(struct ppaml_sink *sink, const struct ppaml_message *message)
{
    count_event(sink);
}

static void count_span(struct ppaml_sink *sink, uint32_t region, uint64_t ns, unsigned traits)
{
    count_event(sink);
}

static void ignore_number(struct ppaml_sink *sink, uint64_t number)
{
}

static int accept(struct ppaml_sink *sink)
{
    return 0;
}

static int accept_place(struct ppaml_sink *sink, const struct ppaml_thread_place *place)
{
    return 0;
}

static int give_count(struct ppaml_sink *sink, uint64_t *events)
{
    struct counting_sink *self = (struct counting_sink *)sink;
    *events = self->events;
    self->events = 0;
    return 0;
}

struct ppaml_sink *ppaml_counting_sink_new(const void *unused, bool has_spare_core)
{
    struct counting_sink *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->sink = (struct ppaml_sink){.enter = count_transition,
                                     .leave = count_transition,
                                     .plain = count_plain,
                                     .size = count_number,
                                     .own_time = count_number,
                                     .pause = count_pause,
                                     .skip = ignore_number,
                                     .amount = count_amount,
                                     .value = count_value,
                                     .message = count_message,
                                     .join = count_amount,
                                     .lone_span = count_span,
                                     .check = accept,
                                     .begin_location = accept_place,
                                     .begin_thread = accept_place,
                                     .end_thread = give_count,
                                     .end_location = accept};
    return &self->sink;
}

/* ---- Moving a stack ---- */

static struct ppaml_stack_sink *ours(struct ppaml_sink *sink)
{
    return (struct ppaml_stack_sink *)sink;
}

static int64_t since_start(const struct ppaml_stack_sink *self, uint64_t ns)
{
    return (int64_t)(ppaml_assignment_corrected(self->assignment, ns) -
                     self->description->first_ns);
}

static void move(struct ppaml_stack_sink *self, bool entering, uint32_t region, unsigned traits)
{
    struct ppaml_stack *stack = self->stack;
    if (self->status)
        return;
    stack->now_ns = since_start(self, self->sink.now);
    for (size_t i = 0; i < self->counters_read; i++)
        stack->readings[self->metrics[i]] =
            i < self->sink.counters ? (double)(self->sink.totals[i] - self->first_totals[i]) : NAN;
    self->status = ppaml_stack_transition(stack, entering, region, traits, stack->metric_count);
}

static void enter(struct ppaml_sink *sink, uint32_t region, unsigned traits)
{
    move(ours(sink), true, region, traits);
}

static void leave(struct ppaml_sink *sink, uint32_t region, unsigned traits)
{
    move(ours(sink), false, region, traits);
}

static void set_size(struct ppaml_sink *sink, uint64_t size)
{
    struct ppaml_stack_sink *self = ours(sink);
    if (!self->status && self->stack->height)
        self->status = ppaml_stack_set_size(self->stack, size);
}

static void take_own_time(struct ppaml_sink *sink, uint64_t began)
{
    struct ppaml_stack_sink *self = ours(sink);
    self->stack->own_ns += since_start(self, sink->now) - since_start(self, began);
}

static void take_pause(struct ppaml_sink *sink, bool paused)
{
    struct ppaml_stack_sink *self = ours(sink);
    self->stack->now_ns = since_start(self, sink->now);
    self->status = self->status ?: ppaml_stack_switch(self->stack, paused);
}

static void skip(struct ppaml_sink *sink, uint64_t transitions)
{
    ppaml_stack_skip(ours(sink)->stack, transitions);
}

static void take_amount(struct ppaml_sink *sink, uint32_t number, uint64_t rise)
{
    struct ppaml_stack_sink *self = ours(sink);
    self->stack->readings[self->own_numbers->amounts[number]] += (double)rise;
}

static void take_value(struct ppaml_sink *sink, uint32_t number, double value)
{
    struct ppaml_stack_sink *self = ours(sink);
    self->stack->now_ns = since_start(self, sink->now);
    self->status =
        self->status ?: ppaml_stack_value(self->stack, self->own_numbers->values[number], value);
}

static void take_message(struct ppaml_sink *sink, const struct ppaml_message *given)
{
    struct ppaml_stack_sink *self = ours(sink);
    struct ppaml_message message = *given;
    if (ppaml_message_has_communicator(message.kind))
        message.communicator = self->assignment->communicators[message.communicator];
    self->status = self->status ?: ppaml_stack_message(self->stack, &message);
}

static void take_join(struct ppaml_sink *sink, uint32_t counter, uint64_t count)
{
    struct ppaml_stack_sink *self = ours(sink);
    const struct ppaml_catalog *catalog = self->description->layout->catalog;
    size_t counters = catalog->processes.items[self->assignment->process].counters.count;
    ppaml_stack_join(self->stack,
                     counter < counters ? self->metrics[counter]
                                        : self->own_numbers->amounts[counter - counters],
                     count);
}

static void take_lone_span(struct ppaml_sink *sink, uint32_t region, uint64_t ns, unsigned traits)
{
    struct ppaml_stack_sink *self = ours(sink);
    self->stack->now_ns = since_start(self, sink->now);
    self->status = self->status
                       ?: ppaml_stack_lone_span(self->stack, region,
                                                since_start(self, sink->now + ns), traits);
}

static int check(struct ppaml_sink *sink)
{
    return ours(sink)->status;
}

static int begin_thread(struct ppaml_sink *sink, const struct ppaml_thread_place *place)
{
    struct ppaml_stack_sink *self = ours(sink);
    const struct ppaml_trace *trace = self->stack->trace;
    size_t thread = ppaml_description_find_thread(self->description, place->location, place->index);
    if (thread == SIZE_MAX)
        return self->status =
                   ppaml_fail(EBADMSG, "%s changed while it was read; try again", trace->path);
    self->assignment = place->assignment;
    self->own_numbers = &self->numbers[place->assignment->process];
    self->counters_read = place->process->counters.count;
    for (size_t i = 0; i < self->counters_read; i++)
        self->metrics[i] = ppaml_trace_counter(trace, place->process->counters.items[i].name);
    memcpy(self->first_totals, sink->totals, sizeof self->first_totals);
    return self->status = ppaml_stack_begin_thread(self->stack, (uint32_t)thread);
}

static int end_thread(struct ppaml_sink *sink, uint64_t *events)
{
    struct ppaml_stack_sink *self = ours(sink);
    return self->status = self->status ?: ppaml_stack_end_thread(self->stack);
}

void ppaml_stack_sink_init(struct ppaml_stack_sink *self, struct ppaml_stack *stack,
                           const struct ppaml_description *description,
                           const struct ppaml_name_numbers *numbers)
{
    *self = (struct ppaml_stack_sink){.sink = {.enter = enter,
                                               .leave = leave,
                                               .size = set_size,
                                               .own_time = take_own_time,
                                               .pause = take_pause,
                                               .skip = skip,
                                               .amount = take_amount,
                                               .value = take_value,
                                               .message = take_message,
                                               .join = take_join,
                                               .lone_span = take_lone_span,
                                               .check = check,
                                               .begin_location = accept_place,
                                               .begin_thread = begin_thread,
                                               .end_thread = end_thread,
                                               .end_location = accept},
                                      .stack = stack,
                                      .numbers = numbers,
                                      .description = description};
}
