#include "programs/wrap/hand_over.h"

#include "programs/shared/json.h"
#include "programs/shared/output.h"

#include <stdlib.h>
#include <string.h>

const char *hand_over_folder(void) {
    return getenv("PTXOPT_INTERNAL_HAND_OVER");
}

static void print_figures(FILE *stream, const PtxasFigures *kernel) {
    fprintf(stream,
            "{\"instructions\":%u,\"registers\":%u,\"stack\":%u,\"spills\":%u,\"accesses\":%u,"
            "\"waits\":%u,\"with_fallback\":%u}",
            kernel->instructions, kernel->registers, kernel->stack,
            kernel->spill_stores + kernel->spill_loads, kernel->loads + kernel->stores,
            kernel->waits, kernel->whole);
}

static void print_kernels(FILE *stream, FigureList list) {
    const char *separator = "";
    putc('{', stream);
    for (size_t i = 0; i < list.count; i++) {
        if (!list.items[i].sm)
            continue;
        fputs(separator, stream);
        json_print_string(stream, list.items[i].name);
        putc(':', stream);
        print_figures(stream, &list.items[i]);
        separator = ",";
    }
    putc('}', stream);
}

bool hand_over(const JobAttempt *attempt, FigureList before, GuardVerdict verdict) {
    const char *ptx = read_text(attempt->rewrite.path);
    if (!ptx || output_write(format("%s/chosen.ptx", hand_over_folder()), ptx, strlen(ptx)) != 0)
        return false;
    FILE *stream = fopen(format("%s/outcome.json", hand_over_folder()), "w");
    if (!stream)
        return false;
    fputs("{\"before\":", stream);
    print_kernels(stream, before);
    fputs(",\"after\":", stream);
    print_kernels(stream, attempt->assembly.figures);
    fputs(",\"notes\":", stream);
    json_print_string(stream, words_join(verdict.notes, "\n"));
    fputs(",\"messages\":", stream);
    json_print_string(stream, attempt->rewrite.messages);
    fputs("}\n", stream);
    bool is_whole = !ferror(stream);
    return fclose(stream) == 0 && is_whole;
}
