#include "opt/analysis/numbering.h"

#include "opt/analysis/ranges.h"

typedef struct Numbering {
    Number *of; /* by value */
    LIST(Node) nodes;
    NodeId *table; /* open addressing */
    uint32_t capacity;
} Numbering;

static uint32_t hash_node(const Node *node) {
    uint64_t hash = (uint64_t)(uintptr_t)node->what + node->kind + ((uint64_t)node->latest << 32);
    for (uint32_t i = 0; i <= node->count; i++) {
        hash *= 0x9e3779b97f4a7c15U;
        hash ^= hash >> 32;
        if (i < node->count)
            hash += ((uint64_t)node->terms[i].node << 24) + (uint64_t)node->terms[i].scale;
    }
    return (uint32_t)hash;
}

static bool nodes_equal(const Node *a, const Node *b) {
    if (a->hash != b->hash || a->kind != b->kind || a->count != b->count || a->what != b->what ||
        a->latest != b->latest)
        return false;
    for (uint32_t i = 0; i < a->count; i++)
        if (a->terms[i].node != b->terms[i].node || a->terms[i].scale != b->terms[i].scale)
            return false;
    return true;
}

static NodeId *slot_for(const Numbering *numbering, const Node *node) {
    for (uint32_t i = node->hash;; i++) {
        NodeId *slot = &numbering->table[i & (numbering->capacity - 1)];
        if (!*slot || nodes_equal(&numbering->nodes.items[*slot], node))
            return slot;
    }
}

static NodeId intern(Pass *pass, Node node) {
    Numbering *numbering = pass->analyses.numbering;
    if (2 * numbering->nodes.count >= numbering->capacity) {
        numbering->capacity = numbering->capacity ? 4 * numbering->capacity : 256;
        numbering->table = NEW_ARRAY(pass->arena, NodeId, numbering->capacity);
        for (NodeId id = 1; id < numbering->nodes.count; id++)
            *slot_for(numbering, &numbering->nodes.items[id]) = id;
    }
    /* Values are numbered down the dominator tree, so the latest has the greatest id. */
    for (uint32_t i = 0; i < node.count; i++)
        if (numbering->nodes.items[node.terms[i].node].latest > node.latest)
            node.latest = numbering->nodes.items[node.terms[i].node].latest;
    node.hash = hash_node(&node);
    NodeId *slot = slot_for(numbering, &node);
    if (!*slot) {
        node.terms = arena_copy(pass->arena, node.terms, node.count * sizeof(Term));
        *slot = numbering->nodes.count;
        PUSH(pass->arena, numbering->nodes, node);
    }
    return *slot;
}

static Number alone(Pass *pass, Node node) {
    Term term = {intern(pass, node), 1};
    return (Number){intern(pass, (Node){NODE_SUM, 1, &term}), 0};
}

static Number opaque(Pass *pass, ValueId id) {
    const Value *value = value_of(pass, id);
    /* What a register holds on entry never changes, though its id may follow any other. */
    if (value->kind == VALUE_UNDEFINED || value->kind == VALUE_ARGUMENT)
        return alone(pass, (Node){NODE_VALUE, .what = value});
    return alone(pass, (Node){NODE_VALUE, .latest = id});
}

/* Sorts the terms, adds up those of one node and drops those that come to 0. */
static uint32_t normalize(Term *terms, uint32_t count, unsigned bits) {
    for (uint32_t i = 1; i < count; i++)
        for (uint32_t j = i; j > 0 && terms[j].node < terms[j - 1].node; j--) {
            Term swapped = terms[j];
            terms[j] = terms[j - 1];
            terms[j - 1] = swapped;
        }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count;) {
        NodeId node = terms[i].node;
        uint64_t scale = 0;
        for (; i < count && terms[i].node == node; i++)
            scale += (uint64_t)terms[i].scale;
        if (sign_extend(scale, bits))
            terms[kept++] = (Term){node, sign_extend(scale, bits)};
    }
    return kept;
}

NodeId sum_of_terms(Pass *pass, Term *terms, uint32_t count) {
    count = normalize(terms, count, 64);
    return count ? intern(pass, (Node){NODE_SUM, count, terms}) : 0;
}

/* a + factor * b. A sum with too many terms becomes one term. */
static Number combine(Pass *pass, Number a, Number b, int64_t factor, unsigned bits) {
    Number result = {
        a.sum, sign_extend((uint64_t)a.constant + (uint64_t)b.constant * (uint64_t)factor, bits)};
    if (!b.sum)
        return result;
    Term terms[2 * MOST_TERMS];
    const Node *x = node_of(pass, a.sum);
    const Node *y = node_of(pass, b.sum);
    uint32_t count = 0;
    for (uint32_t i = 0; i < x->count; i++)
        terms[count++] = x->terms[i];
    for (uint32_t i = 0; i < y->count; i++)
        terms[count++] =
            (Term){y->terms[i].node, (int64_t)((uint64_t)y->terms[i].scale * (uint64_t)factor)};
    count = normalize(terms, count, bits);
    Node sum = {NODE_SUM, count, terms};
    result.sum = count > MOST_TERMS ? alone(pass, sum).sum : count ? intern(pass, sum) : 0;
    return result;
}

NodeId extension_of(Pass *pass, NodeKind kind, Number narrow) {
    Term operand = {narrow.sum, narrow.constant};
    return intern(pass, (Node){kind, 1, &operand});
}

/* From 32 bits to 64. */
static Number extended(Pass *pass, Number narrow, Type from) {
    bool is_signed = from.kind == CLASS_SIGNED;
    if (!narrow.sum)
        return (Number){0, is_signed ? narrow.constant : (int64_t)(uint32_t)narrow.constant};
    Term term = {extension_of(pass, is_signed ? NODE_SIGN_EXTENDED : NODE_ZERO_EXTENDED, narrow),
                 1};
    return (Number){sum_of_terms(pass, &term, 1), 0};
}

static bool is_numbered(const Operand *operand) {
    if (operand->selector || (operand->flags & (MINUS | NEGATED | AS_INDEX)))
        return false;
    if (operand->kind == OPERAND_REGISTER)
        return !operand->reg->pinned && operand->reg->symbol->vector == 1;
    return operand->kind == OPERAND_INTEGER || operand->kind == OPERAND_SYMBOL ||
           (operand->kind == OPERAND_SPECIAL && operand->special->fixed);
}

static Number read_operand(Pass *pass, const Operand *operand, unsigned bits) {
    Number base = {0};
    if (operand->kind == OPERAND_REGISTER)
        base = pass->analyses.numbering->of[operand->value];
    else if (operand->kind == OPERAND_SYMBOL)
        base = alone(pass, (Node){NODE_SYMBOL, .what = operand->symbol});
    else if (operand->kind == OPERAND_SPECIAL)
        base = alone(pass, (Node){NODE_OPERATION, .what = operand->special});
    return combine(pass, base, (Number){0, operand->number}, 1, bits);
}

static Number operation(Pass *pass, const void *what, const Number *operands, uint32_t count) {
    Term terms[MOST_TERMS];
    for (uint32_t i = 0; i < count; i++)
        terms[i] = (Term){operands[i].sum, operands[i].constant};
    return alone(pass, (Node){NODE_OPERATION, count, terms, what});
}

static Number product(Pass *pass, Number a, Number b, unsigned bits) {
    if (!a.sum || !b.sum)
        return a.sum ? combine(pass, (Number){0}, a, b.constant, bits)
                     : combine(pass, (Number){0}, b, a.constant, bits);
    Number factors[] = {a.sum < b.sum ? a : b, a.sum < b.sum ? b : a, {0, bits}};
    return operation(pass, NULL, factors, COUNT_OF(factors));
}

/* Whether evaluate will look at the instruction's operands. */
static bool looks_into(const Stmt *def) {
    if (!def || def->mnemonic->effects.motion != MOTION_PURE || def->count < 2 || def->count > 5 ||
        !type_is_integer(def->mnemonic->type) || def->mnemonic->type.bits > 64 ||
        def->mnemonic->vector != 1)
        return false;
    for (uint32_t i = 1; i < def->count; i++)
        if (!is_numbered(&def->operands[i]) || (def->operands[i].flags & (IN_BRACES | IN_BRACKETS)))
            return false;
    return true;
}

/* Whether `or` with this constant only fills low bits that are zero in the number. */
static bool or_adds(const Pass *pass, Number number, Number constant) {
    const Node *sum = node_of(pass, number.sum);
    uint64_t varying = (uint64_t)1 << 30;
    for (uint32_t i = 0; i < sum->count; i++)
        varying |= (uint64_t)sum->terms[i].scale;
    return !constant.sum && (uint64_t)constant.constant < lowest_bit(varying) &&
           !(number.constant & constant.constant);
}

/* The same for high bits, as in `tid | 1024`, which takes the costlier ranges. */
static bool or_adds_above(Pass *pass, const Stmt *def) {
    unsigned bits = def->mnemonic->type.bits;
    return def->operands[2].kind == OPERAND_INTEGER &&
           intervals_disjoint(range_at(pass, &def->operands[1], def, bits),
                              interval_of(def->operands[2].number), bits);
}

static Number window(Pass *pass, Number address, const Mnemonic *cvta) {
    Term space = {0, cvta->space};
    if (cvta->space == SPACE_GLOBAL)
        return address;
    return combine(pass, address, alone(pass, (Node){NODE_WINDOW, 1, &space}),
                   cvta->modifiers & MOD_TO ? -1 : 1, 64);
}

static Number evaluate(Pass *pass, const Stmt *def) {
    const Mnemonic *mnemonic = def->mnemonic;
    unsigned bits = def->operands[0].reg->type.bits;
    bool wide = mnemonic->modifiers & MOD_WIDE;
    Number in[MOST_TERMS] = {0};
    for (uint32_t i = 1; i < def->count; i++) {
        const Operand *operand = &def->operands[i];
        in[i] = read_operand(pass, operand,
                             operand->kind == OPERAND_REGISTER && operand->reg->type.bits <= 64
                                 ? operand->reg->type.bits
                                 : 64);
    }
    in[0] = (Number){0, bits};
    /* Under frame-objects it matters from which object an address was made, so one that starts an
     * object equals no sum with another. That holds without the promise too, for a later run. */
    if ((mnemonic->modifiers & ~(MOD_LO | MOD_WIDE | MOD_TO)) || adds_to_stack_pointer(def) ||
        bits != (unsigned)mnemonic->type.bits << wide || bits < 32 || (wide && bits != 64))
        return operation(pass, mnemonic, in, def->count);
    for (uint32_t i = 1; wide && i < 3; i++)
        in[i] = extended(pass, combine(pass, in[i], (Number){0}, 0, 32), mnemonic->type);
    switch (mnemonic->opcode) {
    case OP_MOV:
        return combine(pass, in[1], (Number){0}, 0, bits);
    case OP_ADD:
        return combine(pass, in[1], in[2], 1, bits);
    case OP_SUB:
        return combine(pass, in[1], in[2], -1, bits);
    case OP_NEG:
        return combine(pass, (Number){0}, in[1], -1, bits);
    case OP_MUL:
        return product(pass, in[1], in[2], bits);
    case OP_MAD:
        return combine(pass, product(pass, in[1], in[2], bits), in[3], 1, bits);
    case OP_CVTA:
        return window(pass, in[1], mnemonic);
    case OP_OR:
        if (def->count == 3 && (or_adds(pass, in[1], in[2]) || or_adds_above(pass, def)))
            return combine(pass, in[1], in[2], 1, bits);
        break;
    case OP_SHL:
        if (!in[2].sum && in[2].constant >= 0 && in[2].constant < bits)
            return combine(pass, (Number){0}, in[1], (int64_t)((uint64_t)1 << in[2].constant),
                           bits);
        break;
    case OP_CVT:
        if (bits == 64 && type_is_integer(mnemonic->source_type) &&
            mnemonic->source_type.bits == 32 && def->operands[1].kind == OPERAND_REGISTER &&
            def->operands[1].reg->type.bits == 32)
            return extended(pass, in[1], mnemonic->source_type);
        break;
    default:
        break;
    }
    return operation(pass, mnemonic, in, def->count);
}

/* A kernel's parameters never change, so two loads of one are one number. */
static bool number_parameter(Pass *pass, ValueId id, Number *number) {
    const Value *value = value_of(pass, id);
    const Stmt *def = value->def;
    if (value->kind != VALUE_RESULT || !pass->function->is_kernel || !is_opcode(def, OP_LD) ||
        !is_plain_access(def))
        return false;
    const Operand *address = address_of(def);
    if (address->kind != OPERAND_SYMBOL || address->symbol->role != ROLE_INPUT ||
        def->mnemonic->type.bits != value->reg->type.bits)
        return false;
    uint64_t offset = (uint64_t)address->number + offset_in_load(def, id);
    Number key[] = {{0, (int64_t)offset}, {0, value->reg->type.bits}};
    *number = operation(pass, address->symbol, key, COUNT_OF(key));
    return true;
}

/* Only what addresses are made from is worth numbering, and no pass moves a shared access. */
static bool *find_needed(Pass *pass) {
    bool *needed = NEW_ARRAY(pass->arena, bool, pass->ssa->count);
    EACH_INSTR (stmt, pass->function) {
        const Operand *address = stmt->mnemonic->space == SPACE_SHARED ? NULL : address_of(stmt);
        if (address)
            needed[address->value] = true;
    }
    for (ValueId id = pass->ssa->count; id-- > 1;) {
        const Stmt *def = needed[id] ? definition_of(pass, id) : NULL;
        if (looks_into(def))
            for (uint32_t i = 1; i < def->count; i++)
                needed[def->operands[i].value] = true;
    }
    return needed;
}

static void build(Pass *pass) {
    if (pass->analyses.numbering)
        return;
    Numbering *numbering = pass->analyses.numbering = NEW(pass->arena, Numbering);
    numbering->of = NEW_ARRAY(pass->arena, Number, pass->ssa->count);
    PUSH(pass->arena, numbering->nodes, (Node){NODE_SUM});
    const bool *needed = find_needed(pass);
    for (ValueId id = 1; id < pass->ssa->count; id++) {
        if (!needed[id])
            continue;
        const Stmt *def = definition_of(pass, id);
        if (looks_into(def))
            numbering->of[id] = evaluate(pass, def);
        else if (!number_parameter(pass, id, &numbering->of[id]))
            numbering->of[id] = opaque(pass, id);
    }
}

Number address_number(Pass *pass, const Stmt *access) {
    build(pass);
    return read_operand(pass, address_of(access), 64);
}

Number value_number(Pass *pass, ValueId id) {
    build(pass);
    return pass->analyses.numbering->of[id];
}

const Node *node_of(const Pass *pass, NodeId id) {
    return &pass->analyses.numbering->nodes.items[id];
}

uint32_t node_count(const Pass *pass) {
    return pass->analyses.numbering->nodes.count;
}
