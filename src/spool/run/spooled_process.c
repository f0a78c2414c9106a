#include "spool/run/spooled_process.h"

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "spool/format/journal.h"
#include "spool/run/lane_ends.h"

#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    PROCESS_FILE_MAX = INT_MAX,
    EXCLUDED_LIST_MAX = 2048,
    /* Headers have no checksum, so their counts are held against the files. */
    MISSING_LANES_MAX = 64,
    THREAD_BYTES_MIN = 6,
};

/* A process while its file is being read. */
struct intake {
    struct ppaml_spooled_process *process;
    struct ppaml_run_names *names;
    char *file;
    size_t size;
    PPAML_ARRAY(uint32_t) name_of_phase;
    char excluded[EXCLUDED_LIST_MAX];
    bool excluded_is_full;
};

void ppaml_run_names_free(struct ppaml_run_names *names)
{
    ppaml_intern_free(&names->phases);
    ppaml_intern_free(&names->excluded);
    ppaml_intern_free(&names->texts);
    free(names->binding_ns.items);
    free(names->origins.items);
}

bool ppaml_run_names_has_marked_twin(const struct ppaml_run_names *names, uint32_t name)
{
    const struct ppaml_interned *key = &names->phases.keys.items[name];
    return key->size && !key->bytes[key->size - 1] &&
           ppaml_intern_find(&names->phases, key->bytes, key->size - 1) != PPAML_INTERN_NONE;
}

static const char *text_at(const struct ppaml_entry *entry, size_t offset)
{
    return offset < entry->size && !entry->payload[entry->size - 1] ? entry->payload + offset : "";
}

static void copy_struct(void *to, size_t size, const struct ppaml_entry *entry)
{
    memset(to, 0, size);
    if (entry->size >= size)
        memcpy(to, entry->payload, size);
}

/* The functions that take an entry give false if there is no memory. */
static bool take_text(struct intake *intake, const char **field, const char *text)
{
    const char *kept = ppaml_intern_keep(&intake->names->texts, text);
    *field = kept ?: "";
    return kept != NULL;
}

static bool take_counter(struct intake *intake, const struct ppaml_entry *entry)
{
    struct ppaml_spooled_process *process = intake->process;
    struct ppaml_spooled_counter counter;
    copy_struct(&counter.facts, sizeof counter.facts, entry);
    const char *name = text_at(entry, sizeof counter.facts);
    const char *description = text_at(entry, sizeof counter.facts + strlen(name) + 1);
    return process->counters.count == PPAML_SPOOL_COUNTERS_MAX ||
           (take_text(intake, &counter.name, name) &&
            take_text(intake, &counter.description, description) &&
            PPAML_APPEND(&process->counters, counter));
}

static bool take_phase(struct intake *intake, const char *text, bool is_automatic)
{
    struct ppaml_spooled_process *process = intake->process;
    uint32_t name = ppaml_intern_add(&intake->names->phases, text, strlen(text) + is_automatic);
    if (name == PPAML_INTERN_NONE || !PPAML_APPEND(&intake->name_of_phase, name))
        return false;
    size_t count = process->phase_names.count;
    struct ppaml_name_range *last = count ? &process->phase_names.items[count - 1] : NULL;
    if (last && last->first + last->count == name)
        last->count++;
    else if (!PPAML_APPEND(&process->phase_names, ((struct ppaml_name_range){name, 1})))
        return false;
    process->phases++;
    return true;
}

static bool take_excluded(struct intake *intake, const char *text)
{
    if (!intake->excluded_is_full)
        intake->excluded_is_full =
            !ppaml_text_extend_list(intake->excluded, sizeof intake->excluded, ", ", text);
    return ppaml_intern_add_text(&intake->names->excluded, text) != PPAML_INTERN_NONE;
}

static bool take_binding_cost(struct intake *intake, const struct ppaml_entry *entry)
{
    struct ppaml_binding_cost cost;
    copy_struct(&cost, sizeof cost, entry);
    if (cost.phase >= intake->name_of_phase.count || !(cost.call_ns >= 0))
        return true;
    size_t name = intake->name_of_phase.items[cost.phase];
    if (!PPAML_RESERVE(&intake->names->binding_ns, name + 1))
        return false;
    intake->names->binding_ns.items[name] = cost.call_ns;
    return PPAML_APPEND(&intake->process->binding_costs, cost);
}

static bool take_origin(struct intake *intake, const struct ppaml_entry *entry)
{
    struct ppaml_origin_facts facts;
    copy_struct(&facts, sizeof facts, entry);
    if (facts.phase >= intake->name_of_phase.count || facts.role >= PPAML_ROLES)
        return true;
    size_t name = intake->name_of_phase.items[facts.phase];
    if (!PPAML_RESERVE(&intake->names->origins, name + 1))
        return false;
    struct ppaml_phase_origin *origin = &intake->names->origins.items[name];
    *origin = (struct ppaml_phase_origin){facts.role, {NULL, facts.line}};
    const char *file = text_at(entry, sizeof facts);
    return !*file || take_text(intake, &origin->source.file, file);
}

/* In the one spelling that the archive and the summary share. */
static bool take_name(struct intake *intake, struct ppaml_name_list *list, size_t most,
                      const char *text)
{
    char *utf8 = ppaml_text_to_utf8(text);
    bool is_taken =
        list->count == most || (utf8 && take_text(intake, &text, utf8) && PPAML_APPEND(list, text));
    free(utf8);
    return is_taken;
}

static bool take_mark(struct intake *intake, const struct ppaml_entry *entry)
{
    struct ppaml_mark_facts facts;
    copy_struct(&facts, sizeof facts, entry);
    struct ppaml_spooled_mark mark = {.ticks = facts.ticks};
    return facts.pid != intake->process->header.pid ||
           (take_text(intake, &mark.text, text_at(entry, sizeof facts)) &&
            PPAML_APPEND(&intake->process->marks, mark));
}

static bool take_tag(struct intake *intake, const struct ppaml_entry *entry)
{
    struct ppaml_spooled_tag tag;
    return take_text(intake, &tag.key, text_at(entry, 0)) &&
           take_text(intake, &tag.value, text_at(entry, strlen(tag.key) + 1)) &&
           PPAML_APPEND(&intake->process->tags, tag);
}

/* The field that an entry of this kind is the text of, or NULL. */
static const char **text_field(struct ppaml_spooled_process *process, unsigned kind)
{
    const char **fields[] = {[PPAML_ENTRY_HOST] = &process->host,
                             [PPAML_ENTRY_COMMAND] = &process->command,
                             [PPAML_ENTRY_CPU] = &process->cpu,
                             [PPAML_ENTRY_CLOCK] = &process->clock,
                             [PPAML_ENTRY_CLOCK_DOMAIN] = &process->clock_domain,
                             [PPAML_ENTRY_CLOCK_ORDER] = &process->clock_order,
                             [PPAML_ENTRY_EVENTS] = &process->events,
                             [PPAML_ENTRY_EVENTS_PROBLEM] = &process->events_problem,
                             [PPAML_ENTRY_INCLUDE] = &process->include,
                             [PPAML_ENTRY_EXCLUDE] = &process->exclude};
    return kind < PPAML_LENGTH(fields) ? fields[kind] : NULL;
}

static bool take_entry(struct intake *intake, const struct ppaml_entry *entry)
{
    struct ppaml_spooled_process *process = intake->process;
    struct ppaml_clock_offset offset;
    const char **field;
    switch (entry->kind) {
    case PPAML_ENTRY_FACTS:
        copy_struct(&process->facts, sizeof process->facts, entry);
        return true;
    case PPAML_ENTRY_FURTHER_COSTS:
        copy_struct(&process->further_costs, sizeof process->further_costs, entry);
        return true;
    case PPAML_ENTRY_KEEP:
        copy_struct(&process->keep, sizeof process->keep, entry);
        process->keep.slot_bytes =
            MIN(MAX(process->keep.slot_bytes, PPAML_SLOT_BYTES_MIN), PPAML_SLOT_BYTES_MAX);
        return true;
    case PPAML_ENTRY_COUNTER:
        return take_counter(intake, entry);
    case PPAML_ENTRY_PHASE:
    case PPAML_ENTRY_AUTOMATIC:
        return take_phase(intake, text_at(entry, 0), entry->kind == PPAML_ENTRY_AUTOMATIC);
    case PPAML_ENTRY_EXCLUDED:
        return take_excluded(intake, text_at(entry, 0));
    case PPAML_ENTRY_CLOCK_OFFSET:
        copy_struct(&offset, sizeof offset, entry);
        return PPAML_APPEND(&process->offsets, offset);
    case PPAML_ENTRY_BINDING_COST:
        return take_binding_cost(intake, entry);
    case PPAML_ENTRY_AMOUNT:
        return take_name(intake, &process->amounts, PPAML_AMOUNTS_MAX, text_at(entry, 0));
    case PPAML_ENTRY_VALUE:
        return take_name(intake, &process->values, PPAML_VALUES_MAX, text_at(entry, 0));
    case PPAML_ENTRY_COMMUNICATOR:
        return take_name(intake, &process->communicators, PPAML_COMMUNICATORS_MAX,
                         text_at(entry, 0));
    case PPAML_ENTRY_ORIGIN:
        return take_origin(intake, entry);
    case PPAML_ENTRY_MARK:
        return take_mark(intake, entry);
    case PPAML_ENTRY_TAG:
        return take_tag(intake, entry);
    default:
        field = text_field(process, entry->kind);
        return !field || take_text(intake, field, text_at(entry, 0));
    }
}

static int read_file(struct intake *intake)
{
    struct ppaml_spooled_process *process = intake->process;
    char path[strlen(process->stem) + sizeof PPAML_PROCESS_SUFFIX];
    sprintf(path, "%s" PPAML_PROCESS_SUFFIX, process->stem);
    free(intake->file);
    intake->file = NULL;
    int status = ppaml_file_read(path, PROCESS_FILE_MAX, &intake->file, &intake->size);
    if (status)
        return ppaml_fail_path(-status, "read", path);
    memcpy(&process->header, intake->file, MIN(intake->size, sizeof process->header));
    process->damage = ppaml_stamp_problem(&process->header.stamp, intake->size, PPAML_PROCESS_MAGIC,
                                          PPAML_PROCESS_HEADER_BYTES_MIN);
    size_t stored = process->header.stamp.header_bytes;
    if (!process->damage && stored < sizeof process->header)
        memset((char *)&process->header + stored, 0, sizeof process->header - stored);
    return 0;
}

static int read_journal(struct intake *intake)
{
    struct ppaml_spooled_process *process = intake->process;
    size_t size = intake->size - process->header.stamp.header_bytes;
    if (process->header.journal_bytes > size)
        process->damage = "is cut short";
    else
        size = process->header.journal_bytes;
    const char *at = intake->file + process->header.stamp.header_bytes, *end = at + size;
    for (struct ppaml_entry entry; ppaml_journal_next(&at, end, &entry);)
        if (!take_entry(intake, &entry))
            return ppaml_fail_memory();
    if (!process->damage && (at != end || !process->facts.ticks_per_second))
        process->damage = "has a corrupt entry";
    return take_text(intake, &process->excluded, intake->excluded) ? 0 : ppaml_fail_memory();
}

/* Threads that could not make their lanes leave gaps in the numbers, of any length. */
static int measure_lanes(struct ppaml_spooled_process *process)
{
    uint64_t end = UINT64_MAX;
    for (uint32_t number = 0, missing = 0; number < process->header.lanes && number < end;
         number++) {
        struct ppaml_lane_extent extent;
        int status = ppaml_lane_measure(&extent, process->stem, number);
        if (status == -ENOENT) {
            if (++missing == MISSING_LANES_MAX)
                end = ppaml_lanes_end(process->stem);
        } else if (status || !PPAML_APPEND(&process->lanes, extent)) {
            return status ?: ppaml_fail_memory();
        }
    }
    return 0;
}

/* Readings have no checksum either, and the TSC may have stopped or run on while the machine slept:
 * one counts only if its clocks agree to 1%. */
static bool consider_reading(struct ppaml_spooled_process *process,
                             const struct ppaml_clock_reading *reading)
{
    const struct ppaml_process_facts *facts = &process->facts;
    if (reading->ticks <= process->latest.ticks ||
        reading->monotonic_ns < facts->first.monotonic_ns)
        return false;
    double passed = (double)(reading->monotonic_ns - facts->first.monotonic_ns);
    double ticked = (double)(reading->ticks - facts->first.ticks) * 1e9 / facts->ticks_per_second;
    if (!(fabs(ticked - passed) <= passed / 100))
        return false;
    process->latest = *reading;
    process->lived_until = MAX(process->lived_until, reading->ticks);
    return true;
}

void ppaml_process_extend(struct ppaml_spooled_process *process,
                          const struct ppaml_clock_reading *end)
{
    /* A running process may have gone past that moment before it was read. */
    process->end_is_known =
        consider_reading(process, end) || (process->running && end->ticks <= process->latest.ticks);
}

static void sum_up_lanes(struct ppaml_spooled_process *process)
{
    uint64_t bytes = 0;
    process->latest = process->facts.first;
    process->lived_until = process->latest.ticks;
    for (size_t i = 0; i < process->lanes.count; i++) {
        const struct ppaml_lane_extent *lane = &process->lanes.items[i];
        bytes += lane->bytes + (lane->folding.is_folded
                                    ? (uint64_t)ppaml_state_blocks(lane->state) * PPAML_BUFFER_BYTES
                                    : 0);
        consider_reading(process, &process->lanes.items[i].latest);
    }
    if (process->header.sealed)
        consider_reading(process, &process->header.sealed_at);
    else
        ppaml_process_extend(process, &process->header.sealed_at);
    if (process->marks.count && !process->header.sealed)
        process->lived_until =
            MAX(process->lived_until, process->marks.items[process->marks.count - 1].ticks);
    if (process->header.threads > bytes / THREAD_BYTES_MIN + MISSING_LANES_MAX)
        process->header.threads = (uint32_t)(bytes / THREAD_BYTES_MIN + 1);
}

uint32_t ppaml_process_followers(const struct ppaml_spooled_process *process)
{
    uint32_t followers = 0;
    for (size_t i = 0; i < process->counters.count; i++)
        followers |= (uint32_t)(process->counters.items[i].facts.follows_clock != 0) << i;
    return followers;
}

int ppaml_process_open_shelf(const struct ppaml_spooled_process *process)
{
    char path[strlen(process->stem) + sizeof PPAML_SHELF_SUFFIX];
    sprintf(path, "%s" PPAML_SHELF_SUFFIX, process->stem);
    return process->keep.slot_bytes && process->keep.room ? open(path, O_RDONLY | O_CLOEXEC) : -1;
}

struct ppaml_decoder ppaml_process_decoder(const struct ppaml_spooled_process *process)
{
    struct ppaml_decoder decoder;
    ppaml_decoder_init(&decoder, process->header.stamp.version, process->phases,
                       process->counters.count);
    return decoder;
}

/* With no seal, only the records of spans and of other threads tell how long an open call lasted.
 */
static int find_end(struct ppaml_spooled_process *process)
{
    if (process->header.sealed)
        return 0;
    int status = 0;
    for (size_t i = 0; i < process->lanes.count && !status; i++)
        status = ppaml_lane_find_last_ticks(&process->lanes.items[i],
                                            ppaml_process_decoder(process), &process->lived_until);
    return status;
}

static int earlier_first(const void *left, const void *right)
{
    const struct ppaml_lane_extent *a = left, *b = right;
    return (a->first_thread > b->first_thread) - (a->first_thread < b->first_thread);
}

/* A lane that begins with one of the later threads has no location for it to share. */
static int count_locations(struct ppaml_spooled_process *process)
{
    struct ppaml_lane_extent *lanes = process->lanes.items;
    process->locations = MIN(MAX(process->header.threads, 1), PPAML_OWN_LOCATIONS);
    if (process->header.threads <= PPAML_OWN_LOCATIONS || !lanes)
        return 0;
    for (size_t i = 0; i < process->lanes.count; i++) {
        int status = ppaml_lane_find_first_thread(&lanes[i], ppaml_process_decoder(process));
        if (status)
            return status;
    }
    qsort(lanes, process->lanes.count, sizeof *lanes, earlier_first);
    for (size_t i = 0; i < process->lanes.count; i++)
        lanes[i].location =
            lanes[i].first_thread < PPAML_OWN_LOCATIONS ? UINT32_MAX : process->locations++;
    return 0;
}

static bool take_throttled(void *context, const struct ppaml_throttle_slot *slot)
{
    struct intake *intake = context;
    return slot->phase >= intake->name_of_phase.count ||
           PPAML_APPEND(&intake->process->throttled,
                        ((struct ppaml_spooled_count){
                            slot->thread, intake->name_of_phase.items[slot->phase], slot->calls}));
}

static int lower_thread_first(const void *left, const void *right)
{
    const struct ppaml_spooled_count *a = left, *b = right;
    return (a->thread > b->thread) - (a->thread < b->thread);
}

static int list_throttled(struct intake *intake)
{
    struct ppaml_spooled_process *process = intake->process;
    int status = 0;
    for (size_t i = 0; i < process->lanes.count && !status; i++)
        status = ppaml_lane_read_throttled(&process->lanes.items[i], take_throttled, intake);
    if (process->throttled.count)
        qsort(process->throttled.items, process->throttled.count, sizeof *process->throttled.items,
              lower_thread_first);
    return status;
}

static int load(struct intake *intake)
{
    struct ppaml_spooled_process *process = intake->process;
    int status = read_file(intake);
    if (status || process->damage || (status = measure_lanes(process)))
        return status;
    /* Again, for the phases and threads that a running process added before it was measured. */
    if (!process->header.sealed && ((status = read_file(intake)) || process->damage))
        return status;
    if ((status = read_journal(intake)) || !process->facts.ticks_per_second)
        return status;
    sum_up_lanes(process);
    return count_locations(process) ?: find_end(process) ?: list_throttled(intake);
}

int ppaml_process_load(struct ppaml_spooled_process *process, struct ppaml_run_names *names,
                       const char *folder, const char *name)
{
    static const char none[] = "";
    *process = (struct ppaml_spooled_process){.excluded = none, .keep.room = UINT64_MAX};
    for (unsigned kind = 0; kind <= PPAML_ENTRY_EXCLUDE; kind++)
        if (text_field(process, kind))
            *text_field(process, kind) = none;
    struct intake *intake = calloc(1, sizeof *intake);
    if (!intake || asprintf(&process->stem, "%s/" PPAML_SPOOL "/%s", folder, name) < 0) {
        process->stem = NULL;
        free(intake);
        return ppaml_fail_memory();
    }
    intake->process = process;
    intake->names = names;
    int status = load(intake);
    free(intake->file);
    free(intake->name_of_phase.items);
    free(intake);
    return status;
}

void ppaml_process_free(struct ppaml_spooled_process *process)
{
    for (size_t i = 0; i < process->lanes.count; i++)
        ppaml_lane_unpin(&process->lanes.items[i]);
    free(process->stem);
    free(process->phase_names.items);
    free(process->counters.items);
    free(process->amounts.items);
    free(process->values.items);
    free(process->communicators.items);
    free(process->throttled.items);
    free(process->marks.items);
    free(process->tags.items);
    free(process->offsets.items);
    free(process->binding_costs.items);
    free(process->lanes.items);
}

bool ppaml_process_shares_our_clock(const struct ppaml_spooled_process *process)
{
    char ours[PPAML_CLOCK_DOMAIN_MAX];
    ppaml_clock_domain(ours);
    return strcmp(process->clock_domain, ours) == 0;
}
