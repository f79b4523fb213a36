/* Bytes to tokens. */
#ifndef LEXER_LEXER_H
#define LEXER_LEXER_H

#include "ir/ir.h"

/* Punctuation of one character is its own token kind. The grammar repeats these numbers. */
typedef enum TokenKind {
    TOKEN_END = 0,
    TOKEN_BAD = 258, /* Lexer.problem says why */
    TOKEN_NAME,
    TOKEN_DOTTED_NAME, /* `ld.global.u32` or `%tid.x`; only within braces */
    TOKEN_WORD,        /* `.word`, other than those below */
    TOKEN_INTEGER,
    TOKEN_UNSIGNED,
    TOKEN_F32,
    TOKEN_F64,
    TOKEN_STRING,
    TOKEN_SPACE,   /* `number` is the Space */
    TOKEN_LINKAGE, /* `number` is the Linkage */
    TOKEN_VERSION,
    TOKEN_TARGET,
    TOKEN_ADDRESS_SIZE,
    TOKEN_FILE,
    TOKEN_LOC,
    TOKEN_SECTION, /* the whole section, to its closing brace */
    TOKEN_PRAGMA,
    TOKEN_ALIAS,
    TOKEN_FUNCTION, /* `number` is 1 for .entry and 0 for .func */
    TOKEN_ALIGN,
    TOKEN_PTR,
    TOKEN_ATTRIBUTE,
    TOKEN_TARGETS, /* `number` is the LabelKind */
    TOKEN_CALLPROTOTYPE,
    TOKEN_SHL,
    TOKEN_SHR,
    TOKEN_LE,
    TOKEN_GE,
    TOKEN_EQ,
    TOKEN_NE,
    TOKEN_AND,
    TOKEN_OR,
    TOKEN_LOC_INTERMEDIATE,
} TokenKind;

typedef struct Token {
    Span span;
    uint64_t number; /* a literal's value or bits */
} Token;

typedef struct Lexer {
    const unsigned char *source;
    const unsigned char *cursor;
    const unsigned char *end; /* of the text; only white space stands between it and a NUL */
    uint32_t depth;           /* of braces */
    uint32_t annotations;     /* of the `// ptxopt:` comments so far; the parser clears it */
    uint32_t bad_annotation;  /* the offset of one that names nothing known, or 0 */
    bool saw_foreign_bytes;
    const char *problem;
} Lexer;

int lexer_next(Lexer *lexer, Token *token);

/* Moves past the rest of a directive whose form is not known: to its `;`, to the `}` of its block,
 * or else to the end of a line that the next does not go on from. False if it never ends. */
bool lexer_skip_directive(Lexer *lexer);

#endif
