#include "programs/bench/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static unsigned judged(const BenchTally *tally) {
    return tally->verdicts[BENCH_GAIN] + tally->verdicts[BENCH_NOISE] + tally->verdicts[BENCH_LOSS];
}

static BenchSetting *setting_named(BenchSummary *summary, const char *name) {
    EACH_OF (setting, summary->settings)
        if (strcmp(setting->name, name) == 0)
            return setting;
    PUSH(summary->arena, summary->settings, (BenchSetting){.name = name});
    return &summary->settings.items[summary->settings.count - 1];
}

static void count_in(BenchTally *tally, const BenchFigures *figures) {
    if (figures->verdict == BENCH_TOO_FEW)
        return;
    tally->best = judged(tally) ? fmin(tally->best, figures->ratio) : figures->ratio;
    tally->worst = fmax(tally->worst, figures->ratio);
    tally->logarithms += log(figures->ratio);
    tally->verdicts[figures->verdict]++;
}

void bench_summary_add(BenchSummary *summary, const BenchPair *pair, const BenchNews *result) {
    for (const char *rest = pair->settings[0] ? pair->settings : "-"; *rest;) {
        size_t length = strcspn(rest, ",");
        BenchSetting *setting = setting_named(summary, arena_string(summary->arena, rest, length));
        rest += length + strspn(rest + length, ", ");
        setting->launches++;
        for (unsigned caches = 0; caches < CACHE_STATES; caches++) {
            summary->has_times[caches] |= result->figures[caches].rounds > 0;
            count_in(&setting->tallies[caches], &result->figures[caches]);
        }
    }
}

static void print_tally(const BenchTable *table, const BenchSetting *setting, BenchCaches caches) {
    const BenchTally *tally = &setting->tallies[caches];
    bench_print(table, "| %s | %s | %u | %u | %u | %u | %u |", setting->name,
                bench_caches_name(caches), setting->launches, tally->verdicts[BENCH_GAIN],
                tally->verdicts[BENCH_NOISE], tally->verdicts[BENCH_LOSS],
                setting->launches - judged(tally));
    if (judged(tally))
        bench_print(table, " %.3f | %.3f | %.3f |\n", exp(tally->logarithms / judged(tally)),
                    tally->best, tally->worst);
    else
        bench_print(table, " - | - | - |\n");
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const BenchSetting *)a)->name, ((const BenchSetting *)b)->name);
}

void bench_summary_print(BenchSummary *summary, const BenchTable *table) {
    if (!summary->has_times[CACHES_WARM] && !summary->has_times[CACHES_COLD])
        return;
    int version = table->device.driver_version;
    bench_print(table,
                "\nTime after over time before, on %s with a driver for CUDA %d.%d:\n\n"
                "| setting | caches | launches | gain | within noise | loss | no verdict "
                "| geometric mean | best | worst |\n"
                "|---|---|--:|--:|--:|--:|--:|--:|--:|--:|\n",
                table->device.text, version / 1000, version % 1000 / 10);
    qsort(summary->settings.items, summary->settings.count, sizeof(BenchSetting), compare_names);
    EACH_OF (setting, summary->settings)
        for (unsigned caches = 0; caches < CACHE_STATES; caches++)
            if (summary->has_times[caches])
                print_tally(table, setting, caches);
}
