#include "programs/wrap/cubin.h"

#include "programs/shared/input.h"

#include <elf.h>
#include <string.h>

/* Since Volta every instruction has 128 bits, of which the lowest 12 are its opcode. */
enum { VOLTA = 70, INSTRUCTION_SIZE = 16, OPCODE_MASK = 0xFFF, OPCODE_NOP = 0x918 };

/* The upper three of those bits say what form the operands have. */
enum { OPERATION_MASK = 0x1FF, OPERATION_LDG = 0x181, OPERATION_STG = 0x186 };

typedef struct Bytes {
    const char *start;
    size_t size;
} Bytes;

typedef struct Cubin {
    Bytes file, headers;
    Bytes symbols, names;
    Bytes large_indices; /* of the sections that a symbol's 16 bits cannot name */
} Cubin;

/* Empty unless it lies wholly inside, so a damaged file reads as zeros. */
static Bytes part_of(Bytes whole, uint64_t offset, uint64_t size) {
    if (offset >= whole.size || size > whole.size - offset)
        return (Bytes){0};
    return (Bytes){whole.start + offset, size};
}

static void read_entry(Bytes table, uint64_t index, void *entry, size_t size) {
    Bytes bytes = part_of(table, index * size, size);
    if (bytes.start)
        memcpy(entry, bytes.start, size);
}

static Elf64_Shdr section_header(const Cubin *cubin, uint64_t index) {
    Elf64_Shdr header = {0};
    read_entry(cubin->headers, index, &header, sizeof header);
    return header;
}

static Bytes section_bytes(const Cubin *cubin, uint64_t index) {
    Elf64_Shdr header = section_header(cubin, index);
    return part_of(cubin->file, header.sh_offset, header.sh_size);
}

static Cubin cubin_open(Bytes file) {
    Cubin cubin = {.file = file};
    Elf64_Ehdr elf = {0};
    read_entry(file, 0, &elf, sizeof elf);
    if (memcmp(elf.e_ident, ELFMAG, SELFMAG) != 0 || elf.e_ident[EI_CLASS] != ELFCLASS64)
        return cubin;
    /* A count that needs more than 16 bits is in the first header. */
    cubin.headers = part_of(file, elf.e_shoff, sizeof(Elf64_Shdr));
    uint64_t count = elf.e_shnum ? elf.e_shnum : section_header(&cubin, 0).sh_size;
    cubin.headers = part_of(file, elf.e_shoff, count * sizeof(Elf64_Shdr));
    for (size_t i = 0; i < cubin.headers.size / sizeof(Elf64_Shdr); i++) {
        Elf64_Shdr header = section_header(&cubin, i);
        if (header.sh_type == SHT_SYMTAB) {
            cubin.symbols = section_bytes(&cubin, i);
            cubin.names = section_bytes(&cubin, header.sh_link);
        } else if (header.sh_type == SHT_SYMTAB_SHNDX && !cubin.large_indices.start) {
            cubin.large_indices = section_bytes(&cubin, i);
        }
    }
    return cubin;
}

static unsigned opcode_at(Bytes code, size_t at) {
    uint16_t low_bits = 0;
    memcpy(&low_bits, code.start + at, sizeof low_bits);
    return low_bits & OPCODE_MASK;
}

static unsigned count_in(Bytes code) {
    unsigned count = 0;
    for (size_t at = 0; at + INSTRUCTION_SIZE <= code.size; at += INSTRUCTION_SIZE)
        count += opcode_at(code, at) != OPCODE_NOP;
    return count;
}

static void count_accesses(Bytes code, PtxasFigures *kernel) {
    kernel->loads = kernel->stores = kernel->waits = 0;
    bool is_in_run = false;
    for (size_t at = 0; at + INSTRUCTION_SIZE <= code.size; at += INSTRUCTION_SIZE) {
        unsigned operation = opcode_at(code, at) & OPERATION_MASK;
        if (operation == OPERATION_LDG) {
            kernel->loads++;
            kernel->waits += !is_in_run;
            is_in_run = true;
        } else if (operation == OPERATION_STG) {
            kernel->stores++;
            is_in_run = false;
        }
    }
}

/* A kernel's symbol spans its section, in which each slow path has a symbol of its own. */
static void count_kernels(const Cubin *cubin, FigureList figures) {
    size_t section_count = cubin->headers.size / sizeof(Elf64_Shdr);
    unsigned *slow = arena_zeroed(&wrapper_arena, section_count, sizeof *slow);
    size_t *section_of = arena_zeroed(&wrapper_arena, figures.count, sizeof *section_of);
    for (size_t i = 0; i < cubin->symbols.size / sizeof(Elf64_Sym); i++) {
        Elf64_Sym symbol = {0};
        read_entry(cubin->symbols, i, &symbol, sizeof symbol);
        Elf64_Word section = symbol.st_shndx;
        if (section == SHN_XINDEX)
            read_entry(cubin->large_indices, i, &section, sizeof section);
        const char *name = part_of(cubin->names, symbol.st_name, 1).start;
        if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || !name || section >= section_count)
            continue;
        const PtxasFigures *function = figures_find(figures, name);
        if (after_prefix(name, "$__internal"))
            slow[section] +=
                count_in(part_of(section_bytes(cubin, section), symbol.st_value, symbol.st_size));
        else if (function && function->sm >= VOLTA)
            section_of[function - figures.items] = section;
    }
    for (size_t i = 0; i < figures.count; i++) {
        if (!section_of[i])
            continue;
        Bytes code = section_bytes(cubin, section_of[i]);
        figures.items[i].instructions = count_in(code) - slow[section_of[i]];
        count_accesses(code, &figures.items[i]);
    }
}

void cubin_count_instructions(const char *path, FigureList figures) {
    InputFile input;
    if (input_read(path, &input) != 0)
        return;
    Cubin cubin = cubin_open((Bytes){input.bytes, input.size});
    count_kernels(&cubin, figures);
    input_release(&input);
}
