#include "parser/foreign.h"
#include "ir/arena.h"

#include <string.h>

typedef struct Sign {
    const char *text;
    const char *explanation;
} Sign;

static const char utf16[] = "the input is UTF-16; save it as ASCII or UTF-8";
static const char fatbin[] = "the input is a fatbin; extract its PTX with 'cuobjdump -xptx all'";
static const char llvm[] = "the input is LLVM IR, not PTX; compile it with 'llc -march=nvptx64'";
static const char cuda[] = "the input is CUDA or C++ source, not PTX; compile it with 'nvcc -ptx'";
static const char listing[] = "the input is a cuobjdump listing; 'cuobjdump -xptx all' writes each "
                              "PTX module to a file of its own";
static const char archive[] =
    "the input is a static library; extract its PTX with 'cuobjdump -xptx all'";

static const Sign magic_numbers[] = {
    {"\177ELF", "the input is a cubin or another ELF file, not PTX; 'cuobjdump -xptx all' extracts "
                "any PTX that it holds"},
    {"\x50\xed\x55\xba", fatbin},
    {"\xb1\x43\x62\x46", fatbin},
    {"\xff\xfe", utf16},
    {"\xfe\xff", utf16},
    {"BC\xc0\xde", llvm},
    {"\xde\xc0\x17\x0b", llvm},
    {"!<arch>\n", archive},
    {"\x1f\x8b", "the input is compressed with gzip; unpack it first"},
};

static const Sign phrases[] = {
    {"Fatbin ptx code", listing}, {"Fatbin elf code", listing}, {"code for sm_", listing},
    {"; ModuleID", llvm},         {"target triple", llvm},      {"target datalayout", llvm},
    {"\ndefine ", llvm},          {"__global__", cuda},         {"__device__", cuda},
};

const char *explain_binary(const char *bytes, size_t size) {
    for (size_t i = 0; i < COUNT_OF(magic_numbers); i++)
        if (strncmp(bytes, magic_numbers[i].text, strlen(magic_numbers[i].text)) == 0)
            return magic_numbers[i].explanation;
    if (size >= 4 && !bytes[0] != !bytes[1] && !bytes[0] == !bytes[2] && !bytes[1] == !bytes[3])
        return utf16;
    size_t at = strncmp(bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    while (at < size && strchr(" \t\r\n", bytes[at]))
        at++;
    return at == size ? "the input is empty" : NULL;
}

const char *explain_text(const char *text) {
    for (size_t i = 0; i < COUNT_OF(phrases); i++)
        if (strstr(text, phrases[i].text))
            return phrases[i].explanation;
    if (strncmp(text, "define ", strlen("define ")) == 0)
        return llvm;
    return strstr(text, "#include") && !strstr(text, ".version") ? cuda : NULL;
}
