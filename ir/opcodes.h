/* The opcode table: the one place that says what an instruction does. */
#ifndef IR_OPCODES_H
#define IR_OPCODES_H

#include "ir/arena.h"
#include "ir/mnemonic.h"

typedef struct OpcodeRecord {
    /* The opcode, then any modifiers that select this form. The first record that fits is used. */
    const char *form;
    /* A letter for each operand that the verifier checks; those after a `|` may be left out.
     *   t  of the instruction's type       w  the same, but twice as wide with .wide
     *   d  the same, or a wider register   s  of the source type, or a wider register
     *   p  a predicate    u  an integer of 32 bits    a  an address    ?  anything */
    const char *operands;
    const char *types; /* the classes that it takes, by their letters; packed ones always do */
    Opcode opcode;     /* OP_UNKNOWN stands for OP_OTHER here */
    Effects effects;
    /* Besides types, vector sizes and state spaces. A final `*` stands for any ending. */
    const char *modifiers;
    bool compares;  /* also takes .eq, .lt and the rest */
    unsigned since; /* the least .version and target, for the forms that passes introduce */
    unsigned since_sm;
} OpcodeRecord;

extern const OpcodeRecord opcode_table[];
extern const size_t opcode_table_size;

#endif
