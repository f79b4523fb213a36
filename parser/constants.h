/* Constant expressions (PTX ISA, section 4.5), evaluated as ptxas evaluates them. */
#ifndef PARSER_CONSTANTS_H
#define PARSER_CONSTANTS_H

#include "parser/state.h"

typedef struct ParsedConstant {
    uint64_t bits;
    OperandKind kind; /* OPERAND_INTEGER, OPERAND_F32 or OPERAND_F64 */
    bool is_unsigned;
} ParsedConstant;

static inline Operand constant_operand(ParsedConstant constant) {
    return (Operand){.kind = constant.kind, .number = (int64_t)constant.bits};
}

/* An operator is its token kind. */
ParsedConstant constant_unary(Parser *parser, int op, ParsedConstant a);
ParsedConstant constant_binary(Parser *parser, int op, ParsedConstant a, ParsedConstant b);
ParsedConstant constant_cast(Parser *parser, Token type, ParsedConstant a);
int64_t constant_integer(Parser *parser, ParsedConstant a);

#endif
