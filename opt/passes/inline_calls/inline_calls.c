/* inline-calls: a small callee takes the place of its call, where the caller knows something that
 * helps it: an address in a frame, the space of a pointer, or a constant.
 *
 * ptxas keeps each call that it is given. Callees have had their turn, so what is copied is already
 * as small as it gets. */
#include "opt/analysis/frames/frames.h"
#include "opt/analysis/scalar/scalars.h"
#include "opt/cost.h"
#include "opt/eligibility.h"
#include "opt/fast_path/fallback.h"
#include "opt/passes/inline_calls/removal.h"
#include "opt/passes/inline_calls/splice.h"

/* What is known of one callee in one caller. */
typedef struct Callee {
    uint32_t calls;
    int64_t size;
    bool has_generic_access, is_convergent;
    bool is_examined;
    const char *obstacle;
} Callee;

static Callee *callee_record(Pass *pass, Table *callees, const Function *function) {
    Callee *callee = table_find(callees, function->id);
    if (!callee)
        table_add(pass->scratch, callees, function->id, callee = NEW(pass->scratch, Callee));
    return callee;
}

/* It stops at a size that nothing would pay for. */
static void measure(const Function *function, Callee *callee) {
    EACH_INSTR (stmt, function) {
        callee->size += instructions_for(stmt) + is_opcode(stmt, OP_CALL) * SIZE_OF_CALL;
        callee->has_generic_access |= stmt->mnemonic->space == SPACE_GENERIC && address_of(stmt);
        callee->is_convergent |=
            stmt->mnemonic->effects.motion == MOTION_CONVERGENT && !is_opcode(stmt, OP_CALL);
        if (!inlining_pays(callee->size, 1, true))
            return;
    }
}

static const char *callee_obstacle(Pass *pass, Function *function, Callee *callee) {
    Optimizer *optimizer = pass->optimizer;
    if (!is_final(optimizer, function))
        return function->symbol->linkage == LINKAGE_WEAK
                   ? "it is .weak; --assume=one-definition says that no linker will replace it"
                   : "it has no body that ptxopt can follow";
    if (!may_optimize(optimizer, function))
        return "it is to be left alone";
    if (!never_recurses(optimizer, function))
        return "it may recurse";
    measure(function, callee);
    return inlining_pays(callee->size, 1, true) ? body_obstacle(pass, function) : "it is too large";
}

typedef struct Gains {
    bool frame, pointer, constant;
} Gains;

/* To ptxas, what a kernel reads from its parameters is a constant too. */
static void note_argument(Pass *pass, const Stmt *at, const Operand *value, Gains *gains) {
    gains->constant |= spread_at(scalars_of(pass), value, at) == SAME_FOR_LAUNCH;
    if (value->kind != OPERAND_REGISTER || value->reg->type.bits != 64)
        return;
    gains->pointer = true;
    gains->frame |= frame_pointer_at(frames_of(pass), value).objects != 0;
}

static Gains gains_at(Pass *pass, const InlineSite *site) {
    Gains gains = {0};
    for (uint32_t i = 0; i < site->callee->inputs.count; i++) {
        Operands arguments = call_parts(site->call).arguments;
        note_argument(pass, site->call, &arguments.items[i], &gains);
        EACH_POINTER (store, site->passages.items[i].accesses) {
            Operands data = data_of(store);
            EACH_OF (value, data)
                note_argument(pass, store, value, &gains);
        }
    }
    return gains;
}

/* It stops at `most`. */
static uint32_t calls_in(const Function *function, uint32_t most) {
    uint32_t count = 0;
    for (Stmt *stmt = function->first; stmt && count < most; stmt = stmt->next)
        count += is_opcode(stmt, OP_CALL);
    return count;
}

/* Threads that come by different calls may meet at a barrier or a shuffle, so that must stay one
 * instruction. */
static bool is_the_only_way_in(const Pass *pass, const Callee *callee, const InlineSite *site) {
    const CallGraph *graph = pass->optimizer->calls;
    const Function *function = site->callee;
    if (callee->calls > 1)
        return false;
    if (pass->function->is_kernel && calls_in(pass->function, 2) == 1)
        return true;
    return has_only_known_callers(function) && function->id < graph->count &&
           graph->nodes[function->id].sites.count == 1 &&
           graph->nodes[function->id].sites.items->call == site->call;
}

static const char *obstacle(Pass *pass, const StmtList *slot_users, Callee *callee,
                            InlineSite *site) {
    if (!callee->is_examined)
        callee->obstacle = callee_obstacle(pass, site->callee, callee);
    callee->is_examined = true;
    const char *why = callee->obstacle ? callee->obstacle : site_obstacle(pass, slot_users, site);
    if (why)
        return why;
    if (callee->is_convergent && !is_the_only_way_in(pass, callee, site))
        return "threads may meet in it, and it has other calls";
    Gains gains = gains_at(pass, site);
    if (!gains.frame && !gains.constant && !(gains.pointer && callee->has_generic_access))
        return "it would free no frame, resolve no address space and expose no constant";
    return inlining_pays(callee->size, callee->calls, gains.frame) ? NULL : "it is too large";
}

static void run(Pass *pass) {
    Function *function = pass->function;
    if (!function->has_calls || is_tuned(function))
        return;
    Table callees = {0};
    LIST(InlineSite) sites = {0};
    EACH_INSTR (stmt, function) {
        Function *callee = is_opcode(stmt, OP_CALL) ? call_parts(stmt).callee : NULL;
        if (!callee || !callee->is_defined || !is_reachable(block_of(pass->cfg, stmt)))
            continue;
        callee_record(pass, &callees, callee)->calls++;
        PUSH(pass->scratch, sites, (InlineSite){stmt, callee});
    }
    const StmtList *slot_users = find_slot_users(pass);
    EACH_OF (site, sites) {
        const char *why =
            obstacle(pass, slot_users, callee_record(pass, &callees, site->callee), site);
        if (why)
            remark_missed(pass, site->call, arena_format(pass->scratch, "the call stays: %s", why),
                          NULL);
        site->callee = why ? NULL : site->callee;
    }
    EACH_OF (site, sites)
        if (site->callee &&
            begin_rewrite(pass, site->call, "the callee stands in its call's place")) {
            splice_call(pass, site);
            record_of(pass->optimizer, site->callee)->was_inlined = true;
        }
    if (pass->changed)
        function->has_calls = calls_in(function, 1);
}

const PassInfo inline_calls_pass = {
    {"inline-calls", "inline small calls that hide a frame, an address space or a constant", false,
     true},
    run,
    remove_inlined_functions,
    .needs_wide_addresses = true};
