/* use-reciprocals: unsigned 32-bit divisions share what they can.
 *
 * A quotient and its remainder come from one division. Divisions by one value, many or in a loop,
 * come from m = (2^32 - 1) / d. As m * d >= 2^32 - d, the high half of n * m is the quotient or one
 * less for every n, and the remainder tells which. ptxas's own reciprocal needs two such steps. */
#include "opt/cost.h"
#include "opt/needs/idioms.h"
#include "opt/needs/needs.h"

/* Against ptxas's division, which also makes its reciprocal once. */
enum { SAVED_BY_USE = 4, ADDED_BY_RECIPROCAL = 9, SAVED_BY_SHARING = 2 };

typedef struct Divisor {
    ValueId source;
    StmtList divisions; /* each after those that dominate it */
    const Block *home;  /* of the reciprocal; NULL for none */
} Divisor;

static const Block *common_dominator(const Block *a, const Block *b) {
    while (!dominates(a, b))
        a = a->dominator;
    return a;
}

static const Block *find_home(Pass *pass, const Divisor *divisor) {
    const Block *home = block_of(pass->cfg, divisor->divisions.items[0]);
    EACH_POINTER (division, divisor->divisions)
        home = common_dominator(home, block_of(pass->cfg, division));
    while (home->loop && !loop_contains(home->loop, home_of(pass->ssa, divisor->source)))
        home = home->loop->header->dominator;
    return home;
}

static bool reciprocal_pays(Pass *pass, const Divisor *divisor, const Block *home,
                            const int64_t *loop_sizes) {
    int64_t saved = 0;
    EACH_POINTER (division, divisor->divisions) {
        const Loop *loop = block_of(pass->cfg, division)->loop;
        bool is_hot =
            loop && loop != home->loop && matters_in_loop(SAVED_BY_USE, loop_sizes[loop->id]);
        saved += is_hot ? ADDED_BY_RECIPROCAL + 1 : SAVED_BY_USE;
    }
    return saved > ADDED_BY_RECIPROCAL;
}

static bool is_positive(Pass *pass, const Divisor *divisor, int saved) {
    EACH_POINTER (division, divisor->divisions) {
        Needs needs = needs_at(pass, division);
        need_range(&needs, &division->operands[2], 1, UINT32_MAX);
        if (!granted(&needs, saved)) {
            remark_missed(pass, division, "the divisor may be 0", NULL);
            return false;
        }
    }
    return true;
}

static bool share_dividend(Pass *pass, const Stmt *earlier, const Stmt *later) {
    return !earlier->guarded && stmt_dominates(pass->cfg, earlier, later) &&
           have_same_low_half(scalars_of(pass), &earlier->operands[1], &later->operands[1]);
}

/* One division as it will be made. A `rem` and a `div` of one dividend have the same leader. */
typedef struct Division {
    Stmt *stmt;
    struct Division *leader;
    bool has_followers;
    Operand quotient, remainder;
} Division;

typedef struct Plan {
    Divisor *divisor;
    Division *divisions;
} Plan;

static bool find_leaders(Pass *pass, Plan *plan) {
    StmtList all = plan->divisor->divisions;
    bool any = false;
    plan->divisions = NEW_ARRAY(pass->scratch, Division, all.count);
    for (uint32_t i = 0; i < all.count; i++) {
        Division *division = &plan->divisions[i];
        *division = (Division){all.items[i], division};
        for (uint32_t j = i > MOST_TRIED ? i - MOST_TRIED : 0;
             j < i && division->leader == division; j++)
            if (share_dividend(pass, all.items[j], all.items[i])) {
                division->leader = plan->divisions[j].leader;
                any = division->leader->has_followers = true;
            }
    }
    return any;
}

static Builder builder_after_value(Pass *pass, ValueId id) {
    const Value *value = value_of(pass->ssa, id);
    return value->def ? builder_after(pass->function, value->def)
                      : builder_at_start(pass->cfg, home_of(pass->ssa, id));
}

/* What the divisions by one value read. The last is OPERAND_NONE if they have none. */
typedef struct Factors {
    Operand divisor, negated, reciprocal;
} Factors;

static void divide(Builder *at, Division *division, Factors factors) {
    Operand dividend = bare(division->stmt->operands[1]);
    Operand quotient = division->quotient =
        factors.reciprocal.kind ? BUILD(at, "mul.hi.u32", dividend, factors.reciprocal)
                                : BUILD(at, "div.u32", dividend, factors.divisor);
    Operand remainder = division->remainder =
        BUILD(at, "mad.lo.u32", quotient, factors.negated, dividend);
    if (!factors.reciprocal.kind)
        return;
    Operand is_short = BUILD(at, "setp.ge.u32", remainder, factors.divisor);
    Operand next = BUILD(at, "add.u32", quotient, integer_operand(1));
    division->quotient = BUILD(at, "selp.u32", next, quotient, is_short);
    Operand less = BUILD(at, "add.u32", remainder, factors.negated);
    division->remainder = BUILD(at, "min.u32", remainder, less);
}

static void rewrite(Pass *pass, Plan plan) {
    const Divisor *divisor = plan.divisor;
    Stmt *first = divisor->divisions.items[0];
    if (!begin_rewrite(pass, first,
                       divisor->home ? "divides by a reciprocal that is made once"
                                     : "a quotient and its remainder share one division"))
        return;
    /* A copy that nothing overwrites */
    Register *source = value_of(pass->ssa, divisor->source)->reg;
    Builder at = builder_after_value(pass, divisor->source);
    Factors factors = {
        BUILD(&at, source->type.bits == 32 ? "mov.b32" : "cvt.u32.u64", register_operand(source))};
    factors.negated = BUILD(&at, "neg.s32", factors.divisor);
    if (divisor->home) {
        at = first->block == divisor->home->id ? builder_before(pass->function, first)
                                               : builder_at_end(pass->cfg, divisor->home);
        factors.reciprocal = BUILD(&at, "div.u32", integer_operand(UINT32_MAX), factors.divisor);
    }
    for (Division *each = plan.divisions; each < plan.divisions + divisor->divisions.count;
         each++) {
        Stmt *stmt = each->stmt;
        at = builder_before(pass->function, stmt);
        if (each->leader == each && !each->has_followers && !divisor->home)
            continue;
        if (each->leader == each)
            divide(&at, each, factors);
        REPLACE(pass->function, stmt, "mov.u32", bare(stmt->operands[0]),
                is_opcode(stmt, OP_DIV) ? each->leader->quotient : each->leader->remainder);
    }
}

static bool is_candidate(const Stmt *stmt) {
    return (is_integer_op(stmt, OP_DIV, 3, 0) || is_integer_op(stmt, OP_REM, 3, 0)) &&
           stmt->mnemonic->type.bits == 32 && stmt->mnemonic->type.kind == CLASS_UNSIGNED &&
           is_open_to_rewrite(stmt) && is_plain_register(&stmt->operands[1]) &&
           is_plain_register(&stmt->operands[2]);
}

static bool can_hold(Pass *pass, ValueId id) {
    const Value *value = value_of(pass->ssa, id);
    const Stmt *def = value->def;
    if (value->kind == VALUE_PHI)
        return !value->reg->symbol->scope && !value->reg->symbol->shadowed;
    /* ptxas multiplies for a constant, and nothing may come between a call and its results. */
    return value->kind == VALUE_RESULT && own_range(scalars_of(pass), id).stride &&
           (!is_opcode(def, OP_LD) || def->mnemonic->space != SPACE_PARAM || !def->scope);
}

static void run(Pass *pass) {
    Table by_source = {0};
    LIST(Divisor *) divisors = {0};
    for (uint32_t i = 0; i < pass->cfg->reachable; i++)
        EACH_IN_BLOCK (stmt, pass->cfg->preorder[i]) {
            ValueId source =
                is_candidate(stmt) ? source_of_low_half(pass->ssa, stmt->operands[2].value) : 0;
            if (!source || !can_hold(pass, source) || pass->cfg->irreducible)
                continue;
            Divisor *divisor = table_find(&by_source, source);
            if (!divisor) {
                divisor = arena_copy(pass->scratch, &(Divisor){source}, sizeof *divisor);
                table_add(pass->scratch, &by_source, source, divisor);
                PUSH(pass->scratch, divisors, divisor);
            }
            PUSH(pass->scratch, divisor->divisions, stmt);
        }
    const int64_t *loop_sizes = divisors.count ? estimate_loops(pass->scratch, pass->cfg) : NULL;
    LIST(Plan) plans = {0};
    EACH_POINTER (divisor, divisors) {
        Plan plan = {divisor};
        const Block *home = find_home(pass, divisor);
        bool shares = find_leaders(pass, &plan);
        divisor->home = reciprocal_pays(pass, divisor, home, loop_sizes) ? home : NULL;
        if ((shares || divisor->home) &&
            is_positive(pass, divisor, divisor->home ? SAVED_BY_USE : SAVED_BY_SHARING))
            PUSH(pass->scratch, plans, plan);
    }
    EACH_OF (plan, plans)
        rewrite(pass, *plan);
}

const PassInfo use_reciprocals_pass = {
    {"use-reciprocals", "share divisions, and divide by reciprocals that are made once",
     .with_o3 = true},
    run};
