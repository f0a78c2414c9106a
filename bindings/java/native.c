/* The native methods of com.galois.ppaml.tracer.Native. A handle is the first word of its struct,
 * which is all that the library uses, so each call builds the struct afresh on its stack. That of a
 * named phase is its address plus 1. */
#include "com_galois_ppaml_tracer_Native.h"

#include <errno.h>
#include <ppaml/tracer.h>
#include <string.h>

#define NATIVE(name, ...)                               \
    JNICALL Java_com_galois_ppaml_tracer_Native_##name( \
        JNIEnv *env __attribute__((unused)), jclass type __attribute__((unused)), ##__VA_ARGS__)
#define TRACER(handle) (&(ppaml_tracer_t){.private_state = (void *)(intptr_t)(handle)})
#define OWN_PHASE(handle) (&(ppaml_phase_t){.private_state = (void *)(intptr_t)(handle)})
#define PHASE(handle) ((handle) % 2 ? (ppaml_phase_t *)(intptr_t)((handle)-1) : OWN_PHASE(handle))

enum {
    SPAN_WORDS = sizeof(ppaml_span_t) / sizeof(jlong)
};

static void store_handle(JNIEnv *env, jlongArray out, void *state)
{
    jlong handle = (intptr_t)state;
    (*env)->SetLongArrayRegion(env, out, 0, 1, &handle);
}

/* Gives NULL with an OutOfMemoryError pending, as does to_bytes. */
static char *borrow(JNIEnv *env, jbyteArray text)
{
    return (char *)(*env)->GetByteArrayElements(env, text, NULL);
}

static void give_back(JNIEnv *env, jbyteArray text, char *borrowed)
{
    if (borrowed)
        (*env)->ReleaseByteArrayElements(env, text, (jbyte *)borrowed, JNI_ABORT);
}

static jbyteArray to_bytes(JNIEnv *env, const char *text)
{
    jsize length = (jsize)strlen(text);
    jbyteArray bytes = (*env)->NewByteArray(env, length);
    if (bytes)
        (*env)->SetByteArrayRegion(env, bytes, 0, length, (const jbyte *)text);
    return bytes;
}

JNIEXPORT jbyteArray NATIVE(lastError)
{
    return to_bytes(env, ppaml_last_error());
}

JNIEXPORT jint NATIVE(tracerInit, jlongArray out, jbyteArray base, jbyteArray settings)
{
    ppaml_tracer_t tracer;
    char *base_text = borrow(env, base);
    char *settings_text = base_text ? borrow(env, settings) : NULL;
    int status =
        settings_text ? ppaml_tracer_init_with(&tracer, base_text, settings_text) : -ENOMEM;
    give_back(env, settings, settings_text);
    give_back(env, base, base_text);
    if (status == 0)
        store_handle(env, out, tracer.private_state);
    return status;
}

JNIEXPORT jint NATIVE(tracerInitFromEnv, jlongArray out)
{
    ppaml_tracer_t tracer;
    int status = ppaml_tracer_init_from_env(&tracer);
    if (status == 0)
        store_handle(env, out, tracer.private_state);
    return status;
}

JNIEXPORT jint NATIVE(tracerDone, jlong tracer)
{
    return ppaml_tracer_done(TRACER(tracer));
}

JNIEXPORT jbyteArray NATIVE(tracerPath, jlong tracer)
{
    return to_bytes(env, ppaml_tracer_path(TRACER(tracer)));
}

JNIEXPORT void NATIVE(tracerPause, jlong tracer)
{
    ppaml_tracer_pause(TRACER(tracer));
}

JNIEXPORT void NATIVE(tracerResume, jlong tracer)
{
    ppaml_tracer_resume(TRACER(tracer));
}

JNIEXPORT jint NATIVE(tracerNameThread, jlong tracer, jbyteArray name)
{
    char *text = borrow(env, name);
    int status = text ? ppaml_tracer_name_thread(TRACER(tracer), text) : -ENOMEM;
    give_back(env, name, text);
    return status;
}

JNIEXPORT jint NATIVE(phaseInit, jlong tracer, jlongArray out, jbyteArray name)
{
    ppaml_phase_t phase;
    char *text = borrow(env, name);
    int status = text ? ppaml_phase_init(TRACER(tracer), &phase, text) : -ENOMEM;
    give_back(env, name, text);
    if (status == 0)
        store_handle(env, out, phase.private_state);
    return status;
}

/* A failure only leaves the estimate of overhead low. */
JNIEXPORT void NATIVE(phaseSetBindingCost, jlong phase, jdouble nanoseconds)
{
    (void)ppaml_phase_set_binding_cost(PHASE(phase), nanoseconds);
}

JNIEXPORT void NATIVE(phaseDone, jlong phase)
{
    ppaml_phase_done(OWN_PHASE(phase));
}

JNIEXPORT void NATIVE(phaseStart, jlong phase)
{
    ppaml_phase_start(PHASE(phase));
}

JNIEXPORT void NATIVE(phaseStartSized, jlong phase, jlong size)
{
    ppaml_phase_start_sized(PHASE(phase), size);
}

JNIEXPORT void NATIVE(phaseStop, jlong phase)
{
    ppaml_phase_stop(PHASE(phase));
}

JNIEXPORT jlong NATIVE(phaseNamed, jbyteArray name)
{
    char *text = borrow(env, name);
    jlong handle = text ? (intptr_t)ppaml_phase_named(text) + 1 : 0;
    give_back(env, name, text);
    return handle;
}

JNIEXPORT jboolean NATIVE(isTracing, jlong phase)
{
    return __atomic_load_n(&PHASE(phase)->private_state, __ATOMIC_RELAXED) != NULL;
}

JNIEXPORT void NATIVE(spanBegin, jlongArray out, jlong phase)
{
    ppaml_span_t span;
    ppaml_span_begin(&span, PHASE(phase));
    (*env)->SetLongArrayRegion(env, out, 0, SPAN_WORDS, (const jlong *)span.private_words);
}

JNIEXPORT void NATIVE(spanEnd, jlongArray token)
{
    ppaml_span_t span;
    (*env)->GetLongArrayRegion(env, token, 0, SPAN_WORDS, (jlong *)span.private_words);
    ppaml_span_end(&span);
}

JNIEXPORT jint NATIVE(add, jbyteArray name, jlong amount)
{
    char *text = borrow(env, name);
    int status = text ? ppaml_add(text, (uint64_t)amount) : -ENOMEM;
    give_back(env, name, text);
    return status;
}

JNIEXPORT jint NATIVE(value, jbyteArray name, jdouble reading)
{
    char *text = borrow(env, name);
    int status = text ? ppaml_value(text, reading) : -ENOMEM;
    give_back(env, name, text);
    return status;
}

JNIEXPORT jint NATIVE(mark, jbyteArray given)
{
    char *text = borrow(env, given);
    int status = text ? ppaml_mark(text) : -ENOMEM;
    give_back(env, given, text);
    return status;
}

JNIEXPORT jint NATIVE(tag, jbyteArray key, jbyteArray value)
{
    char *key_text = borrow(env, key);
    char *value_text = key_text ? borrow(env, value) : NULL;
    int status = value_text ? ppaml_tag(key_text, value_text) : -ENOMEM;
    give_back(env, value, value_text);
    give_back(env, key, key_text);
    return status;
}
