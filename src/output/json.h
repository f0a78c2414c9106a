/* Writes JSON as it goes, and minds the commas. */
#ifndef PPAML_OUTPUT_JSON_H
#define PPAML_OUTPUT_JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Initialise as {.out = file}. Write errors stay in the stream, for whoever closes it. Only one
 * thread may write to it. */
struct ppaml_json {
    FILE *out;
    bool in_html; /* also escape '<', so that no text can end a script element */
    bool after_value, break_line;
};

/* `key` names the value inside an object, and is NULL anywhere else. */
void ppaml_json_open_object(struct ppaml_json *json, const char *key);
void ppaml_json_close_object(struct ppaml_json *json);
void ppaml_json_open_array(struct ppaml_json *json, const char *key);
void ppaml_json_close_array(struct ppaml_json *json);

void ppaml_json_null(struct ppaml_json *json, const char *key);
void ppaml_json_flag(struct ppaml_json *json, const char *key, bool value);
void ppaml_json_integer(struct ppaml_json *json, const char *key, uint64_t value);
/* NaN and the infinities are null. */
void ppaml_json_real(struct ppaml_json *json, const char *key, double value);
/* NULL is null. Bytes that are not UTF-8 become \xNN. */
void ppaml_json_text(struct ppaml_json *json, const char *key, const char *text);

/* Puts the next value on a new line. */
void ppaml_json_break_line(struct ppaml_json *json);

/* Finite numbers as JSON and CSV show them: counts in full, others to 15 digits. */
void ppaml_write_integer(FILE *out, uint64_t value);
void ppaml_write_real(FILE *out, double value);

#endif
