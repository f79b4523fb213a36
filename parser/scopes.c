#include "parser/scopes.h"
#include "parser/errors.h"

#include <string.h>

enum { MEMBERS_IN_PAGE = 32 };

/* `%r012` is the prefix `%r` and the index 12. */
typedef struct Numbered {
    size_t prefix_length;
    uint64_t index; /* past every range if there are no digits, or too many */
} Numbered;

static Numbered split_number(const char *text, size_t length) {
    size_t prefix = length;
    while (text[prefix - 1] >= '0' && text[prefix - 1] <= '9')
        prefix--;
    uint64_t index = prefix == length ? UINT64_MAX : 0;
    for (size_t i = prefix; i < length && index <= MAX_RANGE; i++)
        index = 10 * index + (uint64_t)(text[i] - '0');
    return (Numbered){prefix, index};
}

static Symbol *range_holding(const Name *prefix, uint64_t index) {
    Symbol *range = prefix ? prefix->range : NULL;
    while (range && index >= range->range)
        range = range->hidden;
    return range;
}

void forget_members(Parser *parser) {
    arena_release(&parser->member_arena);
    parser->member_pages = (Table){0};
    for (size_t i = 0; i < SHORT_PREFIXES; i++)
        parser->short_prefixes[i].page = NULL;
}

/* Neighbouring registers share a page, which keeps the table small and in the cache. */
static uint64_t page_key(const Symbol *range, uint32_t index) {
    return (uint64_t)range->id << 32 | index / MEMBERS_IN_PAGE;
}

static Register **member_page(Parser *parser, uint64_t key) {
    Register **page = table_find(&parser->member_pages, key);
    if (!page) {
        page = NEW_ARRAY(&parser->member_arena, Register *, MEMBERS_IN_PAGE);
        table_add(&parser->member_arena, &parser->member_pages, key, page);
    }
    return page;
}

static inline Register *member_in(Parser *parser, Register **page, Symbol *range, uint32_t index) {
    Register **slot = &page[index % MEMBERS_IN_PAGE];
    if (!*slot)
        *slot = register_create(parser->function, range, index);
    return *slot;
}

static Register *range_register(Parser *parser, Symbol *range, uint32_t index) {
    return member_in(parser, member_page(parser, page_key(range, index)), range, index);
}

/* `.global .u32 x<4>` is four variables. Each is made when first named, and has no declarator. */
static Symbol *range_variable(Parser *parser, Symbol *range, uint32_t index) {
    Symbol **slot = &range->members;
    /* A binary tree on the index's bits, through `next` and `hidden`, which members do not use. */
    for (uint32_t path = index; *slot && (*slot)->range != index; path >>= 1)
        slot = path & 1 ? &(*slot)->next : &(*slot)->hidden;
    if (*slot)
        return *slot;
    Arena *arena = range->role == ROLE_MODULE ? &parser->module->arena : parser->arena;
    const char *text = arena_format(arena, "%s%u", range->name->text, index);
    Symbol *symbol = arena_copy(arena, range, sizeof *range);
    symbol->name = name_intern(parser->module, text, strlen(text));
    symbol->is_range = false;
    symbol->range = index;
    symbol->shadowed = true; /* so that no pass names it anywhere new */
    symbol->next = symbol->hidden = symbol->members = NULL;
    symbol->declaration = NULL;
    register_symbol(parser, symbol);
    return *slot = symbol;
}

static void refer_to(Parser *parser, Symbol *symbol, uint32_t index, Operand *operand) {
    if (symbol->space != SPACE_REG || !parser->function || symbol->role == ROLE_MODULE) {
        operand->kind = OPERAND_SYMBOL;
        operand->symbol = symbol->is_range ? range_variable(parser, symbol, index) : symbol;
        parser->has_function_names |= symbol->space == SPACE_CODE;
        return;
    }
    if (!symbol->is_range && !symbol->reg)
        symbol->reg = register_create(parser->function, symbol, 0);
    operand->kind = OPERAND_REGISTER;
    operand->reg = symbol->is_range ? range_register(parser, symbol, index) : symbol->reg;
}

/* Module symbols are outermost; within a function, ids rise in the order of declaration. */
static bool declared_later(const Symbol *a, const Symbol *b) {
    if ((a->role == ROLE_MODULE) != (b->role == ROLE_MODULE))
        return b->role == ROLE_MODULE;
    return a->id > b->id;
}

bool resolve_name(Parser *parser, const char *text, size_t length, Operand *operand) {
    Numbered numbered = split_number(text, length);
    const Name *prefix = name_find(parser->module, text, numbered.prefix_length);
    if (!prefix)
        return false;
    Symbol *symbol = range_holding(prefix, numbered.index);
    const Name *exact = numbered.prefix_length == length ? prefix : NULL;
    if (!exact && prefix->has_numbered)
        exact = name_find(parser->module, text, length);
    if (exact && exact->symbol && (!symbol || declared_later(exact->symbol, symbol)))
        symbol = exact->symbol;
    if (symbol)
        refer_to(parser, symbol, (uint32_t)numbered.index, operand);
    return symbol != NULL;
}

bool add_numbered_register(Parser *parser, const char *prefix, size_t length, uint32_t index) {
    uint32_t first = (unsigned char)prefix[1];
    uint32_t last = (unsigned char)prefix[length - 1];
    uint32_t letters = (uint32_t)length << 16 | first << 8 | last;
    ShortPrefix *cached = &parser->short_prefixes[(3 * first + last) % SHORT_PREFIXES];
    if (cached->letters != letters || !cached->name)
        *cached = (ShortPrefix){letters, name_find(parser->module, prefix, length)};
    const Name *name = cached->name;
    Symbol *range = name && !name->has_numbered ? name->range : NULL;
    if (!range || index >= range->range || range->space != SPACE_REG ||
        range->role == ROLE_MODULE || parser->mnemonic->opcode == OP_BRA ||
        parser->mnemonic->opcode == OP_BRX)
        return false;
    if (!cached->page || cached->page_key != page_key(range, index)) {
        cached->page_key = page_key(range, index);
        cached->page = member_page(parser, cached->page_key);
    }
    Register *reg = member_in(parser, cached->page, range, index);
    *new_leaf(parser) = (Operand){.kind = OPERAND_REGISTER, .reg = reg};
    return true;
}

void register_symbol(Parser *parser, Symbol *symbol) {
    if (symbol->role == ROLE_MODULE) {
        symbol->id = parser->module->symbols.count;
        PUSH(&parser->module->arena, parser->module->symbols, symbol);
    } else {
        symbol->id = parser->function->symbols.count;
        PUSH(parser->arena, parser->function->symbols, symbol);
    }
}

static void hide(Parser *parser, Symbol *outer, const Symbol *inner, Span at) {
    if (!outer)
        return;
    if (outer->scope == inner->scope &&
        (outer->role == ROLE_MODULE) == (inner->role == ROLE_MODULE))
        fail_about(parser, at, "'%s' is already declared in this scope");
    if (outer->role != ROLE_MODULE)
        outer->shadowed = true;
    else if (parser->function)
        parser->function->hides_module_names = true;
}

void bind_symbol(Parser *parser, Symbol *symbol, Span at) {
    Name *name = symbol->name;
    Symbol **meaning = symbol->is_range ? &name->range : &name->symbol;
    symbol->scope = parser->scope;
    hide(parser, *meaning, symbol, at);
    if (!symbol->is_range) {
        Numbered numbered = split_number(name->text, name->length);
        if (numbered.prefix_length < name->length) {
            Name *prefix = name_intern(parser->module, name->text, numbered.prefix_length);
            prefix->has_numbered = true;
            prefix->has_numbered_in_module |= symbol->role == ROLE_MODULE;
            symbol->prefix = prefix;
            hide(parser, range_holding(prefix, numbered.index), symbol, at);
        }
    }
    if (symbol->is_range && parser->function) {
        name->range_owner = parser->function;
        parser->function->hides_module_names |= name->has_numbered_in_module;
    }
    symbol->hidden = *meaning;
    *meaning = symbol;
    if (symbol->role != ROLE_MODULE)
        PUSH(parser->scratch, parser->bound, symbol);
}

Label *define_label(Parser *parser, Token name, LabelKind kind) {
    Function *function = parser->function;
    Name *interned = intern_token(parser, name);
    if (interned->label && interned->label->scope == parser->scope)
        fail_about(parser, name.span, "the label '%s' is already defined in this scope");
    Label *label = NEW(parser->arena, Label);
    *label = (Label){.name = interned,
                     .kind = kind,
                     .id = function->labels.count,
                     .scope = parser->scope,
                     .hidden = interned->label};
    interned->label = label;
    PUSH(parser->arena, function->labels, label);
    PUSH(parser->scratch, parser->labels, label);
    return label;
}

void open_scope(Parser *parser) {
    Function *function = parser->function;
    if (parser->scopes.count > MAX_SCOPE_DEPTH)
        fail(parser, parser->token.span.begin, "braces are nested deeper than the limit of 1000");
    PUSH(parser->arena, function->scopes, parser->scope);
    parser->scope = function->scopes.count - 1;
    OpenScope scope = {parser->scope, parser->bound.count, parser->labels.count,
                       parser->label_uses.count};
    PUSH(parser->scratch, parser->scopes, scope);
}

/* Uses that this scope's labels do not answer pass to the scope around it. */
static void resolve_labels(Parser *parser, OpenScope scope) {
    uint32_t kept = scope.label_uses;
    for (uint32_t i = kept; i < parser->label_uses.count; i++) {
        LabelUse use = parser->label_uses.items[i];
        Label *label = use.name->label;
        if (label && label->scope == scope.id) {
            if (label->kind != LABEL_CODE)
                fail_about(parser, use.at, "'%s' names a table, not a place to branch to");
            use.operand->label = label;
        } else if (scope.id == 0) {
            fail_about(parser, use.at, "the label '%s' does not exist, or is not visible here");
        } else {
            parser->label_uses.items[kept++] = use;
        }
    }
    parser->label_uses.count = kept;
}

/* Marks the labels and symbols whose name, written elsewhere in the function, could mean something
 * else. */
static void mark_ambiguous_names(Function *function) {
    for (uint32_t i = 0; i < function->labels.count; i++) {
        Label *label = function->labels.items[i];
        if (label->name->label)
            label->ambiguous = label->name->label->ambiguous = true;
        label->name->label = label;
        function->hides_module_names |= label->name->symbol != NULL;
        function->hides_specials |= hides_special(label->name);
    }
    for (uint32_t i = 0; i < function->symbols.count; i++) {
        Symbol *symbol = function->symbols.items[i];
        function->hides_specials |= !symbol->is_range && hides_special(symbol->name);
        if (symbol->prefix && symbol->prefix->range_owner == function)
            symbol->shadowed = true; /* perhaps: an inner `x<4>` hides an outer `x1` */
        if (symbol->name->label)
            symbol->shadowed = symbol->name->label->ambiguous = true;
    }
    for (uint32_t i = 0; i < function->labels.count; i++)
        function->labels.items[i]->name->label = NULL;
}

void close_scope(Parser *parser) {
    OpenScope scope = POP(parser->scopes);
    resolve_labels(parser, scope);
    while (parser->labels.count > scope.labels) {
        Label *label = POP(parser->labels);
        label->name->label = label->hidden;
    }
    while (parser->bound.count > scope.bound) {
        Symbol *symbol = POP(parser->bound);
        *(symbol->is_range ? &symbol->name->range : &symbol->name->symbol) = symbol->hidden;
    }
    parser->scope = parser->function->scopes.items[scope.id];
    if (scope.id == 0)
        mark_ambiguous_names(parser->function);
}
