// Phase tracing for C++11, over <ppaml/tracer.h>. See doc/cxx.md. Since 1.0.
#ifndef PPAML_TRACER_HPP
#define PPAML_TRACER_HPP

#include <ppaml/tracer.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <type_traits>

#if defined(MPI_VERSION) && defined(__has_include)
#if __has_include(<ppaml/mpi.h>)
#include <ppaml/mpi.h>
#endif
#endif

// For the inline functions that differ from 1.0's, so that the linker takes neither for the other.
#ifdef __has_attribute
#if __has_attribute(abi_tag)
#define PPAML_FOLLOWS_NAMES_ PPAML_UNTRACED_ __attribute__((abi_tag("named")))
#endif
#endif
#ifndef PPAML_FOLLOWS_NAMES_
#define PPAML_FOLLOWS_NAMES_ PPAML_UNTRACED_
#endif

namespace ppaml
{

// what() is ppaml_last_error's text, and code() what the C function gave.
class error : public std::runtime_error
{
  public:
    error(int code, const char *message) : std::runtime_error(message), code_(code)
    {
    }

    int code() const noexcept
    {
        return code_;
    }

  private:
    int code_;
};

// Two names, so that files built with and without PPAML_DISABLE can share a program.
#if PPAML_ENABLED
inline namespace enabled
#else
inline namespace disabled
#endif
{
namespace detail
{

inline void check(int status)
{
#if defined(__cpp_exceptions) || defined(__EXCEPTIONS)
    if (status != 0)
        throw error(status, ppaml_last_error());
#else
    (void)status;
#endif
}

// Leaves an inert struct behind.
template <typename Handle> Handle take(Handle &handle) noexcept
{
    const Handle taken = handle;
    handle = Handle();
    return taken;
}

} // namespace detail

// Owns one trace. One that is default-constructed, moved from or closed records nothing.
class tracer
{
  public:
    tracer() noexcept = default;

    // `settings` is lines of "key = value".
    explicit tracer(const std::string &base, const std::string &settings = std::string())
    {
        detail::check(ppaml_tracer_init_with(&handle_, base.c_str(), settings.c_str()));
    }

    // One trace for the ranks of an MPI_Comm, with <ppaml/mpi.h>. It is collective, and so is
    // closing: close it before MPI_Finalize. Since 1.1.
    template <typename Communicator, typename = typename std::enable_if<!std::is_convertible<
                                         Communicator, std::string>::value>::type>
    tracer(const std::string &base, Communicator communicator) : tracer()
    {
        detail::check(ppaml_tracer_init_mpi(&handle_, base.c_str(), communicator));
    }

    // Takes the base from PPAMLTRACER_TRACE_BASE.
    static tracer from_env()
    {
        tracer opened;
        detail::check(ppaml_tracer_init_from_env(&opened.handle_));
        return opened;
    }

    tracer(tracer &&other) noexcept : handle_(detail::take(other.handle_))
    {
    }

    tracer &operator=(tracer &&other) noexcept
    {
        const ppaml_tracer_t taken = detail::take(other.handle_);
        ppaml_tracer_done(&handle_);
        handle_ = taken;
        return *this;
    }

    ~tracer()
    {
        ppaml_tracer_done(&handle_);
    }

    // Writes the archive. Unlike the destructor, it throws if that fails.
    void close()
    {
        detail::check(ppaml_tracer_done(&handle_));
    }

    std::string path() const
    {
        return ppaml_tracer_path(&handle_);
    }

    void pause() noexcept
    {
        ppaml_tracer_pause(&handle_);
    }

    void resume() noexcept
    {
        ppaml_tracer_resume(&handle_);
    }

    void name_thread(const std::string &name)
    {
        detail::check(ppaml_tracer_name_thread(&handle_, name.c_str()));
    }

    // For C code that shares the trace, and for ppaml_tracer_init_mpi.
    ppaml_tracer_t *native_handle() noexcept
    {
        return &handle_;
    }

  private:
    ppaml_tracer_t handle_{};
};

// A named part of the program. It may outlive its tracer, and then records nothing.
class phase
{
  public:
    phase() noexcept = default;

    phase(tracer &owner, const std::string &name)
    {
        detail::check(ppaml_phase_init(owner.native_handle(), &handle_, name.c_str()));
    }

    // One that follows the default tracer, also if that opens later. Since 1.1.
    explicit phase(const std::string &name) noexcept
        : handle_{nullptr, ppaml_phase_named(name.c_str())->private_unused}
    {
    }

    phase(phase &&other) noexcept : handle_(detail::take(other.handle_))
    {
    }

    phase &operator=(phase &&other) noexcept
    {
        const ppaml_phase_t taken = detail::take(other.handle_);
        ppaml_phase_done(&handle_);
        handle_ = taken;
        return *this;
    }

    ~phase()
    {
        ppaml_phase_done(&handle_);
    }

    PPAML_FOLLOWS_NAMES_ void start() noexcept
    {
        ppaml_phase_start(native_handle());
    }

    PPAML_FOLLOWS_NAMES_ void start(std::uint64_t size) noexcept
    {
        ppaml_phase_start_sized(native_handle(), size);
    }

    PPAML_FOLLOWS_NAMES_ void stop() noexcept
    {
        ppaml_phase_stop(native_handle());
    }

    // A stop that also ends the calls started since. Since 1.1.
    PPAML_FOLLOWS_NAMES_ void unwind() noexcept
    {
        ppaml_phase_unwind(native_handle());
    }

    PPAML_FOLLOWS_NAMES_ ppaml_phase_t *native_handle() noexcept
    {
        return handle_.private_unused ? ppaml_phase_numbered_(handle_.private_unused) : &handle_;
    }

  private:
    // All that 1.0 had. A named phase has only its number there.
    ppaml_phase_t handle_{};
};

// One call of a phase, which ends however the block is left. The phase must stay where it is until
// then, as a mutex must for std::lock_guard.
class scope
{
  public:
    PPAML_FOLLOWS_NAMES_ explicit scope(phase &running) noexcept : phase_(running)
    {
        phase_.start();
    }

    PPAML_FOLLOWS_NAMES_ scope(phase &running, std::uint64_t size) noexcept : phase_(running)
    {
        phase_.start(size);
    }

    scope(const scope &) = delete;
    scope &operator=(const scope &) = delete;

    PPAML_FOLLOWS_NAMES_ ~scope()
    {
        phase_.stop();
    }

  private:
    phase &phase_;
};

// A call that may be moved to another thread. It ends at end(), or else when it is destroyed.
// Since 1.1.
class span
{
  public:
    span() noexcept = default;

    explicit span(phase &of) noexcept
    {
        ppaml_span_begin(&token_, of.native_handle());
    }

    // Of the default tracer's phase of this name.
    explicit span(const char *name) noexcept
    {
        ppaml_span_begin(&token_, ppaml_phase_named(name));
    }

    explicit span(const std::string &name) noexcept : span(name.c_str())
    {
    }

    span(span &&other) noexcept : token_(detail::take(other.token_))
    {
    }

    span &operator=(span &&other) noexcept
    {
        const ppaml_span_t taken = detail::take(other.token_);
        end();
        token_ = taken;
        return *this;
    }

    ~span()
    {
        end();
    }

    void end() noexcept
    {
        ppaml_span_end(&token_);
    }

  private:
    ppaml_span_t token_{};
};

// For the default tracer. Each gives false if it is refused; ppaml_last_error says why. Since 1.1.

inline bool add(const char *name, std::uint64_t amount) noexcept
{
    return ppaml_add(name, amount) == 0;
}

inline bool add(const std::string &name, std::uint64_t amount) noexcept
{
    return add(name.c_str(), amount);
}

inline bool value(const char *name, double reading) noexcept
{
    return ppaml_value(name, reading) == 0;
}

inline bool value(const std::string &name, double reading) noexcept
{
    return value(name.c_str(), reading);
}

inline bool mark(const std::string &text) noexcept
{
    return ppaml_mark(text.c_str()) == 0;
}

inline bool tag(const std::string &key, const std::string &text) noexcept
{
    return ppaml_tag(key.c_str(), text.c_str()) == 0;
}

} // namespace enabled or disabled
} // namespace ppaml

#endif
