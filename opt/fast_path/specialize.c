#include "opt/fast_path/specialize.h"

#include "ir/fold.h"
#include "ir/names.h"
#include "opt/needs/entry.h"
#include "opt/needs/roles.h"

static uint64_t float_bits(double real, unsigned bits) {
    float single = (float)real;
    uint32_t word;
    uint64_t whole;
    memcpy(&word, &single, sizeof word);
    memcpy(&whole, &real, sizeof whole);
    return bits == 32 ? word : whole;
}

/* Compilers declare signed parameters `.u`, and clang declares all `.b`. */
static const char *encode(Constant *constant, const Symbol *parameter) {
    const GivenValue *given = constant->given;
    bool is_scalar = !parameter->dimensions.count && parameter->vector == 1;
    Type type = given->type.kind ? given->type
                : is_scalar      ? parameter->type
                                 : (Type){CLASS_SIGNED, 32};
    constant->size = type.bits / 8U;
    if (!constant->size || constant->size > 8 || given->offset + constant->size > parameter->size)
        return "the parameter has no such bytes";
    if (given->offset % constant->size || parameter->align < constant->size)
        return "the value is not aligned";
    if (type.bits >= 32 &&
        (type.kind == CLASS_FLOAT || (given->is_real && type.kind == CLASS_BITS))) {
        constant->bits = float_bits(given->is_negative ? -given->real : given->real, type.bits);
        return NULL;
    }
    if (given->is_real || !type_is_integer(type))
        return "the value is not of the parameter's type";
    constant->bits =
        (given->is_negative ? -given->magnitude : given->magnitude) & low_mask(type.bits);
    uint64_t most = given->is_negative ? low_mask(type.bits - 1U) + 1 : low_mask(type.bits);
    return given->magnitude > most ? "the value does not fit its type" : NULL;
}

static const Special *special_for(const char *family, uint32_t axis) {
    const char *name = SPELL("%%%s.%c", family, "xyz"[axis]);
    return special_named(name, strlen(name));
}

static const Special *size_register(const GivenValue *given) {
    return special_for(given->subject == OF_BLOCK ? "ntid" : "nctaid", given->index);
}

static bool overlap(Constant a, Constant b) {
    return a.given->subject == b.given->subject && a.given->index == b.given->index &&
           a.given->offset < b.given->offset + b.size && b.given->offset < a.given->offset + a.size;
}

static const char *add_constant(Pass *pass, Arena *arena, ConstantList *constants,
                                const GivenValue *given) {
    SymbolList inputs = pass->function->inputs;
    Constant constant = {given, 4, given->magnitude};
    const char *fault =
        given->subject != OF_PARAMETER
            ? (given->magnitude > size_register(given)->max ? "no launch has that shape" : NULL)
        : given->index < inputs.count ? encode(&constant, inputs.items[given->index])
                                      : "there is no such parameter";
    EACH_OF (later, *constants)
        if (!fault && overlap(*later, constant))
            return later->bits == constant.bits && later->size == constant.size
                       ? NULL
                       : "a later entry replaces it";
    if (!fault)
        PUSH(arena, *constants, constant);
    return fault;
}

ConstantList find_constants(Pass *pass, Arena *arena) {
    const Settings *settings = pass->optimizer->settings;
    const Function *kernel = pass->function;
    const char *demangled = record_of(pass->optimizer, kernel)->demangled;
    ConstantList constants = {0};
    for (uint32_t r = settings->specializations.count; kernel->is_kernel && r-- > 0;) {
        const Specialization *rule = &settings->specializations.items[r];
        for (uint32_t v = glob_matches_function(rule->glob, kernel, demangled) ? rule->values.count
                                                                               : 0;
             v-- > 0;) {
            const char *fault = add_constant(pass, arena, &constants, &rule->values.items[v]);
            if (fault)
                add_remark(pass->optimizer,
                           (Remark){REMARK_WARNING,
                                    arena_format(arena, "--specialize=%s:%s is ignored in %s: %s",
                                                 rule->glob, rule->values.items[v].text,
                                                 function_name(kernel), fault),
                                    .function = kernel});
        }
    }
    return constants;
}

typedef struct Specializer {
    Pass *pass;
    ConstantList constants;
    bool *is_used;
} Specializer;

/* Of the bytes that a load gives, the least significant first; false unless all are given. */
static bool find_bytes(Specializer *specializer, Progression place, uint32_t size, uint64_t *bits) {
    uint32_t used[8];
    *bits = 0;
    for (uint32_t byte = 0; byte < size; byte++) {
        GivenValue wanted = {.index = place.base->position, .offset = (uint32_t)place.start + byte};
        uint32_t *i = &used[byte];
        for (*i = 0; *i < specializer->constants.count; ++*i)
            if (overlap(specializer->constants.items[*i], (Constant){&wanted, 1}))
                break;
        if (*i == specializer->constants.count)
            return false;
        Constant constant = specializer->constants.items[*i];
        *bits |= (constant.bits >> 8 * (wanted.offset - constant.given->offset) & 0xff) << 8 * byte;
    }
    for (uint32_t byte = 0; byte < size; byte++)
        specializer->is_used[used[byte]] = true;
    return true;
}

/* The load stays for its other results, and dce removes it if there are none. */
static void specialize_load(Specializer *specializer, Stmt *load) {
    Pass *pass = specializer->pass;
    Operands results = data_of(load);
    EACH_OF (result, results) {
        Progression place = result->kind == OPERAND_REGISTER && result->value
                                ? constant_behind(pass, result->value)
                                : (Progression){0};
        uint64_t bits;
        if (!place.base || place.base->space != SPACE_PARAM || result->reg->type.bits < 16 ||
            !find_bytes(specializer, place, element_size(load), &bits))
            continue;
        unsigned width = result->reg->type.bits;
        Builder at = builder_after(pass->function, load);
        ADD(&at, SPELL("mov.b%u", width), bare(*result),
            integer_operand(
                sign_extend((uint64_t)fold_as((int64_t)bits, load->mnemonic->type), width)));
    }
}

static void specialize_shape(Specializer *specializer, Stmt *stmt, uint32_t index) {
    Function *function = specializer->pass->function;
    Constant constant = specializer->constants.items[index];
    const Special *read = stmt->operands[1].special;
    Operand result = bare(stmt->operands[0]);
    Builder at = builder_after(function, stmt);
    if (read == size_register(constant.given))
        ADD(&at, SPELL("mov.b%u", result.reg->type.bits), result,
            integer_operand((int64_t)constant.bits));
    else if (read == special_for(constant.given->subject == OF_BLOCK ? "tid" : "ctaid",
                                 constant.given->index))
        add_fact_statement(&at, CMP_LE, (Type){CLASS_UNSIGNED, result.reg->type.bits}, result,
                           (int64_t)constant.bits - 1);
    else
        return;
    specializer->is_used[index] = true;
}

static bool reads_special(const Stmt *stmt) {
    return (is_integer_op(stmt, OP_MOV, 2, 0) || is_integer_op(stmt, OP_CVT, 2, 0)) &&
           !stmt->guarded && stmt->operands[1].kind == OPERAND_SPECIAL &&
           !stmt->operands[1].number && is_plain_register(stmt->operands) &&
           stmt->mnemonic->type.bits >= 32 &&
           (!is_opcode(stmt, OP_CVT) || stmt->mnemonic->source_type.bits == 32);
}

static void test_constant(Pass *pass, Constant constant) {
    const GivenValue *given = constant.given;
    Builder at = builder_in_test(pass);
    Operand value =
        given->subject == OF_PARAMETER
            ? BUILD(&at, SPELL("ld.param.u%u", 8 * constant.size),
                    bracketed(symbol_operand(pass->function->inputs.items[given->index]),
                              given->offset))
            : BUILD(&at, "mov.u32",
                    (Operand){.kind = OPERAND_SPECIAL, .special = size_register(given)});
    add_fact_statement(&at, CMP_EQ, (Type){CLASS_UNSIGNED, value.reg->type.bits}, value,
                       (int64_t)constant.bits);
}

void apply_constants(Pass *pass, ConstantList constants) {
    Specializer specializer = {pass, constants, NEW_ARRAY(pass->scratch, bool, constants.count)};
    EACH_INSTR (stmt, pass->function) {
        if (is_opcode(stmt, OP_LD))
            specialize_load(&specializer, stmt);
        for (uint32_t i = 0; reads_special(stmt) && i < constants.count; i++)
            if (constants.items[i].given->subject != OF_PARAMETER)
                specialize_shape(&specializer, stmt, i);
    }
    for (uint32_t i = constants.count; i-- > 0;)
        if (specializer.is_used[i])
            test_constant(pass, constants.items[i]);
        else if (constants.items[i].given->subject == OF_PARAMETER)
            remark_missed(pass, pass->function->first,
                          arena_format(pass->scratch, "no load reads just what %s gives",
                                       constants.items[i].given->text),
                          NULL);
}
