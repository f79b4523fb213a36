#include "programs/check/report.h"

#include "programs/shared/json.h"

#include <inttypes.h>

enum { MAX_EXCERPT = 120, MAX_SHOWN = 8, ROW_COUNT = 3 + 2 * COUNTED_SPACES };

typedef struct Row {
    const char *space, *what; /* joined by a space or an underscore */
    uint64_t count;
} Row;

static const char *const conclusions[] = {
    [CONCLUSION_AGREE] = "agree",
    [CONCLUSION_DIFFER] = "differ",
    [CONCLUSION_INCONCLUSIVE] = "inconclusive",
};

static const struct {
    const char *key, *phrase;
} endings[] = {
    [END_FINISHED] = {"compared", "compared"},
    [END_FAULT] = {"faulted", "faulted"},
    [END_PROMISE] = {"broke_promise", "broke a promise"},
    [END_RACE] = {"raced", "raced"},
    [END_BUDGET] = {"over_budget", "spent the budget"},
    [END_UNSUPPORTED] = {"unsupported", "could not be run"},
};

static void list_counts(const RunCounts *counts, Row *rows) {
    *rows++ = (Row){"", "instructions", counts->instructions};
    for (unsigned space = 0; space < COUNTED_SPACES; space++) {
        const char *name = space == SPACE_GENERIC ? "generic" : space_name(space);
        *rows++ = (Row){name, "loads", counts->loads[space]};
        if (space == SPACE_GLOBAL)
            *rows++ = (Row){"nc", "loads", counts->nc_loads};
        *rows++ = (Row){name, "stores", counts->stores[space]};
    }
    *rows = (Row){"", "atomics", counts->atomics};
}

static void print_counts(const CheckVerdict *verdict) {
    Row before[ROW_COUNT];
    Row after[ROW_COUNT];
    list_counts(&verdict->before, before);
    list_counts(&verdict->after, after);
    printf("  %-16s %12s %12s\n", "executed", "before", "after");
    for (unsigned i = 0; i < ROW_COUNT; i++) {
        char label[32];
        snprintf(label, sizeof label, "%s%s%s", before[i].space, before[i].space[0] ? " " : "",
                 before[i].what);
        if (before[i].count || after[i].count)
            printf("  %-16s %12" PRIu64 " %12" PRIu64 "\n", label, before[i].count, after[i].count);
    }
}

static void print_statement(const VerdictReport *report, LoadedModule *source, uint32_t offset) {
    if (!offset)
        return;
    Place place = source_place(source, report->arena, offset);
    const char *text = source->input.bytes;
    printf("  %s:%u: ", source->name, place.line);
    for (uint32_t at = offset; at < place.text.end && at < offset + MAX_EXCERPT; at++) {
        bool is_blank = (unsigned char)text[at] <= ' ';
        if (!is_blank || (unsigned char)text[at + 1] > ' ')
            putchar(is_blank ? ' ' : text[at]);
    }
    putchar('\n');
}

static void print_lines(const VerdictReport *report, LoadedModule *source,
                        const SourceOffsets *offsets, uint32_t first) {
    uint32_t last = 0;
    for (uint32_t i = first; i < offsets->count; i++) {
        uint32_t line = source_place(source, report->arena, offsets->items[i]).line;
        if (line != last)
            printf("%s%u", last ? ", " : "", line);
        last = line;
    }
}

/* The first few in full, and the rest by their lines. */
static void print_unrun(const VerdictReport *report, LoadedModule *source,
                        const SourceOffsets *unrun) {
    for (uint32_t i = 0; i < unrun->count && i < MAX_SHOWN; i++)
        print_statement(report, source, unrun->items[i]);
    if (unrun->count <= MAX_SHOWN)
        return;
    printf("  %s: and lines ", source->name);
    print_lines(report, source, unrun, MAX_SHOWN);
    putchar('\n');
}

static void print_text(const VerdictReport *report, const char *name, const CheckVerdict *verdict) {
    printf("%s: %s", name, conclusions[verdict->conclusion]);
    if (verdict->trial_number) {
        /* Rounded down, so that 100% means all. */
        printf(" (%" PRIu64 "%% of %u instructions ran; trials:",
               verdict->instructions ? (uint64_t)100 * verdict->covered / verdict->instructions : 0,
               verdict->instructions);
        for (unsigned i = 0; i < END_COUNT; i++)
            if (i == END_FINISHED || verdict->endings[i])
                printf("%s %u %s", i ? "," : "", verdict->endings[i], endings[i].phrase);
        putchar(')');
    }
    putchar('\n');
    if (verdict->reason)
        printf("  %s\n", verdict->reason);
    if (!verdict->is_partial) {
        print_statement(report, report->before, verdict->before_statement);
        print_statement(report, report->after, verdict->after_statement);
    }
    if (verdict->conclusion == CONCLUSION_INCONCLUSIVE) {
        if (!verdict->is_partial && verdict->unrun[0].count + verdict->unrun[1].count > 0)
            puts("  these statements differ, and did not run in a compared trial");
        print_unrun(report, report->before, &verdict->unrun[0]);
        print_unrun(report, report->after, &verdict->unrun[1]);
    }
    if (verdict->conclusion == CONCLUSION_DIFFER && verdict->trial_number)
        printf("  in trial %u of --seed=%" PRIu64
               ", with a grid of %ux%ux%u and blocks of %ux%ux%u\n",
               verdict->trial_number, report->seed, verdict->grid[0], verdict->grid[1],
               verdict->grid[2], verdict->block[0], verdict->block[1], verdict->block[2]);
    if (report->counts && verdict->endings[END_FINISHED])
        print_counts(verdict);
}

static void print_json_counts(const char *key, const RunCounts *counts) {
    Row rows[ROW_COUNT];
    list_counts(counts, rows);
    printf(", \"%s\": {", key);
    for (unsigned i = 0; i < ROW_COUNT; i++)
        printf("%s\"%s%s%s\": %" PRIu64, i ? ", " : "", rows[i].space, rows[i].space[0] ? "_" : "",
               rows[i].what, rows[i].count);
    putchar('}');
}

static void print_json_line(const VerdictReport *report, const char *key, LoadedModule *source,
                            uint32_t offset) {
    if (offset)
        printf(", \"%s\": %u", key, source_place(source, report->arena, offset).line);
}

static void print_json(const VerdictReport *report, const Function *function,
                       const CheckVerdict *verdict) {
    fputs("{\"function\": ", stdout);
    json_print_string(stdout, function_name(function));
    printf(", \"kernel\": %s, \"verdict\": \"%s\", \"instructions\": %u, \"covered\": %u, "
           "\"seed\": %" PRIu64 ", \"trials\": {",
           function->is_kernel ? "true" : "false", conclusions[verdict->conclusion],
           verdict->instructions, verdict->covered, report->seed);
    for (unsigned i = 0; i < END_COUNT; i++)
        printf("%s\"%s\": %u", i ? ", " : "", endings[i].key, verdict->endings[i]);
    putchar('}');
    if (verdict->reason) {
        fputs(", \"reason\": ", stdout);
        json_print_string(stdout, verdict->reason);
    }
    print_json_line(report, "before_line", report->before, verdict->before_statement);
    print_json_line(report, "after_line", report->after, verdict->after_statement);
    printf(", \"changed\": %u, \"changed_covered\": %u", verdict->changed,
           verdict->changed - verdict->unrun[0].count - verdict->unrun[1].count);
    if (verdict->conclusion == CONCLUSION_INCONCLUSIVE) {
        printf(", \"partial\": %s, \"before_unrun\": [", verdict->is_partial ? "true" : "false");
        print_lines(report, report->before, &verdict->unrun[0], 0);
        fputs("], \"after_unrun\": [", stdout);
        print_lines(report, report->after, &verdict->unrun[1], 0);
        putchar(']');
    }
    if (report->counts) {
        print_json_counts("before", &verdict->before);
        print_json_counts("after", &verdict->after);
    }
    puts("}");
}

void report_verdict(const VerdictReport *report, const Function *function, const char *demangled,
                    const CheckVerdict *verdict) {
    if (report->json)
        print_json(report, function, verdict);
    else
        print_text(report, demangled ? demangled : function_name(function), verdict);
    fflush(stdout);
}
