#include "programs/wrap/inspect.h"

#include "parser/parser.h"
#include "programs/shared/input.h"

enum { MOST_THREADS = 1024 }; /* in a block */

/* What a register holds, judged in one walk down the text. This feeds a report and never a
 * rewrite, so it aims at what compilers emit rather than at a proof. */
typedef enum Content {
    CONTENT_OTHER,
    CONTENT_FRAME_ADDRESS,
    CONTENT_PARAMETER_ADDRESS,
    CONTENT_MEMBER, /* loaded from an aggregate parameter */
} Content;

/* The module lasts until the next is parsed. */
static Module *parse_file(const char *path) {
    static Heap heap; /* its own, so that a module too large for memory breaks no build */
    static InputFile input;
    heap_destroy(&heap);
    if (input.bytes)
        input_release(&input);
    input = (InputFile){0};
    ParseError error;
    if (input_read(path, &input) != 0 || setjmp(heap.on_exhaustion))
        return NULL;
    return parse_module(&heap, input.bytes, input.size, &(ParseOptions){0}, &error);
}

static Content content_of(const Operand *operand, const Content *registers) {
    if (operand->kind == OPERAND_REGISTER)
        return registers[operand->reg->id];
    if (operand->kind != OPERAND_SYMBOL)
        return CONTENT_OTHER;
    if (operand->symbol->role == ROLE_INPUT && operand->symbol->dimensions.count > 0)
        return CONTENT_PARAMETER_ADDRESS;
    return operand->symbol->space == SPACE_LOCAL ? CONTENT_FRAME_ADDRESS : CONTENT_OTHER;
}

static Content result_of(const Stmt *stmt, const Content *registers) {
    for (uint32_t i = 0; i < stmt->count; i++) {
        const Operand *operand = &stmt->operands[i];
        Content source =
            operand->flags & IS_WRITTEN ? CONTENT_OTHER : content_of(operand, registers);
        if (source == CONTENT_OTHER)
            continue;
        if (is_opcode(stmt, OP_LD))
            return source == CONTENT_PARAMETER_ADDRESS ? CONTENT_MEMBER : CONTENT_OTHER;
        if (source != CONTENT_MEMBER || is_opcode(stmt, OP_MOV) || is_opcode(stmt, OP_PRMT))
            return source;
    }
    return CONTENT_OTHER;
}

/* Counts each member once, so that filling an array with one of them is no copy. */
static unsigned members_stored(const Stmt *store, Content *registers) {
    if (store->count == 0 || content_of(store->operands, registers) != CONTENT_FRAME_ADDRESS)
        return 0;
    unsigned count = 0;
    for (uint32_t i = 1; i < store->count; i++) {
        if (content_of(&store->operands[i], registers) == CONTENT_MEMBER) {
            registers[store->operands[i].reg->id] = CONTENT_OTHER;
            count++;
        }
    }
    return count;
}

static bool copies_parameter(Function *function) {
    Content *registers = arena_zeroed(&wrapper_arena, function->registers.count, sizeof *registers);
    unsigned stored = 0;
    bool has_indexed_load = false; /* a loop may copy it all through one store */
    EACH_INSTR (stmt, function) {
        if (is_opcode(stmt, OP_ST))
            stored += members_stored(stmt, registers);
        Content result = result_of(stmt, registers);
        /* ptxas spills a .func's parameter when its address is taken. */
        if (!function->is_kernel && is_opcode(stmt, OP_MOV) && result == CONTENT_PARAMETER_ADDRESS)
            return true;
        if (is_opcode(stmt, OP_LD) && result == CONTENT_MEMBER)
            has_indexed_load |= stmt->operands[stmt->count - 1].kind == OPERAND_REGISTER;
        EACH_OPERAND (operand, stmt) {
            if (operand->kind == OPERAND_REGISTER && (operand->flags & IS_WRITTEN))
                registers[operand->reg->id] = result;
        }
    }
    return stored > (has_indexed_load ? 0 : 1);
}

typedef enum Direction { TO_CALLEES, TO_CALLERS } Direction;

/* Spreads `marked`, which is by Function.id, along direct calls, and names what it then holds. */
static Words spread_marks(const Module *module, bool *marked, Direction direction) {
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t caller = 0; caller < module->functions.count; caller++) {
            EACH_INSTR (stmt, module->functions.items[caller]) {
                const Function *callee = is_opcode(stmt, OP_CALL) ? call_parts(stmt).callee : NULL;
                if (!callee || marked[caller] == marked[callee->id] ||
                    marked[caller] != (direction == TO_CALLEES))
                    continue;
                marked[caller] = marked[callee->id] = changed = true;
            }
        }
    }
    Words names = {0};
    for (uint32_t i = 0; i < module->functions.count; i++)
        if (marked[i] && module->functions.items[i]->is_defined)
            words_push(&names, format("%s", function_name(module->functions.items[i])));
    return names;
}

static bool *marks_of(const Module *module, Words names) {
    bool *marked = arena_zeroed(&wrapper_arena, module->functions.count, sizeof *marked);
    for (uint32_t i = 0; i < module->functions.count; i++)
        marked[i] = words_have(names, function_name(module->functions.items[i]));
    return marked;
}

Words callees_of(const char *path, Words callers) {
    const Module *module = parse_file(path);
    return module ? spread_marks(module, marks_of(module, callers), TO_CALLEES) : (Words){0};
}

static bool calls_indirectly(const Function *function) {
    EACH_INSTR (stmt, function)
        if (is_opcode(stmt, OP_CALL) && !call_parts(stmt).callee)
            return true;
    return false;
}

Words with_callers(const char *path, Words callees) {
    const Module *module = callees.count ? parse_file(path) : NULL;
    if (!module)
        return callees;
    bool *marked = marks_of(module, callees);
    bool has_target = false;
    for (uint32_t i = 0; i < module->functions.count; i++)
        has_target |= marked[i] && !module->functions.items[i]->is_kernel;
    for (uint32_t i = 0; has_target && i < module->functions.count; i++)
        marked[i] |= calls_indirectly(module->functions.items[i]);
    return spread_marks(module, marked, TO_CALLERS);
}

FigureList stated_block_sizes(const char *path) {
    const Module *module = parse_file(path);
    if (!module)
        return (FigureList){0};
    FigureList list = {arena_zeroed(&wrapper_arena, module->functions.count, sizeof *list.items)};
    for (uint32_t i = 0; i < module->functions.count; i++) {
        const Function *function = module->functions.items[i];
        uint64_t threads = stated_threads(function);
        if (threads > 0 && threads <= MOST_THREADS)
            list.items[list.count++] =
                (PtxasFigures){format("%s", function_name(function)), .threads = (unsigned)threads};
    }
    return list;
}

Words parameter_copiers(const char *path) {
    const Module *module = parse_file(path);
    if (!module)
        return (Words){0};
    bool *marked = arena_zeroed(&wrapper_arena, module->functions.count, sizeof *marked);
    for (uint32_t i = 0; i < module->functions.count; i++) {
        Function *function = module->functions.items[i];
        marked[i] = !(function->annotations & ANNOTATION_SKIP) && copies_parameter(function);
    }
    return spread_marks(module, marked, TO_CALLERS);
}
