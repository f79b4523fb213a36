/* Prints verdicts, for people or as one JSON object a line. */
#ifndef PROGRAMS_CHECK_REPORT_H
#define PROGRAMS_CHECK_REPORT_H

#include "check/trials/verdict.h"
#include "programs/check/sources.h"

typedef struct VerdictReport {
    Arena *arena;
    LoadedModule *before, *after;
    uint64_t seed;
    bool json, counts;
} VerdictReport;

/* `demangled` may be NULL. */
void report_verdict(const VerdictReport *report, const Function *function, const char *demangled,
                    const CheckVerdict *verdict);

#endif
