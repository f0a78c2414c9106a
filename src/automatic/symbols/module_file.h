/* What a program's or a library's file says of its code. Addresses are the file's own. */
#ifndef PPAML_AUTOMATIC_MODULE_FILE_H
#define PPAML_AUTOMATIC_MODULE_FILE_H

#include "base/array.h"

#include <elfutils/libdw.h>
#include <stdint.h>

struct ppaml_symbol {
    uint64_t address;
    const char *name;
    const char *file; /* of a static function, or NULL */
    uint64_t size;
    bool is_ambiguous; /* it is static, and another function has its name */
};

struct ppaml_unit_range {
    uint64_t address, end;
    Dwarf_Off unit;
};

/* Its texts last until it is closed. What cannot be read is as if it had been stripped. */
struct ppaml_module_file {
    Elf *elf;
    Dwarf *dwarf;
    bool is_by_clang;
    PPAML_ARRAY(struct ppaml_symbol) symbols;    /* by address */
    PPAML_ARRAY(struct ppaml_unit_range) ranges; /* the same */
};

struct ppaml_line {
    const char *folder, *file; /* each may be NULL */
    int number;
    bool is_fortran;
};

/* It keeps no descriptor. */
void ppaml_module_file_open(struct ppaml_module_file *module, const char *path);
void ppaml_module_file_close(struct ppaml_module_file *module);

/* The function that has the address, or NULL. */
const struct ppaml_symbol *ppaml_module_symbol(const struct ppaml_module_file *module,
                                               uint64_t address);
struct ppaml_line ppaml_module_line(const struct ppaml_module_file *module, uint64_t address);

/* How many functions the address is in, with those that were inlined; 0 if that is not known. */
size_t ppaml_module_nesting(const struct ppaml_module_file *module, uint64_t address);

#endif
