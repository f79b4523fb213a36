/* Sorts each use of a frame's addresses into a kind of access. */
#ifndef OPT_ANALYSIS_FRAMES_ACCESSES_H
#define OPT_ANALYSIS_FRAMES_ACCESSES_H

#include "opt/analysis/frames/pointers.h"

enum { ARGUMENT_REACH = 1 << 24 };

/* What a callee does through an address that is passed to it; NULL if that is not known. */
typedef Reader *ReaderSource(Pass *pass, Function *callee, ArgumentKey key);

void collect_accesses(Pass *pass, Frames *frames, ReaderSource *reader_for);

static inline bool is_named_load(const Stmt *stmt, const Operand *operand) {
    return is_opcode(stmt, OP_LD) && stmt->mnemonic->space == SPACE_PARAM &&
           operand->kind == OPERAND_SYMBOL && operand == address_of(stmt);
}

bool may_start_at(const Frames *frames, const FrameAccess *access, int64_t position);

#define EACH_START(position, frames, access)                                                       \
    for (int64_t position = (access)->starts.low;                                                  \
         !(access)->is_empty && (position) <= (access)->starts.high;                               \
         (position) += (access)->starts.stride ? (int64_t)(access)->starts.stride : 1)             \
        if ((access)->is_solid || may_start_at(frames, access, position))

/* A flag for each byte that an access of these kinds (a bit for each) may touch. */
bool *bytes_touched(Pass *pass, const Frames *frames, unsigned kinds);

#endif
