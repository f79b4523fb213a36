#include "programs/bench/table.h"

#include <stdarg.h>
#include <string.h>

void bench_print(const BenchTable *table, const char *format, ...) {
    FILE *streams[] = {table->copy, stdout};
    for (size_t i = table->copy ? 0 : 1; i < COUNT_OF(streams); i++) {
        va_list arguments;
        va_start(arguments, format);
        vfprintf(streams[i], format, arguments);
        va_end(arguments);
        if (strchr(format, '\n'))
            fflush(streams[i]);
    }
}

void bench_print_head(const BenchTable *table) {
    bench_print(table, "| module | kernel | output | before, us | after, us | ratio | device "
                       "| setting | caches | rounds | spread before | spread after | control "
                       "| noise | verdict |\n"
                       "|---|---|---|--:|--:|--:|---|---|---|--:|--:|--:|--:|--:|---|\n");
}

const char *bench_caches_name(BenchCaches caches) {
    return caches == CACHES_WARM ? "warm" : "cold";
}

static void print_row(const BenchTable *table, const BenchPair *pair, const BenchNews *result,
                      BenchCaches caches) {
    static const char *const verdicts[] = {[BENCH_TOO_FEW] = "too few rounds",
                                           [BENCH_NOISE] = "within noise",
                                           [BENCH_GAIN] = "gain",
                                           [BENCH_LOSS] = "loss"};
    const BenchFigures *figures = &result->figures[caches];
    bench_print(table, "| %s | %s | %s |", pair->after->name, pair->launch->kernel, result->text);
    if (figures->rounds)
        bench_print(table, " %.1f | %.1f | %.3f |", figures->medians[BENCH_BEFORE],
                    figures->medians[BENCH_AFTER], figures->ratio);
    else
        bench_print(table, " - | - | - |");
    bench_print(table, " %s | %s |", table->device.text, pair->settings[0] ? pair->settings : "-");
    if (figures->rounds)
        bench_print(table, " %s | %u | %.1f%% | %.1f%% | %.3f | %.1f%% | %s |\n",
                    bench_caches_name(caches), figures->rounds,
                    100 * figures->spreads[BENCH_BEFORE], 100 * figures->spreads[BENCH_AFTER],
                    figures->control, 100 * figures->noise, verdicts[figures->verdict]);
    else
        bench_print(table, " - | - | - | - | - | - | - |\n");
}

void bench_print_rows(const BenchTable *table, const BenchPair *pair, const BenchNews *result) {
    bool has_cold = result->figures[CACHES_COLD].rounds > 0;
    if (result->figures[CACHES_WARM].rounds || !has_cold)
        print_row(table, pair, result, CACHES_WARM);
    if (has_cold)
        print_row(table, pair, result, CACHES_COLD);
}
