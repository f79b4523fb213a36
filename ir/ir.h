/* The IR: a module of functions, each a list of statements that is valid PTX at all times. */
#ifndef IR_IR_H
#define IR_IR_H

#include "ir/mnemonic.h"
#include "ir/table.h"

typedef struct Module Module;
typedef struct Function Function;
typedef struct Stmt Stmt;
typedef struct Symbol Symbol;
typedef struct Label Label;
typedef uint32_t ValueId; /* see ir/ssa.h; 0 is none */

/* Byte offsets into Module.source. */
typedef struct Span {
    uint32_t begin, end;
} Span;

/* An interned identifier or mnemonic: equal text is the same pointer. */
typedef struct Name {
    const char *text; /* NUL-terminated */
    uint32_t length;
    Mnemonic *mnemonic; /* these two once it has been used as one */
    const struct Special *special;
    /* What the name means at the parser's position. */
    Symbol *symbol;
    Symbol *range; /* declared as name<N> */
    Label *label;
    bool has_numbered; /* some symbol was declared as this name followed by digits */
    bool has_numbered_in_module;
    const Function *range_owner; /* the last function to declare name<N> */
} Name;

typedef enum Linkage {
    LINKAGE_PRIVATE,
    LINKAGE_VISIBLE,
    LINKAGE_EXTERN,
    LINKAGE_WEAK,
    LINKAGE_COMMON,
} Linkage;

typedef enum Role {
    ROLE_MODULE, /* declared outside any function */
    ROLE_INPUT,  /* a parameter of its function */
    ROLE_RESULT,
    ROLE_BODY, /* declared in a body; in SPACE_PARAM that is a call's argument or result slot */
} Role;

/* A register that some statement names. Those of `%r<N>` are made when first used. */
typedef struct Register {
    Symbol *symbol;
    uint32_t index; /* within the symbol's range */
    uint32_t id;    /* dense in the function */
    Type type;
    bool pinned; /* wgmma or tcgen05 uses it asynchronously */
} Register;

/* Which threads have the same value. */
typedef enum Spread { DIFFERS_BY_THREAD, SAME_FOR_WARP, SAME_FOR_LAUNCH } Spread;

/* A predefined register with its component, such as `%tid.x`. */
typedef struct Special {
    const char *name;
    uint64_t max; /* the greatest value that the ISA allows, or 0 for no bound */
    bool fixed;   /* a thread always reads the same value */
    Spread spread;
} Special;

typedef enum OperandKind {
    OPERAND_NONE, /* the content of an empty list */
    OPERAND_REGISTER,
    OPERAND_SPECIAL,
    OPERAND_SYMBOL, /* a variable or a function */
    OPERAND_LABEL,
    OPERAND_INTEGER,
    OPERAND_F32, /* a 0f literal; `number` holds its bits */
    OPERAND_F64, /* a 0d or decimal literal; likewise */
    OPERAND_SINK,
    OPERAND_UNKNOWN, /* a name of a newer PTX version */
} OperandKind;

typedef enum OperandFlag {
    CONTINUES = 1 << 0, /* part of the same comma-separated operand as the leaf before it */
    IN_BRACKETS = 1 << 1,
    IN_BRACES = 1 << 2,
    IN_PARENTHESES = 1 << 3,
    AFTER_BAR = 1 << 4, /* the q of `p|q` */
    AS_INDEX = 1 << 5,  /* the i of `array[i]`, counted in elements */
    NEGATED = 1 << 6,   /* `!p` */
    MINUS = 1 << 7,     /* `-r` */
    UNIFIED = 1 << 8,   /* `[a].unified` */
    IS_READ = 1 << 9,   /* registers only; one that is written in part is also read */
    IS_WRITTEN = 1 << 10,
    PLUS_ZERO = 1 << 11, /* `name+0`, which ptxas compiles differently in debug builds */
} OperandFlag;

/* Operands are stored as their leaves: `{a, b}, [x+4]` is a, b and x+4, told apart by flags. */
typedef struct Operand {
    uint16_t flags;
    uint16_t kind : 4;
    uint16_t selector : 12; /* `.x`, `.h0`, ...: 1 + its index in Module.selectors, or 0 */
    ValueId value;          /* the value written if IS_WRITTEN, else the value read */
    union {
        Register *reg;
        const Special *special;
        Symbol *symbol;
        Label *label;
        const Name *unknown;
    };
    int64_t number; /* a literal, or the N of `name+N` */
} Operand;

typedef enum InitKind { INIT_VALUE, INIT_OPEN, INIT_CLOSE } InitKind;

/* One token of an initializer: a value, `{` or `}`. */
typedef struct InitItem {
    InitKind kind;
    bool generic;      /* generic(name) */
    uint64_t mask;     /* 0xff00(...), or 0 */
    const Name *field; /* `field = value`, for the opaque types */
    Operand value;
} InitItem;

struct Symbol {
    Name *name;
    const char *type_text; /* without its dot */
    Type type;
    uint8_t vector; /* 1 for a scalar */
    Space space : 8;
    Role role : 8;
    Linkage linkage : 8;
    bool is_range; /* name<range> */
    bool shadowed; /* a later declaration hides it, or a part of its range, somewhere */
    bool has_initializer;
    bool align_declared;
    bool is_pointer; /* .ptr, which the next two describe */
    Space pointee : 8;
    uint32_t pointee_align;
    uint32_t range;
    uint32_t align;            /* in effect: declared, or else natural */
    uint64_t size;             /* in bytes; 0 for an unsized array with no initializer */
    LIST(uint64_t) dimensions; /* 0 for [] */
    LIST(InitItem) init;       /* empty unless ParseOptions.keep_initializers */
    Span attributes;           /* .attribute(...), or a .const bank */
    uint32_t position;         /* among the function's inputs or results */
    uint32_t id;        /* dense in the module for ROLE_MODULE, and in the function for the rest */
    uint32_t scope;     /* in Function.scopes */
    Stmt *declaration;  /* NULL for a parameter */
    Function *function; /* SPACE_CODE */
    Symbol *next;       /* in the same declaration */
    Symbol *hidden;     /* the meaning that its name had before */
    Name *prefix;       /* its name without the final digits, if it has some */
    Symbol *members;    /* of a range of variables: those named so far */
    Register *reg;      /* a register that is no range, once used */
};

typedef enum LabelKind {
    LABEL_CODE,
    LABEL_BRANCH_TARGETS,
    LABEL_CALL_TARGETS,
    LABEL_PROTOTYPE,
} LabelKind;

struct Label {
    Name *name;
    LabelKind kind;
    uint32_t id; /* dense in the function */
    uint32_t scope;
    bool ambiguous; /* the function has another label of this name */
    Stmt *stmt;     /* a table's entries are this statement's operands, ranges expanded */
    Label *hidden;
};

typedef enum StmtKind {
    STMT_INSTR,
    STMT_LABEL,
    STMT_TABLE, /* `name: .branchtargets`, `.calltargets` or `.callprototype` */
    STMT_DECLARATION,
    STMT_OPEN,
    STMT_CLOSE,
    STMT_LOC,
    STMT_PRAGMA,
    STMT_DIRECTIVE, /* any other, known by its text alone */
    STMT_FUNCTION,  /* a definition; a prototype in the source is a directive */
    STMT_PROTOTYPE, /* of a clone */
    STMT_REMOVED,   /* stays in the list so that the emitter can skip its text */
} StmtKind;

typedef struct SourceLocation {
    uint32_t file, line, column;
} SourceLocation;

struct Stmt {
    Stmt *prev, *next;
    union {
        const Mnemonic *mnemonic;       /* STMT_INSTR */
        Label *label;                   /* STMT_LABEL, STMT_TABLE */
        Symbol *symbol;                 /* STMT_DECLARATION: the first of a list */
        Function *function;             /* STMT_FUNCTION, and any prototype */
        const SourceLocation *location; /* STMT_LOC */
    };
    Operand *operands; /* `count` leaves, then the guard if there is one */
    Span span;         /* the text that it was read from, or that of the one it was made for */
    uint32_t count;
    uint32_t scope;
    uint32_t block; /* set by cfg_build */
    uint32_t index; /* never falls along the list; cfg_build makes it the instructions before */
    uint8_t kind;   /* StmtKind */
    bool guarded;
    bool reads_changing; /* a special register such as %clock; set by assign_roles */
    bool edited;         /* its span is not its text, so it is printed from the IR */
    bool added;          /* its span is not its place: a pass made, moved or copied it */
    bool is_fact;        /* a `setp` that is known to give true; see opt/needs/entry.h */
    uint8_t zone;        /* of an access, while a test has bounded it; see Zones in opt/pass.h */
    uint8_t promised;    /* Promised, in ir/promises.h; an edit withdraws it */
};

/* A promise or request in a `// ptxopt: ...` comment inside the function. */
typedef enum Annotation {
    ANNOTATION_RESTRICT = 1 << 0,
    ANNOTATION_NO_INDEX_WRAP = 1 << 1,
    ANNOTATION_SKIP = 1 << 2,
    ANNOTATION_SAME_OR_DISJOINT = 1 << 3,
} Annotation;

typedef LIST(Span) SpanList;
typedef LIST(Symbol *) SymbolList;
typedef LIST(Stmt *) StmtList;
typedef LIST(Function *) FunctionList;

struct Function {
    Symbol *symbol; /* holds the name and linkage */
    Module *module;
    uint32_t id; /* its index in Module.functions */
    bool is_kernel;
    bool is_defined;
    bool address_taken; /* named other than as the target of a call */
    bool is_removed;    /* it has no body any more, and is not printed */
    bool changed;
    bool is_stale; /* it has changed since its CFG was built */
    bool has_locations;
    bool has_calls;
    bool hides_distances;    /* a trial may have made one between two buffers look like an index */
    bool hides_module_names; /* so a pass cannot be sure of naming a module symbol in it */
    bool hides_specials;     /* the same for special registers */
    uint32_t annotations;
    Function *alias_of;
    Function *clone_of;
    Stmt *definition; /* in Module.first */
    SymbolList inputs, results;
    uint32_t max_threads[3];      /* .maxntid; 0 if absent */
    uint32_t required_threads[3]; /* .reqntid */
    uint32_t min_blocks, max_registers;
    Span span; /* of the definition, from its linkage to its `}` */
    Span attributes;
    Span directives;     /* between the parameters and the body */
    SpanList convention; /* those of them that a prototype repeats; ptxas refuses any other there */

    Arena *arena;          /* Module.bodies, which holds the parameters and the rest */
    Stmt *first, *last;    /* the outer `{` and `}`; NULL with no body */
    const Stmt *unknown;   /* the first statement that no pass could reason about */
    const Stmt *fallback;  /* the label from which the code is a copy that seldom runs, or NULL */
    LIST(uint32_t) scopes; /* each one's parent; scope 0 is the outermost */
    LIST(Register *) registers;
    LIST(Label *) labels;
    SymbolList symbols;       /* by Symbol.id: parameters and all that the body declares */
    SymbolList fresh;         /* the register ranges that passes declared */
    const Name *label_prefix; /* of the labels that they made */
    const char *printed;      /* the final text, where the body was released early */
    size_t printed_length;
};

typedef struct SourceFile {
    int64_t number;
    Span path; /* without the quotes */
} SourceFile;

/* In a newer module, an unknown name, type or directive may be one that the ISA has gained. */
enum { NEWEST_KNOWN_VERSION = 900 };

struct Module {
    Arena arena;
    Arena bodies; /* apart, so that the latest can be released */
    const char *source;
    Span text;              /* the source without a BOM or trailing NUL */
    bool has_foreign_bytes; /* in comments or strings; ptxas refuses them */
    unsigned version;       /* 8.3 is 803 */
    unsigned sm;            /* sm_90a is 90 */
    unsigned address_bits;
    bool is_debug;
    bool knows_const_pointers, has_const_pointers; /* see `has_const_pointers` in opt/banks.h */
    uint32_t bad_annotation; /* the offset of a `// ptxopt:` comment that was ignored, or 0 */
    Span unknown_directive;  /* the name of the first, which may declare or use anything */
    Stmt *first, *last;      /* what stands outside the functions' bodies */
    FunctionList functions;
    SymbolList symbols; /* by Symbol.id: variables and functions */
    LIST(SourceFile) files;
    LIST(const Name *) selectors;
    Table names;
    uint32_t mnemonic_count;
};

#define EACH_STMT(stmt, function)                                                                  \
    for (Stmt * (stmt) = (function)->first; (stmt); (stmt) = (stmt)->next)

#define EACH_INSTR(stmt, function)                                                                 \
    for (Stmt * (stmt) = next_instr((function)->first); (stmt); (stmt) = next_instr((stmt)->next))

/* Every leaf, the guard included. */
#define EACH_OPERAND(operand, stmt)                                                                \
    for (Operand * (operand) = (stmt)->operands,                                                   \
                   *operand##_end = (operand) + (stmt)->count + (stmt)->guarded;                   \
         (operand) != operand##_end; (operand)++)

/* The first instruction at or after `stmt`. */
static inline Stmt *next_instr(Stmt *stmt) {
    while (stmt && stmt->kind != STMT_INSTR)
        stmt = stmt->next;
    return stmt;
}

static inline Operand *guard_of(const Stmt *stmt) {
    return stmt->guarded ? &stmt->operands[stmt->count] : NULL;
}

static inline bool is_opcode(const Stmt *stmt, Opcode opcode) {
    return stmt->kind == STMT_INSTR && stmt->mnemonic->opcode == opcode;
}

static inline const char *function_name(const Function *function) {
    return function->symbol->name->text;
}

/* In a block, by .reqntid or else .maxntid; 0 if the kernel has neither. */
static inline uint64_t stated_threads(const Function *function) {
    const uint32_t *sizes =
        function->required_threads[0] ? function->required_threads : function->max_threads;
    return (uint64_t)sizes[0] * sizes[1] * sizes[2];
}

/* A run of leaves. */
typedef struct Operands {
    Operand *items;
    uint32_t count;
} Operands;

/* The leaves of the comma-separated operand at `position`, from 0; none past the last. */
Operands operand_at(const Stmt *stmt, unsigned position);

typedef struct Call {
    Operands results, arguments;
    Operand *target;  /* a function's symbol or a register; NULL if the call is malformed */
    Function *callee; /* of a direct call, through any .alias */
} Call;

Call call_parts(const Stmt *call);

Module *module_create(Heap *heap, const char *source, Span text);

Function *function_create(Module *module, Name *name);
/* Leaves no pointer into Module.bodies. */
void function_forget_body(Function *function);
Register *register_create(Function *function, Symbol *symbol, uint32_t index);

/* Sets IS_READ and IS_WRITTEN on an instruction's registers, from the opcode table. */
void assign_roles(Stmt *stmt);

/* The `.loc` that the statement falls under, or NULL. */
const Stmt *location_of(const Function *function, const Stmt *stmt);

bool scope_encloses(const Function *function, uint32_t outer, uint32_t inner);

#endif
