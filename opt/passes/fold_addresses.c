/* fold-addresses: accesses whose 32-bit indices differ by a constant share one 64-bit address.
 *
 * ptxas cannot move a constant out through a widening, because the 32-bit sum might wrap. Here the
 * ranges prove that it does not, the user promises it, or the kernel tests it. The shared base is
 * an address that is really accessed, never the bare `x` of `x + c`, which a compiler's regrouping
 * may let wrap. */
#include "opt/analysis/scalar/scalars.h"
#include "opt/cost.h"
#include "opt/needs/needs.h"

/* An offset in SASS has 24 bits. */
enum { LARGEST_OFFSET = (1 << 23) - 1 };

typedef struct Access {
    Stmt *stmt;
    Sum address;
    const struct Access *next; /* an earlier base of the same shape */
} Access;

/* A 32-bit index as `root + added`. */
typedef struct Index {
    ValueId value, root;
    int64_t added;
    Grounds exact; /* on which the steps between them do not wrap */
} Index;

static bool is_widened_index(const Node *node) {
    return node->kind == NODE_EXTENSION && node->type.bits == 32;
}

/* The address without the constants inside its widenings; NULL if it has none, or two would merge.
 */
static const Node *shape_of(Algebra *algebra, Sum address) {
    Sum shape = {address.terms};
    bool widens = false;
    EACH_TERM (term, address) {
        Sum index = is_widened_index(term->node) ? operand_of(term->node, 0) : constant_sum(0);
        widens |= index.terms != NULL;
        if (!index.constant)
            continue;
        Type type = term->node->type;
        shape = sum_add(algebra, shape, sum_extended(algebra, index, type),
                        (int64_t) - (uint64_t)term->scale, 64);
        shape = sum_add(algebra, shape, sum_extended(algebra, (Sum){index.terms}, type),
                        term->scale, 64);
    }
    return widens && shape.terms && shape.terms->count == address.terms->count ? shape.terms : NULL;
}

/* The 32-bit value that the address widens into this node, or 0. */
static ValueId find_index(Scalars *scalars, const Stmt *access, const Node *extension) {
    ValueId work[LONGEST_CHAIN] = {address_of(access)->value};
    for (uint32_t next = 0, count = 1; next < count; next++) {
        const Stmt *def = definition_of(scalars->ssa, work[next]);
        for (uint32_t i = 1; def && def->mnemonic->effects.motion == MOTION_PURE && i < def->count;
             i++) {
            const Operand *operand = &def->operands[i];
            unsigned bits = is_plain_register(operand) ? operand->reg->type.bits : 0;
            if (bits == 32 && sums_equal(sum_of(scalars, operand->value), operand_of(extension, 0)))
                return operand->value;
            if (bits == 64 && count < LONGEST_CHAIN)
                work[count++] = operand->value;
        }
    }
    return 0;
}

static Index split_index(Scalars *scalars, ValueId value) {
    const Ssa *ssa = scalars->ssa;
    Index index = {value, strip_copies(ssa, value), .exact = PROVED};
    for (int steps = 0; steps < LONGEST_CHAIN; steps++) {
        const Stmt *def = definition_of(ssa, index.root);
        Linear sum;
        if (!def || def->count != 3 || def->operands[2].kind != OPERAND_INTEGER ||
            !is_plain_register(&def->operands[1]) || !as_sum(scalars, def, &sum) ||
            sum.count != 2 || !is_whole(&sum, 1))
            break;
        int64_t constant = sign_extend((uint64_t)def->operands[2].number, 32);
        /* An `or` never carries, but it may set the sign. */
        Grounds step =
            is_opcode(def, OP_OR) && constant >= 0
                ? PROVED
                : grounds_for(scalars, FACT_DID_NOT_WRAP, index.root, home_of(ssa, value));
        index.exact = grounds_for_both(index.exact, step);
        index.added += constant;
        index.root = strip_copies(ssa, def->operands[1].value);
    }
    return index;
}

/* On what grounds the widened `to` is `distance` greater than the widened `from`. */
static Grounds lie_apart(Scalars *scalars, Index from, Index to, int64_t distance, Type type,
                         const Block *block) {
    if (cannot_wrap(scalars, from.value, distance, type, block) ||
        cannot_wrap(scalars, to.value, -distance, type, block))
        return PROVED;
    if (!sums_equal(sum_of(scalars, from.root), sum_of(scalars, to.root)) ||
        distance != to.added - from.added)
        return UNGROUNDED;
    if (cannot_wrap(scalars, from.root, from.added, type, block) &&
        cannot_wrap(scalars, from.root, to.added, type, block))
        return PROVED;
    return grounds_for_both(from.exact, to.exact);
}

static Grounds tested_apart(Pass *pass, const Stmt *access, ValueId lower, uint64_t distance,
                            Type type) {
    enum { SAVED_BY_SHARING = 2 };
    Needs needs = needs_at(pass, access);
    need_value_in(&needs, lower, 0,
                  INT32_MAX - (type.kind == CLASS_SIGNED ? (int64_t)distance : 0));
    return distance <= LARGEST_OFFSET ? granted(&needs, SAVED_BY_SHARING) : UNGROUNDED;
}

static const Node *matching_extension(Sum address, const Node *extension) {
    EACH_TERM (term, address)
        if (is_widened_index(term->node) && term->node->type.kind == extension->type.kind &&
            operand_of(term->node, 0).terms == operand_of(extension, 0).terms)
            return term->node;
    return NULL;
}

typedef struct Fold {
    Stmt *access, *base;
    int64_t offset;
    Grounds grounds;
} Fold;

/* False if an index is out of sight, as it is behind a pointer that a loop advances. */
static bool measure(Pass *pass, const Access *base, const Access *access, Fold *fold) {
    Scalars *scalars = scalars_of(pass);
    uint64_t total = (uint64_t)access->address.constant - (uint64_t)base->address.constant +
                     (uint64_t)address_of(base->stmt)->number;
    *fold = (Fold){access->stmt, base->stmt, .grounds = PROVED};
    EACH_TERM (term, access->address) {
        const Node *own = term->node;
        const Node *other = is_widened_index(own) ? matching_extension(base->address, own) : own;
        if (own == other || !fold->grounds)
            continue;
        ValueId from = other ? find_index(scalars, base->stmt, other) : 0;
        ValueId to = find_index(scalars, access->stmt, own);
        if (!from || !to)
            return false;
        int64_t distance = sign_extend(
            (uint64_t)(operand_of(own, 0).constant - operand_of(other, 0).constant), 32);
        Grounds grounds = lie_apart(scalars, split_index(scalars, from), split_index(scalars, to),
                                    distance, own->type, block_of(pass->cfg, access->stmt));
        if (!grounds && pass->fast_path)
            grounds = tested_apart(pass, access->stmt, distance > 0 ? from : to,
                                   magnitude(distance), own->type);
        fold->grounds = grounds_for_both(fold->grounds, grounds);
        total += (uint64_t)distance * (uint64_t)term->scale;
    }
    fold->offset = (int64_t)total;
    return true;
}

typedef enum Verdict { STANDS_ALONE, SHARES_ALREADY, FOLDS } Verdict;

static Verdict choose_base(Pass *pass, const Access *access, Fold *fold) {
    const Stmt *unproved = NULL;
    const Access *base = access->next;
    for (int tried = 0; base && tried < MOST_TRIED; base = base->next, tried++) {
        if (base->stmt->mnemonic->space != access->stmt->mnemonic->space ||
            !stmt_dominates(pass->cfg, base->stmt, access->stmt) ||
            block_of(pass->cfg, base->stmt)->loop != block_of(pass->cfg, access->stmt)->loop)
            continue;
        if (base->address.terms == access->address.terms)
            return SHARES_ALREADY;
        if (!measure(pass, base, access, fold))
            continue;
        if (!fold->grounds)
            unproved = base->stmt;
        else if (magnitude(fold->offset) <= LARGEST_OFFSET &&
                 pays(pass, (Cost){.from = base->stmt, .to = access->stmt}))
            return FOLDS;
    }
    if (unproved)
        remark_missed(
            pass, access->stmt,
            pass->assumptions & ASSUME_NO_INDEX_WRAP
                ? "the index may wrap inside a product, which no promise covers"
                : "the 32-bit index may wrap; --assume=no-index-wrap promises that it does not",
            unproved);
    return STANDS_ALONE;
}

static bool is_candidate(const Stmt *stmt) {
    const Operand *address = stmt->mnemonic->space <= SPACE_GLOBAL ? address_of(stmt) : NULL;
    return address && address->kind == OPERAND_REGISTER && address->reg->type.bits == 64 &&
           !address->reg->pinned && stmt->mnemonic->effects.motion != MOTION_CONVERGENT;
}

static void run(Pass *pass) {
    LIST(Access) accesses = {0};
    RESERVE(pass->scratch, accesses, pass->cfg->memory_count);
    for (uint32_t i = 0; i < pass->cfg->reachable; i++)
        EACH_IN_BLOCK (stmt, pass->cfg->preorder[i])
            if (is_candidate(stmt))
                PUSH(pass->scratch, accesses, (Access){stmt});
    if (accesses.count < 2)
        return;
    Scalars *scalars = scalars_of(pass);
    Table bases = {0}; /* by shape: the latest */
    LIST(Fold) folds = {0};
    EACH_OF (access, accesses) {
        access->address = address_sum(scalars, access->stmt);
        const Node *shape = shape_of(&scalars->algebra, access->address);
        TableEntry *latest = shape ? table_next(&bases, shape->id, NULL) : NULL;
        access->next = latest ? latest->item : NULL;
        Fold fold;
        Verdict verdict = choose_base(pass, access, &fold);
        if (verdict == FOLDS)
            PUSH(pass->scratch, folds, fold);
        if (verdict != STANDS_ALONE || !shape || access->stmt->guarded)
            continue;
        if (latest)
            latest->item = access;
        else
            table_add(pass->scratch, &bases, shape->id, access);
    }
    for (uint32_t i = 0; i < folds.count; i++) {
        Fold fold = folds.items[i];
        if (begin_rewrite(pass, fold.access,
                          fold.grounds == PROMISED
                              ? "shares the address of an earlier access, as no-index-wrap allows"
                              : "shares the address of an earlier access"))
            set_operand(
                pass->function, fold.access, address_of(fold.access),
                bracketed(carry_operand(pass->ssa, fold.base, address_of(fold.base), fold.access),
                          fold.offset));
    }
}

const PassInfo fold_addresses_pass = {
    {"fold-addresses", "move constants out of widened indices into [reg+imm]", true},
    run,
    .needs_wide_addresses = true};
