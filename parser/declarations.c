#include "parser/declarations.h"
#include "parser/errors.h"
#include "parser/scopes.h"

#include <string.h>

void begin_declaration(Parser *parser, Space space) {
    Role role = parser->function ? ROLE_BODY : ROLE_MODULE;
    if (parser->parameters)
        role = parser->parameters == &parser->header.inputs ? ROLE_INPUT : ROLE_RESULT;
    parser->pattern = (Symbol){.space = space, .role = role, .vector = 1};
    parser->first_declared = parser->declared = NULL;
    parser->redeclares = false;
}

/* After .ptr, an alignment describes the pointee. */
void add_alignment(Parser *parser, Token align) {
    if (align.number == 0 || align.number > MAX_ALIGN || (align.number & (align.number - 1)))
        fail_about(parser, align.span, "an alignment is a power of two up to 2^30, not %s");
    if (parser->pattern.is_pointer) {
        parser->pattern.pointee_align = (uint32_t)align.number;
    } else {
        parser->pattern.align = (uint32_t)align.number;
        parser->pattern.align_declared = true;
    }
}

void set_pointee(Parser *parser, Token space) {
    if (!parser->pattern.is_pointer)
        fail_about(parser, space.span, "a second state space, '%s'");
    parser->pattern.pointee = (Space)space.number;
}

void add_qualifier(Parser *parser, Token word) {
    Symbol *pattern = &parser->pattern;
    word.span.begin++;
    const Name *name = intern_token(parser, word);
    if (strcmp(name->text, "v2") == 0 || strcmp(name->text, "v4") == 0 ||
        strcmp(name->text, "v8") == 0) {
        pattern->vector = (uint8_t)(name->text[1] - '0');
        return;
    }
    if (pattern->type_text)
        fail_about(parser, word.span, "unexpected '.%s' after the type");
    pattern->type_text = name->text;
    pattern->type = type_named(name->text, name->length);
    if (pattern->type.kind == CLASS_NONE && parser->module->version <= NEWEST_KNOWN_VERSION)
        fail_about(parser, word.span, "'.%s' is no type");
}

/* A header's parameters go with its body, but a prototype inside a body outlives that. */
static Arena *symbol_arena(Parser *parser) {
    if (!parser->parameters)
        return parser->arena;
    return parser->function ? &parser->module->arena : &parser->module->bodies;
}

void begin_declarator(Parser *parser, Token name) {
    if (!parser->pattern.type_text)
        fail_about(parser, name.span, "'%s' has no type");
    Symbol *symbol = arena_copy(symbol_arena(parser), &parser->pattern, sizeof *symbol);
    symbol->name = intern_token(parser, name);
    *(parser->declared ? &parser->declared->next : &parser->first_declared) = symbol;
    parser->declared = symbol;
    parser->init_count = 0;
}

void set_range(Parser *parser, Token count) {
    if (count.number > MAX_RANGE)
        fail_about(parser, count.span, "%s names in one range; the limit is 100000000");
    parser->declared->is_range = true;
    parser->declared->range = (uint32_t)count.number;
}

void add_dimension(Parser *parser, uint64_t size) {
    PUSH(symbol_arena(parser), parser->declared->dimensions, size);
}

static uint32_t element_size(const Symbol *symbol) {
    return (symbol->type.bits + 7U) / 8 * symbol->vector;
}

static void compute_size(Parser *parser, Symbol *symbol, Span at) {
    symbol->size = element_size(symbol);
    for (uint32_t i = 0; i < symbol->dimensions.count; i++) {
        uint64_t count = symbol->dimensions.items[i];
        if (__builtin_mul_overflow(symbol->size, count ? count : parser->init_count,
                                   &symbol->size) ||
            symbol->size > MAX_VARIABLE_SIZE)
            fail_about(parser, at, "'%s' is larger than the limit of 2^48 bytes");
    }
}

/* An .extern declaration and its definition are one variable. */
static Symbol *earlier_declaration(const Symbol *symbol) {
    Symbol *earlier = symbol->is_range ? symbol->name->range : symbol->name->symbol;
    bool same = earlier && earlier != symbol && symbol->role == ROLE_MODULE &&
                earlier->space == symbol->space;
    return same && (earlier->linkage != LINKAGE_PRIVATE || symbol->linkage != LINKAGE_PRIVATE)
               ? earlier
               : NULL;
}

void end_declarator(Parser *parser, Token name) {
    Symbol *symbol = parser->declared;
    compute_size(parser, symbol, name.span);
    if (!symbol->align_declared)
        symbol->align = element_size(symbol) ? element_size(symbol) : 1;
    if (parser->parameters) {
        symbol->position = parser->parameters->count;
        PUSH(symbol_arena(parser), *parser->parameters, symbol);
    } else if (!earlier_declaration(symbol)) {
        register_symbol(parser, symbol);
        bind_symbol(parser, symbol, name.span);
    }
}

void add_initializer(Parser *parser, InitItem item) {
    parser->init_depth -= item.kind == INIT_CLOSE;
    parser->init_count += parser->init_depth == 1 && item.kind != INIT_CLOSE;
    parser->init_depth += item.kind == INIT_OPEN;
    parser->declared->has_initializer = true;
    if (parser->keep_initializers)
        PUSH(parser->arena, parser->declared->init, item);
}

void add_literal_initializer(Parser *parser, ParsedConstant value) {
    add_initializer(parser, (InitItem){.value = constant_operand(value)});
}

InitItem *address_initializer(Parser *parser, const Token *generic, Token name, int64_t offset) {
    if (generic && !token_is(parser, *generic, "generic"))
        fail_about(parser, generic->span, "expected 'generic', not '%s'");
    InitItem *item = &parser->address;
    *item = (InitItem){.generic = generic != NULL, .value = {.number = offset}};
    if (!resolve_name(parser, token_text(parser, name.span), name.span.end - name.span.begin,
                      &item->value)) {
        /* Old jump tables list labels, which must then stay where they are. */
        if (!parser->function)
            fail_about(parser, name.span, "'%s' is not declared");
        item->value.kind = OPERAND_UNKNOWN;
        item->value.unknown = intern_token(parser, name);
        parser->function->annotations |= ANNOTATION_SKIP;
    } else if (item->value.kind == OPERAND_SYMBOL && item->value.symbol->function) {
        item->value.symbol->function->address_taken = true;
    }
    return item;
}

void end_initializer(Parser *parser, Token name) {
    Symbol *symbol = parser->declared;
    if (symbol->has_initializer)
        compute_size(parser, symbol, name.span);
    Symbol *earlier = earlier_declaration(symbol);
    if (!earlier)
        return;
    parser->redeclares = true;
    if (earlier->declaration)
        earlier->declaration->kind = STMT_DIRECTIVE;
    if (symbol->linkage != LINKAGE_EXTERN) {
        Symbol identity = *earlier;
        *earlier = *symbol;
        earlier->id = identity.id;
        earlier->next = identity.next;
        earlier->members = identity.members;
    }
}

/* One Symbol cannot print two declarations, so those that repeat a name keep their text. */
void end_declaration(Parser *parser, uint32_t begin, uint32_t end) {
    Stmt *stmt =
        add_stmt(parser, parser->redeclares ? STMT_DIRECTIVE : STMT_DECLARATION, begin, end);
    stmt->symbol = parser->first_declared;
    for (Symbol *symbol = stmt->symbol; symbol; symbol = symbol->next)
        symbol->declaration = stmt;
}
