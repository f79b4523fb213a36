/* Reads runs of the commonest statements and table entries without making tokens, several times as
 * fast as the grammar does.
 *
 * It takes a subset of the grammar and builds it with the same actions. At anything else it stops,
 * and the grammar reads on from the start of that statement and reports any error. */
#include "parser/shortcut.h"
#include "lexer/literals.h"
#include "parser/declarations.h"
#include "parser/scopes.h"
#include "parser/statements.h"

#include <string.h>

/*!include:re2c "../lexer/patterns.re" */
/*!re2c
    // These fit a signed integer.
    decimal = "0" | [1-9] digit{0,17};
    hexadecimal = '0x' hex{1,15};
    place = blank+ decimal blank+ decimal blank+ decimal;
    inlining = ", function_name " name ("+" decimal)? ", inlined_at" place;
*/

/* A function that returns one of these returns where it stopped reading, or NULL if it gave up. */
typedef const unsigned char *Position;

static Token token_between(const Parser *parser, Position begin, Position end) {
    Position source = parser->lexer.source;
    return (Token){.span = {(uint32_t)(begin - source), (uint32_t)(end - source)}};
}

static inline Position skip_blanks(Position cursor) {
    while (*cursor == ' ' || *cursor == '\t')
        cursor++;
    return cursor;
}

/* White space, and the comments that the lexer takes no note of. */
static inline Position skip_layout(Position cursor) {
    for (;;) {
        while (*cursor == '\n' || *cursor == '\t' || *cursor == ' ' || *cursor == '\r')
            cursor++;
        Position start = cursor;
        Position marker;
        /*!re2c
            annotation "\n" { return start; }
            "//" ascii_line "\n" { continue; }
            * { return start; }
        */
    }
}

static inline uint64_t decimal_value(Position digit) {
    uint64_t value = 0;
    for (; *digit >= '0' && *digit <= '9'; digit++)
        value = 10 * value + (uint64_t)(*digit - '0');
    return value;
}

/* What follows must be a separator, so `1.5` or `2*3` makes the caller give up. */
static inline Position read_number(Position cursor, ParsedConstant *number) {
    Position start = cursor;
    Position marker;
    *number = (ParsedConstant){.kind = OPERAND_INTEGER};
    /*!re2c
        decimal { number->bits = decimal_value(start); return cursor; }
        "-" decimal { number->bits = -decimal_value(start + 1); return cursor; }
        hexadecimal { goto in_hex; }
        '0f' hex{8} { number->kind = OPERAND_F32; goto in_hex; }
        '0d' hex{16} { number->kind = OPERAND_F64; goto in_hex; }
        * { return NULL; }
    */
in_hex:
    read_integer(start + 2, cursor, 16, &number->bits);
    return cursor;
}

static Position read_offset(Parser *parser, Position cursor) {
    ParsedConstant offset;
    cursor = read_number(skip_blanks(cursor), &offset);
    if (!cursor || offset.kind != OPERAND_INTEGER || parser->mnemonic->opcode == OP_BRA)
        return NULL;
    add_offset(parser, offset);
    return skip_blanks(cursor);
}

/* With the blanks around it. */
static inline Position read_leaf(Parser *parser, Position cursor) {
    Position start = cursor = skip_blanks(cursor);
    Position marker;
    /*!re2c
        "%" [a-z]{1,2} digit{1,8} {
            size_t prefix = start[2] > '9' ? 3 : 2;
            if (!add_numbered_register(parser, (const char *)start, prefix,
                                       (uint32_t)decimal_value(start + prefix)))
                add_name(parser, token_between(parser, start, cursor));
            goto after_name;
        }
        "WARP_SZ" { return NULL; }
        name { add_name(parser, token_between(parser, start, cursor)); goto after_name; }
        name word+ { add_dotted_name(parser, token_between(parser, start, cursor)); goto after_name; }
        * {
            ParsedConstant number;
            if (!(cursor = read_number(start, &number)))
                return NULL;
            *new_leaf(parser) = constant_operand(number);
            return skip_blanks(cursor);
        }
    */
after_name:
    cursor = skip_blanks(cursor);
    return *cursor == '+' ? read_offset(parser, cursor + 1) : cursor;
}

/* To the end of the instruction. */
static Position read_operands(Parser *parser, Position cursor) {
    unsigned char closing = 0;
    uint32_t first = 0;
    do {
        cursor = skip_blanks(cursor);
        if (!closing && (*cursor == '[' || *cursor == '{')) {
            closing = *cursor++ == '[' ? ']' : '}';
            first = parser->leaves.count;
        }
        if (!(cursor = read_leaf(parser, cursor)))
            return NULL;
        if (closing && *cursor == closing) {
            group_leaves(parser, first, closing == ']' ? IN_BRACKETS : IN_BRACES);
            cursor = skip_blanks(cursor + 1);
            closing = 0;
        }
    } while (*cursor++ == ',');
    return cursor[-1] == ';' && !closing ? cursor : NULL;
}

/* Whether what comes next cannot go on with a label or a .loc, as `.branchtargets` or `,` would. */
static bool starts_statement(Position cursor) {
    cursor = skip_layout(cursor);
    Position marker;
    /*!re2c
        [a-zA-Z${}] | "@" [%!] | ".loc" { return true; }
        * { return false; }
    */
}

static void read_location(Parser *parser, Position begin, Position end) {
    ParsedConstant file;
    ParsedConstant line;
    ParsedConstant column;
    Position cursor = read_number(skip_blanks(begin + strlen(".loc")), &file);
    cursor = read_number(skip_blanks(cursor), &line);
    read_number(skip_blanks(cursor), &column);
    add_location(parser, token_between(parser, begin, end).span, file.bits, line.bits, column.bits);
}

static Position read_statement(Parser *parser, Position start) {
    Position cursor = start;
    Position marker;
    uint32_t begin = (uint32_t)(start - parser->lexer.source);
    for (bool guarded = false;; guarded = true) {
        Position first = cursor;
        /*!re2c
            "@"? "!"? "WARP_SZ" (blank | [;:]) { return NULL; }
            "@" "!"? name blank {
                if (guarded)
                    return NULL;
                bool is_negated = first[1] == '!';
                set_guard(parser, token_between(parser, first + 1 + is_negated, cursor - 1),
                          is_negated ? NEGATED : 0);
                cursor = skip_blanks(cursor);
                continue;
            }
            name word* (blank | ";") {
                begin_instruction(parser, token_between(parser, first, cursor - 1));
                if (cursor[-1] != ';' && !(cursor = read_operands(parser, cursor)))
                    return NULL;
                end_instruction(parser, begin, (uint32_t)(cursor - parser->lexer.source), guarded);
                return cursor;
            }
            name ":" {
                if (guarded || !starts_statement(cursor))
                    return NULL;
                Token label = token_between(parser, first, cursor - 1);
                add_label(parser, label, label.span.end + 1);
                return cursor;
            }
            ".loc" place inlining? [\r\n] {
                if (guarded || !starts_statement(--cursor))
                    return NULL;
                read_location(parser, first, cursor);
                return cursor;
            }
            * { return NULL; }
        */
    }
}

/* As if the lexer had just read a token that ends at `cursor`. */
static void advance_to(Parser *parser, Position cursor) {
    parser->lexer.cursor = cursor;
    parser->token.span.end = (uint32_t)(cursor - parser->lexer.source);
}

void read_simple_statements(Parser *parser) {
    for (Position end; (end = read_statement(parser, skip_layout(parser->lexer.cursor)));)
        advance_to(parser, end);
    parser->leaves.count = 0;
}

void read_simple_initializers(Parser *parser) {
    ParsedConstant number;
    for (Position end; (end = read_number(skip_layout(parser->lexer.cursor), &number)) && *end == ',';) {
        add_literal_initializer(parser, number);
        advance_to(parser, end + 1);
    }
}
