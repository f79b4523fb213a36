#include "programs/wrap/demands.h"

#include "ir/occupancy.h"

#include <ctype.h>
#include <stdlib.h>

typedef enum Demand {
    DEFAULT_LOADS,
    FORCED_LOADS,
    DEFAULT_STORES,
    FORCED_STORES,
    REGISTERS,
    FUNCTION_REGISTERS,
    THREADS,
    BLOCKS,
    DEMAND_COUNT
} Demand;

static const struct {
    const char *long_name, *short_name;
} names[DEMAND_COUNT] = {
    [DEFAULT_LOADS] = {"--def-load-cache", "-dlcm"},
    [FORCED_LOADS] = {"--force-load-cache", "-flcm"},
    [DEFAULT_STORES] = {"--def-store-cache", "-dscm"},
    [FORCED_STORES] = {"--force-store-cache", "-fscm"},
    [REGISTERS] = {"--maxrregcount", "-maxrregcount"},
    [FUNCTION_REGISTERS] = {"--device-function-maxrregcount", "-func-maxrregcount"},
    [THREADS] = {"--maxntid", "-maxntid"},
    [BLOCKS] = {"--minnctapersm", "-minnctapersm"},
};

/* ptxas raises a lower limit to the fewest. */
enum { FEWEST_REGISTERS = 24, MOST_REGISTERS = 255 };

/* The last value of each, as in ptxas; "" if it has none. */
typedef struct Values {
    const char *of[DEMAND_COUNT];
} Values;

static Values values_among(Words words) {
    Words parts = split_at(join_quoted(words), "=, \t\"\\");
    Values values;
    for (Demand demand = 0; demand < DEMAND_COUNT; demand++) {
        values.of[demand] = "";
        for (size_t i = 0; i + 1 < parts.count; i++) {
            if (!same_text(parts.items[i], names[demand].long_name) &&
                !same_text(parts.items[i], names[demand].short_name))
                continue;
            values.of[demand] = parts.items[++i];
            while (demand == THREADS && i + 1 < parts.count &&
                   isdigit((unsigned char)parts.items[i + 1][0]))
                values.of[demand] = format("%s,%s", values.of[demand], parts.items[++i]);
        }
    }
    return values;
}

Words demands_among(Words words) {
    Values values = values_among(words);
    Words options = {0};
    for (Demand demand = 0; demand < DEMAND_COUNT; demand++)
        if (*values.of[demand])
            words_push(&options, format("%s=%s", names[demand].short_name, values.of[demand]));
    return options;
}

bool makes_relocatable_code(Words ptxas_options) {
    return words_have_either(ptxas_options, "--compile-only", "-c") ||
           words_have_either(ptxas_options, "--extensible-whole-program", "-ewp") ||
           words_have_either(ptxas_options, "--compile-as-tools-patch", "-astoolspatch");
}

static unsigned long registers_in(const char *value) {
    if (same_text(value, "archmin"))
        return FEWEST_REGISTERS;
    return isdigit((unsigned char)*value) ? strtoul(value, NULL, 0) : MOST_REGISTERS;
}

/* What launch bounds of these sizes leave to a thread. */
static unsigned long registers_within(const char *threads, const char *blocks) {
    Words factors = split_at(format("%s,%s", threads, blocks), ",");
    unsigned long registers = REGISTER_FILE;
    for (size_t i = 0; i < factors.count; i++) {
        unsigned long factor = strtoul(factors.items[i], NULL, 0);
        registers /= factor ? factor : 1;
    }
    return registers;
}

static unsigned long register_limit(const Values *values, bool is_relocatable) {
    unsigned long limit = *values->of[REGISTERS]
                              ? registers_in(values->of[REGISTERS])
                              : registers_within(values->of[THREADS], values->of[BLOCKS]);
    if (is_relocatable && registers_in(values->of[FUNCTION_REGISTERS]) < limit)
        limit = registers_in(values->of[FUNCTION_REGISTERS]);
    return limit < FEWEST_REGISTERS ? FEWEST_REGISTERS : limit;
}

/* Each such access is meant to pass the first cache, where other multiprocessors can see it. */
static bool reaches_memory(const char *cache_operator) {
    return same_text(cache_operator, "cg") || same_text(cache_operator, "cv") ||
           same_text(cache_operator, "wt");
}

Words flags_for_ptxas(Words ptxas_options) {
    Values values = values_among(ptxas_options);
    bool is_relocatable = makes_relocatable_code(ptxas_options);
    Words flags = {0};
    /* ptxas applies the operator to plain loads only, so .nc would undo the request. */
    if (reaches_memory(values.of[DEFAULT_LOADS]) || reaches_memory(values.of[FORCED_LOADS]))
        words_push(&flags, "--disable=promote-nc,reuse-loads");
    if (reaches_memory(values.of[DEFAULT_STORES]) || reaches_memory(values.of[FORCED_STORES]))
        words_push(&flags, "--keep-stores");
    unsigned long registers = register_limit(&values, is_relocatable);
    if (registers < MOST_REGISTERS || *values.of[REGISTERS])
        words_push(&flags, format("--max-registers=%lu", registers));
    words_push(&flags, is_relocatable ? "--relocatable" : "--assume=one-definition");
    return flags;
}
