#include "programs/bench/outputs.h"

#include "check/exec/floats.h"

#include <math.h>
#include <string.h>

typedef enum Likeness { IDENTICAL, ROUNDED, DIFFERENT } Likeness;

typedef struct Difference {
    Likeness likeness;
    const char *name;
    size_t offset;
} Difference;

static void run_once(BenchWorkspace *workspace, BenchSide side) {
    device_turn_to(workspace->device, side);
    EACH_OF (region, workspace->regions)
        workspace_restore(workspace, region, side);
    workspace_launch(workspace, side);
    workspace_wait(workspace);
    EACH_OF (region, workspace->regions) {
        uint8_t *bytes = side == BENCH_BEFORE ? region->expected : region->found;
        if (!region->address[side])
            continue;
        DEVICE_CALL(workspace->device, cuMemcpyDtoH_v2, bytes, region->address[side], region->size);
        region->is_changed |= memcmp(bytes, region->initial[side], region->size) != 0;
    }
}

/* An initializer may hold addresses, so a byte that neither side changes does not count. */
static bool differs_at(const BenchRegion *region, BenchSide side, size_t at) {
    return region->expected[at] != region->found[at] &&
           (region->expected[at] != region->initial[BENCH_BEFORE][at] ||
            region->found[at] != region->initial[side][at]);
}

static const LaunchSeries *floats_at(const BenchRegion *region, size_t at) {
    if (region->contents)
        EACH_OF (series, region->contents->series)
            if (series->type.kind == LANE_FLOAT && series->type.bits >= 32 &&
                at - series->offset < series->count * (series->type.bits / 8U))
                return series;
    return NULL;
}

static double element_of(const LaunchSeries *series, const uint8_t *bytes, uint64_t index) {
    unsigned width = series->type.bits / 8U;
    uint64_t bits = 0;
    memcpy(&bits, bytes + series->offset + index * width, width);
    return float_decode(bits, series->type.format);
}

/* A sum that cancels keeps the error of its terms, which the mean magnitude stands for. */
static bool only_rounds(const BenchRegion *region, const LaunchSeries *series) {
    unsigned width = series->type.bits / 8U;
    double tolerance = width == 4 ? 1e-4 : 1e-12;
    double mean = 0;
    for (uint64_t i = 0; i < series->count; i++) {
        double value = element_of(series, region->expected, i);
        mean += isfinite(value) ? fabs(value) / (double)series->count : 0;
    }
    for (uint64_t i = 0; i < series->count; i++) {
        size_t at = series->offset + i * width;
        if (memcmp(region->expected + at, region->found + at, width) == 0)
            continue;
        double expected = element_of(series, region->expected, i);
        double error = fabs(element_of(series, region->found, i) - expected);
        if (!isfinite(error) || error > tolerance * fmax(fabs(expected), mean))
            return false;
    }
    return true;
}

static Difference compare_region(const BenchRegion *region, BenchSide side) {
    Difference difference = {IDENTICAL, region->name};
    if (!region->address[side])
        return (Difference){region->is_changed ? DIFFERENT : IDENTICAL, region->name};
    if (memcmp(region->expected, region->found, region->size) == 0)
        return difference;
    for (size_t at = 0; at < region->size; at++) {
        if (!differs_at(region, side, at))
            continue;
        const LaunchSeries *series = floats_at(region, at);
        if (!series || !only_rounds(region, series))
            return (Difference){DIFFERENT, region->name, at};
        if (difference.likeness == IDENTICAL)
            difference = (Difference){ROUNDED, region->name, at};
        at = series->offset + series->count * (series->type.bits / 8U) - 1;
    }
    return difference;
}

static Difference compare_side(BenchWorkspace *workspace, BenchSide side) {
    Difference worst = {IDENTICAL};
    run_once(workspace, side);
    EACH_OF (region, workspace->regions) {
        Difference difference = compare_region(region, side);
        if (difference.likeness > worst.likeness)
            worst = difference;
    }
    return worst;
}

static void describe(BenchNews *result, const char *what, Difference difference) {
    snprintf(result->text, sizeof result->text, "%s at %.160s + %zu", what, difference.name,
             difference.offset);
}

bool compare_sides(BenchWorkspace *workspace, BenchNews *result) {
    run_once(workspace, BENCH_BEFORE);
    bool has_output = false;
    EACH_OF (region, workspace->regions)
        has_output |= region->is_changed;
    Difference control = compare_side(workspace, BENCH_CONTROL);
    Difference after = compare_side(workspace, BENCH_AFTER);
    if (control.likeness == DIFFERENT)
        describe(result, "the original varies", control);
    else if (after.likeness != IDENTICAL)
        describe(result, after.likeness == ROUNDED ? "rounding differs" : "differs", after);
    else
        snprintf(result->text, sizeof result->text, has_output ? "same" : "no buffer changed");
    bool is_comparable = has_output && control.likeness != DIFFERENT && after.likeness != DIFFERENT;
    result->is_same = is_comparable && after.likeness == IDENTICAL;
    return is_comparable;
}
