#include "opt/passes/forward_copies/stored_bytes.h"

#include "opt/passes/forward_copies/views.h"

typedef enum ByteKind { BYTE_OTHER, BYTE_UNDEFINED, BYTE_ZERO, BYTE_LOADED } ByteKind;

typedef struct Byte {
    ByteKind kind;
    const Stmt *load;
    uint32_t index; /* among the bytes that it loads */
} Byte;

typedef struct Tracer {
    const Pass *pass;
    int steps_left; /* also bounds the recursion */
} Tracer;

static const Byte other = {BYTE_OTHER};
static const Byte zero = {BYTE_ZERO};

static Byte trace(Tracer *tracer, const Operand *operand, int64_t byte);

/* An operand that counts bits, as whole bytes. */
static bool whole_bytes(const Tracer *tracer, const Operand *operand, int64_t *bytes) {
    int64_t bits;
    if (!constant_of(tracer->pass->ssa, operand, 32, &bits) || bits < 0 || bits > 64 || bits % 8)
        return false;
    *bytes = bits / 8;
    return true;
}

static Byte past_the_top(Type type) {
    return type.kind == CLASS_SIGNED ? other : zero;
}

static Byte trace_load(const Stmt *load, ValueId id, int64_t byte) {
    if (!is_plain_access(load))
        return other;
    if (byte >= element_size(load))
        return past_the_top(load->mnemonic->type);
    return (Byte){BYTE_LOADED, load, offset_in_load(load, id) + (uint32_t)byte};
}

static Byte trace_move(Tracer *tracer, const Stmt *def, ValueId id, int64_t byte) {
    Operands to = operand_at(def, 0);
    Operands from = operand_at(def, 1);
    int64_t size = def->mnemonic->type.bits / 8;
    if (def->mnemonic->vector != 1 || !from.count || size % to.count || size % from.count || !size)
        return other;
    for (const Operand *part = to.items; part->value != id; part++)
        byte += size / to.count;
    return byte < size
               ? trace(tracer, &from.items[byte / (size / from.count)], byte % (size / from.count))
               : other;
}

static Byte trace_or(Tracer *tracer, const Stmt *def, int64_t byte) {
    Byte a = trace(tracer, &def->operands[1], byte);
    Byte b = trace(tracer, &def->operands[2], byte);
    return a.kind == BYTE_ZERO ? b : b.kind == BYTE_ZERO ? a : other;
}

static Byte trace_field(Tracer *tracer, const Stmt *def, int64_t byte) {
    const Operand *in = def->operands;
    int64_t size = def->mnemonic->type.bits / 8;
    int64_t position;
    int64_t length;
    if (!whole_bytes(tracer, &in[def->count - 2], &position) ||
        !whole_bytes(tracer, &in[def->count - 1], &length))
        return other;
    if (is_opcode(def, OP_BFI))
        return byte >= position && byte < position + length ? trace(tracer, &in[1], byte - position)
                                                            : trace(tracer, &in[2], byte);
    return byte < length && byte + position < size ? trace(tracer, &in[1], byte + position)
                                                   : past_the_top(def->mnemonic->type);
}

static Byte trace_operation(Tracer *tracer, const Stmt *def, int64_t byte) {
    const Mnemonic *mnemonic = def->mnemonic;
    const Operand *in = def->operands;
    int64_t size = mnemonic->type.bits / 8;
    int64_t constant;
    Operand *masked;
    if (is_integer_op(def, OP_CVT, 2, 0) && type_is_integer(mnemonic->source_type)) {
        if (byte >= size)
            return past_the_top(mnemonic->type);
        return byte < mnemonic->source_type.bits / 8 ? trace(tracer, &in[1], byte)
                                                     : past_the_top(mnemonic->source_type);
    }
    if (is_integer_op(def, OP_SHL, 3, 0) && whole_bytes(tracer, &in[2], &constant))
        return byte < constant ? zero : trace(tracer, &in[1], byte - constant);
    if (is_integer_op(def, OP_SHR, 3, 0) && whole_bytes(tracer, &in[2], &constant))
        return byte + constant < size ? trace(tracer, &in[1], byte + constant)
                                      : past_the_top(mnemonic->type);
    if (MATCH(tracer->pass->ssa, def, OP_AND, REGISTER(&masked), CONSTANT(&constant))) {
        uint8_t mask = (uint8_t)((uint64_t)constant >> (8 * byte));
        return mask == UINT8_MAX ? trace(tracer, masked, byte) : mask ? other : zero;
    }
    if (is_integer_op(def, OP_PRMT, 4, 0) &&
        constant_of(tracer->pass->ssa, &in[3], 32, &constant)) {
        int64_t choice = (constant >> (4 * byte)) & 15;
        return choice < 8 ? trace(tracer, &in[1 + choice / 4], choice % 4) : other;
    }
    if (is_integer_op(def, OP_BFI, 5, 0) || is_integer_op(def, OP_BFE, 4, 0))
        return trace_field(tracer, def, byte);
    return is_integer_op(def, OP_OR, 3, 0) ? trace_or(tracer, def, byte) : other;
}

static Byte trace(Tracer *tracer, const Operand *operand, int64_t byte) {
    if (byte > 7 || --tracer->steps_left < 0)
        return other;
    if (operand->kind == OPERAND_INTEGER)
        return (uint8_t)((uint64_t)operand->number >> (8 * byte)) ? other : zero;
    if (!is_plain_register(operand))
        return other;
    const Value *value = value_of(tracer->pass->ssa, operand->value);
    if (value->kind == VALUE_UNDEFINED)
        return (Byte){BYTE_UNDEFINED};
    if (value->kind != VALUE_RESULT || value->input_count)
        return other;
    if (is_opcode(value->def, OP_LD))
        return trace_load(value->def, operand->value, byte);
    if (is_opcode(value->def, OP_MOV))
        return trace_move(tracer, value->def, operand->value, byte);
    return trace_operation(tracer, value->def, byte);
}

static bool is_unchanging(const Copies *copies, const Symbol *symbol) {
    if (is_plain_constant(symbol))
        return true;
    if (symbol->space != SPACE_PARAM || symbol->role != ROLE_INPUT)
        return false;
    const Frames *frames = copies->frames;
    const FrameObject *object = object_named(frames, symbol);
    return copies->pass->function->is_kernel ||
           (object ? !object->written : !frames->left_some_out);
}

/* The one variable whose address is in the sum; NULL if there is no such. */
static Symbol *variable_in(Sum sum) {
    Symbol *found = NULL;
    EACH_TERM (term, sum) {
        if (term->node->kind == NODE_SYMBOL && (found || term->scale != 1))
            return NULL;
        found = term->node->kind == NODE_SYMBOL ? (Symbol *)term->node->what : found;
    }
    return found;
}

/* Finds the variables that the two access, if their offsets differ by a constant, and that. */
static bool keep_in_step(Scalars *scalars, const Stmt *load, const Stmt *store, Symbol **symbols,
                         int64_t *distance) {
    Progression exact_from = progression_at(scalars, address_of(load), load);
    Progression exact_to = progression_at(scalars, address_of(store), store);
    symbols[0] = exact_from.base;
    symbols[1] = exact_to.base;
    *distance = (int64_t)exact_from.start - exact_to.start;
    if (symbols[0] && symbols[1] && exact_from.loop == exact_to.loop &&
        exact_from.step == exact_to.step)
        return true;
    Sum from = address_sum(scalars, load);
    Sum to = address_sum(scalars, store);
    Sum apart = sum_add(&scalars->algebra, from, to, -1, 64);
    EACH_TERM (term, apart)
        if (term->node->kind != NODE_SYMBOL && term->node->kind != NODE_WINDOW &&
            term->node->kind != NODE_OBJECT)
            return false;
    symbols[0] = variable_in(from);
    symbols[1] = variable_in(to);
    *distance = apart.constant;
    return symbols[0] && symbols[1] && magnitude(apart.constant) < INT32_MAX;
}

static bool find_source(Copies *copies, const Stmt *load, const Stmt *store, Symbol **symbols,
                        int64_t *distance) {
    if (load->mnemonic->space == SPACE_GLOBAL || load->mnemonic->space == SPACE_SHARED)
        return false;
    if (keep_in_step(scalars_of(copies->pass), load, store, symbols, distance))
        return is_unchanging(copies, symbols[0]);
    Progression to = progression_at(scalars_of(copies->pass), address_of(store), store);
    symbols[0] = to.base ? view_read_by(copies, load, to, distance) : NULL;
    symbols[1] = to.base;
    return symbols[0] != NULL;
}

ContentId other_content(Copies *copies, const Stmt *cause) {
    if (copies->contents.count > UINT16_MAX - MOST_COPIES)
        return CONTENT_MIXED;
    if (copies->contents.items[copies->contents.count - 1].cause != cause)
        PUSH(copies->pass->scratch, copies->contents, (Content){.cause = cause});
    return (ContentId)(copies->contents.count - 1);
}

ContentId copy_content(Copies *copies, Symbol *source, int64_t delta) {
    for (uint32_t i = copies->copies.count; i-- > 0;) {
        const Content *known = content_of(copies, copies->copies.items[i]);
        if (known->source == source && known->delta == delta)
            return copies->copies.items[i];
    }
    if (copies->copies.count == MOST_COPIES)
        return CONTENT_MIXED;
    PUSH(copies->pass->scratch, copies->copies, (ContentId)copies->contents.count);
    PUSH(copies->pass->scratch, copies->contents, (Content){source, delta});
    return (ContentId)(copies->contents.count - 1);
}

static ContentId describe_byte(Copies *copies, const FrameAccess *store, uint32_t index) {
    Tracer tracer = {copies->pass, LONGEST_CHAIN};
    uint32_t size = element_size(store->stmt);
    Byte byte = trace(&tracer, &data_of(store->stmt).items[index / size], index % size);
    if (byte.kind == BYTE_UNDEFINED)
        return CONTENT_UNDEFINED;
    Symbol *symbols[2];
    int64_t distance;
    bool is_copy =
        byte.kind == BYTE_LOADED && find_source(copies, byte.load, store->stmt, symbols, &distance);
    const FrameObject *object = is_copy ? object_named(copies->frames, symbols[1]) : NULL;
    if (!object)
        return other_content(copies, store->stmt);
    return copy_content(copies, symbols[0], distance + byte.index - index - object->begin);
}

void describe_store(Copies *copies, const FrameAccess *store, ContentId *bytes) {
    for (uint32_t i = 0; i < store->size; i++)
        bytes[i] = describe_byte(copies, store, i);
}
