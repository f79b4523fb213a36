/* Sources: the PTX ISA manual, chapter 9.7. Whatever a record leaves out is most conservative. */
#include "ir/opcodes.h"

#define EFFECTS(results_, memory_, order_, motion_)                                                \
    { .results = (results_), .memory = (memory_), .order = (order_), .motion = (motion_) }
#define PURE EFFECTS(RESULTS_FIRST, MEMORY_NONE, ORDER_NONE, MOTION_PURE)
#define REMOVABLE(memory) EFFECTS(RESULTS_FIRST, memory, ORDER_NONE, MOTION_REMOVABLE)
#define KEPT(results) EFFECTS(results, MEMORY_NONE, ORDER_NONE, MOTION_KEPT)
#define WARP(results) EFFECTS(results, MEMORY_NONE, ORDER_NONE, MOTION_CONVERGENT)
#define BARRIER(results) EFFECTS(results, MEMORY_NONE, ORDER_BARRIER, MOTION_CONVERGENT)
#define SHARED(results) EFFECTS(results, MEMORY_WRITES_SHARED, ORDER_BARRIER, MOTION_CONVERGENT)
#define LOAD                                                                                       \
    {                                                                                              \
        .results = RESULTS_FIRST, .memory = MEMORY_READS, .address = 1, .order = ORDER_NONE,       \
        .motion = MOTION_REMOVABLE                                                                 \
    }
#define ACCESS(results_, memory_, address_)                                                        \
    {                                                                                              \
        .results = (results_), .memory = (memory_), .address = (address_), .order = ORDER_NONE,    \
        .motion = MOTION_KEPT                                                                      \
    }

#define ROUNDING "rn rz rm rp "
#define SCOPES "cta cluster gpu sys "
#define REDUCTIONS "and or xor add inc dec min max "
#define GEOMETRIES "1d 2d 3d a1d a2d "
#define WMMA "sync aligned row col m8n* m16n* m32n* "

const OpcodeRecord opcode_table[] = {
    /* Arithmetic. The carry is a register that no analysis models, so its users always stay. */
    {.form = "add.cc", .opcode = OP_ADD, .effects = KEPT(RESULTS_FIRST)},
    {.form = "sub.cc", .opcode = OP_SUB, .effects = KEPT(RESULTS_FIRST)},
    {.form = "mad.cc", .opcode = OP_MAD, .effects = KEPT(RESULTS_FIRST), .modifiers = "lo hi"},
    {.form = "addc", .effects = KEPT(RESULTS_FIRST), .modifiers = "cc"},
    {.form = "subc", .effects = KEPT(RESULTS_FIRST), .modifiers = "cc"},
    {.form = "madc", .effects = KEPT(RESULTS_FIRST), .modifiers = "lo hi cc"},
    {.form = "add", .opcode = OP_ADD, .effects = PURE, .modifiers = ROUNDING "ftz sat"},
    {.form = "sub", .opcode = OP_SUB, .effects = PURE, .modifiers = ROUNDING "ftz sat"},
    {.form = "mul", .opcode = OP_MUL, .effects = PURE, .modifiers = ROUNDING "ftz sat lo hi wide"},
    {.form = "mad", .opcode = OP_MAD, .effects = PURE, .modifiers = ROUNDING "ftz sat lo hi wide"},
    {.form = "fma", .opcode = OP_FMA, .effects = PURE, .modifiers = ROUNDING "ftz sat relu oob"},
    {.form = "mul24", .effects = PURE, .modifiers = "lo hi"},
    {.form = "mad24", .effects = PURE, .modifiers = "lo hi sat"},
    {.form = "div", .opcode = OP_DIV, .effects = PURE, .modifiers = ROUNDING "ftz approx full"},
    {.form = "rcp", .effects = PURE, .modifiers = ROUNDING "ftz approx"},
    {.form = "sqrt", .effects = PURE, .modifiers = ROUNDING "ftz approx"},
    {.form = "rsqrt", .effects = PURE, .modifiers = "ftz approx"},
    {.form = "sin", .effects = PURE, .modifiers = "ftz approx"},
    {.form = "cos", .effects = PURE, .modifiers = "ftz approx"},
    {.form = "lg2", .effects = PURE, .modifiers = "ftz approx"},
    {.form = "ex2", .effects = PURE, .modifiers = "ftz approx"},
    {.form = "tanh", .effects = PURE, .modifiers = "approx"},
    {.form = "abs", .effects = PURE, .modifiers = "ftz"},
    {.form = "neg", .opcode = OP_NEG, .effects = PURE, .modifiers = "ftz"},
    {.form = "min", .opcode = OP_MIN, .effects = PURE, .modifiers = "ftz NaN xorsign abs relu"},
    {.form = "max", .opcode = OP_MAX, .effects = PURE, .modifiers = "ftz NaN xorsign abs relu"},
    {.form = "rem", .opcode = OP_REM, .effects = PURE},
    {.form = "sad", .effects = PURE},
    {.form = "copysign", .effects = PURE},
    {.form = "dp4a", .effects = PURE},
    {.form = "dp2a", .effects = PURE, .modifiers = "lo hi"},

    /* Bits */
    {.form = "and", .opcode = OP_AND, .effects = PURE},
    {.form = "or", .opcode = OP_OR, .effects = PURE},
    {.form = "xor", .opcode = OP_XOR, .effects = PURE},
    {.form = "not", .opcode = OP_NOT, .effects = PURE},
    {.form = "cnot", .effects = PURE},
    {.form = "shl", .opcode = OP_SHL, .effects = PURE},
    {.form = "shr", .opcode = OP_SHR, .effects = PURE},
    {.form = "popc", .effects = PURE},
    {.form = "clz", .effects = PURE},
    {.form = "brev", .effects = PURE},
    {.form = "bfi", .opcode = OP_BFI, .effects = PURE},
    {.form = "fns", .effects = PURE},
    {.form = "bfe", .opcode = OP_BFE, .effects = PURE, .since = 200, .since_sm = 20},
    {.form = "bfind", .effects = PURE, .modifiers = "shiftamt"},
    {.form = "bmsk", .effects = PURE, .modifiers = "clamp wrap"},
    {.form = "szext", .effects = PURE, .modifiers = "clamp wrap"},
    {.form = "shf", .effects = PURE, .modifiers = "l r clamp wrap"},
    {.form = "lop3", .effects = PURE, .modifiers = "and or"},
    {.form = "prmt", .opcode = OP_PRMT, .effects = PURE, .modifiers = "f4e b4e rc8 ecl ecr rc16"},

    /* Comparison and selection */
    {.form = "set", .effects = PURE, .modifiers = "and or xor ftz", .compares = true},
    {.form = "setp",
     .opcode = OP_SETP,
     .effects = PURE,
     .modifiers = "and or xor ftz",
     .compares = true},
    {.form = "selp", .opcode = OP_SELP, .effects = PURE},
    {.form = "slct", .effects = PURE, .modifiers = "ftz"},
    {.form = "testp",
     .effects = PURE,
     .modifiers = "finite infinite number notanumber normal subnormal"},

    /* Moves, conversions and addresses */
    {.form = "mov", .opcode = OP_MOV, .effects = PURE},
    {.form = "isspacep", .effects = PURE},
    {.form = "istypep", .effects = PURE},
    {.form = "mapa", .opcode = OP_MAPA, .effects = PURE},
    {.form = "getctarank", .effects = PURE},
    {.form = "cvt",
     .opcode = OP_CVT,
     .effects = PURE,
     .modifiers = ROUNDING "rna rs rni rzi rmi rpi ftz sat relu satfinite pack"},
    {.form = "cvta.param",
     .opcode = OP_CVTA,
     .effects = PURE,
     .modifiers = "to",
     .since = 707,
     .since_sm = 70},
    {.form = "cvta.const",
     .opcode = OP_CVTA,
     .effects = PURE,
     .modifiers = "to",
     .since = 301,
     .since_sm = 20},
    {.form = "cvta",
     .opcode = OP_CVTA,
     .effects = PURE,
     .modifiers = "to",
     .since = 200,
     .since_sm = 20},
    {.form = "createpolicy",
     .effects = REMOVABLE(MEMORY_NONE),
     .modifiers = "fractional range cvt L2 L2::*"},
    {.form = "alloca", .opcode = OP_ALLOCA, .effects = KEPT(RESULTS_FIRST)},
    {.form = "stacksave", .effects = KEPT(RESULTS_FIRST)},
    {.form = "stackrestore", .effects = KEPT(RESULTS_NONE)},

    /* Video */
    {.form = "vadd", .effects = PURE, .modifiers = "sat add min max"},
    {.form = "vsub", .effects = PURE, .modifiers = "sat add min max"},
    {.form = "vabsdiff", .effects = PURE, .modifiers = "sat add min max"},
    {.form = "vmin", .effects = PURE, .modifiers = "sat add min max"},
    {.form = "vmax", .effects = PURE, .modifiers = "sat add min max"},
    {.form = "vshl", .effects = PURE, .modifiers = "sat add min max clamp wrap"},
    {.form = "vshr", .effects = PURE, .modifiers = "sat add min max clamp wrap"},
    {.form = "vmad", .effects = PURE, .modifiers = "sat po shr7 shr15"},
    {.form = "vset", .effects = PURE, .modifiers = "add min max", .compares = true},
    {.form = "vset2", .effects = PURE, .modifiers = "add", .compares = true},
    {.form = "vset4", .effects = PURE, .modifiers = "add", .compares = true},
    {.form = "vadd2", .effects = PURE, .modifiers = "sat add"},
    {.form = "vsub2", .effects = PURE, .modifiers = "sat add"},
    {.form = "vavrg2", .effects = PURE, .modifiers = "sat add"},
    {.form = "vabsdiff2", .effects = PURE, .modifiers = "sat add"},
    {.form = "vmin2", .effects = PURE, .modifiers = "sat add"},
    {.form = "vmax2", .effects = PURE, .modifiers = "sat add"},
    {.form = "vadd4", .effects = PURE, .modifiers = "sat add"},
    {.form = "vsub4", .effects = PURE, .modifiers = "sat add"},
    {.form = "vavrg4", .effects = PURE, .modifiers = "sat add"},
    {.form = "vabsdiff4", .effects = PURE, .modifiers = "sat add"},
    {.form = "vmin4", .effects = PURE, .modifiers = "sat add"},
    {.form = "vmax4", .effects = PURE, .modifiers = "sat add"},

    /* Loads, stores and atomics. mnemonic_decode adds what .volatile and the orderings imply. */
    {.form = "ld.nc",
     .opcode = OP_LD,
     .effects = LOAD,
     .modifiers = "ca cg cs L1::* L2::*",
     .since = 301,
     .since_sm = 32},
    {.form = "ld",
     .opcode = OP_LD,
     .effects = LOAD,
     .modifiers = SCOPES "weak volatile mmio relaxed acquire ca cg cs lu cv L1::* L2::*"},
    {.form = "ldu", .effects = LOAD},
    {.form = "st.async", .effects = {.results = RESULTS_NONE}, .modifiers = "*"},
    {.form = "red.async", .effects = {.results = RESULTS_NONE}, .modifiers = "*"},
    {.form = "st.bulk", .opcode = OP_ST, .effects = SHARED(RESULTS_NONE), .modifiers = "weak"},
    {.form = "st",
     .opcode = OP_ST,
     .effects = ACCESS(RESULTS_NONE, MEMORY_WRITES, 0),
     .modifiers = SCOPES "weak volatile mmio relaxed release wb cg cs wt L1::* L2::*"},
    {.form = "atom",
     .opcode = OP_ATOM,
     .effects = ACCESS(RESULTS_FIRST, MEMORY_UPDATES, 1),
     .modifiers = SCOPES REDUCTIONS "cas exch relaxed acquire release acq_rel noftz L2::*"},
    {.form = "red",
     .opcode = OP_RED,
     .effects = ACCESS(RESULTS_NONE, MEMORY_UPDATES, 0),
     .modifiers = SCOPES REDUCTIONS "relaxed release noftz L2::*"},
    {.form = "prefetch", .effects = KEPT(RESULTS_NONE), .modifiers = "L1 L2 L2::* tensormap"},
    {.form = "prefetchu", .effects = KEPT(RESULTS_NONE), .modifiers = "L1"},
    {.form = "applypriority", .effects = KEPT(RESULTS_NONE), .modifiers = "L2::*"},
    {.form = "cp.async.mbarrier", .effects = SHARED(RESULTS_NONE), .modifiers = "arrive noinc"},
    {.form = "cp.async.bulk", .effects = {.results = RESULTS_NONE}, .modifiers = "*"},
    {.form = "cp.async",
     .effects = SHARED(RESULTS_NONE),
     .modifiers = "ca cg L2::* commit_group wait_group wait_all"},
    {.form = "discard", .effects = {.results = RESULTS_NONE}, .modifiers = "*"},
    {.form = "tensormap", .effects = {.results = RESULTS_NONE}, .modifiers = "*"},
    {.form = "sust", .effects = {.results = RESULTS_NONE}, .modifiers = "*"},
    {.form = "sured", .effects = {.results = RESULTS_NONE}, .modifiers = "*"},
    {.form = "membar", .effects = {.results = RESULTS_NONE}, .modifiers = "*"},
    {.form = "fence", .effects = {.results = RESULTS_NONE}, .modifiers = "*"},
    {.form = "multimem", .modifiers = "*"},
    {.form = "clusterlaunchcontrol", .modifiers = "*"},

    /* Textures and surfaces */
    {.form = "tex",
     .effects = REMOVABLE(MEMORY_READS_ANY),
     .modifiers = GEOMETRIES "cube acube 2dms a2dms base level grad"},
    {.form = "tld4",
     .effects = REMOVABLE(MEMORY_READS_ANY),
     .modifiers = "r g b a 2d a2d cube acube"},
    {.form = "suld",
     .effects = REMOVABLE(MEMORY_READS_ANY),
     .modifiers = GEOMETRIES "b ca cg cs trap clamp zero"},
    {.form = "txq",
     .effects = REMOVABLE(MEMORY_READS_ANY),
     .modifiers = "level width height depth channel_* normalized_coords array_size num_* "
                  "filter_mode addr_mode_*"},
    {.form = "suq",
     .effects = REMOVABLE(MEMORY_READS_ANY),
     .modifiers = "width height depth channel_* array_size memory_layout"},

    /* Control. What a call does to memory is up to its callee. */
    {.form = "bra", .opcode = OP_BRA, .effects = KEPT(RESULTS_NONE), .modifiers = "uni"},
    {.form = "ret", .opcode = OP_RET, .effects = KEPT(RESULTS_NONE), .modifiers = "uni"},
    {.form = "brx", .opcode = OP_BRX, .effects = KEPT(RESULTS_NONE), .modifiers = "idx uni"},
    {.form = "exit", .opcode = OP_EXIT, .effects = KEPT(RESULTS_NONE)},
    {.form = "trap", .opcode = OP_TRAP, .effects = KEPT(RESULTS_NONE)},
    {.form = "call", .opcode = OP_CALL, .effects = {.results = RESULTS_FIRST}, .modifiers = "uni"},
    {.form = "brkpt", .effects = {.results = RESULTS_NONE}},
    {.form = "nanosleep", .effects = {.results = RESULTS_NONE, .memory = MEMORY_NONE}},
    {.form = "pmevent", .effects = BARRIER(RESULTS_NONE), .modifiers = "mask"},
    {.form = "griddepcontrol.launch_dependents", .effects = BARRIER(RESULTS_NONE)},
    {.form = "griddepcontrol.wait", .effects = {.results = RESULTS_NONE, .memory = MEMORY_NONE}},
    {.form = "setmaxnreg", .effects = WARP(RESULTS_NONE), .modifiers = "inc dec sync aligned"},

    /* Barriers and warp-wide operations */
    {.form = "bar.red", .effects = BARRIER(RESULTS_FIRST), .modifiers = "cta popc and or"},
    {.form = "barrier.red",
     .effects = BARRIER(RESULTS_FIRST),
     .modifiers = "cta popc and or aligned"},
    {.form = "bar", .effects = BARRIER(RESULTS_NONE), .modifiers = "cta warp sync arrive"},
    {.form = "barrier",
     .effects = BARRIER(RESULTS_NONE),
     .modifiers = "cta cluster sync arrive wait aligned release acquire relaxed"},
    {.form = "mbarrier",
     .effects = SHARED(RESULTS_ANY),
     .modifiers = "init inval expect_tx complete_tx arrive arrive_drop noComplete test_wait "
                  "try_wait parity pending_count release acquire relaxed cta cluster"},
    {.form = "shfl", .effects = WARP(RESULTS_FIRST), .modifiers = "sync up down bfly idx"},
    {.form = "vote", .effects = WARP(RESULTS_FIRST), .modifiers = "sync all any uni ballot"},
    {.form = "match", .effects = WARP(RESULTS_FIRST), .modifiers = "sync all any"},
    {.form = "redux",
     .effects = WARP(RESULTS_FIRST),
     .modifiers = "sync add min max and or xor abs NaN"},
    {.form = "elect", .effects = WARP(RESULTS_FIRST), .modifiers = "sync"},
    {.form = "activemask", .effects = WARP(RESULTS_FIRST)},

    /* Matrices */
    {.form = "mma",
     .effects = WARP(RESULTS_FIRST),
     .modifiers = "sync aligned row col m8n* m16n* satfinite xor and popc sp sp::* rn rz rm rp "
                  "kind::* block_scale scale_vec::*"},
    {.form = "movmatrix", .effects = WARP(RESULTS_FIRST), .modifiers = "sync aligned m8n8 trans"},
    {.form = "ldmatrix",
     .effects =
         {.results = RESULTS_FIRST, .memory = MEMORY_READS, .address = 1, .order = ORDER_NONE},
     .modifiers = "sync aligned m8n* m16n* x1 x2 x4 trans b8x16 b6x16_p32 b4x16_p64"},
    {.form = "stmatrix",
     .effects = SHARED(RESULTS_NONE),
     .modifiers = "sync aligned m8n* m16n* x1 x2 x4 trans"},
    {.form = "wmma.load",
     .effects = {.results = RESULTS_FIRST, .memory = MEMORY_READS_ANY, .order = ORDER_NONE},
     .modifiers = WMMA "a b c"},
    {.form = "wmma.store",
     .effects = {.results = RESULTS_NONE, .memory = MEMORY_WRITES, .order = ORDER_BARRIER},
     .modifiers = WMMA "d"},
    {.form = "wmma.mma",
     .effects = WARP(RESULTS_FIRST),
     .modifiers = WMMA "satfinite xor and popc rn rz rm rp"},
    {.form = "wgmma", .effects = SHARED(RESULTS_LATE), .modifiers = "*"},
    {.form = "tcgen05", .effects = SHARED(RESULTS_LATE), .modifiers = "*"},

    /* Newer than ptxas 13.0, so nothing about them could be confirmed. */
    {.form = "clmad"},
    {.form = "spcompress"},
    {.form = "spdecompress"},
    {.form = "fabric", .effects = {.results = RESULTS_LATE}},

    /* The forms of these that no record above fits. */
    {.form = "cp"},
    {.form = "griddepcontrol"},
    {.form = "wmma"},
};

const size_t opcode_table_size = COUNT_OF(opcode_table);

const uint8_t least_operands[OPCODE_COUNT] = {
    [OP_ADD] = 3, [OP_ALLOCA] = 2, [OP_AND] = 3, [OP_ATOM] = 3, [OP_BFE] = 4,  [OP_BFI] = 5,
    [OP_CVT] = 2, [OP_CVTA] = 2,   [OP_DIV] = 3, [OP_FMA] = 4,  [OP_LD] = 2,   [OP_MAD] = 4,
    [OP_MAX] = 3, [OP_MIN] = 3,    [OP_MOV] = 2, [OP_MUL] = 3,  [OP_NEG] = 2,  [OP_NOT] = 2,
    [OP_OR] = 3,  [OP_PRMT] = 4,   [OP_RED] = 2, [OP_REM] = 3,  [OP_SELP] = 4, [OP_SETP] = 3,
    [OP_SHL] = 3, [OP_SHR] = 3,    [OP_ST] = 2,  [OP_SUB] = 3,  [OP_XOR] = 3,
};
