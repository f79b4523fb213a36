#include "opt/analysis/scalar/facts.h"

#include "ir/comparisons.h"
#include "ir/promises.h"

static void add_comparison(Scalars *scalars, const Operand *operand, const Operand *other,
                           Fact fact) {
    fact.other = other;
    if (is_plain_register(operand))
        add_fact(scalars, operand->value, fact);
}

static void assume(Scalars *scalars, const Operand *predicate, bool holds, Fact fact, int depth) {
    if (!is_plain_register(predicate) || depth > DEEPEST_CONDITION)
        return;
    const Stmt *def = integer_comparison(scalars->ssa, predicate->value);
    if (def) {
        fact.type = def->mnemonic->type;
        fact.compare =
            holds ? def->mnemonic->compare : compare_inverted(def->mnemonic->compare, fact.type);
        add_comparison(scalars, &def->operands[1], &def->operands[2], fact);
        fact.compare = compare_swapped(fact.compare);
        add_comparison(scalars, &def->operands[2], &def->operands[1], fact);
        return;
    }
    def = definition_of(scalars->ssa, predicate->value);
    if (!def || !(is_opcode(def, holds ? OP_AND : OP_OR) || is_opcode(def, OP_NOT)))
        return;
    for (uint32_t i = 1; i < def->count; i++) {
        bool flipped = is_opcode(def, OP_NOT) != ((def->operands[i].flags & NEGATED) != 0);
        assume(scalars, &def->operands[i], holds != flipped, fact, depth + 1);
    }
}

static bool is_only_way_in(const Block *from, const Block *to) {
    for (uint32_t i = 0; i < to->pred_count; i++)
        if (to->preds[i] != from && !dominates(to, to->preds[i]))
            return false;
    return !dominates(to, from);
}

static const Operand *guard_of_edge(const Block *from, const Block *to, bool *holds) {
    const Stmt *last = from->terminator;
    if (!last || !last->guarded || is_opcode(last, OP_BRX) ||
        (is_opcode(last, OP_BRA) && from->succ_count != 2) ||
        (from->succs[0] != to && from->succs[from->succ_count - 1] != to))
        return NULL;
    *holds = is_opcode(last, OP_BRA) ? guard_value_on_edge(from, to)
                                     : (guard_of(last)->flags & NEGATED) != 0;
    return guard_of(last);
}

const Operand *guard_of_way_in(const Block *block, bool *holds) {
    const Operand *guard = block->dominator ? guard_of_edge(block->dominator, block, holds) : NULL;
    return guard && is_only_way_in(block->dominator, block) ? guard : NULL;
}

static void add_branch_facts(Scalars *scalars) {
    const Cfg *cfg = scalars->ssa->cfg;
    for (uint32_t i = 0; i < cfg->reachable; i++) {
        const Block *block = cfg->order[i];
        const Block *latch = is_header(block) ? block->loop->latch : NULL;
        bool holds = false;
        const Operand *guard = guard_of_way_in(block, &holds);
        if (guard)
            assume(scalars, guard, holds, (Fact){FACT_COMPARES, PROVED, .from = block}, 0);
        guard = latch ? guard_of_edge(latch, block, &holds) : NULL;
        if (guard)
            assume(scalars, guard, holds, (Fact){FACT_COMPARES, PROVED, .loop = block->loop}, 0);
    }
}

static void add_promised_facts(Scalars *scalars) {
    const Cfg *cfg = scalars->ssa->cfg;
    EACH_INSTR (stmt, cfg->function)
        if (stmt->promised && stmt->operands->value)
            add_fact(
                scalars, stmt->operands->value,
                (Fact){stmt->promised & PROMISED_NO_WRAP ? FACT_DID_NOT_WRAP : FACT_STARTS_OBJECT,
                       PROMISED, .from = cfg->blocks});
}

void add_stated_fact(Scalars *scalars, ValueId id, const Stmt *statement, const Block *from) {
    add_fact(scalars, id,
             (Fact){FACT_COMPARES, TESTED, from, .other = &statement->operands[2],
                    statement->mnemonic->compare, statement->mnemonic->type});
}

static void add_tested_facts(Scalars *scalars) {
    const Cfg *cfg = scalars->ssa->cfg;
    EACH_INSTR (stmt, cfg->function)
        if (stmt->is_fact && is_opcode(stmt, OP_SETP) && stmt->operands[1].value)
            add_stated_fact(scalars, stmt->operands[1].value, stmt, block_of(cfg, stmt));
}

static const Fact **list_of(Scalars *scalars, ValueId id) {
    if (!scalars->facts) {
        scalars->facts = NEW_ARRAY(scalars->arena, const Fact *, scalars->ssa->count);
        if (scalars->has_promises)
            add_promised_facts(scalars);
        if (scalars->has_test)
            add_tested_facts(scalars);
        add_branch_facts(scalars);
    }
    return &scalars->facts[strip_copies(scalars->ssa, id)];
}

void add_fact(Scalars *scalars, ValueId id, Fact fact) {
    const Fact **first = list_of(scalars, id);
    fact.next = *first;
    fact.count = *first ? (*first)->count + 1 : 1;
    if (fact.count <= MOST_FACTS_A_VALUE)
        *first = arena_copy(scalars->arena, &fact, sizeof fact);
}

const Fact *facts_about(Scalars *scalars, ValueId id) {
    return *list_of(scalars, id);
}

Grounds grounds_for(Scalars *scalars, FactKind kind, ValueId id, const Block *block) {
    for (const Fact *fact = facts_about(scalars, id); fact; fact = fact->next)
        if (fact->kind == kind && holds_in(fact, block))
            return fact->grounds;
    return UNGROUNDED;
}
