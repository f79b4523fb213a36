#include "opt/passes/split_arrays/cells.h"

/* Selectors of `prmt`, a digit for each byte of the result. */
enum {
    ALL_OF_FIRST = 0x3210,
    ALL_OF_SECOND = 0x7654,
    EACH_FROM_SECOND = 0x4444,
    LOW_HALF_TWICE = 0x1010
};

/* An access goes unit by unit: an element of a word or more, or else up to a word of elements. */
typedef struct Imitation {
    Builder *at;
    Cells *cells;
    const Stmt *access;
    uint32_t unit;
    Starts keys;     /* the starts, or the words that they lie in */
    int32_t in_word; /* where they lie there; -1 if they differ in that */
    Operand distance;
    Operand bits[32]; /* of `distance`, as predicates */
} Imitation;

Cells cells_create(Arena *arena, Function *function, uint64_t size) {
    size_t pairs = (size_t)size / (2 * (size_t)CELL_SIZE) + 1;
    return (Cells){function, NEW_ARRAY(arena, Register *, 2 * pairs),
                   NEW_ARRAY(arena, bool, pairs)};
}

static uint32_t unit_of(const Stmt *access) {
    return element_size(access) >= CELL_SIZE ? element_size(access)
           : access_size(access) < CELL_SIZE ? access_size(access)
                                             : CELL_SIZE;
}

bool fits_cells(const Stmt *access, int64_t start) {
    Operands data = data_of(access);
    EACH_OF (leaf, data)
        if (leaf->kind == OPERAND_SINK && is_opcode(access, OP_ST))
            return false;
    uint32_t unit = unit_of(access);
    return unit && unit <= 2 * CELL_SIZE && start % (unit < CELL_SIZE ? unit : CELL_SIZE) == 0;
}

void announce_access(Cells *cells, const Stmt *access, const Starts *starts) {
    EACH_OF (start, *starts)
        if (element_size(access) != 8 || *start % 8)
            for (uint32_t byte = 0; byte < access_size(access); byte++)
                cells->is_parted[(*start + byte) / 8] = true;
}

static void find_keys(Imitation *imitation, const Starts *starts) {
    Starts *keys = &imitation->keys;
    imitation->in_word = starts->items[0] % CELL_SIZE;
    keys->actual = starts->actual;
    EACH_OF (start, *starts) {
        int32_t key = *start - *start % CELL_SIZE;
        imitation->in_word = *start - key == imitation->in_word ? imitation->in_word : -1;
        if (!keys->count || keys->items[keys->count - 1] != key)
            keys->items[keys->count++] = key;
    }
}

/* One `prmt` picks a narrow unit from two neighbouring words. */
static bool is_picked_at_once(const Imitation *imitation) {
    const Starts *keys = &imitation->keys;
    return imitation->in_word < 0 && is_opcode(imitation->access, OP_LD) &&
           keys->items[keys->count - 1] - keys->items[0] <= CELL_SIZE;
}

int64_t size_of_imitation(const Stmt *access, const Starts *starts) {
    enum { FINDING_BYTE = 3 };
    Imitation imitation = {.access = access};
    find_keys(&imitation, starts);
    if (is_picked_at_once(&imitation))
        return access_size(access) + access->mnemonic->vector;
    int64_t ways = imitation.keys.count;
    int64_t words = (access_size(access) + CELL_SIZE - 1) / CELL_SIZE;
    int64_t packing = (element_size(access) < CELL_SIZE ? access->mnemonic->vector : 0) +
                      (imitation.in_word < 0 ? FINDING_BYTE : 0);
    if (ways == 1)
        return packing;
    return packing + (is_opcode(access, OP_LD) ? (ways - 1) * words + bits_of((uint64_t)ways - 1)
                                               : ways * (words + 1));
}

static Operand cell_at(Cells *cells, int32_t position) {
    Register **reg = &cells->registers[position / CELL_SIZE];
    if (!*reg)
        *reg = fresh_register(cells->function, cells->is_parted[position / 8] ? 32 : 64).reg;
    return register_operand(*reg);
}

static bool is_in_two_cells(const Imitation *imitation, int32_t position) {
    return imitation->unit > CELL_SIZE && imitation->cells->is_parted[position / 8];
}

static Operand unit_at(Imitation *imitation, int32_t position) {
    Operand low = cell_at(imitation->cells, position);
    if (!is_in_two_cells(imitation, position))
        return low;
    return BUILD(imitation->at, "mov.b64", in_braces(low, true),
                 in_braces(cell_at(imitation->cells, position + CELL_SIZE), false));
}

static Operand bit_of_distance(Imitation *imitation, unsigned bit) {
    Builder *at = imitation->at;
    if (!imitation->distance.kind)
        imitation->distance =
            BUILD(at, "sub.s32", imitation->keys.actual, integer_operand(imitation->keys.items[0]));
    if (!imitation->bits[bit].kind) {
        Operand masked = BUILD(at, "and.b32", imitation->distance, integer_operand(1 << bit));
        imitation->bits[bit] = BUILD(at, "setp.ne.u32", masked, integer_operand(0));
    }
    return imitation->bits[bit];
}

/* A tree: the keys in [first, last] part at the highest bit in which their distances differ. */
static Operand choose_unit(Imitation *imitation, uint32_t first, uint32_t last, int32_t within) {
    const int32_t *keys = imitation->keys.items;
    if (first == last)
        return unit_at(imitation, keys[first] + within);
    unsigned bit = bits_of((uint64_t)((keys[first] - keys[0]) ^ (keys[last] - keys[0]))) - 1;
    uint32_t middle = first;
    while (!((keys[middle] - keys[0]) >> bit & 1))
        middle++;
    Operand low = choose_unit(imitation, first, middle - 1, within);
    Operand high = choose_unit(imitation, middle, last, within);
    Operand is_high = bit_of_distance(imitation, bit);
    return BUILD(imitation->at, SPELL("selp.b%u", low.reg->type.bits), high, low, is_high);
}

/* The start's place in its word, times 2^shift. */
static Operand place_in_word(Imitation *imitation, int64_t shift) {
    if (imitation->in_word >= 0)
        return integer_operand(imitation->in_word << shift);
    Operand scaled =
        BUILD(imitation->at, "shl.b32", imitation->keys.actual, integer_operand(shift));
    return BUILD(imitation->at, "and.b32", scaled, integer_operand((CELL_SIZE - 1) << shift));
}

static Operand shifted_right(Builder *at, Operand word, Operand count) {
    return count.kind == OPERAND_INTEGER && !count.number ? word
                                                          : BUILD(at, "shr.u32", word, count);
}

/* The unit of a load that starts so far into its data, in the low bytes. */
static Operand loaded_unit(Imitation *imitation, int32_t within) {
    enum { EACH_DIGIT = 0x11, NEXT_BYTE = 0x10 };
    Builder *at = imitation->at;
    const Starts *keys = &imitation->keys;
    if (!is_picked_at_once(imitation)) {
        Operand word = choose_unit(imitation, 0, keys->count - 1, within);
        return shifted_right(at, word, place_in_word(imitation, 3));
    }
    Operand selector = BUILD(at, "sub.s32", keys->actual, integer_operand(keys->items[0]));
    if (imitation->unit > 1)
        selector = BUILD(at, "mad.lo.s32", selector, integer_operand(EACH_DIGIT),
                         integer_operand(NEXT_BYTE));
    return BUILD(at, "prmt.b32", cell_at(imitation->cells, keys->items[0]),
                 cell_at(imitation->cells, keys->items[keys->count - 1]), selector);
}

static void imitate_load(Imitation *imitation) {
    const Stmt *load = imitation->access;
    Builder *at = imitation->at;
    Operands data = data_of(load);
    Operand unit = {0};
    for (uint32_t i = 0; i < data.count; i++) {
        uint32_t within = i * element_size(load);
        if (within % imitation->unit == 0)
            unit = loaded_unit(imitation, (int32_t)within);
        Operand held = shifted_right(at, unit, integer_operand(8 * (int64_t)(within % CELL_SIZE)));
        if (element_size(load) < CELL_SIZE)
            held = BUILD(at, "cvt.u16.u32", held);
        Builder guarded = with_guard_of(*at, load);
        add_loaded_copy(&guarded, load->mnemonic->type, data.items[i], held);
        at->after = guarded.after;
    }
}

/* The unit of a store that starts so far into its data. One of less than a word fills the word with
 * copies of itself. */
static Operand unit_to_store(Imitation *imitation, uint32_t within) {
    const Stmt *store = imitation->access;
    Builder *at = imitation->at;
    Type type = store->mnemonic->type;
    uint32_t size = element_size(store);
    Operand unit = {0};
    for (uint32_t byte = 0; byte < imitation->unit; byte += size) {
        Operand held = fresh_register(at->function, holding_bits(type));
        Operand data = data_of(store).items[(within + byte) / size];
        if (data.kind == OPERAND_INTEGER)
            data.number = sign_extend((uint64_t)data.number, type.bits);
        add_stored_copy(at, type, held, data);
        held = size < CELL_SIZE ? BUILD(at, "cvt.u32.u16", held) : held;
        uint64_t field = low_mask(4 * size) << 4 * byte;
        uint64_t selector = (ALL_OF_FIRST & ~field) | ((uint64_t)ALL_OF_SECOND << 4 * byte & field);
        unit = byte ? BUILD(at, "prmt.b32", unit, held, integer_operand((int64_t)selector)) : held;
    }
    if (imitation->unit >= CELL_SIZE)
        return unit;
    return BUILD(at, "prmt.b32", unit, unit,
                 integer_operand(imitation->unit == 1 ? 0 : LOW_HALF_TWICE));
}

/* For `prmt`, to take a narrow unit's bytes from its second input. */
static Operand selector_of_unit(Imitation *imitation) {
    int64_t digits = (int64_t)(EACH_FROM_SECOND & low_mask(4 * imitation->unit));
    Operand place = place_in_word(imitation, 2);
    if (place.kind == OPERAND_INTEGER)
        return integer_operand(ALL_OF_FIRST | digits << place.number);
    Operand placed = BUILD(imitation->at, "shl.b32", integer_operand(digits), place);
    return BUILD(imitation->at, "or.b32", placed, integer_operand(ALL_OF_FIRST));
}

/* The guard under which the store goes to this key; OPERAND_NONE for always. */
static Operand hits_key(Imitation *imitation, Operand actual_key, int32_t key) {
    const Operand *guard = guard_of(imitation->access);
    if (imitation->keys.count == 1)
        return guard ? *guard : (Operand){0};
    Operand hits = BUILD(imitation->at, "setp.eq.u32", actual_key, integer_operand(key));
    return guard ? BUILD(imitation->at, "and.pred", hits, bare(*guard)) : hits;
}

static void write_cell(Builder *at, Operand cell, Operand value, Operand guard) {
    unsigned bits = cell.reg->type.bits;
    if (!guard.kind)
        ADD(at, SPELL("mov.b%u", bits), cell, value);
    else if (guard.flags & NEGATED)
        ADD(at, SPELL("selp.b%u", bits), cell, cell, value, negated(bare(guard)));
    else
        ADD(at, SPELL("selp.b%u", bits), cell, value, cell, bare(guard));
}

static void write_halves(Imitation *imitation, int32_t position, Operand unit, Operand guard) {
    Builder *at = imitation->at;
    Operand low = fresh_register(at->function, 32);
    Operand high = fresh_register(at->function, 32);
    ADD(at, "mov.b64", in_braces(low, true), in_braces(high, false), unit);
    write_cell(at, cell_at(imitation->cells, position), low, guard);
    write_cell(at, cell_at(imitation->cells, position + CELL_SIZE), high, guard);
}

static void imitate_store(Imitation *imitation) {
    enum { MOST_UNITS = 8 };
    Builder *at = imitation->at;
    Operand units[MOST_UNITS] = {0};
    uint32_t count = access_size(imitation->access) / imitation->unit;
    for (uint32_t i = 0; i < count; i++)
        units[i] = unit_to_store(imitation, i * imitation->unit);
    bool is_narrow = imitation->unit < CELL_SIZE;
    Operand selector = is_narrow ? selector_of_unit(imitation) : (Operand){0};
    Operand actual_key = imitation->keys.actual;
    if (is_narrow && imitation->keys.count > 1)
        actual_key = BUILD(at, "and.b32", actual_key, integer_operand(-CELL_SIZE));
    EACH_OF (key, imitation->keys) {
        Operand guard = hits_key(imitation, actual_key, *key);
        for (uint32_t i = 0; i < count; i++) {
            int32_t position = *key + (int32_t)(i * imitation->unit);
            Operand cell = cell_at(imitation->cells, position);
            Operand unit = is_narrow ? BUILD(at, "prmt.b32", cell, units[i], selector) : units[i];
            if (is_in_two_cells(imitation, position))
                write_halves(imitation, position, unit, guard);
            else
                write_cell(at, cell, unit, guard);
        }
    }
}

void imitate_access(Builder *at, Cells *cells, const Stmt *access, const Starts *starts) {
    Imitation imitation = {at, cells, access, unit_of(access)};
    find_keys(&imitation, starts);
    if (is_opcode(access, OP_LD))
        imitate_load(&imitation);
    else
        imitate_store(&imitation);
}

void clear_cell(Builder *at, const Cells *cells, uint32_t word) {
    Register *reg = cells->registers[word];
    if (reg)
        ADD(at, SPELL("mov.b%u", reg->type.bits), register_operand(reg), integer_operand(0));
}
