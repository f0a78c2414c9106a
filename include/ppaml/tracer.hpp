// Phase tracing for C++11, over <ppaml/tracer.h>. See doc/cxx.md. Since 1.0.
#ifndef PPAML_TRACER_HPP
#define PPAML_TRACER_HPP

#include <ppaml/tracer.h>

#include <cstdint>
#include <stdexcept>
#include <string>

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

    void start() noexcept
    {
        ppaml_phase_start(&handle_);
    }

    void start(std::uint64_t size) noexcept
    {
        ppaml_phase_start_sized(&handle_, size);
    }

    void stop() noexcept
    {
        ppaml_phase_stop(&handle_);
    }

    ppaml_phase_t *native_handle() noexcept
    {
        return &handle_;
    }

  private:
    ppaml_phase_t handle_{};
};

// One call of a phase, which ends however the block is left. The phase must stay where it is until
// then, as a mutex must for std::lock_guard.
class scope
{
  public:
    explicit scope(phase &running) noexcept : phase_(running)
    {
        phase_.start();
    }

    scope(phase &running, std::uint64_t size) noexcept : phase_(running)
    {
        phase_.start(size);
    }

    scope(const scope &) = delete;
    scope &operator=(const scope &) = delete;

    ~scope()
    {
        phase_.stop();
    }

  private:
    phase &phase_;
};

} // namespace enabled or disabled
} // namespace ppaml

#endif
