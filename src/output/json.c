#include "output/json.h"

#include "base/text.h"

#include <math.h>
#include <stdlib.h>

static void write_escaped(const struct ppaml_json *json, const char *bytes)
{
    char *text = ppaml_text_to_utf8(bytes);
    for (const unsigned char *at = (const void *)(text ? text : bytes); *at; at++) {
        /* JSON allows DEL and the C1 controls, but a terminal would act on them. */
        bool c1_control = at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0;
        at += c1_control;
        if (*at < ' ' || *at == 0x7f || c1_control || (*at == '<' && json->in_html))
            fprintf(json->out, "\\u%04x", *at);
        else if (*at == '"' || *at == '\\')
            fprintf(json->out, "\\%c", *at);
        else
            putc(*at, json->out);
    }
    free(text);
}

static bool needs_no_escape(char byte)
{
    return byte >= ' ' && byte < 0x7f && byte != '"' && byte != '\\' && byte != '<';
}

static void write_string(const struct ppaml_json *json, const char *bytes)
{
    FILE *out = json->out;
    putc_unlocked('"', out);
    while (needs_no_escape(*bytes))
        putc_unlocked(*bytes++, out);
    if (*bytes)
        write_escaped(json, bytes);
    putc_unlocked('"', out);
}

static void begin_value(struct ppaml_json *json, const char *key)
{
    if (json->after_value)
        putc(',', json->out);
    if (json->break_line)
        putc('\n', json->out);
    if (key) {
        write_string(json, key);
        putc(':', json->out);
    }
    json->after_value = true;
    json->break_line = false;
}

static void open_container(struct ppaml_json *json, const char *key, char bracket)
{
    begin_value(json, key);
    putc(bracket, json->out);
    json->after_value = false;
}

static void close_container(struct ppaml_json *json, char bracket)
{
    putc(bracket, json->out);
    json->after_value = true;
}

void ppaml_json_open_object(struct ppaml_json *json, const char *key)
{
    open_container(json, key, '{');
}

void ppaml_json_close_object(struct ppaml_json *json)
{
    close_container(json, '}');
}

void ppaml_json_open_array(struct ppaml_json *json, const char *key)
{
    open_container(json, key, '[');
}

void ppaml_json_close_array(struct ppaml_json *json)
{
    close_container(json, ']');
}

void ppaml_json_null(struct ppaml_json *json, const char *key)
{
    begin_value(json, key);
    fputs("null", json->out);
}

void ppaml_json_flag(struct ppaml_json *json, const char *key, bool value)
{
    begin_value(json, key);
    fputs(value ? "true" : "false", json->out);
}

void ppaml_json_integer(struct ppaml_json *json, const char *key, uint64_t value)
{
    begin_value(json, key);
    ppaml_write_integer(json->out, value);
}

void ppaml_json_real(struct ppaml_json *json, const char *key, double value)
{
    begin_value(json, key);
    if (isfinite(value))
        ppaml_write_real(json->out, value);
    else
        fputs("null", json->out);
}

void ppaml_json_text(struct ppaml_json *json, const char *key, const char *text)
{
    begin_value(json, key);
    if (text)
        write_string(json, text);
    else
        fputs("null", json->out);
}

void ppaml_json_break_line(struct ppaml_json *json)
{
    json->break_line = true;
}

/* Exports write millions of these, and printf would take most of their time. */
void ppaml_write_integer(FILE *out, uint64_t value)
{
    char digits[20], *end = digits + sizeof digits, *first = end;
    do
        *--first = (char)('0' + value % 10);
    while (value /= 10);
    fwrite(first, 1, (size_t)(end - first), out);
}

void ppaml_write_real(FILE *out, double value)
{
    if (value >= 0 && value < 0x1p64 && value == rint(value))
        ppaml_write_integer(out, (uint64_t)value);
    else
        fprintf(out, "%.15g", value);
}
