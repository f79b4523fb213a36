#include "check/exec/video.h"

#include <string.h>

/* An operand's selector without its dot, such as "b3210"; empty if it has none. */
static const char *selector_of(const Module *module, const ExecArg *arg) {
    const char *text = arg->selector ? module->selectors.items[arg->selector - 1]->text : "";
    return text + (text[0] == '.');
}

static unsigned part_width(const char *selector) {
    return selector[0] == 'b' ? 8 : selector[0] == 'h' ? 16 : 32;
}

static unsigned part_shift(const char *selector) {
    return selector[0] ? part_width(selector) * (unsigned)(selector[1] - '0') % 32 : 0;
}

static int64_t evaluate(const ExecOperation *operation, int64_t a, int64_t b) {
    unsigned count =
        has_word(operation, WORD_CLAMP) ? (unsigned)clamp_number(b, 0, 32) : (unsigned)b & 31;
    switch (operation->action) {
    case DO_VADD:
        return a + b;
    case DO_VSUB:
        return a - b;
    case DO_VABSDIFF:
        return a < b ? b - a : a - b;
    case DO_VMIN:
        return a < b ? a : b;
    case DO_VMAX:
        return a < b ? b : a;
    case DO_VAVRG:
        return (a + b + (a + b >= 0)) >> 1;
    case DO_VSHL:
        return extend_sign((uint64_t)a << count, 34);
    case DO_VSHR:
        return a >> count;
    default:
        return ((a < b ? IS_LESS : a > b ? IS_GREATER : IS_EQUAL) & operation->outcomes) != 0;
    }
}

/* Whether the result, the first source and the second are signed. `vset` names no result type. */
static void find_signs(const ExecOperation *operation, bool signs[3]) {
    bool compares = operation->action == DO_VSET;
    signs[0] = !compares && has_sign(operation->type);
    signs[1] = has_sign(compares ? operation->type : operation->second);
    signs[2] = has_sign(compares ? operation->second : operation->third);
}

static uint64_t merge(uint64_t into, int64_t part, unsigned shift, unsigned width) {
    uint64_t mask = low_ones(width) << shift;
    return (into & ~mask) | ((uint64_t)part << shift & mask);
}

static uint64_t scalar(const Module *module, const ExecInstr *instr, const ExecValue *sources) {
    const ExecOperation *operation = &instr->operation;
    bool signs[3];
    int64_t parts[2];
    find_signs(operation, signs);
    for (unsigned i = 0; i < 2; i++) {
        const char *selector = selector_of(module, &instr->sources[i]);
        parts[i] = (int64_t)extend_bits(sources[i].bits >> part_shift(selector),
                                        part_width(selector), signs[1 + i]);
    }
    const char *selector = selector_of(module, &instr->results[0]);
    int64_t result = evaluate(operation, parts[0], parts[1]);
    if (has_word(operation, WORD_SAT))
        result = saturate_to(result, part_width(selector), signs[0]);
    int64_t other =
        instr->source_count > 2 ? (int64_t)extend_bits(sources[2].bits, 32, signs[0]) : 0;
    if (has_word(operation, WORD_ADD))
        result += other;
    else if (has_word(operation, result < other ? WORD_MAX : WORD_MIN))
        result = other;
    return merge((uint64_t)other, result, part_shift(selector), part_width(selector));
}

static uint64_t simd(const Module *module, const ExecInstr *instr, const ExecValue *sources) {
    const ExecOperation *operation = &instr->operation;
    unsigned lanes = operation->vector;
    unsigned width = 32 / lanes;
    uint64_t both = (sources[0].bits & UINT32_MAX) | sources[1].bits << 32;
    const char *written = selector_of(module, &instr->results[0]);
    uint64_t result = sources[2].bits;
    bool signs[3];
    find_signs(operation, signs);
    for (unsigned lane = 0; lane < lanes; lane++) {
        int64_t parts[2];
        if (written[0] && !strchr(written, (int)('0' + lane)))
            continue;
        for (unsigned i = 0; i < 2; i++) {
            const char *selector = selector_of(module, &instr->sources[i]);
            unsigned part = strlen(selector) > lanes ? (unsigned)(selector[lanes - lane] - '0')
                                                     : i * lanes + lane;
            parts[i] = (int64_t)extend_bits(both >> part * width % 64, width, signs[1 + i]);
        }
        int64_t part = evaluate(operation, parts[0], parts[1]);
        if (has_word(operation, WORD_SAT))
            part = saturate_to(part, width, signs[0]);
        result = has_word(operation, WORD_ADD) ? result + (uint64_t)part
                                               : merge(result, part, lane * width, width);
    }
    return result;
}

ExecValue video_arithmetic(const Module *module, const ExecInstr *instr, const ExecValue *sources) {
    bool is_simd = instr->operation.vector > 1;
    bool reads_third =
        !is_simd || has_word(&instr->operation, WORD_ADD) || instr->results[0].selector;
    return defined_if(all_defined(sources, reads_third ? instr->source_count : 2),
                      is_simd ? simd(module, instr, sources) : scalar(module, instr, sources));
}
