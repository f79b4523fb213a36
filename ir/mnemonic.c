#include "ir/opcodes.h"

#include <string.h>

typedef struct Word {
    const char *text;
    size_t length;
} Word;

static const struct {
    const char *name;
    Type type;
} types[] = {
    {"u32", {CLASS_UNSIGNED, 32}},
    {"s32", {CLASS_SIGNED, 32}},
    {"b32", {CLASS_BITS, 32}},
    {"u64", {CLASS_UNSIGNED, 64}},
    {"s64", {CLASS_SIGNED, 64}},
    {"b64", {CLASS_BITS, 64}},
    {"f32", {CLASS_FLOAT, 32}},
    {"f64", {CLASS_FLOAT, 64}},
    {"f16", {CLASS_FLOAT, 16}},
    {"u16", {CLASS_UNSIGNED, 16}},
    {"s16", {CLASS_SIGNED, 16}},
    {"b16", {CLASS_BITS, 16}},
    {"u8", {CLASS_UNSIGNED, 8}},
    {"s8", {CLASS_SIGNED, 8}},
    {"b8", {CLASS_BITS, 8}},
    {"pred", {CLASS_PREDICATE, 1}},
    {"b128", {CLASS_BITS, 128}},
    {"f16x2", {CLASS_OTHER, 32}},
    {"bf16", {CLASS_OTHER, 16}},
    {"bf16x2", {CLASS_OTHER, 32}},
    {"f32x2", {CLASS_OTHER, 64}},
    {"tf32", {CLASS_OTHER, 32}},
    {"u16x2", {CLASS_OTHER, 32}},
    {"s16x2", {CLASS_OTHER, 32}},
    {"e4m3", {CLASS_OTHER, 8}},
    {"e5m2", {CLASS_OTHER, 8}},
    {"e4m3x2", {CLASS_OTHER, 16}},
    {"e5m2x2", {CLASS_OTHER, 16}},
    {"e2m1", {CLASS_OTHER, 4}},
    {"e2m3", {CLASS_OTHER, 6}},
    {"e3m2", {CLASS_OTHER, 6}},
    {"e2m1x2", {CLASS_OTHER, 8}},
    {"e2m3x2", {CLASS_OTHER, 16}},
    {"e3m2x2", {CLASS_OTHER, 16}},
    {"e4m3x4", {CLASS_OTHER, 32}},
    {"e5m2x4", {CLASS_OTHER, 32}},
    {"e2m3x4", {CLASS_OTHER, 32}},
    {"e3m2x4", {CLASS_OTHER, 32}},
    {"e2m1x4", {CLASS_OTHER, 16}},
    {"ue8m0", {CLASS_OTHER, 8}},
    {"ue8m0x2", {CLASS_OTHER, 16}},
    {"ue4m3", {CLASS_OTHER, 8}},
    {"u4", {CLASS_OTHER, 4}},
    {"s4", {CLASS_OTHER, 4}},
    {"u2", {CLASS_OTHER, 2}},
    {"s2", {CLASS_OTHER, 2}},
    {"b1", {CLASS_OTHER, 1}},
    {"texref", {CLASS_OPAQUE, 64}},
    {"samplerref", {CLASS_OPAQUE, 64}},
    {"surfref", {CLASS_OPAQUE, 64}},
};

static const struct {
    const char *name;
    Space space;
} spaces[] = {
    {"global", SPACE_GLOBAL},
    {"shared", SPACE_SHARED},
    {"local", SPACE_LOCAL},
    {"const", SPACE_CONST},
    {"param", SPACE_PARAM},
    {"shared::cta", SPACE_SHARED},
    {"shared::cluster", SPACE_CLUSTER},
    {"param::entry", SPACE_PARAM},
    {"param::func", SPACE_PARAM},
    {"reg", SPACE_REG},
    {"tex", SPACE_TEX},
};

static const struct {
    const char *name;
    Compare compare;
} compares[] = {
    {"eq", CMP_EQ},   {"ne", CMP_NE},   {"lt", CMP_LT},   {"le", CMP_LE},   {"gt", CMP_GT},
    {"ge", CMP_GE},   {"equ", CMP_EQU}, {"neu", CMP_NEU}, {"ltu", CMP_LTU}, {"leu", CMP_LEU},
    {"gtu", CMP_GTU}, {"geu", CMP_GEU}, {"num", CMP_NUM}, {"nan", CMP_NAN}, {"lo", CMP_LT},
    {"ls", CMP_LE},   {"hi", CMP_GT},   {"hs", CMP_GE},
};

static const struct {
    const char *names;
    uint32_t modifiers;
} flags[] = {
    {"nc", MOD_NC},
    {"weak", MOD_WEAK},
    {"volatile mmio", MOD_VOLATILE},
    {"relaxed", MOD_RELAXED},
    {"acquire", MOD_ACQUIRE},
    {"release", MOD_RELEASE},
    {"acq_rel", MOD_ACQUIRE | MOD_RELEASE},
    {"cv", MOD_CACHE_OPERATOR | MOD_VOLATILE},
    {"ca cg cs lu wb wt", MOD_CACHE_OPERATOR},
    {"L1::* L2::*", MOD_CACHE_HINT},
    {"uni", MOD_UNI},
    {"to", MOD_TO},
    {"lo", MOD_LO},
    {"hi", MOD_HI},
    {"wide", MOD_WIDE},
    {"cc", MOD_CC},
    {"sat", MOD_SAT},
    {"ftz", MOD_FTZ},
    {"and", MOD_AND},
    {"or", MOD_OR},
    {"xor", MOD_XOR},
};

static Word word_at(const char *text, char separator) {
    size_t length = 0;
    while (text[length] && text[length] != separator)
        length++;
    return (Word){text, length};
}

/* Steps to the next word of a list; false at its end. */
static bool advance(Word *word, char separator) {
    if (!word->text[word->length])
        return false;
    *word = word_at(word->text + word->length + 1, separator);
    return true;
}

static bool words_equal(Word a, Word b) {
    return a.length == b.length && memcmp(a.text, b.text, a.length) == 0;
}

static bool word_is(Word word, const char *text) {
    return word.text[0] == text[0] && words_equal(word, (Word){text, strlen(text)});
}

static bool is_listed(const char *list, Word word) {
    Word entry = word_at(list, ' ');
    do {
        if (words_equal(entry, word))
            return true;
        if (entry.length && entry.text[entry.length - 1] == '*' &&
            strncmp(entry.text, word.text, entry.length - 1) == 0)
            return true;
    } while (advance(&entry, ' '));
    return false;
}

static bool has_modifier(const char *mnemonic, Word wanted) {
    Word word = word_at(mnemonic, '.');
    while (advance(&word, '.'))
        if (words_equal(word, wanted))
            return true;
    return false;
}

bool mnemonic_has(const Mnemonic *mnemonic, const char *modifier) {
    return has_modifier(mnemonic->text, (Word){modifier, strlen(modifier)});
}

static bool form_fits(const char *form, const char *mnemonic) {
    Word word = word_at(form, '.');
    if (!words_equal(word, word_at(mnemonic, '.')))
        return false;
    while (advance(&word, '.'))
        if (!has_modifier(mnemonic, word))
            return false;
    return true;
}

static const OpcodeRecord *opcode_record(const char *mnemonic) {
    for (size_t i = 0; i < opcode_table_size; i++)
        if (opcode_table[i].form[0] == mnemonic[0] && form_fits(opcode_table[i].form, mnemonic))
            return &opcode_table[i];
    return NULL;
}

Type type_named(const char *word, size_t length) {
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (word_is((Word){word, length}, types[i].name))
            return types[i].type;
    return (Type){CLASS_NONE, 0};
}

const char *type_name(Type type) {
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (types[i].type.kind == type.kind && types[i].type.bits == type.bits)
            return types[i].name;
    return "?";
}

const char *space_name(Space space) {
    for (size_t i = 0; i < COUNT_OF(spaces); i++)
        if (spaces[i].space == space)
            return spaces[i].name;
    return "generic";
}

const char *compare_name(Compare compare) {
    for (size_t i = 0; i < COUNT_OF(compares); i++)
        if (compares[i].compare == compare)
            return compares[i].name;
    return "?";
}

static uint32_t flags_of(Word word) {
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (is_listed(flags[i].names, word))
            return flags[i].modifiers;
    return MOD_OTHER;
}

/* Returns whether the record knows the modifier. */
static bool decode_modifier(Mnemonic *mnemonic, const OpcodeRecord *record, Word word) {
    Type type = type_named(word.text, word.length);
    if (type.kind != CLASS_NONE) {
        if (mnemonic->type.kind == CLASS_NONE)
            mnemonic->type = type;
        else if (mnemonic->source_type.kind == CLASS_NONE)
            mnemonic->source_type = type;
        return true;
    }
    if (word.text[0] == 'v' && is_listed("v2 v4 v8", word)) {
        mnemonic->vector = (uint8_t)(word.text[1] - '0');
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(spaces); i++)
        if (word_is(word, spaces[i].name)) {
            if (mnemonic->space == SPACE_GENERIC)
                mnemonic->space = spaces[i].space;
            return true;
        }
    for (size_t i = 0; record->compares && i < COUNT_OF(compares); i++)
        if (word_is(word, compares[i].name)) {
            mnemonic->compare = compares[i].compare;
            return true;
        }
    mnemonic->modifiers |= flags_of(word);
    return has_modifier(record->form, word) ||
           (record->modifiers && is_listed(record->modifiers, word));
}

/* A relaxed atomic orders nothing else, but a relaxed load is how a thread polls. */
static void apply_ordering(Mnemonic *mnemonic) {
    uint32_t ordered = MOD_VOLATILE | MOD_ACQUIRE | MOD_RELEASE;
    if (mnemonic->opcode == OP_LD || mnemonic->opcode == OP_ST)
        ordered |= MOD_RELAXED;
    else if (mnemonic->opcode != OP_ATOM && mnemonic->opcode != OP_RED)
        return;
    if (!(mnemonic->modifiers & ordered))
        return;
    mnemonic->effects.motion = MOTION_KEPT;
    /* A volatile access to shared or local memory can involve no other grid. */
    bool within_grid = mnemonic->space != SPACE_GENERIC && mnemonic->space != SPACE_GLOBAL &&
                       !(mnemonic->modifiers & (MOD_ACQUIRE | MOD_RELEASE));
    mnemonic->effects.order = within_grid ? ORDER_BARRIER : ORDER_WAITS;
}

static bool transfers_control(Opcode opcode) {
    return opcode == OP_BRA || opcode == OP_BRX || opcode == OP_CALL || opcode == OP_RET ||
           opcode == OP_EXIT || opcode == OP_TRAP;
}

void mnemonic_decode(Mnemonic *mnemonic, const char *text) {
    *mnemonic = (Mnemonic){.text = text, .length = (uint32_t)strlen(text), .vector = 1};
    const OpcodeRecord *record = mnemonic->record = opcode_record(text);
    if (!record)
        return;
    mnemonic->understood = true;
    Word word = word_at(text, '.');
    while (advance(&word, '.'))
        mnemonic->understood &= decode_modifier(mnemonic, record, word);
    if (!mnemonic->understood) {
        mnemonic->opcode = transfers_control(record->opcode) ? OP_UNKNOWN : OP_OTHER;
        mnemonic->effects.results = RESULTS_LATE;
        return;
    }
    mnemonic->opcode = record->opcode == OP_UNKNOWN ? OP_OTHER : record->opcode;
    mnemonic->effects = record->effects;
    if (mnemonic->opcode != OP_OTHER && record->operands)
        mnemonic->least_operands = (uint8_t)strcspn(record->operands, "|");
    apply_ordering(mnemonic);
}
