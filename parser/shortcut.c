/* Reads the commonest instructions as one token, which halves the time that parsing takes.
 *
 * It takes a subset of the grammar's `statement` and builds it with the same actions. At anything
 * else it gives up, and the grammar reads the statement from its start and reports any error. */
#include "parser/builder.h"

typedef struct Reader {
    Parser *parser;
    Token token;
    int kind;
} Reader;

/* Most separators follow their operand directly, and need no scanner. */
static inline void advance(Reader *reader) {
    Lexer *lexer = &reader->parser->lexer;
    if (*lexer->cursor == ',' || *lexer->cursor == ';')
        reader->kind = *lexer->cursor++;
    else
        reader->kind = lexer_next(lexer, &reader->token);
}

static inline bool accept(Reader *reader, int kind) {
    if (reader->kind != kind)
        return false;
    advance(reader);
    return true;
}

/* An operator after it makes the caller give up, so precedence never matters. */
static bool read_number(Reader *reader, Constant *number) {
    bool negative = accept(reader, '-');
    int kind = reader->kind;
    if (kind != TOKEN_INTEGER && (negative || (kind != TOKEN_F32 && kind != TOKEN_F64)))
        return false;
    *number = (Constant){negative ? -reader->token.number : reader->token.number,
                         kind == TOKEN_INTEGER ? OPERAND_INTEGER
                         : kind == TOKEN_F32   ? OPERAND_F32
                                               : OPERAND_F64};
    advance(reader);
    return true;
}

static bool read_leaf(Reader *reader) {
    Constant number;
    if (reader->kind == TOKEN_NAME) {
        add_name(reader->parser, reader->token);
    } else if (reader->kind == TOKEN_DOTTED_NAME) {
        add_dotted_name(reader->parser, reader->token);
    } else {
        if (!read_number(reader, &number))
            return false;
        add_constant(reader->parser, number);
        return true;
    }
    advance(reader);
    if (!accept(reader, '+'))
        return true;
    if (!read_number(reader, &number) || number.kind != OPERAND_INTEGER ||
        reader->parser->mnemonic->opcode == OP_BRA)
        return false;
    add_offset(reader->parser, number);
    return true;
}

static bool read_operand(Reader *reader) {
    int open = reader->kind;
    if (open != '[' && open != '{')
        return read_leaf(reader);
    uint32_t first = reader->parser->leaves.count;
    do {
        advance(reader);
        if (!read_leaf(reader))
            return false;
    } while (reader->kind == ',');
    group_leaves(reader->parser, first, open == '[' ? IN_BRACKETS : IN_BRACES);
    return accept(reader, open == '[' ? ']' : '}');
}

static bool read_instruction(Reader *reader) {
    if (accept(reader, '@')) {
        bool is_negated = accept(reader, '!');
        if (reader->kind != TOKEN_NAME)
            return false;
        set_guard(reader->parser, reader->token, is_negated ? NEGATED : 0);
        advance(reader);
    }
    if (reader->kind != TOKEN_DOTTED_NAME && reader->kind != TOKEN_NAME)
        return false;
    begin_instruction(reader->parser, reader->token);
    do {
        advance(reader);
        if (!read_operand(reader))
            return false;
    } while (reader->kind == ',');
    return reader->kind == ';';
}

static bool may_precede_statement(int kind) {
    return kind == TOKEN_INSTRUCTION || kind == ';' || kind == ':' || kind == '}' ||
           kind == TOKEN_INTEGER;
}

int next_token(Parser *parser, Token *token) {
    Reader reader = {parser};
    reader.kind = lexer_next(&parser->lexer, &reader.token);
    int kind = reader.kind;
    *token = reader.token;
    if ((kind == TOKEN_DOTTED_NAME || kind == '@') && parser->function &&
        may_precede_statement(parser->previous_kind) && !parser->leaves.count) {
        const unsigned char *cursor = parser->lexer.cursor;
        uint32_t depth = parser->lexer.depth;
        if (read_instruction(&reader)) {
            token->number = kind == '@';
            token->span.end = (uint32_t)(parser->lexer.cursor - parser->lexer.source);
            kind = TOKEN_INSTRUCTION;
        } else {
            parser->lexer.cursor = cursor;
            parser->lexer.depth = depth;
            parser->lexer.problem = NULL;
            parser->leaves.count = 0;
        }
    }
    parser->previous_kind = kind;
    parser->previous_end = parser->token.span.end;
    parser->token.span = token->span;
    return kind;
}
