/* The optimizer as the driver sees it. */
#ifndef OPT_OPTIMIZER_H
#define OPT_OPTIMIZER_H

#include "include/ptxopt.h"
#include "ir/promises.h"

typedef struct Pass Pass;
typedef struct Optimizer Optimizer;

typedef struct PassInfo {
    ptxopt_pass_info info;
    void (*run)(Pass *pass);
    bool needs_wide_addresses; /* it does nothing under .address_size 32 */
} PassInfo;

/* In the order of the default pipeline. */
enum { PASS_COUNT = 11 };
extern const PassInfo *const pass_table[PASS_COUNT];

typedef struct Exemption {
    const char *function; /* as the PTX spells it */
    uint32_t passes;      /* a bit for each that is left out there */
} Exemption;

typedef struct Settings {
    LIST(uint8_t) pipeline; /* indices into pass_table */
    bool passes_were_named; /* then they also make the forms that gain nothing on average */
    Promises promises;
    LIST(const char *) skip;
    LIST(Exemption) exemptions;
    uint64_t max_rewrites;
    uint32_t max_registers; /* ptxas's -maxrregcount, or 0 */
    bool keep_stores;
    bool remarks;
    bool verify_each;
    bool divergent_index_global;
    ptxopt_demangler *demangle;
    void *demangle_context;
} Settings;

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

Optimizer *optimizer_create(Module *module, const Settings *settings, Report *report);

/* Call for each function as it is read, before either of the next two. */
void optimizer_admit(Optimizer *optimizer, Function *function);

/* Optimizes a function that was just parsed, if nothing later in the module can matter to it nor
 * it to anything later. Returns whether it did; the body may then be released. */
bool optimize_early(Optimizer *optimizer, Function *function);

/* Optimizes the functions whose bodies are still held. */
void optimize_rest(Optimizer *optimizer);

#endif
