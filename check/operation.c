#include "check/operation.h"

#include "ir/arena.h"

#include <string.h>

typedef struct Form {
    const char *name;
    Action action;
    uint8_t results, sources;
    uint8_t lanes; /* of a video instruction */
} Form;

typedef struct Named {
    const char *name;
    unsigned value;
} Named;

/* clang-format off */
static const Form forms[] = {
    {"ld", DO_LD, 1, 1, 1},         {"st", DO_ST, 0, 2, 1},         {"mov", DO_MOV, 1, 1, 1},
    {"add", DO_ADD, 1, 2, 1},       {"sub", DO_SUB, 1, 2, 1},       {"mul", DO_MUL, 1, 2, 1},
    {"mad", DO_MAD, 1, 3, 1},       {"fma", DO_MAD, 1, 3, 1},       {"div", DO_DIV, 1, 2, 1},
    {"setp", DO_SETP, 1, 2, 1},     {"bra", DO_BRA, 0, 1, 1},       {"cvt", DO_CVT, 1, 1, 1},
    {"cvta", DO_CVTA, 1, 1, 1},     {"selp", DO_SELP, 1, 3, 1},     {"and", DO_AND, 1, 2, 1},
    {"or", DO_OR, 1, 2, 1},         {"xor", DO_XOR, 1, 2, 1},       {"not", DO_NOT, 1, 1, 1},
    {"shl", DO_SHL, 1, 2, 1},       {"shr", DO_SHR, 1, 2, 1},       {"rem", DO_REM, 1, 2, 1},
    {"abs", DO_ABS, 1, 1, 1},       {"neg", DO_NEG, 1, 1, 1},       {"min", DO_MIN, 1, 2, 1},
    {"max", DO_MAX, 1, 2, 1},       {"addc", DO_ADDC, 1, 2, 1},     {"subc", DO_SUBC, 1, 2, 1},
    {"madc", DO_MADC, 1, 3, 1},     {"mul24", DO_MUL24, 1, 2, 1},   {"mad24", DO_MAD24, 1, 3, 1},
    {"sad", DO_SAD, 1, 3, 1},       {"dp4a", DO_DP4A, 1, 3, 1},     {"dp2a", DO_DP2A, 1, 3, 1},
    {"rcp", DO_RCP, 1, 1, 1},       {"sqrt", DO_SQRT, 1, 1, 1},     {"rsqrt", DO_RSQRT, 1, 1, 1},
    {"sin", DO_SIN, 1, 1, 1},       {"cos", DO_COS, 1, 1, 1},       {"lg2", DO_LG2, 1, 1, 1},
    {"ex2", DO_EX2, 1, 1, 1},       {"tanh", DO_TANH, 1, 1, 1},     {"testp", DO_TESTP, 1, 1, 1},
    {"cnot", DO_CNOT, 1, 1, 1},     {"lop3", DO_LOP3, 1, 4, 1},     {"shf", DO_SHF, 1, 3, 1},
    {"prmt", DO_PRMT, 1, 3, 1},     {"bfe", DO_BFE, 1, 3, 1},       {"bfi", DO_BFI, 1, 4, 1},
    {"brev", DO_BREV, 1, 1, 1},     {"szext", DO_SZEXT, 1, 2, 1},   {"bmsk", DO_BMSK, 1, 2, 1},
    {"popc", DO_POPC, 1, 1, 1},     {"clz", DO_CLZ, 1, 1, 1},       {"bfind", DO_BFIND, 1, 1, 1},
    {"fns", DO_FNS, 1, 3, 1},       {"set", DO_SET, 1, 2, 1},       {"slct", DO_SLCT, 1, 3, 1},
    {"ldu", DO_LD, 1, 1, 1},        {"atom", DO_ATOM, 1, 2, 1},     {"red", DO_ATOM, 0, 2, 1},
    {"brx", DO_BRX, 0, 2, 1},       {"call", DO_CALL, 0, 1, 1},     {"ret", DO_RET, 0, 0, 1},
    {"exit", DO_EXIT, 0, 0, 1},     {"trap", DO_TRAP, 0, 0, 1},     {"bar", DO_BAR, 0, 1, 1},
    {"barrier", DO_BAR, 0, 1, 1},   {"shfl", DO_SHFL, 1, 3, 1},     {"vote", DO_VOTE, 1, 1, 1},
    {"match", DO_MATCH, 1, 2, 1},   {"redux", DO_REDUX, 1, 2, 1},   {"elect", DO_ELECT, 1, 1, 1},
    {"vadd", DO_VADD, 1, 2, 1},     {"vadd2", DO_VADD, 1, 3, 2},    {"vadd4", DO_VADD, 1, 3, 4},
    {"vsub", DO_VSUB, 1, 2, 1},     {"vsub2", DO_VSUB, 1, 3, 2},    {"vsub4", DO_VSUB, 1, 3, 4},
    {"vmin", DO_VMIN, 1, 2, 1},     {"vmin2", DO_VMIN, 1, 3, 2},    {"vmin4", DO_VMIN, 1, 3, 4},
    {"vmax", DO_VMAX, 1, 2, 1},     {"vmax2", DO_VMAX, 1, 3, 2},    {"vmax4", DO_VMAX, 1, 3, 4},
    {"vset", DO_VSET, 1, 2, 1},     {"vset2", DO_VSET, 1, 3, 2},    {"vset4", DO_VSET, 1, 3, 4},
    {"vshl", DO_VSHL, 1, 2, 1},     {"vavrg2", DO_VAVRG, 1, 3, 2},  {"vavrg4", DO_VAVRG, 1, 3, 4},
    {"vshr", DO_VSHR, 1, 2, 1},
    {"vabsdiff", DO_VABSDIFF, 1, 2, 1},             {"vabsdiff2", DO_VABSDIFF, 1, 3, 2},
    {"vabsdiff4", DO_VABSDIFF, 1, 3, 4},            {"copysign", DO_COPYSIGN, 1, 2, 1},
    {"isspacep", DO_ISSPACEP, 1, 1, 1},             {"activemask", DO_ACTIVEMASK, 1, 0, 1},
    {"alloca", DO_ALLOCA, 1, 1, 1},                 {"stacksave", DO_STACKSAVE, 1, 0, 1},
    {"stackrestore", DO_STACKRESTORE, 0, 1, 1},     {"cp", DO_CP_ASYNC, 0, 3, 1},
    {"griddepcontrol", DO_GRIDDEPCONTROL, 0, 0, 1},
};

/* One thread runs at a time and copies are done at once, so these have nothing left to do. */
static const char *const idle[] = {
    "fence", "membar", "prefetch", "prefetchu", "nanosleep", "pmevent", "applypriority",
    "setmaxnreg", "cp.async.commit_group", "cp.async.wait_group", "cp.async.wait_all",
};

static const Named words[] = {
    {"lo", WORD_LO}, {"hi", WORD_HI}, {"wide", WORD_WIDE}, {"cc", WORD_CC}, {"sat", WORD_SAT},
    {"ftz", WORD_FTZ}, {"relu", WORD_RELU}, {"NaN", WORD_NAN}, {"xorsign", WORD_XORSIGN},
    {"abs", WORD_ABS}, {"satfinite", WORD_SATFINITE}, {"pack", WORD_PACK}, {"to", WORD_TO},
    {"nc", WORD_NC}, {"volatile", WORD_STRONG}, {"relaxed", WORD_STRONG}, {"mmio", WORD_STRONG},
    {"release", WORD_STRONG}, {"acquire", WORD_ACQUIRE}, {"acq_rel", WORD_ACQUIRE},
    {"L2::cache_hint", WORD_HINT}, {"wait", WORD_WAIT},
    {"and", WORD_AND}, {"or", WORD_OR}, {"xor", WORD_XOR}, {"add", WORD_ADD}, {"inc", WORD_INC},
    {"dec", WORD_DEC}, {"min", WORD_MIN}, {"max", WORD_MAX}, {"exch", WORD_EXCH},
    {"cas", WORD_CAS}, {"popc", WORD_POPC}, {"up", WORD_UP}, {"down", WORD_DOWN},
    {"bfly", WORD_BFLY}, {"all", WORD_ALL}, {"any", WORD_ANY}, {"ballot", WORD_BALLOT},
    {"sync", WORD_SYNC}, {"arrive", WORD_ARRIVE}, {"red", WORD_RED}, {"warp", WORD_WARP},
    {"l", WORD_LEFT}, {"clamp", WORD_CLAMP}, {"shiftamt", WORD_SHIFTAMT},
    {"f4e", WORD_F4E}, {"b4e", WORD_B4E}, {"rc8", WORD_RC8}, {"ecl", WORD_ECL},
    {"ecr", WORD_ECR}, {"rc16", WORD_RC16}, {"finite", WORD_FINITE}, {"infinite", WORD_INFINITE},
    {"number", WORD_NUMBER}, {"notanumber", WORD_NOTANUMBER}, {"normal", WORD_NORMAL},
    {"subnormal", WORD_SUBNORMAL},
    /* Defaults, scopes and hints. */
    {"uni", 0}, {"idx", 0}, {"r", 0}, {"wrap", 0}, {"approx", 0}, {"full", 0}, {"aligned", 0},
    {"weak", 0}, {"noftz", 0}, {"cta", 0}, {"gpu", 0}, {"sys", 0}, {"cluster", 0}, {"ca", 0},
    {"cg", 0}, {"cs", 0}, {"lu", 0}, {"cv", 0}, {"wb", 0}, {"wt", 0}, {"launch_dependents", 0},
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

Scalar scalar_named(const char *word, size_t length) {
    if (spells(word, length, "pred"))
        return (Scalar){.kind = KIND_PREDICATE, .bits = 1, .lanes = 1};
    Scalar type = {.lanes = 1};
    if (length > 2 && strncmp(word + length - 2, "x2", 2) == 0) {
        type.lanes = 2;
        length -= 2;
    }
    const Named *found = FIND(formats, word, length);
    if (found) {
        type.kind = KIND_FLOAT;
        type.format = (uint8_t)found->value;
        type.bits = (uint8_t)format_bits(found->value);
    } else if (length > 1 && strchr("bus", word[0])) {
        found = FIND(integer_widths, word + 1, length - 1);
        if (found) {
            type.kind = word[0] == 's' ? KIND_SIGNED : KIND_UNSIGNED;
            type.bits = (uint8_t)found->value;
        }
    }
    return type.lanes == 2 && type.bits > 32 ? (Scalar){0} : type;
}

static bool add_type(Operation *operation, Scalar type) {
    Scalar *slots[] = {&operation->type, &operation->second, &operation->third};
    for (size_t i = 0; i < COUNT_OF(slots); i++) {
        if (slots[i]->kind == KIND_NONE) {
            *slots[i] = type;
            return true;
        }
    }
    return false;
}

static bool add_modifier(Operation *operation, const char *word, size_t length) {
    Scalar type = scalar_named(word, length);
    if (type.kind != KIND_NONE)
        return add_type(operation, type);

    Action action = operation->action;
    bool compares = action == DO_SETP || action == DO_SET || action == DO_VSET;
    bool integral = length == 3 && word[2] == 'i';
    const Named *found = compares ? FIND(comparisons, word, length) : NULL;
    if (found) {
        operation->outcomes = (uint8_t)found->value;
        return true;
    }
    found = FIND(spaces, word, length);
    if (found) {
        if (operation->space == SPACE_GENERIC)
            operation->space = (uint8_t)found->value;
        return true;
    }
    found = FIND(roundings, word, length - integral);
    if (found) {
        operation->rounding = (uint8_t)found->value;
        operation->words |= (uint64_t)integral << WORD_INTEGRAL;
        return true;
    }
    found = FIND(vectors, word, length);
    if (found) {
        operation->vector = (uint8_t)found->value;
        return true;
    }
    found = FIND(words, word, length);
    if (found) {
        operation->words |= (uint64_t)1 << found->value;
        return true;
    }
    if (spells(word, length, "async"))
        return action == DO_CP_ASYNC;
    return strncmp(word, "L1::", 4) == 0 || strncmp(word, "L2::", 4) == 0;
}

static bool is_idle(const char *mnemonic) {
    for (size_t i = 0; i < COUNT_OF(idle); i++) {
        size_t length = mnemonic[0] == idle[i][0] ? strlen(idle[i]) : 0;
        if (length && strncmp(mnemonic, idle[i], length) == 0 &&
            (mnemonic[length] == '.' || mnemonic[length] == '\0'))
            return true;
    }
    return false;
}

/* Settles what depends on several modifiers at once. Returns whether the executor can run it. */
static bool finish(Operation *operation, const char *mnemonic) {
    Action action = operation->action;
    if (operation->second.kind == KIND_NONE)
        operation->second = operation->type;
    if (has(operation, WORD_ACQUIRE) || action == DO_ATOM)
        operation->words |= (uint64_t)1 << WORD_STRONG;
    if (action == DO_BAR) {
        operation->has_result = has(operation, WORD_RED);
        operation->min_sources += operation->has_result;
        if (has(operation, WORD_WARP))
            operation->action = DO_WARP_SYNC;
        return !strstr(mnemonic, ".cluster");
    }
    if (operation->type.bits == 128 || operation->second.bits == 128)
        return action == DO_LD || action == DO_ST || action == DO_MOV;
    if (action == DO_ATOM && operation->vector > 1)
        return false;
    if (has(operation, WORD_CAS) || (action >= DO_SHFL && action <= DO_VOTE))
        operation->min_sources += has(operation, WORD_CAS) || has(operation, WORD_SYNC);
    if (action == DO_LD || action == DO_ST || action == DO_ATOM)
        return operation->type.bits >= 8;
    bool is_untyped = action == DO_ISSPACEP || action == DO_ELECT || !operation->has_result;
    return is_untyped || operation->type.kind != KIND_NONE;
}

Operation operation_decode(const char *mnemonic) {
    if (is_idle(mnemonic))
        return (Operation){.action = DO_NOTHING};
    size_t length = strcspn(mnemonic, ".");
    const Form *form = forms;
    while (form < forms + COUNT_OF(forms) && !spells(mnemonic, length, form->name))
        form++;
    if (form == forms + COUNT_OF(forms))
        return (Operation){0};

    Operation operation = {.action = (uint8_t)form->action,
                           .vector = form->lanes,
                           .min_sources = form->sources,
                           .has_result = form->results};
    for (const char *word = mnemonic + length; *word; word += length) {
        length = strcspn(++word, ".");
        if (length == 0 || !add_modifier(&operation, word, length))
            return (Operation){0};
    }
    return finish(&operation, mnemonic) ? operation : (Operation){0};
}
