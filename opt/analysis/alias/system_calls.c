#include "opt/analysis/alias/system_calls.h"

#include "ir/limits.h"

#include <string.h>

static bool is_system_call(const Function *callee, const char *name, uint32_t input_count) {
    return callee && !callee->is_defined && !callee->alias_of &&
           callee->symbol->linkage == LINKAGE_EXTERN && callee->inputs.count == input_count &&
           strcmp(function_name(callee), name) == 0;
}

bool is_printf(const Function *callee) {
    return is_system_call(callee, "vprintf", 2);
}

bool is_failed_assertion(const Function *callee) {
    return is_system_call(callee, "__assertfail", 5);
}

static const char *skip(const char *at, const char *end, const char *characters) {
    while (at < end && *at && strchr(characters, *at))
        at++;
    return at;
}

/* Returns -1 for anything but a decimal byte. */
static int read_byte(const char **at, const char *end) {
    const char *first = *at;
    *at = skip(first, end, "0123456789");
    if (*at == first || *at - first > 3 || (*first == '0' && *at - first > 1))
        return -1;
    int byte = 0;
    while (first < *at)
        byte = 10 * byte + (*first++ - '0');
    return byte <= UINT8_MAX ? byte : -1;
}

/* The IR keeps no initializers, so this reads the one form that compilers write: `= {37, 100}`. */
bool is_format_that_only_prints(const Module *module, const Symbol *variable) {
    const Stmt *declaration = variable->declaration;
    if (!declaration || variable->linkage != LINKAGE_PRIVATE || variable->type.bits != 8 ||
        declaration->span.end - declaration->span.begin > LONGEST_FORMAT)
        return false;
    const char *at = module->source + declaration->span.begin;
    const char *end = module->source + declaration->span.end;
    while (at < end && !strchr("=,/", *at))
        at++;
    if (at == end || *at != '=')
        return false;
    bool in_conversion = false;
    for (at = skip(at + 1, end, " {"); at < end && *at != '}'; at = skip(at, end, ", \t\r\n")) {
        int byte = read_byte(&at, end);
        if (byte < 0 || (in_conversion && byte == 'n'))
            return false;
        in_conversion = byte == '%' || (in_conversion && !strchr("cdiouxXpeEfFgGaAs", byte));
    }
    return skip(at, end, "} ;") == end;
}
