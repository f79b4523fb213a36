/* fold-addresses: accesses whose 32-bit indices differ by a constant share one 64-bit address.
 *
 * ptxas cannot move a constant out through a widening, because the 32-bit sum might wrap. Here the
 * ranges prove that it does not, or the user promises it. The shared base is an address that is
 * really accessed, never the bare `x` of `x + c`, which a compiler's regrouping may let wrap. */
#include "opt/analysis/numbering.h"
#include "opt/analysis/pressure.h"
#include "opt/analysis/ranges.h"
#include "opt/edit.h"

/* An offset in SASS has 24 bits. */
enum { LARGEST_OFFSET = (1 << 23) - 1, MOST_BASES_TRIED = 16, LONGEST_CHAIN = 48 };

typedef struct Access {
    Stmt *stmt;
    Number address;
    const struct Access *next; /* an earlier base of the same shape */
} Access;

/* A 32-bit index as `root + added`. */
typedef struct Index {
    ValueId value, root;
    int64_t added;
    bool is_promised; /* not to wrap on the way */
} Index;

static bool is_extension(const Node *node) {
    return node->kind == NODE_SIGN_EXTENDED || node->kind == NODE_ZERO_EXTENDED;
}

/* The address without the constants inside its widenings; 0 if it has none, or two would merge. */
static NodeId shape_of(Pass *pass, NodeId address) {
    Term terms[MOST_TERMS];
    uint32_t count = node_of(pass, address)->count;
    bool widens = false;
    for (uint32_t i = 0; i < count; i++) {
        terms[i] = node_of(pass, address)->terms[i];
        Node node = *node_of(pass, terms[i].node);
        if (is_extension(&node))
            terms[i].node = extension_of(pass, node.kind, (Number){node.terms->node, 0});
        widens |= is_extension(&node);
    }
    NodeId shape = widens ? sum_of_terms(pass, terms, count) : 0;
    return node_of(pass, shape)->count == count ? shape : 0;
}

/* The 32-bit value that the address widens into this node, or 0. */
static ValueId find_index(Pass *pass, const Stmt *access, const Node *extension) {
    ValueId work[LONGEST_CHAIN] = {address_of(access)->value};
    for (uint32_t next = 0, count = 1; next < count; next++) {
        const Stmt *def = definition_of(pass, work[next]);
        for (uint32_t i = 1; def && def->mnemonic->effects.motion == MOTION_PURE && i < def->count;
             i++) {
            const Operand *operand = &def->operands[i];
            if (!is_plain_register(operand))
                continue;
            Number number = value_number(pass, operand->value);
            if (operand->reg->type.bits == 32 && number.sum == extension->terms->node &&
                number.constant == extension->terms->scale)
                return operand->value;
            if (operand->reg->type.bits == 64 && count < LONGEST_CHAIN)
                work[count++] = operand->value;
        }
    }
    return 0;
}

static Index split_index(Pass *pass, ValueId value) {
    Index index = {value, strip_copies(pass, value), .is_promised = true};
    for (int steps = 0; steps < LONGEST_CHAIN; steps++) {
        const Stmt *def = definition_of(pass, index.root);
        if (!def || def->count != 3 || !is_plain_register(&def->operands[1]) ||
            def->operands[2].kind != OPERAND_INTEGER)
            break;
        int64_t constant = sign_extend((uint64_t)def->operands[2].number, 32);
        bool fills = constant >= 0 && is_integer_op(def, OP_OR, 3, 0) &&
                     intervals_disjoint(range_at(pass, &def->operands[1], def, 32),
                                        interval_of(constant), 32);
        if (!fills && !is_integer_op(def, OP_ADD, 3, 0))
            break;
        index.added += constant;
        index.is_promised &= fills || (def->promised & PROMISED_NO_WRAP);
        index.root = strip_copies(pass, def->operands[1].value);
    }
    return index;
}

/* Whether `value + added` stays within the type, in this block. */
static bool cannot_wrap(Pass *pass, ValueId value, int64_t added, Type type, const Block *block) {
    Interval range = interval_as(range_in(pass, value, block), type);
    Interval all = interval_as(interval_any(32), type);
    return range.low + added >= all.low && range.high + added <= all.high;
}

/* How much greater the widened `to` is than the widened `from`, if that is certain. */
static bool distance_between(Pass *pass, Index from, Index to, Type type, const Block *block,
                             int64_t *distance) {
    Number a = value_number(pass, from.root);
    Number b = value_number(pass, to.root);
    *distance = sign_extend((uint64_t)value_number(pass, to.value).constant -
                                (uint64_t)value_number(pass, from.value).constant,
                            32);
    if (cannot_wrap(pass, from.value, *distance, type, block) ||
        cannot_wrap(pass, to.value, -*distance, type, block))
        return true;
    if (a.sum != b.sum || a.constant != b.constant || *distance != to.added - from.added)
        return false;
    return ((pass->assumptions & ASSUME_NO_INDEX_WRAP) && from.is_promised && to.is_promised) ||
           (cannot_wrap(pass, from.root, from.added, type, block) &&
            cannot_wrap(pass, from.root, to.added, type, block));
}

static const Node *matching_extension(const Pass *pass, NodeId address, const Node *extension) {
    const Node *sum = node_of(pass, address);
    for (uint32_t i = 0;; i++) {
        const Node *node = node_of(pass, sum->terms[i].node);
        if (node->kind == extension->kind && node->terms->node == extension->terms->node)
            return node;
    }
}

static bool offset_from(Pass *pass, const Access *base, const Access *access, int64_t *offset) {
    const Node *sum = node_of(pass, access->address.sum);
    uint64_t total = (uint64_t)access->address.constant - (uint64_t)base->address.constant +
                     (uint64_t)address_of(base->stmt)->number;
    for (uint32_t i = 0; i < sum->count; i++) {
        const Node *own = node_of(pass, sum->terms[i].node);
        const Node *other =
            is_extension(own) ? matching_extension(pass, base->address.sum, own) : own;
        if (own == other)
            continue;
        ValueId from = find_index(pass, base->stmt, other);
        ValueId to = find_index(pass, access->stmt, own);
        Type type = {own->kind == NODE_SIGN_EXTENDED ? CLASS_SIGNED : CLASS_UNSIGNED, 32};
        int64_t distance;
        if (!from || !to ||
            !distance_between(pass, split_index(pass, from), split_index(pass, to), type,
                              block_of(pass->cfg, access->stmt), &distance))
            return false;
        total += (uint64_t)distance * (uint64_t)sum->terms[i].scale;
    }
    *offset = (int64_t)total;
    return true;
}

typedef struct Fold {
    Stmt *access, *base;
    int64_t offset;
} Fold;

typedef enum Verdict { STANDS_ALONE, SHARES_ALREADY, FOLDS } Verdict;

static Verdict choose_base(Pass *pass, const Access *access, Fold *fold) {
    const Stmt *unproved = NULL;
    const Access *base = access->next;
    for (int tried = 0; base && tried < MOST_BASES_TRIED; base = base->next, tried++) {
        if (base->stmt->mnemonic->space != access->stmt->mnemonic->space ||
            !stmt_dominates(pass->cfg, base->stmt, access->stmt) ||
            block_of(pass->cfg, base->stmt)->loop != block_of(pass->cfg, access->stmt)->loop)
            continue;
        if (base->address.sum == access->address.sum)
            return SHARES_ALREADY;
        *fold = (Fold){access->stmt, base->stmt};
        if (!offset_from(pass, base, access, &fold->offset))
            unproved = base->stmt;
        else if (fold->offset >= -LARGEST_OFFSET && fold->offset <= LARGEST_OFFSET &&
                 reserve_registers(pass, base->stmt, access->stmt, 0))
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
    NodeId *shapes = NEW_ARRAY(pass->scratch, NodeId, accesses.count);
    for (uint32_t i = 0; i < accesses.count; i++) {
        accesses.items[i].address = address_number(pass, accesses.items[i].stmt);
        shapes[i] = shape_of(pass, accesses.items[i].address.sum);
    }
    const Access **bases = NEW_ARRAY(pass->scratch, const Access *, node_count(pass));
    LIST(Fold) folds = {0};
    for (uint32_t i = 0; i < accesses.count; i++) {
        Access *access = &accesses.items[i];
        Fold fold;
        access->next = bases[shapes[i]];
        Verdict verdict = choose_base(pass, access, &fold);
        if (verdict == FOLDS)
            PUSH(pass->scratch, folds, fold);
        else if (verdict == STANDS_ALONE && shapes[i] && !access->stmt->guarded)
            bases[shapes[i]] = access;
    }
    for (uint32_t i = 0; i < folds.count; i++) {
        Fold fold = folds.items[i];
        if (begin_rewrite(pass, fold.access, "shares the address of an earlier access"))
            set_operand(
                pass, fold.access, address_of(fold.access),
                bracketed(carry_operand(pass, fold.base, address_of(fold.base), fold.access),
                          fold.offset));
    }
}

const PassInfo fold_addresses_pass = {
    {"fold-addresses", "move constants out of widened indices into [reg+imm]", true},
    run,
    .needs_wide_addresses = true};
