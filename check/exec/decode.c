#include "check/exec/decode.h"

#include "check/exec/floats.h"
#include "check/exec/forms.h"
#include "ir/arena.h"
#include "ir/mnemonic.h"

#include <string.h>

typedef struct Named {
    const char *name;
    unsigned value;
} Named;

/* clang-format off */
/* A modifier that is in none of these tables is a default or a hint. */
static const Named words[] = {
    {"lo", WORD_LO}, {"hi", WORD_HI}, {"wide", WORD_WIDE}, {"cc", WORD_CC}, {"sat", WORD_SAT},
    {"ftz", WORD_FTZ}, {"relu", WORD_RELU}, {"NaN", WORD_NAN}, {"xorsign", WORD_XORSIGN},
    {"abs", WORD_ABS}, {"satfinite", WORD_SATFINITE}, {"to", WORD_TO}, {"nc", WORD_NC},
    {"approx", WORD_APPROX}, {"full", WORD_FULL}, {"L2::cache_hint", WORD_HINT},
    {"wait", WORD_WAIT}, {"wait_group", WORD_WAIT}, {"commit_group", WORD_COMMIT},
    {"alias", WORD_ALIAS}, {"uni", WORD_UNI}, {"aligned", WORD_ALIGNED},
    {"and", WORD_AND}, {"or", WORD_OR}, {"xor", WORD_XOR}, {"add", WORD_ADD}, {"inc", WORD_INC},
    {"dec", WORD_DEC}, {"min", WORD_MIN}, {"max", WORD_MAX}, {"exch", WORD_EXCH},
    {"cas", WORD_CAS}, {"popc", WORD_POPC}, {"up", WORD_UP}, {"down", WORD_DOWN},
    {"bfly", WORD_BFLY}, {"all", WORD_ALL}, {"any", WORD_ANY}, {"ballot", WORD_BALLOT},
    {"sync", WORD_SYNC}, {"arrive", WORD_ARRIVE}, {"red", WORD_RED},
    {"l", WORD_LEFT}, {"clamp", WORD_CLAMP}, {"shiftamt", WORD_SHIFTAMT},
    {"f4e", WORD_F4E}, {"b4e", WORD_B4E}, {"rc8", WORD_RC8}, {"ecl", WORD_ECL},
    {"ecr", WORD_ECR}, {"rc16", WORD_RC16}, {"finite", WORD_FINITE}, {"infinite", WORD_INFINITE},
    {"number", WORD_NUMBER}, {"notanumber", WORD_NOTANUMBER}, {"normal", WORD_NORMAL},
    {"subnormal", WORD_SUBNORMAL},
};

static const Named guarantees[] = {
    {"volatile", IS_STRONG | IS_VOLATILE}, {"mmio", IS_STRONG | IS_MMIO}, {"relaxed", IS_STRONG},
    {"acquire", ACQUIRES}, {"release", RELEASES}, {"acq_rel", ACQUIRES | RELEASES},
    {"sc", ACQUIRES | RELEASES | IS_SEQUENTIAL},
};

static const Named scopes[] = {
    {"cta", SCOPE_CTA}, {"cluster", SCOPE_CLUSTER}, {"gpu", SCOPE_GPU}, {"gl", SCOPE_GPU},
    {"sys", SCOPE_SYSTEM},
};

static const Named spaces[] = {
    {"global", SPACE_GLOBAL}, {"shared", SPACE_SHARED}, {"shared::cta", SPACE_SHARED},
    {"local", SPACE_LOCAL}, {"const", SPACE_CONST}, {"param", SPACE_PARAM},
    {"param::entry", SPACE_PARAM}, {"param::func", SPACE_PARAM},
};

static const Named roundings[] = {
    {"rn", ROUND_NEAREST}, {"rz", ROUND_ZERO}, {"rm", ROUND_DOWN}, {"rp", ROUND_UP},
};

static const Named vectors[] = {{"v2", 2}, {"v4", 4}, {"v8", 8}};

static const Named comparisons[] = {
    {"eq", IS_EQUAL}, {"ne", IS_LESS | IS_GREATER}, {"lt", IS_LESS}, {"le", IS_LESS | IS_EQUAL},
    {"gt", IS_GREATER}, {"ge", IS_GREATER | IS_EQUAL}, {"lo", IS_LESS}, {"ls", IS_LESS | IS_EQUAL},
    {"hi", IS_GREATER}, {"hs", IS_GREATER | IS_EQUAL}, {"equ", IS_EQUAL | IS_UNORDERED},
    {"neu", IS_LESS | IS_GREATER | IS_UNORDERED}, {"ltu", IS_LESS | IS_UNORDERED},
    {"leu", IS_LESS | IS_EQUAL | IS_UNORDERED}, {"gtu", IS_GREATER | IS_UNORDERED},
    {"geu", IS_GREATER | IS_EQUAL | IS_UNORDERED}, {"num", IS_LESS | IS_EQUAL | IS_GREATER},
    {"nan", IS_UNORDERED},
};

static const Named formats[] = {
    {"f32", FORMAT_F32}, {"f64", FORMAT_F64}, {"f16", FORMAT_F16}, {"bf16", FORMAT_BF16},
};

static const Named integer_widths[] = {{"32", 32}, {"64", 64}, {"16", 16}, {"8", 8}, {"128", 128}};
/* clang-format on */

static bool spells(const char *word, size_t length, const char *name) {
    return word[0] == name[0] && strncmp(word, name, length) == 0 && name[length] == '\0';
}

static const Named *find(const Named *table, size_t count, const char *word, size_t length) {
    for (size_t i = 0; i < count; i++)
        if (spells(word, length, table[i].name))
            return &table[i];
    return NULL;
}

#define FIND(table, word, length) find(table, COUNT_OF(table), word, length)

ExecType exec_type_named(const char *word, size_t length) {
    if (spells(word, length, "pred"))
        return (ExecType){.kind = LANE_PREDICATE, .bits = 1, .lanes = 1};
    ExecType type = {.lanes = 1};
    if (length > 2 && strncmp(word + length - 2, "x2", 2) == 0) {
        type.lanes = 2;
        length -= 2;
    }
    const Named *found = FIND(formats, word, length);
    if (found) {
        type.kind = LANE_FLOAT;
        type.format = (uint8_t)found->value;
        type.bits = (uint8_t)format_bits(found->value);
    } else if (length > 1 && strchr("bus", word[0])) {
        found = FIND(integer_widths, word + 1, length - 1);
        if (found) {
            type.kind = word[0] == 's' ? LANE_SIGNED : LANE_UNSIGNED;
            type.bits = (uint8_t)found->value;
        }
    }
    return type.lanes == 2 && type.bits > 32 ? (ExecType){0} : type;
}

static unsigned value_in(const Named *table, size_t count, const char *word, size_t length) {
    const Named *found = find(table, count, word, length);
    return found ? found->value : 0;
}

#define VALUE_IN(table, word, length) value_in(table, COUNT_OF(table), word, length)

static void add_modifier(ExecOperation *operation, const char *word, size_t length) {
    ExecType type = exec_type_named(word, length);
    if (type.kind != LANE_NONE) {
        *(!operation->type.kind     ? &operation->type
          : !operation->second.kind ? &operation->second
                                    : &operation->third) = type;
        return;
    }
    ExecAction action = operation->action;
    bool compares = action == DO_SETP || action == DO_SET || action == DO_VSET;
    if (compares && FIND(comparisons, word, length)) {
        operation->outcomes = (uint8_t)VALUE_IN(comparisons, word, length);
        return;
    }
    bool integral = length == 3 && word[2] == 'i';
    if (FIND(roundings, word, length - integral)) {
        operation->rounding = (uint8_t)VALUE_IN(roundings, word, length - integral);
        operation->words |= (uint64_t)integral << WORD_INTEGRAL;
    }
    if (FIND(vectors, word, length))
        operation->vector = (uint8_t)VALUE_IN(vectors, word, length);
    if (FIND(words, word, length))
        operation->words |= (uint64_t)1 << VALUE_IN(words, word, length);
    if (operation->space == SPACE_GENERIC)
        operation->space = (uint8_t)VALUE_IN(spaces, word, length);
    operation->guarantees |= (uint8_t)VALUE_IN(guarantees, word, length);
    operation->scope |= (uint8_t)VALUE_IN(scopes, word, length);
}

/* What the ISA implies where the mnemonic is silent. */
static void add_defaults(ExecOperation *operation, const char *opcode) {
    ExecAction action = operation->action;
    if (operation->second.kind == LANE_NONE)
        operation->second = operation->type;
    if (action == DO_ATOM || (operation->guarantees && action != DO_FENCE))
        operation->guarantees |= IS_STRONG;
    if (action == DO_ATOM && !operation->scope)
        operation->scope = SCOPE_GPU;
    if (operation->guarantees & IS_VOLATILE)
        operation->scope = SCOPE_SYSTEM;
    if (action == DO_FENCE && !operation->guarantees)
        operation->guarantees =
            ACQUIRES | RELEASES | (strcmp(opcode, "membar") == 0 ? IS_SEQUENTIAL : 0);
    if (action == DO_BAR) {
        operation->scope = SCOPE_CTA;
        if (strcmp(opcode, "barrier") == 0 && !has_word(operation, WORD_ALIGNED))
            operation->guarantees = ALLOWS_DIVERGENCE;
    }
    if (strcmp(opcode, "ldu") == 0)
        operation->words |= (uint64_t)1 << WORD_UNI | (uint64_t)1 << WORD_NC;
    char last = opcode[strlen(opcode) - 1];
    if (is_video(operation) && (last == '2' || last == '4'))
        operation->vector = (uint8_t)(last - '0');
}

ExecOperation operation_decode(const char *mnemonic) {
    const RunnableForm *form = runnable_form(mnemonic);
    if (!form)
        return (ExecOperation){0};
    ExecOperation operation = {.action = (uint8_t)form->action,
                               .vector = 1,
                               .min_sources = form->least_sources,
                               .max_sources = form->most_sources,
                               .has_result = form->results};
    size_t length = strlen(form->opcode);
    for (const char *word = mnemonic + length; *word; word += length) {
        length = strcspn(++word, ".");
        add_modifier(&operation, word, length);
    }
    add_defaults(&operation, form->opcode);
    return operation;
}
