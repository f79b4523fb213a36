/* The opcode table: the one place that says what an instruction does. */
#ifndef IR_OPCODES_H
#define IR_OPCODES_H

#include "ir/ir.h"

typedef struct OpcodeRecord {
    /* The opcode, then any modifiers that select this form. The first record that fits is used. */
    const char *form;
    Opcode opcode; /* OP_UNKNOWN stands for OP_OTHER here */
    Effects effects;
    /* Besides types, vector sizes and state spaces. A final `*` stands for any ending. */
    const char *modifiers;
    bool compares;  /* also takes .eq, .lt and the rest */
    unsigned since; /* the least .version and target, for the forms that passes introduce */
    unsigned since_sm;
} OpcodeRecord;

extern const OpcodeRecord opcode_table[];
extern const size_t opcode_table_size;

/* How many operands a pass may read of an instruction without counting them. */
extern const uint8_t least_operands[OPCODE_COUNT];

/* NULL for an unknown opcode. */
const OpcodeRecord *opcode_record(const char *mnemonic);

/* Whether the module's .version and .target allow this mnemonic. */
bool opcode_available(const Module *module, const char *mnemonic);

#endif
