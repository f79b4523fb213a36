/* Applies one of the IR's services wherever it can, in a way that must not change what the module
 * does, for tests/passes/test_editing.py. Prints the module, and on stderr how many edits it made.
 *
 *     edit-everywhere move|version <in.ptx >out.ptx */
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <stdlib.h>

#include "emit/module.h"
#include "ir/blocks.h"
#include "ir/clone_region.h"
#include "ir/names.h"
#include "ir/verify.h"
#include "parser/parser.h"

enum { MOST_VERSIONS = 6 };

static bool are_independent(const Stmt *a, const Stmt *b) {
    EACH_OPERAND (x, a)
        EACH_OPERAND (y, b)
            if (((x->flags | y->flags) & IS_WRITTEN) && x->reg == y->reg)
                return false;
    return true;
}

/* Each pure instruction changes places with the one before it, and starts a block. */
static int move_all(Arena *arena, Function *function) {
    int count = 0;
    cfg_build(arena, function);
    EACH_INSTR (first, function) {
        Stmt *second = first->next;
        while (second->kind == STMT_LOC)
            second = second->next;
        if (second->kind != STMT_INSTR || second->block != first->block || first->scope ||
            second->mnemonic->effects.motion != MOTION_PURE || !is_removable(second) ||
            !are_independent(first, second))
            continue;
        Builder at = builder_before(function, first);
        split_before(function, move_instruction(&at, second));
        count++;
    }
    return count;
}

/* The loop's preheader takes it and its copy in turns. */
static bool version(Arena *arena, const Ssa *ssa, const Loop *loop) {
    Function *function = ssa->cfg->function;
    Label *copy = can_add_preheader(ssa->cfg, loop)
                      ? clone_region(arena, ssa, loop_region(arena, ssa->cfg, loop))
                      : NULL;
    if (!copy)
        return false;
    Builder at = builder_after(function, function->first);
    Operand id = {.kind = OPERAND_SPECIAL,
                  .special = special_named("%ctaid.x", strlen("%ctaid.x"))};
    Operand block = BUILD(&at, "mov.u32", id);
    Operand turn = BUILD(&at, "setp.eq.b32", block, integer_operand(0));
    at = add_preheader(ssa->cfg, loop);
    ADD(&at, "not.pred", turn, turn);
    at.guard = turn;
    ADD(&at, "bra", label_operand(copy));
    return true;
}

static int version_all(Arena *arena, Function *function) {
    int count = 0;
    for (uint32_t i = 0; i < MOST_VERSIONS; i++) {
        const Ssa *ssa = ssa_build(arena, cfg_build(arena, function));
        if (i < ssa->cfg->loop_count)
            count += version(arena, ssa, ssa->cfg->loops[i]);
    }
    return count;
}

int main(int count, char **arguments) {
    static Heap heap;
    static Text text = {&heap};
    static char *source;
    size_t capacity = 0;
    ssize_t size = getdelim(&source, &capacity, '\0', stdin);
    if (count != 2 || size < 0 || setjmp(heap.on_exhaustion))
        return EXIT_FAILURE;
    Arena arena = {.heap = &heap};
    ParseError error;
    Module *module = parse_module(&heap, source, (size_t)size, &(ParseOptions){0}, &error);
    const char *fault = module ? NULL : error.text;
    int edits = 0;
    for (uint32_t i = 0; module && !fault && i < module->functions.count; i++) {
        Function *function = module->functions.items[i];
        const Stmt *where;
        if (!function->first || function->unknown)
            continue;
        edits += strcmp(arguments[1], "move") == 0 ? move_all(&arena, function)
                                                   : version_all(&arena, function);
        fault = verify_structure(&arena, ssa_build(&arena, cfg_build(&arena, function)), &where);
        fault = fault ? fault : verify_types(function, &where);
    }
    if (fault) {
        fprintf(stderr, "%s\n", fault);
        return EXIT_FAILURE;
    }
    Emitter emitter = emitter_create(module, &text, false);
    emit_module(&emitter);
    fwrite(text.bytes, 1, text.length, stdout);
    fprintf(stderr, "%d\n", edits);
    return EXIT_SUCCESS;
}
