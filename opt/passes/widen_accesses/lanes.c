#include "opt/passes/widen_accesses/lanes.h"

enum { WORD = 4 };

/* One leaf of a member's data. */
typedef struct Element {
    Stmt *stmt;
    Operand data;
    uint32_t offset, size;
} Element;

typedef struct Elements {
    Element items[WIDEST_ACCESS];
    uint32_t count;
} Elements;

typedef struct Source {
    Operand word;
    uint32_t offset, size;
} Source;

static Lanes lanes_of_type(Function *function, Type type, uint32_t width) {
    Lanes lanes = {.count = 8 * width / type.bits, type};
    for (uint32_t i = 0; i < lanes.count; i++)
        lanes.items[i] = fresh_register(function, type.bits < 32 ? 32 : type.bits);
    return lanes;
}

Lanes fresh_lanes(Function *function, uint32_t width) {
    return lanes_of_type(function, (Type){CLASS_UNSIGNED, width < WORD ? 8 * width : 32}, width);
}

void add_wide_access(Builder *at, const Stmt *like, int64_t offset, const Lanes *lanes) {
    const Mnemonic *mnemonic = like->mnemonic;
    const Operand *address = address_of(like);
    bool is_store = is_opcode(like, OP_ST);
    Operand operands[COUNT_OF(lanes->items) + 1];
    operands[is_store ? 0 : lanes->count] = bracketed(*address, address->number + offset);
    for (uint32_t i = 0; i < lanes->count; i++) {
        operands[is_store + i] = lanes->items[i];
        operands[is_store + i].flags = lanes->count == 1 ? 0 : IN_BRACES | (i ? CONTINUES : 0);
    }
    add_instruction(at,
                    SPELL("%s%s%s%s.%s", is_store ? "st" : "ld",
                          mnemonic->space == SPACE_GLOBAL ? ".global" : "",
                          mnemonic->modifiers & MOD_NC ? ".nc" : "",
                          lanes->count > 1 ? SPELL(".v%u", lanes->count) : "",
                          type_name(lanes->type)),
                    operands, lanes->count + 1);
}

static void list_elements(const Bundle *bundle, Elements *elements) {
    uint32_t offset = 0;
    elements->count = 0;
    for (uint32_t i = 0; i < bundle->count; i++) {
        Stmt *stmt = bundle->members[i]->stmt;
        Operands data = data_of(stmt);
        EACH_OF (leaf, data) {
            elements->items[elements->count++] = (Element){stmt, *leaf, offset, element_size(stmt)};
            offset += element_size(stmt);
        }
    }
}

/* The members' own type where they agree on one that fills a register. */
static Lanes lanes_for(Function *function, const Bundle *bundle) {
    Type type = bundle->first->stmt->mnemonic->type;
    for (uint32_t i = 0; i < bundle->count; i++) {
        Type own = bundle->members[i]->stmt->mnemonic->type;
        if (own.bits != type.bits || own.bits < 32)
            return fresh_lanes(function, bundle->width);
        type.kind = own.kind == type.kind ? type.kind : CLASS_BITS;
    }
    return lanes_of_type(function, type, bundle->width);
}

static Operand *lane_at(Lanes *lanes, uint32_t offset) {
    return &lanes->items[8 * offset / lanes->items->reg->type.bits];
}

static void unpack(Pass *pass, const Element *element, Lanes *lanes, Table *sources) {
    Builder at = builder_after(pass->function, element->stmt);
    const Operand *lane = lane_at(lanes, element->offset);
    Operand held = *lane;
    if (element->size < WORD) {
        Source source = {held, element->offset % WORD, element->size};
        table_add(pass->scratch, sources, element->data.value,
                  arena_copy(pass->scratch, &source, sizeof source));
        if (source.offset)
            held = BUILD(&at, "shr.u32", held, integer_operand(8 * (int64_t)source.offset));
        held = BUILD(&at, "cvt.u16.u32", held);
    } else if (8 * element->size > lanes->type.bits) {
        held = BUILD(&at, "mov.b64", in_braces(lane[0], true), in_braces(lane[1], false));
    }
    at = with_guard_of(at, element->stmt);
    add_loaded_copy(&at, element->stmt->mnemonic->type, element->data, held);
}

/* The loaded word whose bytes these elements, from the start of a lane, store in their order. */
static const Operand *copied_word(const Pass *pass, const Element *first, const Element *end,
                                  const Table *sources) {
    const Operand *word = NULL;
    for (const Element *element = first; element < end && element->offset < first->offset + WORD;
         element++) {
        const Source *source =
            element->data.kind == OPERAND_REGISTER
                ? table_find(sources, strip_copies(pass->ssa, element->data.value))
                : NULL;
        if (!source || source->offset != element->offset % WORD || source->size != element->size ||
            (word && word->reg != source->word.reg))
            return NULL;
        word = &source->word;
    }
    return word;
}

/* The register may be written again before the wide store, so it is copied where it was read. */
static Operand held_for_store(Function *function, const Element *element) {
    Builder at = builder_before(function, element->stmt);
    Type type = element->stmt->mnemonic->type;
    Operand held = fresh_register(function, holding_bits(type));
    Operand data = element->data;
    if (data.kind == OPERAND_INTEGER)
        data.number = sign_extend((uint64_t)data.number, type.bits);
    add_stored_copy(&at, type, held, data);
    return held;
}

/* A selector for `prmt` that puts the low bytes of its second input into the first. */
static int64_t inserting(uint32_t offset, uint32_t size) {
    enum { ALL_OF_FIRST = 0x3210, ALL_OF_SECOND = 0x7654 };
    uint64_t field = low_mask(4 * size) << 4 * offset;
    return (int64_t)((ALL_OF_FIRST & ~field) | ((uint64_t)ALL_OF_SECOND << 4 * offset & field));
}

static void pack(Pass *pass, Builder *at, const Elements *elements, Lanes *lanes,
                 const Table *sources) {
    const Element *end = elements->items + elements->count;
    const Operand *copied = NULL;
    for (const Element *element = elements->items; element < end; element++) {
        Operand *lane = lane_at(lanes, element->offset);
        uint32_t offset = element->offset % WORD;
        copied = offset ? copied : copied_word(pass, element, end, sources);
        Operand held = copied ? *copied : held_for_store(pass->function, element);
        if (held.reg->type.bits == 16)
            held = BUILD(at, "cvt.u32.u16", held);
        if (8 * element->size > lanes->type.bits)
            ADD(at, "mov.b64", in_braces(lane[0], true), in_braces(lane[1], false), held);
        else if (offset && !copied)
            *lane = BUILD(at, "prmt.b32", *lane, held,
                          integer_operand(inserting(offset, element->size)));
        else
            *lane = held;
    }
}

void merge_bundle(Pass *pass, const Bundle *bundle, Table *sources) {
    bool is_store = is_opcode(bundle->first->stmt, OP_ST);
    const Piece *place = is_store ? bundle->last : bundle->first;
    Lanes lanes = lanes_for(pass->function, bundle);
    Builder at = is_store ? builder_after(pass->function, place->stmt)
                          : builder_before(pass->function, place->stmt);
    Elements elements;
    list_elements(bundle, &elements);
    if (is_store)
        pack(pass, &at, &elements, &lanes, sources);
    at = with_guard_of(at, place->stmt);
    add_wide_access(&at, place->stmt, (int64_t)bytes_between(place, bundle->members[0]), &lanes);
    for (uint32_t i = elements.count; i-- && !is_store;)
        unpack(pass, &elements.items[i], &lanes, sources);
    for (uint32_t i = 0; i < bundle->count; i++)
        remove_statement(pass->function, bundle->members[i]->stmt);
}
