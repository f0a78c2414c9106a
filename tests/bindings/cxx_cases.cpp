// Runs the case that the first argument names, on the trace that the second does.
#include <ppaml/tracer.hpp>

#include <cstdio>
#include <thread>
#include <type_traits>
#include <utility>
#include <vector>

template <typename T> constexpr bool is_move_only()
{
    return std::is_nothrow_move_constructible<T>::value &&
           std::is_nothrow_move_assignable<T>::value && !std::is_copy_constructible<T>::value &&
           !std::is_copy_assignable<T>::value;
}
static_assert(is_move_only<ppaml::tracer>() && is_move_only<ppaml::phase>(), "");
static_assert(!std::is_move_constructible<ppaml::scope>::value, "");
static_assert(!std::is_constructible<ppaml::scope, ppaml::phase>::value,
              "a temporary would dangle");

static void run(ppaml::phase &phase)
{
    ppaml::scope call(phase);
}

static void unwind(const std::string &base)
{
    ppaml::tracer tracer(base);
    ppaml::phase outer(tracer, "outer"), inner(tracer, "inner");
    ppaml::scope whole(outer);
    try {
        ppaml::scope first(inner, 7);
        ppaml::scope second(inner);
        throw std::exception();
    } catch (const std::exception &) {
        ppaml::scope handler(outer);
    }
}

static void moves(const std::string &base)
{
    ppaml::tracer tracer(base + "-replaced");
    ppaml::phase orphan(tracer, "orphan");
    run(orphan);
    {
        ppaml::tracer opened(base);
        tracer = ppaml::tracer(std::move(opened));
    }
    run(orphan);
    ppaml::tracer &same = tracer;
    tracer = std::move(same);
    std::vector<ppaml::phase> phases;
    for (const char *name : {"a", "b", "c"})
        phases.emplace_back(tracer, name); // NOLINT(performance-*): growing moves them
    std::swap(phases.front(), phases.back());
    ppaml::phase taken = std::move(phases[1]);
    for (ppaml::phase &phase : phases)
        run(phase);
    run(taken);
}

static void controls(const std::string &base)
{
    ppaml::tracer tracer(base, "exclude = hidden");
    ppaml::phase shown(tracer, "shown"), hidden(tracer, "hidden");
    std::thread([&] {
        tracer.name_thread("helper");
        tracer.pause();
        run(shown);
        tracer.resume();
        run(hidden);
        shown.start(2);
        shown.stop();
    }).join();
    std::puts(tracer.path().c_str());
    tracer.close();
    tracer.close();
}

static void errors(const std::string &base)
{
    using attempt = void(const std::string &);
    attempt *attempts[] = {
        [](const std::string &at) { ppaml::tracer(at, "max_dept = 3"); },
        [](const std::string &) { ppaml::tracer::from_env(); },
        [](const std::string &at) {
            ppaml::tracer tracer(at);
            ppaml::phase(tracer, std::string(20000, 'x'));
        },
    };
    for (attempt *each : attempts) {
        try {
            each(base);
        } catch (const ppaml::error &error) {
            std::printf("%d %s\n", error.code(), error.what());
        }
    }
}

static ppaml::phase early("early"); // NOLINT(cert-err58-cpp): only its name's copy could throw

static void named(const std::string &base)
{
    ppaml::tracer tracer(base);
    ppaml::span moved;
    {
        PPAML_FUNCTION();
        ppaml::scope call(early);
        ppaml::span begun("waiting");
        moved = std::move(begun);
        ppaml::add("bytes", 3);
    }
    ppaml::value(std::string("v"), 1);
    ppaml::mark("m");
    ppaml::tag("k", "v");
}

int main(int, char **argv) // NOLINT(bugprone-exception-escape): that fails the test
{
    const std::string name = argv[1];
    (name == "unwind"     ? unwind
     : name == "named"    ? named
     : name == "moves"    ? moves
     : name == "controls" ? controls
                          : errors)(argv[2]);
}
