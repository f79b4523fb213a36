/* invert-predicates: removes negations, and shares comparisons that say the same or the opposite.
 *
 * A predicate is flipped together with all its users or not at all. The comparison that keeps a
 * loop going is never touched: ptxas unrolls only the forms that compilers emit. */
#include "ir/comparisons.h"
#include "opt/cost.h"

#include <string.h>

typedef struct Inverter {
    Pass *pass;
    bool *touched;     /* by value: its uses have changed, so it must wait for the next round */
    Table comparisons; /* by a hash of their operands */
} Inverter;

/* The operand that `not.pred` or `xor.pred x, 1` negates, or NULL. */
static Operand *negation_source(const Pass *pass, const Stmt *stmt) {
    Operand *source;
    int64_t other;
    bool negates = stmt->mnemonic->type.kind == CLASS_PREDICATE &&
                   (MATCH(pass->ssa, stmt, OP_NOT, REGISTER(&source)) ||
                    (MATCH(pass->ssa, stmt, OP_XOR, REGISTER(&source), CONSTANT(&other)) && other));
    return negates ? source : NULL;
}

static bool steers_loop(const Pass *pass, const Stmt *stmt) {
    const Block *block = block_of(pass->cfg, stmt);
    for (uint32_t i = 0; stmt == block->terminator && i < block->succ_count; i++) {
        const Block *to = block->succs[i];
        if (to->order <= block->order ||
            (block->loop &&
             (block->loop->exiting == block ||
              (to == block->loop->latch && instr_in_block(to->first, to) == to->terminator))))
            return true;
    }
    return false;
}

static bool can_flip_use(const Pass *pass, const Use *use) {
    const Stmt *stmt = use->stmt;
    if (use->operand == guard_of(stmt) || use->operand == negation_source(pass, stmt))
        return true;
    if (is_opcode(stmt, OP_SELP))
        return stmt->count == 4 && use->operand == &stmt->operands[3];
    /* The ISA allows `!p` as the last input of a comparison. */
    return is_opcode(stmt, OP_SETP) && use->operand == &stmt->operands[stmt->count - 1] &&
           is_plain_register(use->operand);
}

/* Why the value's users cannot all be changed, or NULL. */
static const char *obstacle(const Inverter *inverter, ValueId id, bool flipping,
                            const Stmt **cause) {
    const Pass *pass = inverter->pass;
    EACH_USE (use, pass->ssa, id) {
        *cause = use->stmt;
        if (!use->stmt || !use->operand || (use->operand->flags & IS_WRITTEN))
            return "the predicate is merged with another value of its register";
        if (steers_loop(pass, use->stmt))
            return "the comparison controls a loop, and changing it stops ptxas from unrolling";
        if (flipping && !can_flip_use(pass, use))
            return "a user of the predicate has no inverted form";
    }
    return NULL;
}

static void touch_operands(Inverter *inverter, const Stmt *stmt) {
    EACH_OPERAND (operand, stmt)
        if (operand->kind == OPERAND_REGISTER && operand->reg->type.kind == CLASS_PREDICATE)
            inverter->touched[operand->value] = true;
}

static void flip_use(Inverter *inverter, const Use *use) {
    Pass *pass = inverter->pass;
    Stmt *stmt = use->stmt;
    Operand *operand = use->operand;
    if (operand != guard_of(stmt) && stmt->mnemonic->type.kind == CLASS_PREDICATE) {
        /* A negation becomes a copy, in place, so that the guard stays where its Use points. */
        touch_operands(inverter, stmt);
        if (is_opcode(stmt, OP_NOT))
            set_mnemonic(pass->function, stmt, "mov.pred");
        else
            set_operand(pass->function, stmt,
                        &stmt->operands[operand == &stmt->operands[1] ? 2 : 1], integer_operand(0));
    } else if (is_opcode(stmt, OP_SELP) && operand != guard_of(stmt) &&
               !(operand->flags & NEGATED)) {
        Operand first = stmt->operands[1];
        set_operand(pass->function, stmt, &stmt->operands[1], stmt->operands[2]);
        set_operand(pass->function, stmt, &stmt->operands[2], first);
    } else {
        set_operand(pass->function, stmt, operand, negated(*operand));
    }
}

/* Points the users of `old`'s result at the predicate that `source` has in `from`, and removes
 * `old`. */
static void redirect(Inverter *inverter, Stmt *old, Stmt *from, const Operand *source,
                     bool flipping) {
    Pass *pass = inverter->pass;
    ValueId id = old->operands->value;
    inverter->touched[id] = true;
    Operand kept = *source;
    Operand replacement = kept;
    EACH_USE (use, pass->ssa, id) {
        /* Once it has taken a copy, that serves every user. */
        if (replacement.reg == kept.reg)
            replacement = carry_operand(pass->ssa, from, &kept, use->stmt);
        replacement.flags = use->operand->flags & NEGATED;
        replacement.value = 0;
        set_operand(pass->function, use->stmt, use->operand, replacement);
        if (flipping)
            flip_use(inverter, use);
    }
    remove_statement(pass->function, old);
}

static bool is_invertible_comparison(const Stmt *def) {
    if (!def || !is_opcode(def, OP_SETP) || def->guarded || def->count < 3 ||
        !compare_inverted(def->mnemonic->compare, def->mnemonic->type))
        return false;
    return !(def->mnemonic->modifiers & (MOD_AND | MOD_OR)) ||
           is_plain_register(&def->operands[def->count - 1]);
}

/* Both results of `p|q` flip: the two lanes of a packed form, or t op c and !t op c. */
static const char *inversion_obstacle(const Inverter *inverter, const Stmt *setp,
                                      const Stmt **cause) {
    Operands results = operand_at(setp, 0);
    EACH_OF (result, results) {
        if (result->kind == OPERAND_SINK)
            continue;
        if (!is_plain_register(result) || inverter->touched[result->value])
            return "";
        const char *why = obstacle(inverter, result->value, true, cause);
        if (why)
            return why;
    }
    return inverter->touched[setp->operands[setp->count - 1].value] ? "" : NULL;
}

static void invert_comparison(Inverter *inverter, Stmt *setp) {
    static const char *const unsigned_names[CMP_NAN + 1] = {
        [CMP_LT] = "lo", [CMP_LE] = "ls", [CMP_GT] = "hi", [CMP_GE] = "hs"};
    Pass *pass = inverter->pass;
    const Mnemonic *old = setp->mnemonic;
    const char *name = compare_name(old->compare);
    set_modifier(pass->function, setp,
                 mnemonic_has(old, name) ? name : unsigned_names[old->compare],
                 compare_name(compare_inverted(old->compare, old->type)), NULL);
    if (old->modifiers & (MOD_AND | MOD_OR)) {
        Operand *last = &setp->operands[setp->count - 1];
        bool is_and = old->modifiers & MOD_AND;
        set_modifier(pass->function, setp, is_and ? "and" : "or", is_and ? "or" : "and", NULL);
        set_operand(pass->function, setp, last, negated(*last));
    }
    touch_operands(inverter, setp);
    Operands results = operand_at(setp, 0);
    EACH_OF (result, results)
        if (result->kind == OPERAND_REGISTER)
            EACH_USE (use, pass->ssa, result->value)
                flip_use(inverter, use);
}

static void remove_negation(Inverter *inverter, Stmt *negation, Operand *source) {
    Pass *pass = inverter->pass;
    ValueId result = negation->operands->value;
    if (inverter->touched[result] || inverter->touched[source->value] ||
        !value_of(pass->ssa, result)->use_count)
        return;
    const Value *input = value_of(pass->ssa, source->value);
    Stmt *setp =
        input->kind == VALUE_RESULT && is_invertible_comparison(input->def) ? input->def : NULL;
    const Stmt *cause = NULL;
    bool is_free = !obstacle(inverter, result, false, &cause);
    bool steers = !is_free && cause && steers_loop(pass, cause);
    if (setp && !steers && !inversion_obstacle(inverter, setp, &cause)) {
        if (!begin_rewrite(pass, negation,
                           "inverted the comparison and its users, in place of a negation"))
            return;
        invert_comparison(inverter, setp);
        if (is_free)
            redirect(inverter, negation, negation, source, false);
        else
            REPLACE(pass->function, negation, "mov.pred", bare(negation->operands[0]),
                    bare(*source));
        return;
    }
    const char *why = obstacle(inverter, result, true, &cause);
    if (why) {
        remark_missed(pass, negation, why, cause);
    } else if (begin_rewrite(pass, negation, "inverted the users of a negation")) {
        touch_operands(inverter, negation);
        redirect(inverter, negation, negation, source, true);
    }
}

/* What a comparison compares, with its operands in a fixed order. */
typedef struct Key {
    struct {
        uint64_t kind, number;
    } operands[2];
    Compare compare;
} Key;

static bool key_of(const Pass *pass, const Stmt *setp, Key *key) {
    if (!is_invertible_comparison(setp) || setp->count != 3 ||
        (setp->mnemonic->modifiers & ~MOD_FTZ) || !is_plain_register(setp->operands))
        return false;
    for (int i = 0; i < 2; i++) {
        const Operand *operand = &setp->operands[i + 1];
        bool is_literal = operand->kind >= OPERAND_INTEGER && operand->kind <= OPERAND_F64;
        if (!is_literal && !(is_plain_register(operand) && (operand->flags & IS_READ)))
            return false;
        key->operands[i].kind = operand->kind;
        key->operands[i].number =
            is_literal ? (uint64_t)operand->number : strip_copies(pass->ssa, operand->value);
    }
    key->compare = setp->mnemonic->compare;
    Key straight = *key;
    if (straight.operands[0].kind != straight.operands[1].kind
            ? straight.operands[0].kind > straight.operands[1].kind
            : straight.operands[0].number > straight.operands[1].number)
        *key =
            (Key){{straight.operands[1], straight.operands[0]}, compare_swapped(straight.compare)};
    return true;
}

/* Equality is the same test in every integer type of one width. */
static bool same_kind_of_test(const Mnemonic *a, const Mnemonic *b) {
    if (a->type.bits != b->type.bits || a->modifiers != b->modifiers)
        return false;
    if (type_is_integer(a->type) && type_is_integer(b->type) && a->compare <= CMP_NE)
        return true;
    return a->type.kind == b->type.kind && mnemonic_has(a, "bf16x2") == mnemonic_has(b, "bf16x2");
}

/* The entry of an earlier comparison that is equal or inverse; if there is none, this one gets one.
 */
static TableEntry *earlier_comparison(Inverter *inverter, Stmt *setp, const Key *key,
                                      bool *is_inverse) {
    Compare inverse = compare_inverted(key->compare, setp->mnemonic->type);
    uint64_t hash = hash_with(0, key->operands[0].number) + key->operands[1].number;
    EACH_WITH_KEY (entry, &inverter->comparisons, hash) {
        const Stmt *earlier = entry->item;
        Key other;
        if (key_of(inverter->pass, earlier, &other) &&
            memcmp(other.operands, key->operands, sizeof key->operands) == 0 &&
            (other.compare == key->compare || other.compare == inverse) &&
            same_kind_of_test(earlier->mnemonic, setp->mnemonic)) {
            *is_inverse = other.compare == inverse;
            return entry;
        }
    }
    table_add(inverter->pass->scratch, &inverter->comparisons, hash, setp);
    return NULL;
}

static bool is_close_before(Pass *pass, const Stmt *earlier, const Stmt *later) {
    int64_t held = PRICE_OF_HOLDING * ((int64_t)later->index - earlier->index);
    return stmt_dominates(pass->cfg, earlier, later) &&
           block_of(pass->cfg, earlier)->loop == block_of(pass->cfg, later)->loop && held >= 0 &&
           pays(pass, (Cost){.time = held - PRICE_OF_INSTRUCTION});
}

/* ptxas makes one instruction of a comparison and the `and` or `or` that takes its result, unless
 * something else needs the bare result. */
static bool feeds_only_logic(const Pass *pass, const Stmt *setp) {
    EACH_USE (use, pass->ssa, setp->operands->value)
        if (!use->stmt || !(is_opcode(use->stmt, OP_AND) || is_opcode(use->stmt, OP_OR)))
            return false;
    return true;
}

static void share_comparison(Inverter *inverter, Stmt *setp) {
    Pass *pass = inverter->pass;
    Key key;
    bool is_inverse;
    if (!key_of(pass, setp, &key) || inverter->touched[setp->operands->value])
        return;
    TableEntry *entry = earlier_comparison(inverter, setp, &key, &is_inverse);
    if (!entry)
        return;
    Stmt *earlier = entry->item;
    if (!is_close_before(pass, earlier, setp)) {
        entry->item = setp;
        return;
    }
    const Stmt *cause = NULL;
    const char *why = obstacle(inverter, setp->operands->value, is_inverse, &cause);
    if (!why && !pays(pass, (Cost){.predicates = 1, .from = earlier, .to = setp}))
        why = "registers are scarce here, and a longer-lived predicate could cause a spill";
    if (!why && !pass->optimizer->settings->passes_were_named && feeds_only_logic(pass, earlier))
        why = "ptxas fuses the earlier comparison with its user, and sharing it would undo that";
    if (why) {
        remark_missed(pass, setp, why, cause);
    } else if (begin_rewrite(pass, setp,
                             is_inverse ? "uses the inverse of an earlier comparison"
                                        : "uses an earlier comparison")) {
        inverter->touched[earlier->operands->value] = true;
        redirect(inverter, setp, earlier, earlier->operands, is_inverse);
    }
}

static void run(Pass *pass) {
    Inverter inverter = {pass, NEW_ARRAY(pass->scratch, bool, pass->ssa->count)};
    StmtList comparisons = {0};
    for (uint32_t i = 0; i < pass->cfg->reachable; i++)
        EACH_IN_BLOCK (stmt, pass->cfg->preorder[i]) {
            Operand *source = negation_source(pass, stmt);
            if (source)
                remove_negation(&inverter, stmt, source);
            else if (is_opcode(stmt, OP_SETP))
                PUSH(pass->scratch, comparisons, stmt);
        }
    /* Sharing waits for the next round if the negations have changed any uses. */
    if (pass->changed)
        return;
    table_reserve(pass->scratch, &inverter.comparisons, comparisons.count);
    EACH_POINTER (setp, comparisons)
        share_comparison(&inverter, setp);
}

const PassInfo invert_predicates_pass = {
    {"invert-predicates", "remove predicate negations and share equal or inverse comparisons",
     true},
    run};
