#include "parser/functions.h"
#include "parser/errors.h"
#include "parser/scopes.h"

#include <string.h>

void begin_header(Parser *parser, const Token *linkage, Token keyword) {
    if (!parser->function)
        parser->earlier_bodies = parser->module->bodies;
    parser->header =
        (FunctionHeader){.begin = linkage ? linkage->span.begin : keyword.span.begin,
                         .linkage = linkage ? (Linkage)linkage->number : LINKAGE_PRIVATE,
                         .is_kernel = keyword.number};
}

void set_header_name(Parser *parser, Token name) {
    Span *directives = &parser->header.directives;
    parser->header.name = name;
    if (directives->end < name.span.end)
        directives->end = name.span.end;
    directives->begin = directives->end;
}

static void take_numbers(const Parser *parser, uint32_t *fields, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        uint64_t number = i < parser->numbers.count ? parser->numbers.items[i] : 1;
        fields[i] = number < UINT16_MAX ? (uint32_t)number : UINT16_MAX;
    }
}

void add_function_directive(Parser *parser, Token word) {
    FunctionHeader *header = &parser->header;
    if (token_is(parser, word, ".maxntid"))
        take_numbers(parser, header->max_threads, 3);
    else if (token_is(parser, word, ".reqntid"))
        take_numbers(parser, header->required_threads, 3);
    else if (token_is(parser, word, ".minnctapersm"))
        take_numbers(parser, &header->min_blocks, 1);
    else if (token_is(parser, word, ".maxnreg"))
        take_numbers(parser, &header->max_registers, 1);
    else if (token_is(parser, word, ".noreturn") || token_is(parser, word, ".abi_preserve") ||
             token_is(parser, word, ".abi_preserve_control"))
        PUSH(&parser->module->arena, header->convention,
             (Span){word.span.begin, parser->previous_end});
    header->directives.end = parser->previous_end;
    parser->numbers.count = 0;
}

/* Functions belong to the module wherever they are declared. */
Function *declare_function(Parser *parser, Token name) {
    Name *interned = intern_token(parser, name);
    if (interned->symbol && interned->symbol->function)
        return interned->symbol->function;
    if (interned->symbol)
        fail_about(parser, name.span, "'%s' is already declared, as a variable");
    Function *function = function_create(parser->module, interned);
    function->symbol->linkage = LINKAGE_EXTERN;
    uint32_t scope = parser->scope;
    parser->scope = 0;
    bind_symbol(parser, function->symbol, name.span);
    parser->scope = scope;
    return function;
}

static void take_signature(Function *function, const FunctionHeader *header) {
    /* ptxas lets the definition leave out the prototype's .weak or .visible. */
    Linkage earlier = function->symbol->linkage;
    if (earlier != LINKAGE_WEAK &&
        !(earlier == LINKAGE_VISIBLE && header->linkage == LINKAGE_PRIVATE))
        function->symbol->linkage = header->linkage;
    function->is_kernel = header->is_kernel;
    function->inputs = header->inputs;
    function->results = header->results;
}

void end_prototype(Parser *parser, uint32_t end) {
    Function *function = declare_function(parser, parser->header.name);
    if (!function->is_defined)
        take_signature(function, &parser->header);
    Stmt *prototype = add_stmt(parser, STMT_DIRECTIVE, parser->header.begin, end);
    prototype->function = function;
    if (!function->symbol->declaration && !parser->function)
        function->symbol->declaration = prototype;
}

static void bind_parameters(Parser *parser, SymbolList parameters) {
    for (uint32_t i = 0; i < parameters.count; i++) {
        Symbol *symbol = parameters.items[i];
        uint32_t at = parser->header.name.span.begin;
        const Symbol *outer = symbol->name->symbol;
        if (outer && outer->role != ROLE_MODULE)
            fail(parser, at, "two parameters of this function have one name");
        register_symbol(parser, symbol);
        bind_symbol(parser, symbol, parser->header.name.span);
        /* The caller sees these, so they need a Register even if the body never names them. */
        if (symbol->space == SPACE_REG && !symbol->is_range)
            symbol->reg = register_create(parser->function, symbol, 0);
    }
}

void begin_body(Parser *parser, Token brace) {
    const FunctionHeader *header = &parser->header;
    Function *function = declare_function(parser, header->name);
    if (function->is_defined)
        fail_about(parser, header->name.span, "the function '%s' is already defined");
    take_signature(function, header);
    function->is_defined = true;
    function->span.begin = header->begin;
    function->attributes = header->attributes;
    function->directives = header->directives;
    function->convention = header->convention;
    memcpy(function->max_threads, header->max_threads, sizeof header->max_threads);
    memcpy(function->required_threads, header->required_threads, sizeof header->required_threads);
    function->min_blocks = header->min_blocks;
    function->max_registers = header->max_registers;

    parser->function = function;
    parser->arena = function->arena;
    parser->lexer.annotations = 0;
    open_scope(parser);
    bind_parameters(parser, function->results);
    bind_parameters(parser, function->inputs);
    add_stmt(parser, STMT_OPEN, brace.span.begin, brace.span.end);
}

void end_body(Parser *parser, Token brace) {
    Function *function = parser->function;
    add_stmt(parser, STMT_CLOSE, brace.span.begin, brace.span.end);
    close_scope(parser);
    forget_members(parser);
    function->span.end = brace.span.end;
    function->annotations |= parser->lexer.annotations;
    parser->function = NULL;
    parser->arena = &parser->module->arena;
    function->definition =
        add_stmt(parser, STMT_FUNCTION, function->span.begin, function->span.end);
    function->definition->function = function;
    if (!function->symbol->declaration)
        function->symbol->declaration = function->definition;
    if (parser->on_function && parser->on_function(parser->module, function, parser->context)) {
        function_forget_body(function);
        arena_rewind(&parser->module->bodies, parser->earlier_bodies);
    }
}

void add_alias(Parser *parser, Token alias, Token target) {
    Function *aliased = declare_function(parser, target);
    declare_function(parser, alias)->alias_of = aliased;
    aliased->address_taken = true;
}
