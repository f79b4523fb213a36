#include "emit/statement.h"

static void put(const Emitter *emitter, const char *string) {
    text_add(emitter->text, string);
}

static void put_name(const Emitter *emitter, const Name *name) {
    text_append(emitter->text, name->text, name->length);
}

/* `before`, a number, then `after`. */
static void put_number(const Emitter *emitter, const char *before, uint64_t number,
                       const char *after) {
    put(emitter, before);
    text_add_unsigned(emitter->text, number);
    put(emitter, after);
}

void emit_source(const Emitter *emitter, Span span) {
    text_append(emitter->text, emitter->module->source + span.begin, span.end - span.begin);
}

static void emit_register(const Emitter *emitter, const Register *reg) {
    put_name(emitter, reg->symbol->name);
    if (reg->symbol->is_range)
        text_add_unsigned(emitter->text, reg->index);
}

void emit_value(const Emitter *emitter, ValueId value) {
    emit_register(emitter, emitter->ssa->values[value].reg);
    put_number(emitter, "#", value, "");
}

/* Everything but the offset; false for a literal, whose number is no offset. */
static bool put_base(const Emitter *emitter, const Operand *leaf) {
    switch (leaf->kind) {
    case OPERAND_REGISTER:
        if (emitter->ssa && leaf->value)
            emit_value(emitter, leaf->value);
        else
            emit_register(emitter, leaf->reg);
        return true;
    case OPERAND_SPECIAL:
        put(emitter, leaf->special->name);
        return true;
    case OPERAND_SYMBOL:
        put_name(emitter, leaf->symbol->name);
        return true;
    case OPERAND_LABEL:
        put_name(emitter, leaf->label->name);
        return true;
    case OPERAND_UNKNOWN:
        put_name(emitter, leaf->unknown);
        return true;
    case OPERAND_SINK:
        put(emitter, "_");
        return true;
    case OPERAND_INTEGER:
        text_add_signed(emitter->text, leaf->number);
        return false;
    case OPERAND_F32:
    case OPERAND_F64:
        put(emitter, leaf->kind == OPERAND_F32 ? "0f" : "0d");
        text_add_hex(emitter->text, (uint64_t)leaf->number, leaf->kind == OPERAND_F32 ? 8 : 16);
        return false;
    default:
        return false;
    }
}

static void put_offset(const Emitter *emitter, int64_t offset) {
    if (offset) {
        put(emitter, "+");
        text_add_signed(emitter->text, offset);
    }
}

static void put_leaf(const Emitter *emitter, const Operand *leaf) {
    put(emitter, leaf->flags & NEGATED ? "!" : leaf->flags & MINUS ? "-" : "");
    if (!put_base(emitter, leaf))
        return;
    if (leaf->selector)
        put_name(emitter, emitter->module->selectors.items[leaf->selector - 1]);
    put_offset(emitter, leaf->number);
    put(emitter, (leaf->flags & PLUS_ZERO) && !leaf->number ? "+0" : "");
}

static void put_operands(const Emitter *emitter, const Stmt *stmt) {
    /* Outermost first. */
    static const struct {
        unsigned flag;
        const char *open, *close;
    } groups[] = {{IN_PARENTHESES, "(", ")"},
                  {IN_BRACKETS, "[", "]"},
                  {IN_BRACES, "{", "}"},
                  {AS_INDEX, "[", "]"}};
    for (uint32_t i = 0; i < stmt->count; i++) {
        const Operand *leaf = &stmt->operands[i];
        unsigned open = leaf->flags & CONTINUES ? leaf[-1].flags : 0;
        unsigned stays = i + 1 < stmt->count && (leaf[1].flags & CONTINUES) ? leaf[1].flags : 0;
        if (!(leaf->flags & AS_INDEX))
            put(emitter, i == 0 ? " " : leaf->flags & AFTER_BAR ? "|" : ", ");
        for (size_t g = 0; g < COUNT_OF(groups); g++)
            if (leaf->flags & ~open & groups[g].flag)
                put(emitter, groups[g].open);
        put_leaf(emitter, leaf);
        for (size_t g = COUNT_OF(groups); g-- > 0;)
            if (leaf->flags & ~stays & groups[g].flag)
                put(emitter, groups[g].close);
        if (leaf->flags & UNIFIED)
            put(emitter, ".unified");
    }
}

static void put_init_value(const Emitter *emitter, const InitItem *item) {
    if (item->field) {
        put_name(emitter, item->field);
        put(emitter, " = ");
    }
    if (item->mask) {
        put(emitter, "0x");
        text_add_hex(emitter->text, item->mask, 16);
        put(emitter, "(");
    }
    if (item->generic) {
        put(emitter, "generic(");
        put_base(emitter, &item->value);
        put(emitter, ")");
        put_offset(emitter, item->value.number);
    } else {
        put_leaf(emitter, &item->value);
    }
    put(emitter, item->mask ? ")" : "");
}

static void put_declarator(const Emitter *emitter, const Symbol *symbol) {
    put_name(emitter, symbol->name);
    if (symbol->is_range)
        put_number(emitter, "<", symbol->range, ">");
    for (uint32_t i = 0; i < symbol->dimensions.count; i++) {
        if (symbol->dimensions.items[i])
            put_number(emitter, "[", symbol->dimensions.items[i], "]");
        else
            put(emitter, "[]");
    }
    for (uint32_t i = 0; i < symbol->init.count; i++) {
        const InitItem *item = &symbol->init.items[i];
        if (i == 0 || (item->kind != INIT_CLOSE && item[-1].kind != INIT_OPEN))
            put(emitter, i ? ", " : " = ");
        if (item->kind == INIT_VALUE)
            put_init_value(emitter, item);
        else
            put(emitter, item->kind == INIT_OPEN ? "{" : "}");
    }
}

static void put_word(const Emitter *emitter, const char *word) {
    put(emitter, ".");
    put(emitter, word);
    put(emitter, " ");
}

static void put_linkage(const Emitter *emitter, Linkage linkage) {
    static const char *const words[] = {[LINKAGE_VISIBLE] = "visible",
                                        [LINKAGE_EXTERN] = "extern",
                                        [LINKAGE_WEAK] = "weak",
                                        [LINKAGE_COMMON] = "common"};
    if (words[linkage])
        put_word(emitter, words[linkage]);
}

static void put_attributes(const Emitter *emitter, Span attributes) {
    emit_source(emitter, attributes);
    put(emitter, attributes.end > attributes.begin ? " " : "");
}

void emit_declaration(const Emitter *emitter, const Symbol *first) {
    put_linkage(emitter, first->linkage);
    put_word(emitter, space_name(first->space));
    put_attributes(emitter, first->attributes);
    if (first->align_declared)
        put_number(emitter, ".align ", first->align, " ");
    if (first->vector > 1)
        put_number(emitter, ".v", first->vector, " ");
    put_word(emitter, first->type_text);
    if (first->is_pointer)
        put_word(emitter, "ptr");
    if (first->pointee != SPACE_GENERIC)
        put_word(emitter, space_name(first->pointee));
    if (first->pointee_align)
        put_number(emitter, ".align ", first->pointee_align, " ");
    for (const Symbol *symbol = first; symbol; symbol = symbol->next) {
        put_declarator(emitter, symbol);
        put(emitter, symbol->next ? ", " : "");
    }
}

static void put_parameters(const Emitter *emitter, SymbolList parameters) {
    put(emitter, "(");
    for (uint32_t i = 0; i < parameters.count; i++) {
        put(emitter, i ? ", " : "");
        emit_declaration(emitter, parameters.items[i]);
    }
    put(emitter, ")");
}

static void put_signature(const Emitter *emitter, const Function *function) {
    put_linkage(emitter, function->symbol->linkage);
    put_word(emitter, function->is_kernel ? "entry" : "func");
    put_attributes(emitter, function->attributes);
    if (function->results.count) {
        put_parameters(emitter, function->results);
        put(emitter, " ");
    }
    put_name(emitter, function->symbol->name);
    /* Before PTX 1.4 a kernel has no list, and declares its parameters in its body. */
    if (function->inputs.count || emitter->module->version >= 104)
        put_parameters(emitter, function->inputs);
}

void emit_header(const Emitter *emitter, const Function *function) {
    put_signature(emitter, function);
    emit_source(emitter, function->directives);
}

static void put_prototype(const Emitter *emitter, const Function *function) {
    put_signature(emitter, function);
    for (uint32_t i = 0; i < function->convention.count; i++) {
        put(emitter, " ");
        emit_source(emitter, function->convention.items[i]);
    }
    put(emitter, ";");
}

static void put_instruction(const Emitter *emitter, const Stmt *stmt) {
    if (stmt->guarded) {
        put(emitter, "@");
        put_leaf(emitter, guard_of(stmt));
        put(emitter, " ");
    }
    text_append(emitter->text, stmt->mnemonic->text, stmt->mnemonic->length);
    put_operands(emitter, stmt);
    put(emitter, ";");
}

static void put_table(const Emitter *emitter, const Stmt *stmt) {
    put_name(emitter, stmt->label->name);
    put(emitter, stmt->label->kind == LABEL_BRANCH_TARGETS ? ": .branchtargets" : ": .calltargets");
    put_operands(emitter, stmt);
    put(emitter, ";");
}

void emit_statement(const Emitter *emitter, const Stmt *stmt) {
    if (stmt->kind == STMT_INSTR) {
        put_instruction(emitter, stmt);
    } else if (stmt->kind == STMT_LABEL) {
        put_name(emitter, stmt->label->name);
        put(emitter, ":");
    } else if (stmt->kind == STMT_TABLE && stmt->label->kind != LABEL_PROTOTYPE) {
        put_table(emitter, stmt);
    } else if (stmt->kind == STMT_DECLARATION) {
        emit_declaration(emitter, stmt->symbol);
        put(emitter, ";");
    } else if (stmt->kind == STMT_LOC && stmt->edited) {
        put_number(emitter, ".loc ", stmt->location->file, " ");
        put_number(emitter, "", stmt->location->line, " ");
        put_number(emitter, "", stmt->location->column, "");
    } else if (stmt->kind == STMT_PROTOTYPE) {
        put_prototype(emitter, stmt->function);
    } else {
        emit_source(emitter, stmt->span);
    }
}
