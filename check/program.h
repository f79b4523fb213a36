/* A kernel and all that it reaches, lowered to the form that the executor runs. */
#ifndef CHECK_PROGRAM_H
#define CHECK_PROGRAM_H

#include "check/address.h"
#include "check/operation.h"
#include "check/value.h"
#include "ir/ir.h"

enum { MAX_ARGS = 10, ALLOCA_SIZE = 0x4000 };

/* In Operation.space: a `.param` access that goes to the stack frame. */
#define SPACE_FRAME_PARAM SPACE_REG

typedef enum ArgKind {
    ARG_NONE, /* no guard, or the sink */
    ARG_REGISTER,
    ARG_LITERAL,
    ARG_ADDRESS, /* of a variable, a function or a kernel's parameter */
    ARG_FRAME,   /* the address of one of the routine's regions */
    ARG_SPECIAL,
} ArgKind;

/* clang-format off */
typedef enum SpecialId {
    SPECIAL_TID, SPECIAL_NTID = 3, SPECIAL_CTAID = 6, SPECIAL_NCTAID = 9, /* x, y and z of each */
    SPECIAL_LANEID = 12, SPECIAL_WARPID, SPECIAL_LANEMASK, SPECIAL_CLOCK, SPECIAL_DYNAMIC_SMEM,
} SpecialId;
/* clang-format on */

typedef struct Arg {
    uint64_t number;  /* the literal, or what is added to the rest */
    uint32_t index;   /* of the register's slot, the region or the special register */
    uint8_t kind;     /* ArgKind */
    uint8_t bits;     /* of a register */
    bool negated;     /* `!p` */
    uint8_t selector; /* of a video operand: 1 + its index in Module.selectors, or 0 */
} Arg;

typedef struct Instr {
    Operation operation;
    Arg guard;
    Arg *results, *sources; /* vectors are flattened; an address is the first source */
    uint32_t result_count, source_count;
    uint32_t id;     /* dense in the program */
    uint32_t site;   /* the first of a load's elements, or of the targets of `brx.idx`, among all */
    uint32_t object; /* of `add %SP, N`: 1 + its index in Program.objects */
    const Stmt *stmt;
} Instr;

/* A variable, parameter or call slot in a stack frame. */
typedef struct Region {
    uint32_t address; /* from the frame's */
    uint32_t size;
    uint32_t storage; /* its first cell */
} Region;

typedef LIST(Arg) ArgList;

/* A function. The sources of its `bra` and `brx.idx` hold indices into `code`, and those of a
 * `call` are the target and then the arguments. */
typedef struct Routine {
    const Function *function;
    uint32_t id; /* its index in Program.routines */
    uint64_t address;
    LIST(Instr) code; /* ends with a `ret` that has no id of its own; empty without a body */
    LIST(Region) regions;
    uint32_t addressable; /* that many regions come first; the rest are reached by name alone */
    uint32_t heap;        /* 1 + the index of the region that `alloca` uses, or 0 */
    uint32_t slot_count, cell_count;
    uint32_t assumptions; /* those that the user makes for this function */
    ArgList inputs, results;
    uint32_t
        *joins; /* if the program claims uniformity: where the paths from each instruction meet */
} Routine;

typedef struct Variable {
    const Symbol *symbol;
    const Function *owner; /* NULL at module scope */
    uint64_t address;      /* generic */
    uint64_t size;
    uint8_t *initial; /* NULL without an initializer */
} Variable;

typedef struct Parameter {
    uint32_t address; /* in the param space */
    uint32_t offset;  /* among the bytes of all the arguments */
    uint32_t size;
} Parameter;

/* Offsets into a frame variable, as --assume=frame-objects divides it. */
typedef struct FrameObject {
    uint64_t begin, end;
} FrameObject;

typedef struct Program Program;
struct Program {
    Arena *arena;
    const Module *module;
    const Function *entry;
    const Program *peer;
    LIST(Routine *) routines; /* the entry's is first */
    LIST(Variable) variables;
    LIST(Parameter) parameters;
    LIST(FrameObject) objects;
    Operation *operations; /* by Mnemonic.id, once decoded */
    uint32_t argument_size, instr_count, site_count, target_count;
    uint64_t next_address[SPACE_CODE + 1];
    uint32_t specials_read; /* a bit for each SpecialId */
    bool has_shared_variables;
    bool is_cooperative; /* its threads wait for each other, or must all run for another reason */
    bool may_interleave; /* a thread may pause between two barriers */
    bool claims_uniformity;
    const char *refusal; /* why it cannot be run at all, or NULL */
};

/* What happened at a point: an instruction, by its id, or after those a target of a `brx.idx`. */
typedef enum Coverage {
    REACHED = 1 << 0,
    RAN = 1 << 1,
    PASSED = 1 << 2, /* its guard failed */
} Coverage;

static inline uint32_t point_count(const Program *program) {
    return program->instr_count + program->target_count;
}

/* What has the same name in `peer`, which may be NULL, gets the same address. */
Program *program_build(Arena *arena, const Module *module, const Function *entry,
                       const Program *peer);

/* The generic address of a variable or function, which from then on belongs to the program. */
uint64_t program_address(Program *program, const Symbol *symbol, const Function *user);

/* The variable that holds the generic address, or NULL. */
const Variable *program_variable_at(const Program *program, uint64_t address);

/* Whether the address is in shared memory that is undefined at the start and lost at the end. */
static inline bool is_scratch(const Program *program, uint64_t address) {
    return program->entry->is_kernel && address - zone_base(ZONE_SHARED) < FOREIGN_START;
}

/* Whether it has a `.uni` that could be false, or is `ldu`. */
static inline bool claims_uniformity(const Instr *instr) {
    Action action = instr->operation.action;
    if (!has(&instr->operation, WORD_UNI) || action == DO_VOTE)
        return false;
    return instr->guard.kind != ARG_NONE ||
           (instr->source_count > 0 && instr->sources[0].kind == ARG_REGISTER);
}

/* The bits of a literal where a `type` is expected. */
uint64_t literal_bits(const Operand *literal, Scalar type);

/* The size of a parameter or variable, whether it lives in memory or in a register. */
uint64_t symbol_size(const Symbol *symbol);

/* How many of the executor's 64-bit slots a declared register takes. */
static inline uint32_t registers_in(const Symbol *symbol) {
    return symbol->vector * (symbol->type.bits > 64 ? 2U : 1U);
}

void lower_routine(Program *program, Routine *routine);

#endif
