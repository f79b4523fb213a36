/* What the library tells the optimizer, and what it gets back. */
#ifndef OPT_SETTINGS_H
#define OPT_SETTINGS_H

#include "ir/promises.h"
#include "opt/phases.h"

#include <string.h>

typedef struct Exemption {
    const char *function; /* as the PTX spells it */
    uint32_t passes;      /* a bit for each that is left out there */
} Exemption;

typedef enum Level { LEVEL_O2, LEVEL_O0, LEVEL_O3 } Level;

typedef enum Subject { OF_PARAMETER, OF_BLOCK, OF_GRID } Subject;

/* One entry of --specialize, or one axis of a shape. */
typedef struct GivenValue {
    const char *text; /* the entry as it was written */
    Subject subject;
    uint32_t index; /* the parameter, or the axis */
    uint32_t offset;
    Type type; /* of its suffix; CLASS_NONE without one */
    bool is_negative, is_real;
    uint64_t magnitude; /* unless it is real */
    double real;        /* without its sign */
} GivenValue;

typedef struct Specialization {
    const char *glob;
    LIST(GivenValue) values;
} Specialization;

typedef enum DivergentIndex { READ_AS_BEST, READ_FROM_BANK, READ_FROM_GLOBAL } DivergentIndex;

typedef struct Settings {
    Level level;
    LIST(uint8_t) pipeline; /* indices into pass_table */
    bool passes_were_named; /* then they also make the forms that gain nothing on average */
    Promises promises;
    LIST(const char *) skip;
    LIST(Exemption) exemptions;
    LIST(Specialization) specializations;
    bool fallback_traps;
    uint64_t max_rewrites;
    uint32_t max_registers; /* ptxas's -maxrregcount, or 0 */
    bool relocatable;
    bool keep_stores;
    bool remarks;
    bool verify_each;
    DivergentIndex divergent_index;
    ptxopt_demangler *demangle;
    void *demangle_context;
} Settings;

/* Whether size may be traded for speed. A pass that is named does all that it can. */
static inline bool is_thorough(const Settings *settings) {
    return settings->level == LEVEL_O3 || settings->passes_were_named;
}

static inline bool is_in_pipeline(const Settings *settings, uint8_t pass) {
    return settings->pipeline.count &&
           memchr(settings->pipeline.items, pass, settings->pipeline.count);
}

/* Where a statement came from. It outlives the function's body. */
typedef struct Site {
    bool known;
    uint32_t offset;
    SourceLocation source; /* line 0 without a .loc */
} Site;

typedef enum RemarkKind { REMARK_APPLIED, REMARK_MISSED, REMARK_WARNING, REMARK_FAULT } RemarkKind;

typedef struct Remark {
    RemarkKind kind;
    const char *text;
    const PassInfo *pass;
    const Function *function;
    Site at, cause;
} Remark;

typedef struct Tally {
    size_t applied, missed;
} Tally;

typedef struct Report {
    LIST(Remark) remarks;
    Tally tallies[PASS_COUNT];
    bool has_fault; /* the verifier found one; the module must not be printed */
} Report;

#endif
