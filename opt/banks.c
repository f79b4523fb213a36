#include "opt/banks.h"

#include "opt/analysis/scalar/scalars.h"

#include <string.h>

static const char *skip_to_token(const char *text) {
    for (;;) {
        text += strspn(text, " \t\r\n\f");
        const char *closer = text[0] != '/'   ? NULL
                             : text[1] == '/' ? "\n"
                             : text[1] == '*' ? "*/"
                                              : NULL;
        const char *end = closer ? strstr(text + 2, closer) : NULL;
        if (!end)
            return text;
        text = end + strlen(closer);
    }
}

/* It goes by the text, since a kernel may be printed before the parser has seen the next. */
bool has_const_pointers(Module *module) {
    if (module->knows_const_pointers)
        return module->has_const_pointers;
    module->knows_const_pointers = true;
    for (const char *at = module->source; (at = strstr(at, ".ptr"));) {
        at += strlen(".ptr");
        module->has_const_pointers |= strncmp(skip_to_token(at), ".const", strlen(".const")) == 0;
    }
    return module->has_const_pointers;
}

static bool may_leave_bank(const Pass *pass, Space space) {
    const Settings *settings = pass->optimizer->settings;
    if (settings->divergent_index == READ_FROM_BANK)
        return false;
    if (space == SPACE_PARAM)
        return pass->function->is_kernel && is_available(pass->module, "cvta.param");
    return space == SPACE_CONST && is_thorough(settings) && !has_const_pointers(pass->module) &&
           is_available(pass->module, "cvta.const");
}

/* A handful of constants, such as four weights, is not worth the longer address. */
static bool picks_among_few(Scalars *scalars, const Operand *address, const Stmt *load) {
    enum { FEW = 4 };
    const Stmt *sum = definition_of(scalars->ssa, address->value);
    for (uint32_t i = 1; sum && is_integer_op(sum, OP_ADD, 3, 0) && i <= 2; i++) {
        Interval index = range_at(scalars, &sum->operands[i], sum, sum->mnemonic->type.bits);
        if (index.stride && ((uint64_t)index.high - (uint64_t)index.low) / index.stride < FEW &&
            spread_at(scalars, &sum->operands[3 - i], load) != DIFFERS_BY_THREAD)
            return true;
    }
    return false;
}

bool should_leave_bank(Pass *pass, Space space, const Stmt *load) {
    const Operand *address = address_of(load);
    return address && address->kind == OPERAND_REGISTER && may_leave_bank(pass, space) &&
           spread_at(scalars_of(pass), address, load) == DIFFERS_BY_THREAD &&
           (space == SPACE_PARAM || !picks_among_few(scalars_of(pass), address, load));
}
