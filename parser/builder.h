/* The parser's state, and what the grammar's actions call to build the IR. */
#ifndef PARSER_BUILDER_H
#define PARSER_BUILDER_H

#include "lexer/lexer.h"
#include "parser/parser.h"

/* docs/limits.md states these. */
enum {
    MAX_SCOPE_DEPTH = 1000,
    MAX_PARSER_DEPTH = 10000,
    MAX_SELECTORS = 4095,
    MAX_RANGE = 100000000,
    MAX_ALIGN = 1 << 30,
};
#define MAX_INPUT_SIZE ((size_t)INT32_MAX)
#define MAX_VARIABLE_SIZE ((uint64_t)1 << 48)

typedef struct Constant {
    uint64_t bits;
    OperandKind kind; /* OPERAND_INTEGER, OPERAND_F32 or OPERAND_F64 */
    bool is_unsigned;
} Constant;

/* A use of a label, which the rest of its scope may still define. */
typedef struct LabelUse {
    Operand *operand;
    Name *name;
    Span at;
} LabelUse;

typedef struct Scope {
    uint32_t id;
    uint32_t bound, labels, label_uses; /* the lengths of those lists when it opened */
} Scope;

/* Finds the Register for one name of a range, without a table of the range's size. */
typedef struct Members {
    Arena arena;
    Register **slots; /* open addressing */
    uint32_t count, capacity;
} Members;

enum { SHORT_PREFIXES = 64 };

/* A function's or prototype's header, while it is being read. */
typedef struct Header {
    uint32_t begin;
    Span attributes;
    Linkage linkage;
    bool is_kernel;
    Token name;
    SymbolList results, inputs;
    Span directives;
    SpanList convention;
    uint32_t max_threads[3], required_threads[3], min_blocks, max_registers;
} Header;

typedef struct Parser {
    Lexer lexer;
    Module *module;
    Arena *scratch; /* lives as long as the parse */
    const ParseOptions *options;
    ParseError *error;
    jmp_buf failure;
    Token token; /* the latest */
    uint32_t previous_end;

    Function *function;   /* whose body is open */
    Arena *arena;         /* the function's, or else the module's */
    Arena earlier_bodies; /* Module.bodies as it was before this function */
    Header header;
    SymbolList *parameters; /* where declarations go while a parameter list is open */
    LIST(Scope) scopes;
    uint32_t scope;
    SymbolList bound;
    LIST(Label *) labels;
    LIST(LabelUse) label_uses;
    Members members;
    const Name *short_prefixes[SHORT_PREFIXES]; /* such as `%rd`; a cache of the module's names */
    uint64_t table_entries;                     /* made from ranges so far */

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

static inline Operand constant_operand(Constant constant) {
    return (Operand){.kind = constant.kind, .number = (int64_t)constant.bits};
}

static inline Operand *new_leaf(Parser *parser) {
    PUSH(parser->scratch, parser->leaves, (Operand){0});
    return &parser->leaves.items[parser->leaves.count - 1];
}

/* parser.c */
_Noreturn void fail(Parser *parser, uint32_t offset, const char *text);
/* `format` has one %s, for the text at `span`. */
_Noreturn void fail_about(Parser *parser, Span span, const char *format);
_Noreturn void fail_syntax(Parser *parser, const char *const *expected, int count);
bool token_is(const Parser *parser, Token token, const char *text);
Name *intern_token(Parser *parser, Token token);
Stmt *add_stmt(Parser *parser, StmtKind kind, uint32_t begin, uint32_t end);
void set_version(Parser *parser, Token number);
void add_target(Parser *parser, Token name);
void set_address_size(Parser *parser, Token bits);
void add_file(Parser *parser, Token number, Token path);
void add_unknown_directive(Parser *parser, uint32_t begin, Token word);

/* grammar.y */
int ptx_parse(Parser *parser);

/* shortcut.re */
void read_simple_statements(Parser *parser);
void read_simple_initializers(Parser *parser);

/* foreign.c: why the bytes are no PTX at all, or NULL. */
const char *explain_binary(const char *bytes, size_t size);
const char *explain_text(const char *text);

/* constants.c; an operator is its token kind */
Constant constant_unary(Parser *parser, int op, Constant a);
Constant constant_binary(Parser *parser, int op, Constant a, Constant b);
Constant constant_cast(Parser *parser, Token type, Constant a);
int64_t constant_integer(Parser *parser, Constant a);

/* scopes.c */
void forget_members(Parser *parser);
void open_scope(Parser *parser);
void close_scope(Parser *parser);
void register_symbol(Parser *parser, Symbol *symbol);
void bind_symbol(Parser *parser, Symbol *symbol, Span at);
Label *define_label(Parser *parser, Token name, LabelKind kind);
/* Fills in the kind and the register or symbol, if the name is declared. */
bool resolve_name(Parser *parser, const char *text, size_t length, Operand *operand);
/* Adds the leaf for `%r` or `%rd` and an index, if that is plainly a register of a range. */
bool add_numbered_register(Parser *parser, const char *prefix, size_t length, uint32_t index);

/* declarations.c */
void begin_declaration(Parser *parser, Space space);
void add_alignment(Parser *parser, Token align);
void set_pointee(Parser *parser, Token space);
void add_qualifier(Parser *parser, Token word);
void begin_declarator(Parser *parser, Token name);
void set_range(Parser *parser, Token count);
void add_dimension(Parser *parser, uint64_t size);
void end_declarator(Parser *parser, Token name);
void add_initializer(Parser *parser, InitItem item);
void add_literal_initializer(Parser *parser, Constant value);
InitItem *address_initializer(Parser *parser, const Token *generic, Token name, int64_t offset);
void end_initializer(Parser *parser, Token name);
void end_declaration(Parser *parser, uint32_t begin, uint32_t end);

/* functions.c */
void begin_header(Parser *parser, const Token *linkage, Token keyword);
void set_header_name(Parser *parser, Token name);
void add_function_directive(Parser *parser, Token word);
Function *declare_function(Parser *parser, Token name);
void end_prototype(Parser *parser, uint32_t end);
void begin_body(Parser *parser, Token brace);
void end_body(Parser *parser, Token brace);
void add_alias(Parser *parser, Token alias, Token target);

/* statements.c */
void begin_instruction(Parser *parser, Token opcode);
void append_modifier(Parser *parser, Token word);
void set_guard(Parser *parser, Token name, unsigned flags);
uint32_t add_name(Parser *parser, Token name);
uint32_t add_dotted_name(Parser *parser, Token name);
uint32_t add_selected(Parser *parser, Span name, Span selector);
void add_offset(Parser *parser, Constant offset);
uint32_t add_constant(Parser *parser, Constant constant);
uint32_t add_bare_leaf(Parser *parser, OperandKind kind);
uint32_t group_leaves(Parser *parser, uint32_t first, unsigned flags);
void mark_unified(Parser *parser, Token word);
void end_instruction(Parser *parser, uint32_t begin, uint32_t end, bool guarded);
void add_label(Parser *parser, Token name, uint32_t end);
void add_table_entry(Parser *parser, Token name, const Token *count);
void add_table(Parser *parser, Token name, LabelKind kind, uint32_t end);
void add_location(Parser *parser, Span span, uint64_t file, uint64_t line, uint64_t column);

#endif
