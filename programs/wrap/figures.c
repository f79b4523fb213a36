#include "programs/wrap/figures.h"

#include "ir/occupancy.h"
#include "programs/shared/demangle.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* By so much ptxas's output varies after any rewrite. */
enum { NOISE_PERCENT = 2, NOISE_INSTRUCTIONS = 4 };

enum { DECIMAL = 10 };

static unsigned warps_of(const PtxasFigures *kernel) {
    return resident_warps(kernel->sm, kernel->registers, kernel->threads);
}

/* Raises `*figure` to the number that stands before `unit` in `line`, if there is one. */
static void read_figure(const char *line, const char *unit, unsigned *figure) {
    const char *digits = strstr(line, unit);
    if (!digits)
        return;
    while (digits > line && isdigit((unsigned char)digits[-1]))
        digits--;
    unsigned number = (unsigned)strtoul(digits, NULL, DECIMAL);
    if (number > *figure)
        *figure = number;
}

static const char *text_after(const char *line, const char *words) {
    const char *found = strstr(line, words);
    return found ? found + strlen(words) : NULL;
}

FigureList figures_parse(const char *log) {
    Words lines = split_at(log, "\r\n");
    FigureList list = {.items = arena_zeroed(&wrapper_arena, lines.count, sizeof *list.items)};
    PtxasFigures *current = NULL;
    unsigned sm = 0;
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        const char *target = text_after(line, "' for 'sm_");
        const char *name = text_after(line, "Function properties for ");
        if (!is_verbose_line(line))
            continue;
        if (target) {
            sm = (unsigned)strtoul(target, NULL, DECIMAL);
        } else if (name) {
            current = &list.items[list.count++];
            *current = (PtxasFigures){.name = name, .sm = sm};
            sm = 0;
        } else if (current) {
            read_figure(line, " bytes stack frame", &current->stack);
            read_figure(line, " bytes cumulative stack size", &current->stack);
            read_figure(line, " bytes spill stores", &current->spill_stores);
            read_figure(line, " bytes spill loads", &current->spill_loads);
            read_figure(line, " registers", &current->registers);
        }
    }
    /* A function is listed once for each kernel that calls it; keep its worst. */
    size_t distinct = 0;
    for (size_t i = 0; i < list.count; i++) {
        PtxasFigures figures = list.items[i];
        const PtxasFigures *earlier =
            figures.sm ? NULL : figures_find((FigureList){list.items, distinct}, figures.name);
        if (!earlier)
            list.items[distinct++] = figures;
        else if (figures_regression(earlier, &figures))
            list.items[earlier - list.items] = figures;
    }
    list.count = distinct;
    return list;
}

const PtxasFigures *figures_find(FigureList list, const char *name) {
    for (size_t i = 0; i < list.count; i++)
        if (same_text(list.items[i].name, name))
            return &list.items[i];
    return NULL;
}

/* ptxas starts a line with the name of its file, and Triton's is ptxas-blackwell. */
bool is_verbose_line(const char *line) {
    return after_prefix(line + strcspn(line, " "), " info ") ||
           (line[0] == ' ' && strstr(line, " bytes stack frame,"));
}

const char *figures_regression(const PtxasFigures *before, const PtxasFigures *after) {
    if (after->stack > before->stack)
        return format("its stack grew from %u to %u bytes", before->stack, after->stack);
    if (after->spill_stores > before->spill_stores || after->spill_loads > before->spill_loads)
        return format("its spill stores and loads went from %u and %u bytes to %u and %u",
                      before->spill_stores, before->spill_loads, after->spill_stores,
                      after->spill_loads);
    if (warps_of(after) < warps_of(before))
        return format("%u registers in place of %u lower its occupancy from %u warps to %u",
                      after->registers, before->registers, warps_of(before), warps_of(after));
    return NULL;
}

/* More loads in flight for each wait are a gain however far ptxas has unrolled a loop. */
static bool gains_in_memory(const PtxasFigures *before, const PtxasFigures *after) {
    return after->loads + after->stores < before->loads + before->stores ||
           (uint64_t)after->loads * before->waits > (uint64_t)before->loads * after->waits;
}

const char *figures_lengthening(const PtxasFigures *before, const PtxasFigures *after) {
    unsigned old = before->instructions;
    if (!old || after->instructions <= old + NOISE_INSTRUCTIONS ||
        after->instructions <= old + old * NOISE_PERCENT / 100 ||
        figures_regression(after, before) || gains_in_memory(before, after))
        return NULL;
    return format("it grew from %u instructions to %u, with nothing to show for them", old,
                  after->instructions);
}

bool figures_may_regress(const PtxasFigures *function) {
    PtxasFigures best = {.sm = function->sm, .threads = function->threads};
    return figures_regression(&best, function) != NULL;
}

const char *readable_name(const char *name) {
    char *demangled = demangle(name, NULL);
    const char *readable = demangled ? format("%s", demangled) : name;
    free(demangled);
    return readable;
}

static void print_row(FILE *stream, const char *label, unsigned before, unsigned after) {
    fprintf(stream, "  %-20s %8u %8u\n", label, before, after);
}

/* One line, so that those of a whole build can be picked out and added up. */
static void print_total(FILE *stream, const char *title, unsigned kernels,
                        const PtxasFigures *before, const PtxasFigures *after) {
    fprintf(stream, "%s: total: %u kernel%s, ", title, kernels, kernels == 1 ? "" : "s");
    if (before->instructions && after->instructions)
        fprintf(stream, "%u > %u instructions, ", before->instructions, after->instructions);
    fprintf(stream, "%u > %u stack bytes\n", before->stack, after->stack);
}

static void add_kernel(PtxasFigures *total, const PtxasFigures *kernel) {
    total->instructions += kernel->instructions;
    total->stack += kernel->stack;
}

void figures_report(FILE *stream, const char *title, FigureList before, FigureList after,
                    Words kept) {
    PtxasFigures old_total = {0};
    PtxasFigures new_total = {0};
    unsigned kernels = 0;
    for (size_t i = 0; i < before.count; i++) {
        const PtxasFigures *old = &before.items[i];
        const PtxasFigures *new = figures_find(after, old->name);
        if (!new || !(old->sm || old->stack || new->stack))
            continue;
        fprintf(stream, "%s: %s %s%s\n", title, old->sm ? "kernel" : "function",
                readable_name(old->name), words_have(kept, old->name) ? " (kept by --guard)" : "");
        fprintf(stream, "  %-20s %8s %8s\n", "", "before", "after");
        if (old->sm) {
            print_row(stream, "registers", old->registers, new->registers);
            print_row(stream, "resident warps", warps_of(old), warps_of(new));
            add_kernel(&old_total, old);
            add_kernel(&new_total, new);
            kernels++;
        }
        print_row(stream, "stack bytes", old->stack, new->stack);
        print_row(stream, "spill store bytes", old->spill_stores, new->spill_stores);
        print_row(stream, "spill load bytes", old->spill_loads, new->spill_loads);
        if (old->instructions && new->instructions) {
            print_row(stream, "global accesses", old->loads + old->stores,
                      new->loads + new->stores);
            print_row(stream, "waits", old->waits, new->waits);
            print_row(stream, "instructions", old->instructions, new->instructions);
        }
        if (old->instructions && new->whole)
            print_row(stream, "with the fallback", old->instructions, new->whole);
    }
    if (kernels > 0)
        print_total(stream, title, kernels, &old_total, &new_total);
}
