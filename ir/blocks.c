#include "ir/blocks.h"

/* A block with no terminator may end in the function's closing brace, or in another's. */
static Builder builder_after_block(const Cfg *cfg, const Block *block) {
    Stmt *last = block->last;
    while (last->kind == STMT_CLOSE && last != block->first)
        last = last->prev;
    return last->kind == STMT_CLOSE ? builder_before(cfg->function, last)
                                    : builder_after(cfg->function, last);
}

Builder builder_at_start(const Cfg *cfg, const Block *block) {
    for (Stmt *stmt = block->first;; stmt = stmt->next) {
        if (stmt->kind == STMT_INSTR)
            return builder_before(cfg->function, stmt);
        if (stmt == block->last)
            return builder_after_block(cfg, block);
    }
}

/* What follows the block's own last statement, up to the next label, was added in this run. */
Builder builder_at_end(const Cfg *cfg, const Block *block) {
    if (block->terminator)
        return builder_before(cfg->function, block->terminator);
    Builder at = builder_after_block(cfg, block);
    while (at.after->next->kind == STMT_INSTR && at.after->next->block == block->id)
        at.after = at.after->next;
    return at;
}

bool can_add_on_edge(const Block *from) {
    return !from->terminator || !is_opcode(from->terminator, OP_BRX);
}

Builder builder_on_edge(const Cfg *cfg, const Block *from, const Block *to) {
    Stmt *branch = from->terminator;
    if (!branch)
        return builder_at_end(cfg, from);
    if (!is_opcode(branch, OP_BRA) || target_of(cfg, branch) != to)
        return builder_after(cfg->function, branch);
    Builder at = builder_before(cfg->function, branch);
    return from->succ_count > 1 ? with_guard_of(at, branch) : at;
}

void place_label(Builder *at, Label *label) {
    label->stmt = add_statement(at, (Stmt){.label = label, .kind = STMT_LABEL, .edited = true});
    label->scope = label->stmt->scope;
}

Label *split_before(Function *function, Stmt *stmt) {
    Builder at = builder_before(function, stmt);
    Label *label = fresh_label(function);
    place_label(&at, label);
    return label;
}

/* A header has a label, since only one of the ways into it can fall through. */
static Stmt *first_label(const Block *header) {
    Stmt *stmt = header->first;
    while (stmt->kind != STMT_LABEL)
        stmt = stmt->next;
    return stmt;
}

static bool jumps_to(const Cfg *cfg, const Block *from, const Block *to) {
    return from->terminator && is_opcode(from->terminator, OP_BRA) &&
           target_of(cfg, from->terminator) == to;
}

bool can_add_preheader(const Cfg *cfg, const Loop *loop) {
    const Stmt *start = first_label(loop->header);
    EACH_WAY_IN (from, loop)
        if (!can_add_on_edge(from) ||
            (jumps_to(cfg, from, loop->header) &&
             !scope_encloses(cfg->function, start->scope, from->terminator->scope)))
            return false;
    return !start->label->ambiguous;
}

Builder add_preheader(const Cfg *cfg, const Loop *loop) {
    const Block *header = loop->header;
    const Block *above = header - 1;
    Stmt *start = first_label(header);
    Builder at = builder_before(cfg->function, start);
    if (loop_contains(loop, above) && (!above->terminator || above->terminator->guarded))
        ADD(&at, "bra", label_operand(start->label));
    Label *label = fresh_label(cfg->function);
    place_label(&at, label);
    EACH_WAY_IN (from, loop)
        if (jumps_to(cfg, from, header))
            set_operand(cfg->function, from->terminator, from->terminator->operands,
                        label_operand(label));
    return at;
}
