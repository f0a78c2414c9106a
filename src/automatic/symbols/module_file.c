#include "automatic/symbols/module_file.h"

#include <dwarf.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* ---- Symbols ---- */

static int by_name(const void *left, const void *right)
{
    return strcmp(((const struct ppaml_symbol *)left)->name,
                  ((const struct ppaml_symbol *)right)->name);
}

/* Both kinds of item begin with one. */
static int by_address(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* Of a function's aliases, the same one is last in every run. */
static int by_address_and_name(const void *left, const void *right)
{
    return by_address(left, right) ?: by_name(right, left);
}

/* How many items begin at or before the address. */
static size_t count_until(const void *items, size_t count, size_t size, uint64_t address)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = (low + count) / 2;
        if (by_address((const char *)items + middle * size, &address) <= 0)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static void list_symbols(struct ppaml_module_file *module, Elf_Scn *section,
                         const GElf_Shdr *header)
{
    Elf_Data *data = elf_getdata(section, NULL);
    const char *file = NULL;
    GElf_Sym entry;
    for (int i = 0; gelf_getsym(data, i, &entry); i++) {
        const char *name = elf_strptr(module->elf, header->sh_link, entry.st_name);
        if (GELF_ST_TYPE(entry.st_info) == STT_FILE)
            file = name && *name ? name : NULL;
        /* One that is not defined here has a value if its stub stands for it. */
        if (GELF_ST_TYPE(entry.st_info) != STT_FUNC || !entry.st_value || !name || !*name)
            continue;
        bool is_static = GELF_ST_BIND(entry.st_info) == STB_LOCAL;
        struct ppaml_symbol symbol = {entry.st_value, name, is_static ? file : NULL, entry.st_size,
                                      false};
        if (!PPAML_APPEND(&module->symbols, symbol))
            return;
    }
}

static void order_symbols(struct ppaml_symbol *symbols, size_t count)
{
    qsort(symbols, count, sizeof *symbols, by_name);
    for (size_t i = 1; i < count; i++) {
        if (by_name(&symbols[i - 1], &symbols[i]) == 0 &&
            symbols[i - 1].address != symbols[i].address) {
            symbols[i - 1].is_ambiguous = symbols[i - 1].file != NULL;
            symbols[i].is_ambiguous = symbols[i].file != NULL;
        }
    }
    qsort(symbols, count, sizeof *symbols, by_address_and_name);
}

static void read_sections(struct ppaml_module_file *module)
{
    size_t names = 0;
    elf_getshdrstrndx(module->elf, &names);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL;
         (section = elf_nextscn(module->elf, section)) && gelf_getshdr(section, &header);) {
        if (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM)
            list_symbols(module, section, &header);
        const char *name = elf_strptr(module->elf, names, header.sh_name);
        Elf_Data *text = name && strcmp(name, ".comment") == 0 ? elf_getdata(section, NULL) : NULL;
        module->is_by_clang |=
            text && text->d_buf && memmem(text->d_buf, text->d_size, "clang", strlen("clang"));
    }
    if (module->symbols.count)
        order_symbols(module->symbols.items, module->symbols.count);
}

const struct ppaml_symbol *ppaml_module_symbol(const struct ppaml_module_file *module,
                                               uint64_t address)
{
    size_t count = count_until(module->symbols.items, module->symbols.count,
                               sizeof *module->symbols.items, address);
    const struct ppaml_symbol *symbol = count ? &module->symbols.items[count - 1] : NULL;
    return symbol && (symbol->address == address || address - symbol->address < symbol->size)
               ? symbol
               : NULL;
}

/* ---- Lines ---- */

/* libdw's own search needs an index that Clang leaves out. */
static void list_ranges(struct ppaml_module_file *module)
{
    Dwarf_Die unit;
    for (Dwarf_CU *at = NULL;
         dwarf_get_units(module->dwarf, at, &at, NULL, NULL, &unit, NULL) == 0;) {
        struct ppaml_unit_range range = {.unit = dwarf_dieoffset(&unit)};
        Dwarf_Addr base;
        for (ptrdiff_t next = 0;
             (next = dwarf_ranges(&unit, next, &base, &range.address, &range.end)) > 0;)
            if (range.address && range.address < range.end && !PPAML_APPEND(&module->ranges, range))
                break;
    }
    if (module->ranges.count)
        qsort(module->ranges.items, module->ranges.count, sizeof *module->ranges.items, by_address);
}

static bool find_unit(const struct ppaml_module_file *module, uint64_t address, Dwarf_Die *unit)
{
    size_t count = count_until(module->ranges.items, module->ranges.count,
                               sizeof *module->ranges.items, address);
    return count && address < module->ranges.items[count - 1].end &&
           dwarf_offdie(module->dwarf, module->ranges.items[count - 1].unit, unit);
}

/* Optimised code has several lines at one address, of which the first is the function's own. */
static Dwarf_Line *first_line_at(Dwarf_Die *unit, uint64_t address)
{
    Dwarf_Lines *lines;
    size_t low = 0, count = 0;
    dwarf_getsrclines(unit, &lines, &count);
    for (size_t high = count; low < high;) {
        Dwarf_Addr at = 0;
        size_t middle = (low + high) / 2;
        dwarf_lineaddr(dwarf_onesrcline(lines, middle), &at);
        if (at < address)
            low = middle + 1;
        else
            high = middle;
    }
    for (Dwarf_Addr at = 0;
         low < count && dwarf_lineaddr(dwarf_onesrcline(lines, low), &at) == 0 && at == address;
         low++) {
        bool ends_earlier_code = false;
        dwarf_lineendsequence(dwarf_onesrcline(lines, low), &ends_earlier_code);
        if (!ends_earlier_code)
            return dwarf_onesrcline(lines, low);
    }
    return dwarf_getsrc_die(unit, address);
}

struct ppaml_line ppaml_module_line(const struct ppaml_module_file *module, uint64_t address)
{
    struct ppaml_line place = {0};
    Dwarf_Die unit;
    Dwarf_Attribute folder;
    Dwarf_Line *line = find_unit(module, address, &unit) ? first_line_at(&unit, address) : NULL;
    if (!line)
        return place;
    place.folder = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &folder));
    place.file = dwarf_linesrc(line, NULL, NULL);
    dwarf_lineno(line, &place.number);
    int language = dwarf_srclang(&unit);
    place.is_fortran = language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 ||
                       language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03 ||
                       language == DW_LANG_Fortran08;
    return place;
}

size_t ppaml_module_nesting(const struct ppaml_module_file *module, uint64_t address)
{
    Dwarf_Die unit, *innermost = NULL, *scopes = NULL;
    /* The first search leaves an inlined function for its abstract form, and the second does not.
     */
    int count = find_unit(module, address, &unit) && dwarf_getscopes(&unit, address, &innermost) > 0
                    ? dwarf_getscopes_die(innermost, &scopes)
                    : 0;
    size_t functions = 0;
    for (int i = 0; i < count; i++) {
        functions += dwarf_tag(&scopes[i]) == DW_TAG_inlined_subroutine ||
                     dwarf_tag(&scopes[i]) == DW_TAG_subprogram;
        if (dwarf_tag(&scopes[i]) == DW_TAG_subprogram)
            break;
    }
    free(innermost);
    free(scopes);
    return functions;
}

/* ---- The file ---- */

void ppaml_module_file_open(struct ppaml_module_file *module, const char *path)
{
    *module = (struct ppaml_module_file){0};
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    elf_version(EV_CURRENT);
    if ((module->elf = elf_begin(fd, ELF_C_READ_MMAP, NULL))) {
        elf_cntl(module->elf, ELF_C_FDREAD);
        read_sections(module);
        if ((module->dwarf = dwarf_begin_elf(module->elf, DWARF_C_READ, NULL)))
            list_ranges(module);
    }
    close(fd);
}

void ppaml_module_file_close(struct ppaml_module_file *module)
{
    free(module->symbols.items);
    free(module->ranges.items);
    dwarf_end(module->dwarf);
    elf_end(module->elf);
}
