#include "emit/listing.h"

#include "emit/statement.h"

static void put_blocks(Text *text, const char *title, Block *const *blocks, uint32_t count) {
    text_add(text, count ? title : "");
    for (uint32_t i = 0; i < count; i++) {
        text_add(text, " b");
        text_add_unsigned(text, blocks[i]->id);
    }
}

static void put_merge(const Emitter *emitter, ValueId id) {
    const Value *value = &emitter->ssa->values[id];
    text_add(emitter->text, "    ");
    emit_value(emitter, id);
    text_add(emitter->text, value->kind == VALUE_PHI ? " = phi(" : " = guarded(");
    for (uint32_t i = 0; i < value->input_count; i++) {
        text_add(emitter->text, i ? ", " : "");
        emit_value(emitter, value->inputs[i]);
    }
    text_add(emitter->text, ")\n");
}

static void put_block(const Emitter *emitter, Block *block) {
    Text *text = emitter->text;
    put_blocks(text, " ", &block, 1);
    text_add(text, is_reachable(block) ? ":" : ": unreachable");
    put_blocks(text, " from", block->preds, block->pred_count);
    put_blocks(text, " to", block->succs, block->succ_count);
    put_blocks(text, " dominator", &block->dominator, block->dominator != NULL);
    if (block->loop)
        put_blocks(text, " loop", &block->loop->header, 1);
    text_add(text, "\n");
    EACH_PHI (phi, emitter->ssa, block->id)
        put_merge(emitter, phi);
    EACH_IN_BLOCK (stmt, block) {
        text_add(text, "    ");
        emit_statement(emitter, stmt);
        text_add(text, "\n");
        EACH_OPERAND (operand, stmt)
            if (stmt->guarded && (operand->flags & IS_WRITTEN) && operand->value)
                put_merge(emitter, value_after(stmt, operand));
    }
}

void emit_ssa(const Emitter *emitter, const Ssa *ssa) {
    Emitter listing = *emitter;
    listing.ssa = ssa;
    text_add(listing.text, ssa->cfg->function->is_kernel ? "kernel " : "function ");
    text_add(listing.text, function_name(ssa->cfg->function));
    text_add(listing.text, "\n");
    for (uint32_t i = 0; i < ssa->cfg->count; i++)
        put_block(&listing, &ssa->cfg->blocks[i]);
}
