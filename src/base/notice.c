#include "base/notice.h"

#include "base/error.h"
#include "base/shield.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* 0 until remembered. */
static _Atomic uint64_t stderr_identity;

static uint64_t identify_stderr(void)
{
    struct stat file;
    if (fstat(STDERR_FILENO, &file) != 0)
        return 1;
    return ((uint64_t)file.st_dev << 40 ^ file.st_ino) << 2 | 2;
}

void ppaml_notice_remember_stderr(void)
{
    atomic_store_explicit(&stderr_identity, identify_stderr(), memory_order_relaxed);
}

static bool stderr_was_replaced(void)
{
    uint64_t remembered = atomic_load_explicit(&stderr_identity, memory_order_relaxed);
    return remembered && remembered != identify_stderr() && !isatty(STDERR_FILENO);
}

void ppaml_notice_pieces(const char *first, ...)
{
    PPAML_KEEP_ERRNO();
    char line[PPAML_MESSAGE_MAX] = "ppamltracer: ";
    size_t length = strlen(line);
    va_list pieces;
    va_start(pieces, first);
    for (const char *piece = first; piece; piece = va_arg(pieces, const char *)) {
        for (const unsigned char *at = (const void *)piece; *at && length < sizeof line - 1; at++) {
            bool c1_control = at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0;
            line[length++] = *at < ' ' || *at == 0x7f || c1_control ? '?' : (char)*at;
            at += c1_control;
        }
    }
    va_end(pieces);
    line[length++] = '\n';

    struct ppaml_shield shield;
    ppaml_shield_raise(&shield, PPAML_SHIELD_WRITES);
    if (!stderr_was_replaced())
        (void)!write(STDERR_FILENO, line, length);
    ppaml_shield_lower(&shield);
}

void ppaml_notice(const char *format, ...)
{
    char text[PPAML_MESSAGE_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    ppaml_notice_pieces(text, NULL);
}
