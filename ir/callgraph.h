/* Who calls whom, among the functions whose bodies are held. */
#ifndef IR_CALLGRAPH_H
#define IR_CALLGRAPH_H

#include "ir/ir.h"

typedef struct CallSite {
    Function *caller;
    Stmt *call;
} CallSite;

typedef struct CallNode {
    LIST(CallSite) sites; /* the direct calls to it */
    FunctionList callees;
    bool never_recurses; /* no chain of calls from it leads into a cycle */
} CallNode;

typedef struct CallGraph {
    CallNode *nodes; /* by function id */
    uint32_t count;
    FunctionList bottom_up; /* callees before their callers, but for the calls that close a cycle */
} CallGraph;

CallGraph *callgraph_build(Arena *arena, const Module *module);

/* Whether the module's direct calls are all the calls that the function can get. */
static inline bool has_only_known_callers(const Function *function) {
    return !function->is_kernel && function->symbol->linkage == LINKAGE_PRIVATE &&
           !function->address_taken;
}

#endif
