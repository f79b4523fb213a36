#include "ir/callgraph.h"

static void add_calls(Arena *arena, CallGraph *graph, Function *caller) {
    EACH_INSTR (stmt, caller) {
        Function *callee = is_opcode(stmt, OP_CALL) ? call_parts(stmt).callee : NULL;
        if (callee) {
            PUSH(arena, graph->nodes[callee->id].sites, (CallSite){caller, stmt});
            PUSH(arena, graph->nodes[caller->id].callees, callee);
        }
    }
}

/* A callee that is still on the stack closes a cycle, and has not been marked. */
static bool all_end(const CallGraph *graph, FunctionList callees) {
    for (uint32_t i = 0; i < callees.count; i++)
        if (!graph->nodes[callees.items[i]->id].never_recurses)
            return false;
    return true;
}

static void order_bottom_up(Arena *arena, CallGraph *graph, const Module *module) {
    uint32_t *tried = NEW_ARRAY(arena, uint32_t, graph->count);
    bool *seen = NEW_ARRAY(arena, bool, graph->count);
    FunctionList stack = {0};
    for (uint32_t root = 0; root < graph->count; root++) {
        if (!seen[root])
            PUSH(arena, stack, module->functions.items[root]);
        seen[root] = true;
        while (stack.count) {
            Function *function = stack.items[stack.count - 1];
            FunctionList callees = graph->nodes[function->id].callees;
            if (tried[function->id] == callees.count) {
                stack.count--;
                graph->nodes[function->id].never_recurses = all_end(graph, callees);
                if (function->first)
                    PUSH(arena, graph->bottom_up, function);
                continue;
            }
            Function *callee = callees.items[tried[function->id]++];
            if (!seen[callee->id])
                PUSH(arena, stack, callee);
            seen[callee->id] = true;
        }
    }
}

CallGraph *callgraph_build(Arena *arena, const Module *module) {
    CallGraph *graph = NEW(arena, CallGraph);
    graph->count = module->functions.count;
    graph->nodes = NEW_ARRAY(arena, CallNode, graph->count);
    for (uint32_t id = 0; id < graph->count; id++)
        if (module->functions.items[id]->has_calls)
            add_calls(arena, graph, module->functions.items[id]);
    order_bottom_up(arena, graph, module);
    return graph;
}
