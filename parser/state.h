/* The parser's state, which the grammar's actions share as they build the IR. */
#ifndef PARSER_STATE_H
#define PARSER_STATE_H

#include "ir/limits.h"
#include "ir/names.h"
#include "lexer/lexer.h"

/* A use of a label, which the rest of its scope may still define. */
typedef struct LabelUse {
    Operand *operand;
    Name *name;
    Span at;
} LabelUse;

typedef struct OpenScope {
    uint32_t id;
    uint32_t bound, labels, label_uses; /* the lengths of those lists when it opened */
} OpenScope;

enum { SHORT_PREFIXES = 64 };

/* A cache for a prefix such as `%rd`: its name, and the page of registers that it last led to. */
typedef struct ShortPrefix {
    uint32_t letters;
    const Name *name;
    uint64_t page_key;
    Register **page; /* NULL once its function is done */
} ShortPrefix;

/* A function's or prototype's header, while it is being read. */
typedef struct FunctionHeader {
    uint32_t begin;
    Span attributes;
    Linkage linkage;
    bool is_kernel;
    Token name;
    SymbolList results, inputs;
    Span directives;
    SpanList convention;
    uint32_t max_threads[3], required_threads[3], min_blocks, max_registers;
} FunctionHeader;

typedef struct Parser {
    Lexer lexer;
    Module *module;
    Arena *scratch; /* lives as long as the parse */
    bool keep_initializers;
    bool (*on_function)(Module *module, Function *function, void *context);
    void *context;
    jmp_buf failure;
    const char *error; /* why it jumped there */
    uint32_t error_offset;
    Token token; /* the latest */
    uint32_t previous_end;

    Function *function;   /* whose body is open */
    Arena *arena;         /* the function's, or else the module's */
    Arena earlier_bodies; /* Module.bodies as it was before this function */
    FunctionHeader header;
    SymbolList *parameters; /* where declarations go while a parameter list is open */
    LIST(OpenScope) scopes;
    uint32_t scope;
    SymbolList bound;
    LIST(Label *) labels;
    LIST(LabelUse) label_uses;
    Arena member_arena; /* lives as long as the body is open */
    Table member_pages; /* finds the Register for a name of a range, whatever the range's size */
    ShortPrefix short_prefixes[SHORT_PREFIXES];
    uint64_t table_entries; /* made from ranges so far */

    /* The statement being read. */
    const Mnemonic *mnemonic;
    bool has_unknown_names, has_function_names;
    LIST(Operand) leaves;
    Operand guard;
    LabelKind table;
    InitItem address;
    LIST(uint64_t) numbers;
    Symbol pattern; /* what the declarators share */
    Symbol *first_declared, *declared;
    uint32_t init_depth;
    uint64_t init_count; /* of the outermost list */
    bool redeclares;
} Parser;

static inline const char *token_text(const Parser *parser, Span span) {
    return parser->module->source + span.begin;
}

static inline Operand *new_leaf(Parser *parser) {
    PUSH(parser->scratch, parser->leaves, (Operand){0});
    return &parser->leaves.items[parser->leaves.count - 1];
}

bool token_is(const Parser *parser, Token token, const char *text);
Name *intern_token(Parser *parser, Token token);
Stmt *add_stmt(Parser *parser, StmtKind kind, uint32_t begin, uint32_t end);

#endif
