#include "opt/analysis/alias/pools.h"

#include "ir/match.h"
#include "opt/analysis/scalar/scalars.h"

/* What a value goes into, the most telling first. */
typedef enum Purpose {
    TERM_OF_WRITTEN = 1 << 0, /* an address */
    TERM_OF_READ = 1 << 1,
    PART_OF_WRITTEN = 1 << 2, /* in any way, such as a stride */
    HANDED_ON = 1 << 3,       /* to memory, a callee or another thread */
    NO_PURPOSE = 1 << 4,
} Purpose;

typedef struct Member {
    const Symbol *symbol;
    uint64_t offset;
    OriginKind kind;
    unsigned purposes;
    OriginSet pool; /* 0 while it has a bit of its own */
} Member;

enum { MEMBER_CLASSES = 8 * NO_PURPOSE, BITS_FOR_INDEXED_WORDS = 4 };

typedef struct Census {
    Pass *pass;
    Origins *origins;
    uint8_t *purposes; /* by value */
    LIST(ValueId) pending;
    LIST(Member *) members;
    uint32_t unplaced; /* loads of words at no fixed offset */
} Census;

static Member *find_member(const Origins *origins, const Symbol *symbol, uint64_t offset) {
    EACH_WITH_KEY (entry, &origins->members, hash_with((uintptr_t)symbol, offset)) {
        Member *member = entry->item;
        if (member->symbol == symbol && member->offset == offset)
            return member;
    }
    return NULL;
}

static void note_member(Census *census, Member seen) {
    Member *member = find_member(census->origins, seen.symbol, seen.offset);
    Arena *arena = census->pass->arena;
    if (!member) {
        member = arena_copy(arena, &seen, sizeof seen);
        table_add(arena, &census->origins->members, hash_with((uintptr_t)seen.symbol, seen.offset),
                  member);
        PUSH(arena, census->members, member);
    }
    member->purposes |= seen.purposes | NO_PURPOSE;
}

static void note_value(Census *census, ValueId id, unsigned purposes) {
    if (id && (purposes & ~census->purposes[id])) {
        census->purposes[id] |= purposes;
        PUSH(census->pass->arena, census->pending, id);
    }
}

static void note_operand(Census *census, const Operand *operand, unsigned purposes) {
    if (operand->kind == OPERAND_SYMBOL && operand->symbol->space == SPACE_GLOBAL)
        note_member(census, (Member){operand->symbol, 0, ORIGIN_VARIABLE, purposes});
    note_value(census, value_read(census->pass->ssa, operand), purposes);
}

static void note_statement(Census *census, const Stmt *stmt) {
    const Mnemonic *mnemonic = stmt->mnemonic;
    unsigned of_address = mnemonic->space > SPACE_GLOBAL ? 0
                          : mnemonic->effects.memory == MEMORY_READS
                              ? TERM_OF_READ
                              : TERM_OF_WRITTEN | PART_OF_WRITTEN;
    unsigned of_data = mnemonic->effects.motion == MOTION_PURE ? 0 : HANDED_ON;
    for (uint32_t i = 0; i < stmt->count; i++)
        note_operand(census, &stmt->operands[i],
                     &stmt->operands[i] == address_of(stmt) ? of_address : of_data);
}

static bool is_scaled_in(const Stmt *def, uint32_t input) {
    Opcode opcode = def->mnemonic->opcode;
    return opcode == OP_MUL || opcode == OP_SHL || opcode == OP_SHR || opcode == OP_DIV ||
           opcode == OP_REM || opcode == OP_CVT || (opcode == OP_MAD && input < 3);
}

static void spread_purposes(Census *census) {
    while (census->pending.count) {
        ValueId id = census->pending.items[--census->pending.count];
        const Value *value = value_of(census->pass->ssa, id);
        unsigned purposes = census->purposes[id];
        for (uint32_t i = 0; i < value->input_count; i++)
            note_value(census, value->inputs[i], purposes);
        const Stmt *def = value->kind == VALUE_RESULT ? value->def : NULL;
        if (!def || def->mnemonic->effects.motion != MOTION_PURE || is_opcode(def, OP_LD) ||
            is_float_arithmetic(def) || value->reg->type.bits == 1)
            continue;
        for (uint32_t i = 1; i < def->count; i++)
            note_operand(census, &def->operands[i],
                         is_scaled_in(def, i) ? purposes & ~(TERM_OF_WRITTEN | TERM_OF_READ)
                                              : purposes);
    }
}

static void note_word(Census *census, ValueId id) {
    Pass *pass = census->pass;
    const Stmt *load = value_of(pass->ssa, id)->def;
    Space space = load->mnemonic->space;
    if (element_size(load) != 8 || !is_plain_access(load) ||
        !(space == SPACE_PARAM || (space == SPACE_CONST && is_same_or_disjoint(pass))))
        return;
    Progression place = progression_at(scalars_of(pass), address_of(load), load);
    if (!place.known || !place.base || place.loop || place.start < 0 || place.start % 8)
        census->unplaced++;
    else if (place.base->space == SPACE_CONST || place.base->role == ROLE_INPUT)
        note_member(census, (Member){place.base, (uint64_t)place.start + offset_in_load(load, id),
                                     ORIGIN_WORD, census->purposes[id]});
}

const Symbol *parameter_only_loaded_from(const Pass *pass, ValueId id) {
    const Stmt *def = definition_of(pass->ssa, id);
    if (!pass->function->is_kernel || !def || !is_integer_op(def, OP_MOV, 2, 0))
        return NULL;
    const Operand *source = &def->operands[1];
    if (source->kind != OPERAND_SYMBOL || source->symbol->role != ROLE_INPUT)
        return NULL;
    uint32_t budget = MOST_LOADS_OF_A_PARAMETER;
    EACH_USE (use, pass->ssa, id)
        if (!budget-- || !use->stmt || !is_opcode(use->stmt, OP_LD) ||
            use->stmt->mnemonic->space != SPACE_PARAM || use->operand != address_of(use->stmt))
            return NULL;
    return source->symbol;
}

static void note_parameter_value(Census *census, ValueId id) {
    const Stmt *def = value_of(census->pass->ssa, id)->def;
    const Operand *source = def->count == 2 ? &def->operands[1] : NULL;
    if (is_opcode(def, OP_LD))
        note_word(census, id);
    else if (source && source->kind == OPERAND_SYMBOL && source->symbol->role == ROLE_INPUT &&
             !parameter_only_loaded_from(census->pass, id))
        note_member(census, (Member){source->symbol, UINT64_MAX, ORIGIN_PARAMETER});
}

static void take_census(Census *census) {
    Pass *pass = census->pass;
    census->purposes = NEW_ARRAY(pass->arena, uint8_t, pass->ssa->count);
    EACH_INSTR (stmt, pass->function)
        note_statement(census, stmt);
    spread_purposes(census);
    for (ValueId id = 1; pass->function->is_kernel && id < pass->ssa->count; id++)
        if (value_of(pass->ssa, id)->kind == VALUE_RESULT)
            note_parameter_value(census, id);
}

/* Two `.extern` variables may be one. */
static bool may_share(const Member *member) {
    return member->kind == ORIGIN_WORD ||
           (member->kind == ORIGIN_VARIABLE && member->symbol->linkage != LINKAGE_EXTERN);
}

static bool is_restricted(Pass *pass, const Member *member) {
    return member->kind == ORIGIN_WORD &&
           is_restricted_word(pass, member->symbol, member->offset, member->offset + 8);
}

/* At most 32 of these occur. */
static unsigned class_of(Pass *pass, const Member *member) {
    unsigned sort = member->kind == ORIGIN_VARIABLE        ? 0
                    : member->symbol->space == SPACE_CONST ? 1
                                                           : 2 + is_restricted(pass, member);
    return 2 * NO_PURPOSE * sort + (lowest_bit(member->purposes) | (member->purposes & HANDED_ON));
}

/* How many members can have a bit of their own. */
static int64_t room_in(const Census *census) {
    bool is_present[MEMBER_CLASSES] = {0};
    int64_t room = MOST_ORIGINS - FIXED_ORIGINS;
    room -= census->unplaced < BITS_FOR_INDEXED_WORDS ? census->unplaced : BITS_FOR_INDEXED_WORDS;
    room -= census->pass->function->is_kernel ? 0 : census->pass->function->inputs.count;
    EACH_POINTER (member, census->members) {
        bool *seen = may_share(member) ? &is_present[class_of(census->pass, member)] : NULL;
        room -= !seen || !*seen;
        if (seen)
            *seen = true;
    }
    return room;
}

static OriginSet add_pool(Pass *pass, Origins *origins, const Member *first) {
    OriginSet pool = ORIGIN_BIT(origins->count);
    origins->items[origins->count++] =
        (Origin){first->kind, first->symbol, .is_pool = true, .pools = pool};
    origins->pools |= pool;
    origins->restricted |= is_restricted(pass, first) ? pool : 0;
    return pool;
}

void form_pools(Pass *pass, Origins *origins) {
    Census census = {pass, origins};
    take_census(&census);
    int64_t room = room_in(&census);
    OriginSet pools[MEMBER_CLASSES] = {0};
    for (unsigned purpose = 1; purpose <= NO_PURPOSE; purpose *= 2)
        EACH_POINTER (member, census.members) {
            if (!may_share(member) || lowest_bit(member->purposes) != purpose || room-- > 0)
                continue;
            OriginSet *pool = &pools[class_of(pass, member)];
            member->pool = *pool = *pool ? *pool : add_pool(pass, origins, member);
        }
}

OriginSet pool_of(const Origins *origins, const Symbol *symbol, uint64_t offset) {
    const Member *member = find_member(origins, symbol, offset);
    return member ? member->pool : 0;
}

OriginSet pools_within(const Origins *origins, const Symbol *symbol, uint64_t begin, uint64_t end) {
    if (end - begin > 8 * (uint64_t)MOST_ORIGINS)
        return origins->pools & origins_of_kind(origins, ORIGIN_WORD);
    OriginSet pools = 0;
    for (uint64_t offset = begin - begin % 8; offset < end; offset += 8)
        pools |= pool_of(origins, symbol, offset);
    return pools;
}
