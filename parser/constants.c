#include "parser/constants.h"
#include "parser/errors.h"

#include <string.h>

static ParsedConstant truth(bool value) {
    return (ParsedConstant){value, OPERAND_INTEGER, false};
}

static ParsedConstant from_double(double value) {
    ParsedConstant constant = {.kind = OPERAND_F64};
    memcpy(&constant.bits, &value, sizeof value);
    return constant;
}

static double to_double(Parser *parser, ParsedConstant a) {
    if (a.kind == OPERAND_F32)
        fail(parser, parser->previous_end, "a 0f literal cannot be part of an expression");
    if (a.kind == OPERAND_INTEGER)
        return a.is_unsigned ? (double)a.bits : (double)(int64_t)a.bits;
    double value;
    memcpy(&value, &a.bits, sizeof value);
    return value;
}

int64_t constant_integer(Parser *parser, ParsedConstant a) {
    if (a.kind != OPERAND_INTEGER)
        fail(parser, parser->previous_end, "an integer is needed here, not a float");
    return (int64_t)a.bits;
}

ParsedConstant constant_cast(Parser *parser, Token type, ParsedConstant a) {
    bool is_unsigned = token_is(parser, type, ".u64");
    if (!is_unsigned && !token_is(parser, type, ".s64"))
        fail_about(parser, type.span, "a constant can be cast to .s64 or .u64, not to %s");
    return (ParsedConstant){(uint64_t)constant_integer(parser, a), OPERAND_INTEGER, is_unsigned};
}

ParsedConstant constant_unary(Parser *parser, int op, ParsedConstant a) {
    if (op == '-' && a.kind != OPERAND_INTEGER)
        return from_double(-to_double(parser, a));
    uint64_t bits = (uint64_t)constant_integer(parser, a);
    if (op == '!')
        return truth(!bits);
    return (ParsedConstant){op == '-' ? -bits : ~bits, OPERAND_INTEGER, op == '~' || a.is_unsigned};
}

static bool is_comparison(int op) {
    return op == '<' || op == '>' || (op >= TOKEN_LE && op <= TOKEN_NE);
}

static ParsedConstant compare(int op, bool less, bool equal, bool greater) {
    switch (op) {
    case '<':
        return truth(less);
    case '>':
        return truth(greater);
    case TOKEN_LE:
        return truth(less || equal);
    case TOKEN_GE:
        return truth(greater || equal);
    case TOKEN_EQ:
        return truth(equal);
    default:
        return truth(!equal);
    }
}

static ParsedConstant float_binary(Parser *parser, int op, double a, double b) {
    if (is_comparison(op))
        return compare(op, (a < b), a == b, (a > b));
    switch (op) {
    case '+':
        return from_double(a + b);
    case '-':
        return from_double(a - b);
    case '*':
        return from_double(a * b);
    case '/':
        return from_double(a / b);
    default:
        fail(parser, parser->previous_end, "this operator needs integers, not floats");
    }
}

static uint64_t arithmetic(int op, uint64_t a, uint64_t b, bool is_unsigned) {
    switch (op) {
    case '+':
        return a + b;
    case '-':
        return a - b;
    case '*':
        return a * b;
    case '&':
        return a & b;
    case '|':
        return a | b;
    case '^':
        return a ^ b;
    case '%':
        return a % b;
    case TOKEN_SHL:
        return a << (b & 63);
    case TOKEN_SHR:
        return is_unsigned ? a >> (b & 63) : (uint64_t)((int64_t)a >> (b & 63));
    default:
        if (is_unsigned)
            return a / b;
        return (int64_t)b == -1 ? -a : (uint64_t)((int64_t)a / (int64_t)b);
    }
}

ParsedConstant constant_binary(Parser *parser, int op, ParsedConstant a, ParsedConstant b) {
    if (a.kind != OPERAND_INTEGER || b.kind != OPERAND_INTEGER)
        return float_binary(parser, op, to_double(parser, a), to_double(parser, b));
    if (op == TOKEN_AND || op == TOKEN_OR)
        return truth(op == TOKEN_AND ? a.bits && b.bits : a.bits || b.bits);
    bool shifts = op == TOKEN_SHL || op == TOKEN_SHR;
    bool is_unsigned = a.is_unsigned || (b.is_unsigned && !shifts) || op == '%';
    if (is_comparison(op)) {
        bool less = is_unsigned ? a.bits < b.bits : (int64_t)a.bits < (int64_t)b.bits;
        return compare(op, less, a.bits == b.bits, !less && a.bits != b.bits);
    }
    if ((op == '/' || op == '%') && b.bits == 0)
        fail(parser, parser->previous_end, "division by zero in a constant expression");
    return (ParsedConstant){arithmetic(op, a.bits, b.bits, is_unsigned), OPERAND_INTEGER,
                            is_unsigned};
}
