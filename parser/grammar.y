/* The syntax of PTX. Opcodes are names here; ir/opcodes.c says what they mean. */
%define api.pure full
%define api.prefix {ptx_}
%define api.token.prefix {T_}
%define parse.error custom
%param {Parser *parser}
%expect 0

%code requires {
#include "parser/declarations.h"
#include "parser/directives.h"
#include "parser/errors.h"
#include "parser/functions.h"
#include "parser/grammar.h"
#include "parser/scopes.h"
#include "parser/shortcut.h"
#include "parser/statements.h"
}

%union {
    Token token;
    ParsedConstant constant;
    Span span;
    uint32_t index;
    int64_t number;
    InitItem *item;
}

%code {
#define YYMAXDEPTH MAX_PARSER_DEPTH
#define YYMALLOC(size) arena_take(parser->scratch, size)
#define YYFREE(memory) ((void)(memory))
#define BINARY(a, op, b) constant_binary(parser, op, a, b)

/* shortcut.re reads from the lexer's position, so no token may be waiting. */
#define SHORTCUT(read) (yychar == T_PTX_EMPTY ? read(parser) : (void)0)

_Static_assert((int)T_NAME == TOKEN_NAME && (int)T_SECTION == TOKEN_SECTION &&
                   (int)T_LOC_INTERMEDIATE == TOKEN_LOC_INTERMEDIATE,
               "the tokens below follow TokenKind");

static int ptx_lex(PTX_STYPE *value, Parser *parser) {
    int kind = lexer_next(&parser->lexer, &value->token);
    parser->previous_end = parser->token.span.end;
    parser->token.span = value->token.span;
    return kind;
}

/* Bison calls this only when its stack is full. */
static void ptx_error(Parser *parser, const char *message) {
    (void)message;
    fail(parser, parser->token.span.begin, "brackets or operators are nested too deeply");
}
}

/* Numbered as TokenKind is. */
%token BAD 258
%token <token> NAME 259 "a name"
%token <token> DOTTED_NAME 260 "a name with modifiers"
%token <token> WORD 261 "a modifier"
%token <token> INTEGER 262 "an integer"
%token <token> UNSIGNED 263 "an unsigned integer"
%token <token> F32 264 "a 0f literal"
%token <token> F64 265 "a decimal number"
%token <token> STRING 266 "a string"
%token <token> SPACE 267 "a state space"
%token <token> LINKAGE 268 "a linkage"
%token <token> VERSION 269 ".version"
%token <token> TARGET 270 ".target"
%token <token> ADDRESS_SIZE 271 ".address_size"
%token <token> FILE 272 ".file"
%token <token> LOC 273 ".loc"
%token <token> SECTION 274 ".section"
%token <token> PRAGMA 275 ".pragma"
%token <token> ALIAS 276 ".alias"
%token <token> FUNCTION 277 ".func or .entry"
%token <token> ALIGN 278 ".align"
%token <token> PTR 279 ".ptr"
%token <token> ATTRIBUTE 280 ".attribute"
%token <token> TARGETS 281 ".branchtargets or .calltargets"
%token <token> CALLPROTOTYPE 282 ".callprototype"
%token SHL 283 "<<"
%token SHR 284 ">>"
%token LE 285 "<="
%token GE 286 ">="
%token EQ 287 "=="
%token NE 288 "!="
%token AND 289 "&&"
%token OR 290 "||"
%token <token> LOC_INTERMEDIATE 291 ".loc_intermediate"
%token <token> ';' ':' '@' '{' '}' '_' ')' '[' ']'

%type <token> count opcode modifier parameter_name
%type <constant> expression
%type <index> operand leaf name vector leaves address_parts address_part storage guard
%type <number> offset
%type <span> attribute pragma
%type <item> address_value

/* A prototype needs no semicolon, so a directive after a header belongs to that header. */
%precedence HEADER
%precedence PRAGMA WORD
%right '?' ':'
%left OR
%left AND
%left '|'
%left '^'
%left '&'
%left EQ NE
%left '<' '>' LE GE
%left SHL SHR
%left '+' '-'
%left '*' '/' '%'
%precedence UNARY

%%

module: version target items

version: VERSION F64 {
    set_version(parser, $2);
    add_stmt(parser, STMT_DIRECTIVE, $1.span.begin, $2.span.end);
}

target: TARGET target_names { add_stmt(parser, STMT_DIRECTIVE, $1.span.begin, parser->previous_end); }

target_names:
    NAME { add_target(parser, $1); }
  | target_names ',' NAME { add_target(parser, $3); }

items: %empty | items item

item:
    target
  | ADDRESS_SIZE INTEGER {
        set_address_size(parser, $2);
        add_stmt(parser, STMT_DIRECTIVE, $1.span.begin, $2.span.end);
    }
  | FILE INTEGER STRING file_details {
        add_file(parser, $2, $3);
        add_stmt(parser, STMT_DIRECTIVE, $1.span.begin, parser->previous_end);
    }
  | SECTION { add_stmt(parser, STMT_DIRECTIVE, $1.span.begin, $1.span.end); }
  | pragma { add_stmt(parser, STMT_PRAGMA, $1.begin, $1.end); }
  | alias
  | unknown_directive
  | declaration
  | prototype
  | header %prec HEADER { end_prototype(parser, parser->previous_end); }
  | header '{' { begin_body(parser, $2); } statements '}' { end_body(parser, $5); }

/* Both reduce with no token of lookahead, so the lexer stands just after the word. */
unknown_directive:
    WORD { add_unknown_directive(parser, $1.span.begin, $1); }
  | LINKAGE WORD { add_unknown_directive(parser, $1.span.begin, $2); }

file_details: %empty | file_details ',' count

count: INTEGER | UNSIGNED

pragma: PRAGMA strings ';' { $$ = (Span){$1.span.begin, $3.span.end}; }

strings: STRING | strings ',' STRING

alias: ALIAS NAME ',' NAME ';' {
    add_alias(parser, $2, $4);
    add_stmt(parser, STMT_DIRECTIVE, $1.span.begin, $5.span.end);
}

attribute: ATTRIBUTE '(' attribute_list ')' { $$ = (Span){$1.span.begin, $4.span.end}; }

attribute_list: attribute_item | attribute_list ',' attribute_item

attribute_item: WORD | WORD '(' numbers ')' { parser->numbers.count = 0; }

numbers:
    count { PUSH(parser->scratch, parser->numbers, $1.number); }
  | numbers ',' count { PUSH(parser->scratch, parser->numbers, $3.number); }

/* Functions */

prototype: header ';' { end_prototype(parser, $2.span.end); }

header:
    header_start results NAME inputs { set_header_name(parser, $3); }
  | header function_directive
  | header pragma { parser->header.directives.end = $2.end; }

header_start:
    FUNCTION { begin_header(parser, NULL, $1); }
  | LINKAGE FUNCTION { begin_header(parser, &$1, $2); }
  | header_start attribute { parser->header.attributes = $2; }

function_directive:
    WORD { add_function_directive(parser, $1); }
  | WORD settings { add_function_directive(parser, $1); }
  | WORD '(' settings ')' {
        add_function_directive(parser, $1);
        parser->header.directives.end = $4.span.end;
    }

settings: setting | settings ',' setting

setting: count { PUSH(parser->scratch, parser->numbers, $1.number); } | STRING | NAME | F64

results: %empty | { parser->parameters = &parser->header.results; } parameter_list

inputs: %empty | { parser->parameters = &parser->header.inputs; } parameter_list

parameter_list: '(' parameters_or_none ')' {
    parser->parameters = NULL;
    parser->header.directives.end = $3.span.end;
}

parameters_or_none: %empty | parameters

parameters: parameter | parameters ',' parameter

parameter: storage qualifiers parameter_name { begin_declarator(parser, $3); } shape { end_declarator(parser, $3); }

parameter_name: NAME | '_'

/* Variables */

declaration:
    storage qualifiers declarators ';' { end_declaration(parser, $1, $4.span.end); }
  | LINKAGE storage { parser->pattern.linkage = (Linkage)$1.number; } qualifiers declarators ';' {
        end_declaration(parser, $1.span.begin, $6.span.end);
    }

storage:
    SPACE { begin_declaration(parser, (Space)$1.number); $$ = $1.span.begin; }
  | ALIGN count storage { add_alignment(parser, $2); $$ = $1.span.begin; }
  | attribute storage { parser->pattern.attributes = $1; $$ = $1.begin; }

qualifiers: qualifier | qualifiers qualifier

qualifier:
    WORD { add_qualifier(parser, $1); }
  | ALIGN count { add_alignment(parser, $2); }
  | PTR { parser->pattern.is_pointer = true; }
  | SPACE { set_pointee(parser, $1); }
  | attribute { parser->pattern.attributes = $1; }
  | '[' INTEGER ']' { parser->pattern.attributes = (Span){$1.span.begin, $3.span.end}; }

declarators: declarator | declarators ',' declarator

declarator: NAME { begin_declarator(parser, $1); } shape { end_declarator(parser, $1); } initialization { end_initializer(parser, $1); }

shape: dimensions | '<' count '>' { set_range(parser, $2); } dimensions

dimensions:
    %empty
  | dimensions '[' ']' { add_dimension(parser, 0); }
  | dimensions '[' expression ']' { add_dimension(parser, (uint64_t)constant_integer(parser, $3)); }

initialization: %empty | '=' initializer

initializer:
    expression { add_literal_initializer(parser, $1); }
  | address_value { add_initializer(parser, *$1); }
  | count '(' address_value ')' { $3->mask = $1.number; add_initializer(parser, *$3); }
  | count '(' expression ')' {
        add_initializer(parser, (InitItem){.mask = $1.number, .value = constant_operand($3)});
    }
  | NAME '=' expression {
        add_initializer(parser, (InitItem){.field = intern_token(parser, $1), .value = constant_operand($3)});
    }
  | NAME '=' NAME {
        Operand setting = {.kind = OPERAND_UNKNOWN, .unknown = intern_token(parser, $3)};
        add_initializer(parser, (InitItem){.field = intern_token(parser, $1), .value = setting});
    }
  | '{' { add_initializer(parser, (InitItem){.kind = INIT_OPEN}); } initializers_or_none '}' {
        add_initializer(parser, (InitItem){.kind = INIT_CLOSE});
    }

initializers_or_none: %empty | initializers

initializers: initializer | initializers ',' { SHORTCUT(read_simple_initializers); } initializer

address_value:
    NAME offset { $$ = address_initializer(parser, NULL, $1, $2); }
  | NAME '(' NAME ')' offset { $$ = address_initializer(parser, &$1, $3, $5); }

offset:
    %empty { $$ = 0; }
  | '+' expression { $$ = constant_integer(parser, $2); }

/* Bodies */

statements:
    %empty { SHORTCUT(read_simple_statements); }
  | statements statement { SHORTCUT(read_simple_statements); }

statement:
    opcode operands ';' { end_instruction(parser, $1.span.begin, $3.span.end, false); }
  | opcode ';' { end_instruction(parser, $1.span.begin, $2.span.end, false); }
  | guard opcode operands ';' { end_instruction(parser, $1, $4.span.end, true); }
  | guard opcode ';' { end_instruction(parser, $1, $3.span.end, true); }
  | NAME ':' { add_label(parser, $1, $2.span.end); }
  | NAME ':' TARGETS { parser->table = (LabelKind)$3.number; } table_entries ';' {
        add_table(parser, $1, parser->table, $6.span.end);
    }
  | NAME ':' CALLPROTOTYPE { parser->header = (FunctionHeader){0}; } results '_' inputs prototype_directives ';' {
        add_table(parser, $1, LABEL_PROTOTYPE, $9.span.end);
    }
  | '{' { open_scope(parser); add_stmt(parser, STMT_OPEN, $1.span.begin, $1.span.end); }
    statements '}' { add_stmt(parser, STMT_CLOSE, $4.span.begin, $4.span.end); close_scope(parser); }
  | LOC INTEGER INTEGER INTEGER location_details {
        add_location(parser, (Span){$1.span.begin, parser->previous_end}, $2.number, $3.number, $4.number);
    }
  | LOC_INTERMEDIATE INTEGER INTEGER INTEGER {
        add_location(parser, (Span){$1.span.begin, $4.span.end}, 0, 0, 0); /* no line of the source */
    }
  | pragma { add_stmt(parser, STMT_PRAGMA, $1.begin, $1.end); }
  | unknown_directive
  | declaration
  | prototype
  | alias
  | target

prototype_directives: %empty | prototype_directives function_directive

table_entries: table_entry | table_entries ',' table_entry

table_entry:
    NAME { add_table_entry(parser, $1, NULL); }
  | NAME '<' INTEGER '>' { add_table_entry(parser, $1, &$3); }

location_details:
    %empty
  | location_details ',' NAME INTEGER INTEGER INTEGER
  | location_details ',' NAME string_label
  | location_details ',' NAME string_label '+' INTEGER

string_label: NAME | WORD

guard:
    '@' NAME { set_guard(parser, $2, 0); $$ = $1.span.begin; }
  | '@' '!' NAME { set_guard(parser, $3, NEGATED); $$ = $1.span.begin; }

opcode:
    DOTTED_NAME { begin_instruction(parser, $1); }
  | NAME { begin_instruction(parser, $1); }
  | opcode modifier { append_modifier(parser, $2); }

modifier: WORD | SPACE | LINKAGE | ALIGN

/* Each of these yields the index of its first leaf. */

operands: operand | operands ',' operand

operand:
    leaf
  | vector
  | name '|' name { group_leaves(parser, $3, AFTER_BAR); group_leaves(parser, $1, 0); }
  | vector '|' name { group_leaves(parser, $3, AFTER_BAR); group_leaves(parser, $1, 0); }
  | '[' address_parts ']' { $$ = group_leaves(parser, $2, IN_BRACKETS); }
  | '[' address_parts ']' WORD { $$ = group_leaves(parser, $2, IN_BRACKETS); mark_unified(parser, $4); }
  | name '[' leaf ']' { group_leaves(parser, $3, AS_INDEX); group_leaves(parser, $1, 0); }
  | '(' ')' { $$ = group_leaves(parser, add_bare_leaf(parser, OPERAND_NONE), IN_PARENTHESES); }
  | '(' name ')' { $$ = group_leaves(parser, $2, IN_PARENTHESES); }
  | '(' leaf ',' leaves ')' { $$ = group_leaves(parser, $2, IN_PARENTHESES); }

address_parts: address_part | address_parts ',' address_part

address_part: leaf | vector

vector: '{' leaves '}' { $$ = group_leaves(parser, $2, IN_BRACES); }

leaves: leaf | leaves ',' leaf

leaf:
    name
  | name '+' expression { add_offset(parser, $3); }
  | '!' name { $$ = group_leaves(parser, $2, NEGATED); }
  | '-' name { $$ = group_leaves(parser, $2, MINUS); }
  | expression { $$ = add_constant(parser, $1); }

name:
    NAME { $$ = add_name(parser, $1); }
  | DOTTED_NAME { $$ = add_dotted_name(parser, $1); }
  | NAME WORD { $$ = add_selected(parser, $1.span, $2.span); }
  | '_' { $$ = add_bare_leaf(parser, OPERAND_SINK); }

expression:
    INTEGER { $$ = (ParsedConstant){$1.number, OPERAND_INTEGER, false}; }
  | UNSIGNED { $$ = (ParsedConstant){$1.number, OPERAND_INTEGER, true}; }
  | F32 { $$ = (ParsedConstant){$1.number, OPERAND_F32, false}; }
  | F64 { $$ = (ParsedConstant){$1.number, OPERAND_F64, false}; }
  | '(' expression ')' { $$ = $2; }
  | '(' WORD ')' expression %prec UNARY { $$ = constant_cast(parser, $2, $4); }
  | '+' expression %prec UNARY { $$ = $2; }
  | '-' expression %prec UNARY { $$ = constant_unary(parser, '-', $2); }
  | '!' expression %prec UNARY { $$ = constant_unary(parser, '!', $2); }
  | '~' expression %prec UNARY { $$ = constant_unary(parser, '~', $2); }
  | expression '*' expression { $$ = BINARY($1, '*', $3); }
  | expression '/' expression { $$ = BINARY($1, '/', $3); }
  | expression '%' expression { $$ = BINARY($1, '%', $3); }
  | expression '+' expression { $$ = BINARY($1, '+', $3); }
  | expression '-' expression { $$ = BINARY($1, '-', $3); }
  | expression SHL expression { $$ = BINARY($1, TOKEN_SHL, $3); }
  | expression SHR expression { $$ = BINARY($1, TOKEN_SHR, $3); }
  | expression '<' expression { $$ = BINARY($1, '<', $3); }
  | expression '>' expression { $$ = BINARY($1, '>', $3); }
  | expression LE expression { $$ = BINARY($1, TOKEN_LE, $3); }
  | expression GE expression { $$ = BINARY($1, TOKEN_GE, $3); }
  | expression EQ expression { $$ = BINARY($1, TOKEN_EQ, $3); }
  | expression NE expression { $$ = BINARY($1, TOKEN_NE, $3); }
  | expression '&' expression { $$ = BINARY($1, '&', $3); }
  | expression '^' expression { $$ = BINARY($1, '^', $3); }
  | expression '|' expression { $$ = BINARY($1, '|', $3); }
  | expression AND expression { $$ = BINARY($1, TOKEN_AND, $3); }
  | expression OR expression { $$ = BINARY($1, TOKEN_OR, $3); }
  | expression '?' expression ':' expression { $$ = constant_integer(parser, $1) ? $3 : $5; }

%%

static int yyreport_syntax_error(const yypcontext_t *context, Parser *parser) {
    enum { MOST_SHOWN = 3 };
    yysymbol_kind_t expected[MOST_SHOWN];
    int count = yypcontext_expected_tokens(context, expected, MOST_SHOWN);
    /* Between two items, what else could follow is lost to default reductions. */
    if (count == 1 && expected[0] == YYSYMBOL_YYEOF)
        count = 0;
    const char *names[MOST_SHOWN];
    for (int i = 0; i < count; i++)
        names[i] = yysymbol_name(expected[i]);
    fail_syntax(parser, names, count);
}
