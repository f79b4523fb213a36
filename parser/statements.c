#include "parser/statements.h"
#include "ir/typing.h"
#include "parser/errors.h"
#include "parser/functions.h"
#include "parser/scopes.h"

#include <string.h>

/* The special registers that ir/names.c does not describe; a name here may go on with anything. */
static const char *const other_specials[] = {
    "%clock",
    "%globaltimer",
    "%pm",
    "%envreg",
    "%reserved_smem_offset",
    "%current_graph_exec",
    "%tid",
    "%ntid",
    "%ctaid",
    "%nctaid",
    "%clusterid",
    "%nclusterid",
    "%cluster_ctaid",
    "%cluster_nctaid",
};

void begin_instruction(Parser *parser, Token opcode) {
    parser->mnemonic = mnemonic_intern(parser->module, token_text(parser, opcode.span),
                                       opcode.span.end - opcode.span.begin);
}

void append_modifier(Parser *parser, Token word) {
    char text[LONGEST_MNEMONIC];
    size_t known = parser->mnemonic->length;
    size_t added = word.span.end - word.span.begin;
    if (known + added > sizeof text)
        fail(parser, word.span.begin, "this instruction has too many modifiers");
    memcpy(text, parser->mnemonic->text, known);
    memcpy(text + known, token_text(parser, word.span), added);
    parser->mnemonic = mnemonic_intern(parser->module, text, known + added);
}

uint32_t add_bare_leaf(Parser *parser, OperandKind kind) {
    new_leaf(parser)->kind = kind;
    return parser->leaves.count - 1;
}

uint32_t add_constant(Parser *parser, ParsedConstant constant) {
    *new_leaf(parser) = constant_operand(constant);
    return parser->leaves.count - 1;
}

/* Until the leaf has its final place, it keeps the name and its offset. */
static void defer_label(Operand *leaf, Name *name, Span at) {
    *leaf = (Operand){.kind = OPERAND_LABEL, .unknown = name, .value = at.begin, .number = at.end};
}

static bool find_special(Parser *parser, const char *text, size_t length, Operand *leaf) {
    if (text[0] != '%')
        return false;
    Name *name = name_intern(parser->module, text, length);
    if (!name->special)
        name->special = special_named(text, length);
    for (size_t i = 0; !name->special && i < COUNT_OF(other_specials); i++)
        if (strncmp(name->text, other_specials[i], strlen(other_specials[i])) == 0)
            name->special =
                arena_copy(&parser->module->arena, &(Special){.name = name->text}, sizeof(Special));
    leaf->kind = OPERAND_SPECIAL;
    leaf->special = name->special;
    return name->special != NULL;
}

static void resolve_undeclared(Parser *parser, Token name, Operand *leaf) {
    Name *interned = intern_token(parser, name);
    if (find_special(parser, interned->text, interned->length, leaf))
        return;
    /* Whether it is a call's target is known once the statement ends. */
    *leaf = (Operand){.kind = OPERAND_UNKNOWN, .unknown = interned, .value = name.span.begin};
    parser->has_unknown_names = true;
}

/* A table's label hides a name from outside its braces, as a declaration would. */
static bool resolve_table(Parser *parser, Token name, Operand *leaf, bool is_declared) {
    Label *label = intern_token(parser, name)->label;
    if (!label || label->kind == LABEL_CODE)
        return false;
    const Symbol *symbol = !is_declared                     ? NULL
                           : leaf->kind == OPERAND_REGISTER ? leaf->reg->symbol
                                                            : leaf->symbol;
    if (symbol && symbol->role == ROLE_BODY && symbol->scope >= label->scope)
        return false;
    *leaf = (Operand){.kind = OPERAND_LABEL, .label = label};
    return true;
}

uint32_t add_name(Parser *parser, Token name) {
    Operand *leaf = new_leaf(parser);
    Opcode opcode = parser->mnemonic->opcode;
    if (opcode == OP_BRA) {
        defer_label(leaf, intern_token(parser, name), name.span);
        return parser->leaves.count - 1;
    }
    bool is_declared =
        resolve_name(parser, token_text(parser, name.span), name.span.end - name.span.begin, leaf);
    bool may_be_table = !is_declared || opcode == OP_BRX || opcode == OP_CALL;
    if (!(may_be_table && resolve_table(parser, name, leaf, is_declared)) && !is_declared)
        resolve_undeclared(parser, name, leaf);
    return parser->leaves.count - 1;
}

static unsigned selector_number(Parser *parser, Span selector) {
    Module *module = parser->module;
    const Name *name = intern_token(parser, (Token){.span = selector});
    for (uint32_t i = 0; i < module->selectors.count; i++)
        if (module->selectors.items[i] == name)
            return i + 1;
    if (module->selectors.count == MAX_SELECTORS)
        fail(parser, selector.begin, "more than 4095 different operand selectors");
    PUSH(&module->arena, module->selectors, name);
    return module->selectors.count;
}

uint32_t add_selected(Parser *parser, Span name, Span selector) {
    enum { LONGEST_SPECIAL = 64 };
    uint32_t index = add_name(parser, (Token){.span = name});
    Operand *leaf = &parser->leaves.items[index];
    size_t length = name.end - name.begin;
    size_t added = selector.end - selector.begin;
    if (leaf->kind == OPERAND_SPECIAL && length + added <= LONGEST_SPECIAL) {
        char text[LONGEST_SPECIAL];
        memcpy(text, token_text(parser, name), length);
        memcpy(text + length, token_text(parser, selector), added);
        if (!find_special(parser, text, length + added, leaf))
            fail_about(parser, name, "'%s' has no components");
    } else if (leaf->kind == OPERAND_LABEL) {
        fail_about(parser, selector, "unexpected '%s' after a label");
    } else {
        leaf->selector = selector_number(parser, selector);
    }
    return index;
}

uint32_t add_dotted_name(Parser *parser, Token name) {
    uint32_t dot = name.span.begin + (uint32_t)strcspn(token_text(parser, name.span), ".");
    return add_selected(parser, (Span){name.span.begin, dot}, (Span){dot, name.span.end});
}

void add_offset(Parser *parser, ParsedConstant offset) {
    Operand *leaf = &parser->leaves.items[parser->leaves.count - 1];
    if (leaf->kind == OPERAND_LABEL)
        fail(parser, parser->previous_end, "a label takes no offset");
    leaf->number = constant_integer(parser, offset);
    leaf->flags |= leaf->number ? 0 : PLUS_ZERO;
}

/* Makes the leaves from `first` on into one operand. */
uint32_t group_leaves(Parser *parser, uint32_t first, unsigned flags) {
    for (uint32_t i = first; i < parser->leaves.count; i++)
        parser->leaves.items[i].flags |= flags | (i > first ? CONTINUES : 0);
    return first;
}

void mark_unified(Parser *parser, Token word) {
    if (!token_is(parser, word, ".unified"))
        fail_about(parser, word.span, "unexpected '%s' after an address");
    parser->leaves.items[parser->leaves.count - 1].flags |= UNIFIED;
}

void set_guard(Parser *parser, Token name, unsigned flags) {
    Operand *guard = &parser->guard;
    const char *text = token_text(parser, name.span);
    size_t length = name.span.end - name.span.begin;
    *guard = (Operand){.flags = (uint16_t)flags};
    if (!resolve_name(parser, text, length, guard) && !find_special(parser, text, length, guard))
        fail_about(parser, name.span, "'%s' is not declared");
    if (guard->kind != OPERAND_REGISTER)
        parser->function->annotations |= ANNOTATION_SKIP; /* no pass expects such a guard */
    else if (guard->reg->type.kind != CLASS_PREDICATE)
        fail_about(parser, name.span, "the guard '%s' is not a predicate");
}

static void take_leaves(Parser *parser, Stmt *stmt) {
    stmt->count = parser->leaves.count - stmt->guarded;
    stmt->operands =
        arena_copy(parser->arena, parser->leaves.items, parser->leaves.count * sizeof(Operand));
    parser->leaves.count = 0;
}

static void queue_labels(Parser *parser, Stmt *stmt) {
    for (uint32_t i = 0; i < stmt->count; i++) {
        Operand *leaf = &stmt->operands[i];
        if (leaf->kind != OPERAND_LABEL)
            fail(parser, stmt->span.begin, "a branch needs a label");
        LabelUse use = {leaf, (Name *)leaf->unknown, {leaf->value, (uint32_t)leaf->number}};
        PUSH(parser->scratch, parser->label_uses, use);
        leaf->value = 0;
        leaf->number = 0;
    }
}

/* OptiX modules call functions that they never declare. */
static void settle_unknown_names(Parser *parser, Stmt *stmt) {
    const Operand *target = stmt->mnemonic->opcode == OP_CALL ? call_parts(stmt).target : NULL;
    EACH_OPERAND (leaf, stmt) {
        if (leaf->kind != OPERAND_UNKNOWN)
            continue;
        Token name = {.span = {leaf->value, leaf->value + leaf->unknown->length}};
        leaf->value = 0;
        if (leaf == target) {
            leaf->kind = OPERAND_SYMBOL;
            leaf->symbol = declare_function(parser, name)->symbol;
        } else if (stmt->mnemonic->understood && parser->module->version <= NEWEST_KNOWN_VERSION &&
                   !parser->module->unknown_directive.end) {
            fail_about(parser, name.span, "'%s' is not declared");
        } else if (!parser->function->unknown) {
            parser->function->unknown = stmt;
        }
    }
    parser->has_unknown_names = false;
}

static void check_transfer(Parser *parser, Stmt *stmt) {
    const Operand *operands = stmt->operands;
    switch (stmt->mnemonic->opcode) {
    case OP_BRA:
        if (stmt->count != 1)
            fail(parser, stmt->span.begin, "bra takes one label");
        queue_labels(parser, stmt);
        break;
    case OP_BRX:
        if (stmt->count != 2 || operands[1].kind != OPERAND_LABEL ||
            operands[1].label->kind != LABEL_BRANCH_TARGETS)
            fail(parser, stmt->span.begin, "brx.idx takes an index and a .branchtargets label");
        break;
    case OP_CALL:
        if (!call_parts(stmt).target)
            fail(parser, stmt->span.begin, "this call names no function");
        /* `(1)` was read as an expression. */
        for (uint32_t i = 0; i < stmt->count; i++)
            if (operands[i].kind >= OPERAND_INTEGER && operands[i].kind <= OPERAND_F64)
                stmt->operands[i].flags |= IN_PARENTHESES;
        parser->function->has_calls = true;
        break;
    default:
        break;
    }
}

static void note_function_addresses(Parser *parser, const Stmt *stmt) {
    parser->has_function_names = false;
    EACH_OPERAND (leaf, stmt)
        if (leaf->kind == OPERAND_SYMBOL && leaf->symbol->function &&
            !(is_opcode(stmt, OP_CALL) && leaf == call_parts(stmt).target))
            leaf->symbol->function->address_taken = true;
}

static bool fits_place(const Mnemonic *mnemonic, const Operand *leaf, bool is_first) {
    if (leaf->flags & (is_first ? IN_PARENTHESES : IN_PARENTHESES | AFTER_BAR))
        return false;
    if (mnemonic->type.kind == CLASS_PREDICATE && leaf->kind == OPERAND_REGISTER &&
        leaf->reg->type.kind != CLASS_PREDICATE)
        return false;
    return !is_first || mnemonic->effects.results != RESULTS_FIRST || leaf->kind == OPERAND_SINK ||
           (leaf->flags & IS_WRITTEN);
}

/* ptxas takes `reg+imm` of any width, and converts it by no documented rule. */
static bool is_converted_sum(const Stmt *stmt, uint32_t index) {
    const Operand *leaf = &stmt->operands[index];
    return leaf->kind == OPERAND_REGISTER && (leaf->number || (leaf->flags & PLUS_ZERO)) &&
           !(leaf->flags & IN_BRACKETS) &&
           leaf->reg->type.bits != operand_type(stmt->mnemonic, index).bits;
}

/* Passes rely on this much. It is for ptxas to say what is wrong with an instruction that fails. */
static bool has_known_shape(const Stmt *stmt) {
    uint32_t least = stmt->mnemonic->least_operands;
    bool is_first = true;
    for (uint32_t i = 0; least && i < stmt->count; i++) {
        is_first &= i == 0 || (stmt->operands[i].flags & CONTINUES);
        if (!fits_place(stmt->mnemonic, &stmt->operands[i], is_first) || is_converted_sum(stmt, i))
            return false;
    }
    return stmt->mnemonic->opcode != OP_UNKNOWN && stmt->count >= least;
}

void end_instruction(Parser *parser, uint32_t begin, uint32_t end, bool guarded) {
    Stmt *stmt = add_stmt(parser, STMT_INSTR, begin, end);
    stmt->mnemonic = parser->mnemonic;
    stmt->guarded = guarded;
    if (guarded)
        *new_leaf(parser) = parser->guard;
    take_leaves(parser, stmt);
    if (parser->has_unknown_names)
        settle_unknown_names(parser, stmt);
    check_transfer(parser, stmt);
    assign_roles(stmt);
    if (!has_known_shape(stmt) && !parser->function->unknown)
        parser->function->unknown = stmt;
    if (parser->has_function_names)
        note_function_addresses(parser, stmt);
}

void add_label(Parser *parser, Token name, uint32_t end) {
    Label *label = define_label(parser, name, LABEL_CODE);
    label->stmt = add_stmt(parser, STMT_LABEL, name.span.begin, end);
    label->stmt->label = label;
}

void add_table_entry(Parser *parser, Token name, const Token *count) {
    if (parser->table == LABEL_CALL_TARGETS) {
        Function *function = declare_function(parser, name);
        function->address_taken = true;
        *new_leaf(parser) = (Operand){.kind = OPERAND_SYMBOL, .symbol = function->symbol};
        return;
    }
    Name *prefix = intern_token(parser, name);
    if (!count) {
        defer_label(new_leaf(parser), prefix, name.span);
        return;
    }
    /* Each entry needs a label in the text, so more than this cannot be right. */
    uint64_t cost = count->number * (prefix->length + 2);
    parser->table_entries += cost;
    if (count->number > parser->module->text.end ||
        parser->table_entries > 4 * (uint64_t)parser->module->text.end)
        fail_about(parser, count->span, "the module has fewer labels than these %s");
    for (uint32_t i = 0; i < count->number; i++) {
        const char *text = arena_format(parser->scratch, "%s%u", prefix->text, i);
        defer_label(new_leaf(parser), name_intern(parser->module, text, strlen(text)), name.span);
    }
}

void add_table(Parser *parser, Token name, LabelKind kind, uint32_t end) {
    Label *label = define_label(parser, name, kind);
    Stmt *stmt = label->stmt = add_stmt(parser, STMT_TABLE, name.span.begin, end);
    stmt->label = label;
    take_leaves(parser, stmt);
    if (kind == LABEL_BRANCH_TARGETS)
        queue_labels(parser, stmt);
}

void add_location(Parser *parser, Span span, uint64_t file, uint64_t line, uint64_t column) {
    Stmt *stmt = add_stmt(parser, STMT_LOC, span.begin, span.end);
    stmt->location = arena_copy(parser->arena,
                                &(SourceLocation){(uint32_t)file, (uint32_t)line, (uint32_t)column},
                                sizeof(SourceLocation));
    parser->function->has_locations = true;
}
