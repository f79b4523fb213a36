#include "ir/promises.h"

#include <string.h>

static const struct {
    const char *name;
    Assumption assumption;
} assumptions[] = {
    {"global-pointers", ASSUME_GLOBAL_POINTERS},   {"no-index-wrap", ASSUME_NO_INDEX_WRAP},
    {"frame-objects", ASSUME_FRAME_OBJECTS},       {"one-definition", ASSUME_ONE_DEFINITION},
    {"same-or-disjoint", ASSUME_SAME_OR_DISJOINT},
};

const char *promises_add_assumptions(Promises *promises, Arena *arena, const char *value) {
    uint32_t added = 0;
    do {
        size_t length = strcspn(value, ",");
        size_t i = 0;
        while (i < COUNT_OF(assumptions) && (strlen(assumptions[i].name) != length ||
                                             memcmp(assumptions[i].name, value, length) != 0))
            i++;
        if (i == COUNT_OF(assumptions))
            return arena_format(arena,
                                "unknown assumption '%.*s'; there are global-pointers, "
                                "no-index-wrap, frame-objects, one-definition and same-or-disjoint",
                                (int)length, value);
        added |= assumptions[i].assumption;
        value += length;
    } while (*value++);
    promises->assumptions |= added;
    return NULL;
}

static bool read_number(const char **text, uint32_t *number) {
    size_t digits = strspn(*text, "0123456789");
    *number = 0;
    for (size_t i = 0; i < digits; i++)
        *number = 10 * *number + (uint32_t)(*(*text)++ - '0');
    return digits > 0 && digits <= 9;
}

static bool read_words(RestrictRule *rule, Arena *arena, const char *text) {
    do {
        RestrictedWord word = {0};
        if (!read_number(&text, &word.parameter))
            return false;
        word.whole = *text != '+';
        text += !word.whole;
        if (!word.whole && !read_number(&text, &word.offset))
            return false;
        PUSH(arena, rule->words, word);
    } while (*text++ == ',');
    return text[-1] == '\0';
}

/* The colon before the parameter list; the `::` of a C++ name is part of the glob. */
static const char *find_separator(const char *value) {
    const char *colon = strrchr(value, ':');
    return colon && (colon == value || colon[-1] != ':') ? colon : NULL;
}

const char *promises_add_restrict(Promises *promises, Arena *arena, const char *value) {
    RestrictRule rule = {0};
    if (value) {
        const char *colon = find_separator(value);
        size_t length = colon ? (size_t)(colon - value) : strlen(value);
        if (length == 0 || (colon && !read_words(&rule, arena, colon + 1)))
            return arena_format(arena, "--restrict takes GLOB[:N[+OFFSET],...], not '%s'", value);
        rule.glob = arena_string(arena, value, length);
    }
    PUSH(arena, promises->rules, rule);
    return NULL;
}

/* The end of the ABI tag that starts at `text`, such as `[abi:v1]`, or NULL. */
static const char *after_tag(const char *text, const char *end) {
    static const char opening[] = "[abi:";
    if (*text != '[' || strncmp(text, opening, strlen(opening)) != 0)
        return NULL;
    const char *close = memchr(text, ']', (size_t)(end - text));
    return close ? close + 1 : NULL;
}

static bool matches_text(const char *glob, const char *text, const char *end, bool skips_tags) {
    const char *star = NULL;
    const char *retry = NULL;
    while (text < end) {
        const char *untagged = skips_tags ? after_tag(text, end) : NULL;
        if (untagged) {
            text = untagged;
        } else if (*glob == '*') {
            star = ++glob;
            retry = text;
        } else if (*glob == '?' || *glob == *text) {
            glob++;
            text++;
        } else if (star) {
            glob = star;
            text = ++retry;
        } else {
            return false;
        }
    }
    return glob[strspn(glob, "*")] == '\0';
}

static bool glob_matches(const char *glob, const char *text, const char *end) {
    return matches_text(glob, text, end, false) || matches_text(glob, text, end, true);
}

/* Where the bracketed group that ends at `end` opens, or `end` if none ends there. */
static const char *before_group(const char *begin, const char *end, char open, char close) {
    if (end == begin || end[-1] != close)
        return end;
    int depth = 0;
    for (const char *at = end; at-- > begin;) {
        depth += (*at == close) - (*at == open);
        if (depth == 0)
            return at;
    }
    return end;
}

/* Skips the return type, which ends at the last space outside brackets. */
static const char *after_return_type(const char *begin, const char *end) {
    int depth = 0;
    for (const char *at = end; at-- > begin;) {
        depth += (*at == '>' || *at == ')') - (*at == '<' || *at == '(');
        if (*at == ' ' && depth == 0)
            return at + 1;
    }
    return begin;
}

bool glob_matches_function(const char *glob, const Function *function, const char *demangled) {
    const Name *name = function->symbol->name;
    if (glob_matches(glob, name->text, name->text + name->length))
        return true;
    if (!demangled)
        return false;
    const char *ends[3] = {demangled + strlen(demangled)};
    ends[1] = before_group(demangled, ends[0], '(', ')');
    ends[2] = before_group(demangled, ends[1], '<', '>');
    const char *begin = after_return_type(demangled, ends[2]);
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        if (glob_matches(glob, demangled, ends[i]) || glob_matches(glob, begin, ends[i]))
            return true;
    return false;
}

static bool rule_covers(const RestrictRule *rule, uint32_t parameter, uint64_t offset) {
    for (uint32_t i = 0; i < rule->words.count; i++) {
        RestrictedWord word = rule->words.items[i];
        if (word.parameter == parameter && (word.whole || word.offset == offset))
            return true;
    }
    return rule->words.count == 0;
}

static bool word_is_restricted(const Promises *promises, const Function *kernel,
                               const char *demangled, uint32_t parameter, uint64_t offset) {
    EACH_OF (rule, promises->rules)
        if (rule_covers(rule, parameter, offset) &&
            (!rule->glob || glob_matches_function(rule->glob, kernel, demangled)))
            return true;
    return false;
}

bool promises_restrict(const Promises *promises, const Function *kernel, const char *demangled,
                       uint32_t parameter, uint64_t begin, uint64_t end) {
    if (!kernel->is_kernel)
        return false;
    /* No +OFFSET can name the offset UINT64_MAX, so that asks about the whole parameter. */
    if ((kernel->annotations & ANNOTATION_RESTRICT) ||
        word_is_restricted(promises, kernel, demangled, parameter, UINT64_MAX))
        return true;
    for (uint64_t offset = begin; offset < end; offset += 8)
        if (!word_is_restricted(promises, kernel, demangled, parameter, offset))
            return false;
    return begin < end;
}

uint32_t promises_assumptions(const Promises *promises, const Function *function) {
    return promises->assumptions |
           (function->annotations & ANNOTATION_NO_INDEX_WRAP ? ASSUME_NO_INDEX_WRAP : 0) |
           (function->annotations & ANNOTATION_SAME_OR_DISJOINT ? ASSUME_SAME_OR_DISJOINT : 0);
}

bool promises_part_pointers(const Promises *promises, const Function *kernel) {
    return promises->rules.count || (promises->assumptions & ASSUME_SAME_OR_DISJOINT) ||
           (kernel->annotations & (ANNOTATION_RESTRICT | ANNOTATION_SAME_OR_DISJOINT));
}

bool is_stack_pointer(const Register *reg) {
    const char *name = reg->symbol->name->text;
    return !reg->symbol->is_range && (strcmp(name, "%SP") == 0 || strcmp(name, "%SPL") == 0);
}

static bool adds_literal(const Stmt *stmt, unsigned bits) {
    return stmt->count == 3 && stmt->mnemonic->type.bits == bits &&
           stmt->operands[1].kind == OPERAND_REGISTER && stmt->operands[2].kind == OPERAND_INTEGER;
}

bool adds_to_stack_pointer(const Stmt *stmt) {
    return is_opcode(stmt, OP_ADD) && adds_literal(stmt, 64) &&
           is_stack_pointer(stmt->operands[1].reg);
}

void promises_attach(const Promises *promises, Function *function) {
    uint32_t assumed = promises_assumptions(promises, function);
    if (!(assumed & (ASSUME_FRAME_OBJECTS | ASSUME_NO_INDEX_WRAP)))
        return;
    EACH_INSTR (stmt, function) {
        if ((assumed & ASSUME_FRAME_OBJECTS) && adds_to_stack_pointer(stmt))
            stmt->promised |= PROMISED_OBJECT_START;
        if ((assumed & ASSUME_NO_INDEX_WRAP) && is_opcode(stmt, OP_ADD) && adds_literal(stmt, 32))
            stmt->promised |= PROMISED_NO_WRAP;
    }
}
