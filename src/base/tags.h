/* The `tags` setting: key=value, separated by commas. A backslash keeps the next character as it
 * is. */
#ifndef PPAML_BASE_TAGS_H
#define PPAML_BASE_TAGS_H

enum {
    PPAML_TAG_KEY_MAX = 128,
    PPAML_TAG_VALUE_MAX = 1024
};

struct ppaml_tag_text {
    char key[PPAML_TAG_KEY_MAX + 1], value[PPAML_TAG_VALUE_MAX + 1];
};

/* Takes the tag at *at. Gives 1, 0 at the end, or -EINVAL with a message. */
int ppaml_tags_next(const char **at, struct ppaml_tag_text *tag);

#endif
