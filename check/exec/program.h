/* A kernel and all that it reaches, lowered to the form that the executor runs. */
#ifndef CHECK_EXEC_PROGRAM_H
#define CHECK_EXEC_PROGRAM_H

#include "check/exec/address.h"
#include "check/exec/operation.h"
#include "ir/ir.h"

enum { MAX_EXEC_ARGS = 10, ALLOCA_SIZE = 0x4000 };

/* In ExecOperation.space: a `.param` access that goes to the stack frame. */
#define SPACE_FRAME_PARAM SPACE_REG

typedef enum ExecArgKind {
    ARG_NONE, /* no guard, or the sink */
    ARG_REGISTER,
    ARG_LITERAL,
    ARG_ADDRESS, /* of a variable, a function or a kernel's parameter */
    ARG_FRAME,   /* the address of one of the routine's regions */
    ARG_SPECIAL,
} ExecArgKind;

/* clang-format off */
typedef enum SpecialRegister {
    SREG_TID, SREG_NTID = 3, SREG_CTAID = 6, SREG_NCTAID = 9, /* x, y and z of each */
    SREG_LANEID = 12, SREG_WARPID, SREG_LANEMASK, SREG_CLOCK, SREG_DYNAMIC_SMEM,
} SpecialRegister;
/* clang-format on */

typedef struct ExecArg {
    uint64_t number;  /* the literal, or what is added to the rest */
    uint32_t index;   /* of the register's slot, the region or the special register */
    uint8_t kind;     /* ExecArgKind */
    uint8_t bits;     /* of a register */
    bool negated;     /* `!p` */
    uint8_t selector; /* of a video operand: 1 + its index in Module.selectors, or 0 */
} ExecArg;

typedef struct ExecInstr {
    ExecOperation operation;
    ExecArg guard;
    ExecArg *results, *sources; /* vectors are flattened; an address is the first source */
    uint32_t result_count, source_count;
    uint32_t id;     /* dense in the program */
    uint32_t site;   /* the first of a load's elements, or of the targets of `brx.idx`, among all */
    uint32_t object; /* of `add %SP, N`: 1 + its index in ExecProgram.objects */
    const Stmt *stmt;
} ExecInstr;

/* A variable, parameter or call slot in a stack frame. */
typedef struct StackRegion {
    uint32_t address; /* from the frame's */
    uint32_t size;
    uint32_t storage; /* its first cell */
} StackRegion;

typedef LIST(ExecArg) ExecArgList;

/* A function. The sources of its `bra` and `brx.idx` hold indices into `code`, and those of a
 * `call` are the target and then the arguments. */
typedef struct Routine {
    const Function *function;
    uint32_t id; /* its index in ExecProgram.routines */
    uint64_t address;
    LIST(ExecInstr) code; /* ends with a `ret` that has no id of its own; empty without a body */
    LIST(StackRegion) regions;
    uint32_t addressable; /* that many regions come first; the rest are reached by name alone */
    uint32_t heap;        /* 1 + the index of the region that `alloca` uses, or 0 */
    uint32_t slot_count, cell_count;
    uint32_t assumptions; /* those that the user makes for this function */
    ExecArgList inputs, results;
    /* If the program claims uniformity: where the paths from each instruction meet. */
    uint32_t *joins;
} Routine;

typedef struct PlacedVariable {
    const Symbol *symbol;
    const Function *owner; /* NULL at module scope */
    uint64_t address;      /* generic */
    uint64_t size;
    uint8_t *initial; /* NULL without an initializer */
} PlacedVariable;

typedef struct PlacedParameter {
    uint32_t address; /* in the param space */
    uint32_t offset;  /* among the bytes of all the arguments */
    uint32_t size;
} PlacedParameter;

/* Offsets into a frame variable, as --assume=frame-objects divides it. */
typedef struct ObjectBounds {
    uint64_t begin, end;
} ObjectBounds;

typedef struct ExecProgram ExecProgram;
struct ExecProgram {
    Arena *arena;
    const Module *module;
    const Function *entry;
    const ExecProgram *peer;
    LIST(Routine *) routines; /* the entry's is first */
    LIST(PlacedVariable) variables;
    LIST(PlacedParameter) parameters;
    LIST(ObjectBounds) objects;
    ExecOperation *operations; /* by Mnemonic.id, once decoded */
    uint32_t argument_size, instr_count, site_count, target_count;
    uint64_t next_address[SPACE_CODE + 1];
    uint32_t specials_read; /* a bit for each SpecialRegister */
    uint32_t most_threads;  /* in a made-up block, unless it is 0 */
    bool has_shared_variables;
    bool is_cooperative; /* its threads wait for each other, or must all run for another reason */
    bool may_interleave; /* a thread may pause between two barriers */
    bool claims_uniformity;
    const char *refusal; /* why it cannot be run at all, or NULL */
};

/* What happened at a point: an instruction, by its id, or after those a target of a `brx.idx`. */
typedef enum PointCoverage {
    REACHED = 1 << 0,
    RAN = 1 << 1,
    PASSED = 1 << 2, /* its guard failed */
} PointCoverage;

static inline uint32_t point_count(const ExecProgram *program) {
    return program->instr_count + program->target_count;
}

/* The routine of a function, which from then on belongs to the program. */
Routine *program_routine(ExecProgram *program, const Function *function);

/* The generic address of a variable or function, which from then on belongs to the program. */
uint64_t program_address(ExecProgram *program, const Symbol *symbol, const Function *user);

/* The variable that holds the generic address, or NULL. */
const PlacedVariable *program_variable_at(const ExecProgram *program, uint64_t address);

/* Whether the address is in shared memory that is undefined at the start and lost at the end. */
static inline bool is_scratch(const ExecProgram *program, uint64_t address) {
    return program->entry->is_kernel && address - zone_base(ZONE_SHARED) < FOREIGN_START;
}

/* Whether it has a `.uni` that could be false, or is `ldu`. */
static inline bool claims_uniformity(const ExecInstr *instr) {
    ExecAction action = instr->operation.action;
    if (!has_word(&instr->operation, WORD_UNI) || action == DO_VOTE)
        return false;
    return instr->guard.kind != ARG_NONE ||
           (instr->source_count > 0 && instr->sources[0].kind == ARG_REGISTER);
}

#endif
