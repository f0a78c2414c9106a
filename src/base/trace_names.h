/* The names under which an archive holds what only ppamltracer knows. They are a stored format:
 * doc/trace-format.md gives their meaning, and none may change. */
#ifndef PPAML_BASE_TRACE_NAMES_H
#define PPAML_BASE_TRACE_NAMES_H

#define PPAML_TRACE_VERSION 1
#define PPAML_TRACE_NAME "traces"
#define PPAML_TRACE_ANCHOR PPAML_TRACE_NAME ".otf2"
#define PPAML_TRACE_SUMMARY PPAML_TRACE_NAME ".summary"
#define PPAML_TRACE_MARKERS PPAML_TRACE_NAME ".marker"
#define PPAML_TRACE_SIZE_PARAMETER "size"
#define PPAML_TRACE_SPAN_PARAMETER "ppaml::span_ns"
#define PPAML_TRACE_JOINED_PREFIX "ppaml::joined::"
#define PPAML_TRACE_TWIN_SUFFIX " (automatic)"

/* The columns of `export --to csv` before the counters', and after them. No amount has their names.
 */
#define PPAML_CSV_FIRST_COLUMNS                                                                    \
    "process", "thread", "thread_id", "phase", "level", "depth", "size", "unfinished", "start_ns", \
        "duration_ns", "exclusive_ns"
#define PPAML_CSV_LAST_COLUMNS \
    "at_least", "rank", "host", "path", "index", "kind", "value", "clipped"

/* Properties of the anchor file */
#define PPAML_ANCHOR_FORMAT "PPAML::FORMAT"
#define PPAML_ANCHOR_COMPLETE "PPAML::COMPLETE"
#define PPAML_ANCHOR_ALIGNMENT "PPAML::CLOCK_ALIGNMENT"
#define PPAML_ANCHOR_MISSING_RANKS "PPAML::MISSING_RANKS"
#define PPAML_ANCHOR_JOB "PPAML::JOB"
#define PPAML_ANCHOR_SUMMARY "PPAML::SUMMARY"
#define PPAML_ANCHOR_DAMAGE "PPAML::DAMAGE"

/* Attributes of events */
#define PPAML_ATTRIBUTE_UNFINISHED "ppaml::unfinished"
#define PPAML_ATTRIBUTE_MISMATCH "ppaml::mismatch"
#define PPAML_ATTRIBUTE_SUSPENDED "ppaml::suspended"
#define PPAML_ATTRIBUTE_CONTINUED "ppaml::continued"
#define PPAML_ATTRIBUTE_END_KNOWN "ppaml::end_known"
#define PPAML_ATTRIBUTE_UNCOUNTED "ppaml::uncounted"
#define PPAML_ATTRIBUTE_SKIPPED "ppaml::skipped"
#define PPAML_ATTRIBUTE_PHASE "ppaml::phase"
#define PPAML_ATTRIBUTE_ORDINAL "ppaml::ordinal"

/* Properties of a location group */
#define PPAML_PROCESS_COMMAND "ppaml::command"
#define PPAML_PROCESS_PID "ppaml::pid"
#define PPAML_PROCESS_RANK "ppaml::rank"
#define PPAML_PROCESS_CPU "ppaml::cpu"
#define PPAML_PROCESS_CLOCK "ppaml::clock"
#define PPAML_PROCESS_CLOCK_ORDER "ppaml::clock_order"
#define PPAML_PROCESS_CLOCK_ERROR "ppaml::clock_error_ns"
#define PPAML_PROCESS_EVENTS "ppaml::events"
#define PPAML_PROCESS_EVENTS_PROBLEM "ppaml::events_problem"
#define PPAML_PROCESS_TRANSITION_NS "ppaml::transition_ns"
#define PPAML_PROCESS_TRANSITION_COUNT_PREFIX "ppaml::transition_count::"
#define PPAML_PROCESS_SIZE_NS "ppaml::size_ns"
#define PPAML_PROCESS_SKIP_NS "ppaml::skip_ns"
#define PPAML_PROCESS_BINDING_NS_PREFIX "ppaml::binding_ns::"
#define PPAML_PROCESS_END "ppaml::end"
#define PPAML_PROCESS_DROPPED "ppaml::dropped"
#define PPAML_PROCESS_DROP_CAUSE "ppaml::drop_cause"
#define PPAML_PROCESS_INTERRUPTING "ppaml::interrupting"
#define PPAML_PROCESS_PAUSED_CALLS "ppaml::paused_calls"
#define PPAML_PROCESS_DEEP_CALLS "ppaml::deep_calls"
#define PPAML_PROCESS_MAX_DEPTH "ppaml::max_depth"
#define PPAML_PROCESS_LEFT_OFF "ppaml::left_off"
#define PPAML_PROCESS_KEEP "ppaml::keep"
#define PPAML_PROCESS_MIN_DURATION "ppaml::min_duration_ns"
#define PPAML_PROCESS_EXCLUDED "ppaml::excluded"
#define PPAML_PROCESS_UNMATCHED_PATTERNS "ppaml::unmatched_patterns"
#define PPAML_PROCESS_CPU_NS "ppaml::cpu_ns"
#define PPAML_PROCESS_UNTRACED_CPU_NS "ppaml::untraced_cpu_ns"
#define PPAML_PROCESS_REFUSED "ppaml::refused"
#define PPAML_PROCESS_TAG_PREFIX "ppaml::tag::"

/* Properties of a location */
#define PPAML_THREAD_NEXT "ppaml::next_thread"
#define PPAML_THREAD_NAME "ppaml::thread_name"
#define PPAML_THREAD_SPAN_TRACK "ppaml::span_track"
#define PPAML_THREAD_ID "ppaml::tid"
#define PPAML_THREAD_SHOWN_CALLS "ppaml::shown_calls"
#define PPAML_THREAD_SHOWN_NS "ppaml::shown_ns"
#define PPAML_THREAD_OWN_NS "ppaml::own_ns"
#define PPAML_THREAD_OWN_COUNT_PREFIX "ppaml::own_count::"
#define PPAML_THREAD_COUNTERS_ABSENT "ppaml::counters_absent"
#define PPAML_THREAD_THROTTLED_PREFIX "ppaml::throttled::"
#define PPAML_THREAD_STRAY_STOPS_PREFIX "ppaml::stray_stops::"

#endif
