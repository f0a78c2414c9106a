/* Eight little-endian bytes at any address. */
#ifndef PPAML_BASE_WORDS_H
#define PPAML_BASE_WORDS_H

#include "base/compiler.h"

#include <endian.h>
#include <stdint.h>
#include <string.h>

/* Gives their end. A caller may keep fewer of them. */
PPAML_INLINE uint8_t *ppaml_put_word(uint8_t *at, uint64_t word)
{
    word = htole64(word);
    memcpy(at, &word, sizeof word);
    return at + sizeof word;
}

PPAML_INLINE uint64_t ppaml_word_at(const uint8_t *at)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return le64toh(word);
}

#endif
