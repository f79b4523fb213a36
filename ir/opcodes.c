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
    {"add.cc", "ttt", .opcode = OP_ADD, .effects = KEPT(RESULTS_FIRST)},
    {"sub.cc", "ttt", .opcode = OP_SUB, .effects = KEPT(RESULTS_FIRST)},
    {"mad.cc", "tttt", .opcode = OP_MAD, .effects = KEPT(RESULTS_FIRST), .modifiers = "lo hi"},
    {"addc", "ttt", .effects = KEPT(RESULTS_FIRST), .modifiers = "cc"},
    {"subc", "ttt", .effects = KEPT(RESULTS_FIRST), .modifiers = "cc"},
    {"madc", "tttt", .effects = KEPT(RESULTS_FIRST), .modifiers = "lo hi cc"},
    {"add", "ttt", "suf", .opcode = OP_ADD, .effects = PURE, .modifiers = ROUNDING "ftz sat"},
    {"sub", "ttt", "suf", .opcode = OP_SUB, .effects = PURE, .modifiers = ROUNDING "ftz sat"},
    {"mul", "wtt", "suf", .opcode = OP_MUL, .effects = PURE,
     .modifiers = ROUNDING "ftz sat lo hi wide"},
    {"mad", "wttw", "suf", .opcode = OP_MAD, .effects = PURE,
     .modifiers = ROUNDING "ftz sat lo hi wide"},
    {"fma", "tttt", "f", .opcode = OP_FMA, .effects = PURE,
     .modifiers = ROUNDING "ftz sat relu oob"},
    {"mul24", "ttt", .effects = PURE, .modifiers = "lo hi"},
    {"mad24", "tttt", .effects = PURE, .modifiers = "lo hi sat"},
    {"div", "ttt", "suf", .opcode = OP_DIV, .effects = PURE,
     .modifiers = ROUNDING "ftz approx full"},
    {"rcp", "tt", .effects = PURE, .modifiers = ROUNDING "ftz approx"},
    {"sqrt", "tt", .effects = PURE, .modifiers = ROUNDING "ftz approx"},
    {"rsqrt", "tt", .effects = PURE, .modifiers = "ftz approx"},
    {"sin", "tt", .effects = PURE, .modifiers = "ftz approx"},
    {"cos", "tt", .effects = PURE, .modifiers = "ftz approx"},
    {"lg2", "tt", .effects = PURE, .modifiers = "ftz approx"},
    {"ex2", "tt", .effects = PURE, .modifiers = "ftz approx"},
    {"tanh", "tt", .effects = PURE, .modifiers = "approx"},
    {"abs", "tt", "sf", .effects = PURE, .modifiers = "ftz"},
    {"neg", "tt", "sf", .opcode = OP_NEG, .effects = PURE, .modifiers = "ftz"},
    {"min", "ttt|t", "suf", .opcode = OP_MIN, .effects = PURE,
     .modifiers = "ftz NaN xorsign abs relu"},
    {"max", "ttt|t", "suf", .opcode = OP_MAX, .effects = PURE,
     .modifiers = "ftz NaN xorsign abs relu"},
    {"rem", "ttt", "su", .opcode = OP_REM, .effects = PURE},
    {"sad", "tttt", "su", .effects = PURE},
    {"copysign", "ttt", .effects = PURE},
    {"dp4a", .effects = PURE},
    {"dp2a", .effects = PURE, .modifiers = "lo hi"},

    /* Bits */
    {"and", "ttt", "bp", .opcode = OP_AND, .effects = PURE},
    {"or", "ttt", "bp", .opcode = OP_OR, .effects = PURE},
    {"xor", "ttt", "bp", .opcode = OP_XOR, .effects = PURE},
    {"not", "tt", "bp", .opcode = OP_NOT, .effects = PURE},
    {"cnot", "tt", "b", .effects = PURE},
    {"shl", "ttu", "b", .opcode = OP_SHL, .effects = PURE},
    {"shr", "ttu", "bsu", .opcode = OP_SHR, .effects = PURE},
    {"popc", "ut", "b", .effects = PURE},
    {"clz", "ut", "b", .effects = PURE},
    {"brev", "tt", "b", .effects = PURE},
    {"bfi", "tttuu", "b", .opcode = OP_BFI, .effects = PURE},
    {"fns", .effects = PURE},
    {"bfe", "ttuu", "su", .opcode = OP_BFE, .effects = PURE, .since = 200, .since_sm = 20},
    {"bfind", "ut", .effects = PURE, .modifiers = "shiftamt"},
    {"bmsk", .effects = PURE, .modifiers = "clamp wrap"},
    {"szext", .effects = PURE, .modifiers = "clamp wrap"},
    {"shf", "tttu", "b", .effects = PURE, .modifiers = "l r clamp wrap"},
    {"lop3", .effects = PURE, .modifiers = "and or"},
    {"prmt", "tttt", "b", .opcode = OP_PRMT, .effects = PURE,
     .modifiers = "f4e b4e rc8 ecl ecr rc16"},

    /* Comparison and selection */
    {"set", .effects = PURE, .modifiers = "and or xor ftz", .compares = true},
    {"setp", "ptt|p", "bsuf", .opcode = OP_SETP, .effects = PURE, .modifiers = "and or xor ftz",
     .compares = true},
    {"selp", "tttp", "bsuf", .opcode = OP_SELP, .effects = PURE},
    {"slct", .effects = PURE, .modifiers = "ftz"},
    {"testp", "pt", .effects = PURE,
     .modifiers = "finite infinite number notanumber normal subnormal"},

    /* Moves, conversions and addresses */
    {"mov", "tt", .opcode = OP_MOV, .effects = PURE},
    {"isspacep", .effects = PURE},
    {"istypep", .effects = PURE},
    {"mapa", .opcode = OP_MAPA, .effects = PURE},
    {"getctarank", .effects = PURE},
    {"cvt", "ds|??", "suf", .opcode = OP_CVT, .effects = PURE,
     .modifiers = ROUNDING "rna rs rni rzi rmi rpi ftz sat relu satfinite pack"},
    {"cvta.param", "tt", "u", .opcode = OP_CVTA, .effects = PURE, .modifiers = "to", .since = 707,
     .since_sm = 70},
    {"cvta.const", "tt", "u", .opcode = OP_CVTA, .effects = PURE, .modifiers = "to", .since = 301,
     .since_sm = 20},
    {"cvta", "tt", "u", .opcode = OP_CVTA, .effects = PURE, .modifiers = "to", .since = 200,
     .since_sm = 20},
    {"createpolicy", .effects = REMOVABLE(MEMORY_NONE),
     .modifiers = "fractional range cvt L2 L2::*"},
    {"alloca", "tt|?", .opcode = OP_ALLOCA, .effects = KEPT(RESULTS_FIRST)},
    {"stacksave", .effects = KEPT(RESULTS_FIRST)},
    {"stackrestore", .effects = KEPT(RESULTS_NONE)},

    /* Video */
    {"vadd", .effects = PURE, .modifiers = "sat add min max"},
    {"vsub", .effects = PURE, .modifiers = "sat add min max"},
    {"vabsdiff", .effects = PURE, .modifiers = "sat add min max"},
    {"vmin", .effects = PURE, .modifiers = "sat add min max"},
    {"vmax", .effects = PURE, .modifiers = "sat add min max"},
    {"vshl", .effects = PURE, .modifiers = "sat add min max clamp wrap"},
    {"vshr", .effects = PURE, .modifiers = "sat add min max clamp wrap"},
    {"vmad", .effects = PURE, .modifiers = "sat po shr7 shr15"},
    {"vset", .effects = PURE, .modifiers = "add min max", .compares = true},
    {"vset2", .effects = PURE, .modifiers = "add", .compares = true},
    {"vset4", .effects = PURE, .modifiers = "add", .compares = true},
    {"vadd2", .effects = PURE, .modifiers = "sat add"},
    {"vsub2", .effects = PURE, .modifiers = "sat add"},
    {"vavrg2", .effects = PURE, .modifiers = "sat add"},
    {"vabsdiff2", .effects = PURE, .modifiers = "sat add"},
    {"vmin2", .effects = PURE, .modifiers = "sat add"},
    {"vmax2", .effects = PURE, .modifiers = "sat add"},
    {"vadd4", .effects = PURE, .modifiers = "sat add"},
    {"vsub4", .effects = PURE, .modifiers = "sat add"},
    {"vavrg4", .effects = PURE, .modifiers = "sat add"},
    {"vabsdiff4", .effects = PURE, .modifiers = "sat add"},
    {"vmin4", .effects = PURE, .modifiers = "sat add"},
    {"vmax4", .effects = PURE, .modifiers = "sat add"},

    /* Loads, stores and atomics. mnemonic_decode adds what .volatile and the orderings imply. */
    {"ld.nc", "da|?", "bsuf", .opcode = OP_LD, .effects = LOAD, .modifiers = "ca cg cs L1::* L2::*",
     .since = 301, .since_sm = 32},
    {"ld", "da|?", "bsuf", .opcode = OP_LD, .effects = LOAD,
     .modifiers = SCOPES "weak volatile mmio relaxed acquire ca cg cs lu cv L1::* L2::*"},
    {"ldu", "da", .effects = LOAD},
    {"st.async", .effects = {.results = RESULTS_NONE}, .modifiers = "*"},
    {"red.async", .effects = {.results = RESULTS_NONE}, .modifiers = "*"},
    {"st.bulk", "a?|?", .opcode = OP_ST, .effects = SHARED(RESULTS_NONE), .modifiers = "weak"},
    {"st", "ad|?", "bsuf", .opcode = OP_ST, .effects = ACCESS(RESULTS_NONE, MEMORY_WRITES, 0),
     .modifiers = SCOPES "weak volatile mmio relaxed release wb cg cs wt L1::* L2::*"},
    {"atom", "tat|??", .opcode = OP_ATOM, .effects = ACCESS(RESULTS_FIRST, MEMORY_UPDATES, 1),
     .modifiers = SCOPES REDUCTIONS "cas exch relaxed acquire release acq_rel noftz L2::*"},
    {"red", "at|?", .opcode = OP_RED, .effects = ACCESS(RESULTS_NONE, MEMORY_UPDATES, 0),
     .modifiers = SCOPES REDUCTIONS "relaxed release noftz L2::*"},
    {"prefetch", .effects = KEPT(RESULTS_NONE), .modifiers = "L1 L2 L2::* tensormap"},
    {"prefetchu", .effects = KEPT(RESULTS_NONE), .modifiers = "L1"},
    {"applypriority", .effects = KEPT(RESULTS_NONE), .modifiers = "L2::*"},
    {"cp.async.mbarrier", .effects = SHARED(RESULTS_NONE), .modifiers = "arrive noinc"},
    {"cp.async.bulk", .effects = {.results = RESULTS_NONE}, .modifiers = "*"},
    {"cp.async", .effects = SHARED(RESULTS_NONE),
     .modifiers = "ca cg L2::* commit_group wait_group wait_all"},
    {"discard", .effects = {.results = RESULTS_NONE}, .modifiers = "*"},
    {"tensormap", .effects = {.results = RESULTS_NONE}, .modifiers = "*"},
    {"sust", .effects = {.results = RESULTS_NONE}, .modifiers = "*"},
    {"sured", .effects = {.results = RESULTS_NONE}, .modifiers = "*"},
    {"membar", .effects = {.results = RESULTS_NONE}, .modifiers = "*"},
    {"fence", .effects = {.results = RESULTS_NONE}, .modifiers = "*"},
    {"multimem", .modifiers = "*"},
    {"clusterlaunchcontrol", .modifiers = "*"},

    /* Textures and surfaces */
    {"tex", .effects = REMOVABLE(MEMORY_READS_ANY),
     .modifiers = GEOMETRIES "cube acube 2dms a2dms base level grad"},
    {"tld4", .effects = REMOVABLE(MEMORY_READS_ANY), .modifiers = "r g b a 2d a2d cube acube"},
    {"suld", .effects = REMOVABLE(MEMORY_READS_ANY),
     .modifiers = GEOMETRIES "b ca cg cs trap clamp zero"},
    {"txq", .effects = REMOVABLE(MEMORY_READS_ANY),
     .modifiers = "level width height depth channel_* normalized_coords array_size num_* "
                  "filter_mode addr_mode_*"},
    {"suq", .effects = REMOVABLE(MEMORY_READS_ANY),
     .modifiers = "width height depth channel_* array_size memory_layout"},

    /* Control. What a call does to memory is up to its callee. */
    {"bra", .opcode = OP_BRA, .effects = KEPT(RESULTS_NONE), .modifiers = "uni"},
    {"ret", .opcode = OP_RET, .effects = KEPT(RESULTS_NONE), .modifiers = "uni"},
    {"brx", "|u?", .opcode = OP_BRX, .effects = KEPT(RESULTS_NONE), .modifiers = "idx uni"},
    {"exit", .opcode = OP_EXIT, .effects = KEPT(RESULTS_NONE)},
    {"trap", .opcode = OP_TRAP, .effects = KEPT(RESULTS_NONE)},
    {"call", .opcode = OP_CALL, .effects = {.results = RESULTS_FIRST}, .modifiers = "uni"},
    {"brkpt", .effects = {.results = RESULTS_NONE}},
    {"nanosleep", .effects = {.results = RESULTS_NONE, .memory = MEMORY_NONE}},
    {"pmevent", .effects = BARRIER(RESULTS_NONE), .modifiers = "mask"},
    {"griddepcontrol.launch_dependents", .effects = BARRIER(RESULTS_NONE)},
    {"griddepcontrol.wait", .effects = {.results = RESULTS_NONE, .memory = MEMORY_NONE}},
    {"setmaxnreg", .effects = WARP(RESULTS_NONE), .modifiers = "inc dec sync aligned"},

    /* Barriers and warp-wide operations */
    {"bar.red", .effects = BARRIER(RESULTS_FIRST), .modifiers = "cta popc and or"},
    {"barrier.red", .effects = BARRIER(RESULTS_FIRST), .modifiers = "cta popc and or aligned"},
    {"bar", .effects = BARRIER(RESULTS_NONE), .modifiers = "cta warp sync arrive"},
    {"barrier", .effects = BARRIER(RESULTS_NONE),
     .modifiers = "cta cluster sync arrive wait aligned release acquire relaxed"},
    {"mbarrier", .effects = SHARED(RESULTS_ANY),
     .modifiers = "init inval expect_tx complete_tx arrive arrive_drop noComplete test_wait "
                  "try_wait parity pending_count release acquire relaxed cta cluster"},
    {"shfl", .effects = WARP(RESULTS_FIRST), .modifiers = "sync up down bfly idx"},
    {"vote", .effects = WARP(RESULTS_FIRST), .modifiers = "sync all any uni ballot"},
    {"match", .effects = WARP(RESULTS_FIRST), .modifiers = "sync all any"},
    {"redux", .effects = WARP(RESULTS_FIRST), .modifiers = "sync add min max and or xor abs NaN"},
    {"elect", .effects = WARP(RESULTS_FIRST), .modifiers = "sync"},
    {"activemask", .effects = WARP(RESULTS_FIRST)},

    /* Matrices */
    {"mma", .effects = WARP(RESULTS_FIRST),
     .modifiers = "sync aligned row col m8n* m16n* satfinite xor and popc sp sp::* rn rz rm rp "
                  "kind::* block_scale scale_vec::*"},
    {"movmatrix", .effects = WARP(RESULTS_FIRST), .modifiers = "sync aligned m8n8 trans"},
    {"ldmatrix",
     .effects =
         {.results = RESULTS_FIRST, .memory = MEMORY_READS, .address = 1, .order = ORDER_NONE},
     .modifiers = "sync aligned m8n* m16n* x1 x2 x4 trans b8x16 b6x16_p32 b4x16_p64"},
    {"stmatrix", .effects = SHARED(RESULTS_NONE),
     .modifiers = "sync aligned m8n* m16n* x1 x2 x4 trans"},
    {"wmma.load",
     .effects = {.results = RESULTS_FIRST, .memory = MEMORY_READS_ANY, .order = ORDER_NONE},
     .modifiers = WMMA "a b c"},
    {"wmma.store",
     .effects = {.results = RESULTS_NONE, .memory = MEMORY_WRITES, .order = ORDER_BARRIER},
     .modifiers = WMMA "d"},
    {"wmma.mma", .effects = WARP(RESULTS_FIRST),
     .modifiers = WMMA "satfinite xor and popc rn rz rm rp"},
    {"wgmma", .effects = SHARED(RESULTS_LATE), .modifiers = "*"},
    {"tcgen05", .effects = SHARED(RESULTS_LATE), .modifiers = "*"},

    /* Newer than ptxas 13.0, so nothing about them could be confirmed. */
    {"clmad"},
    {"spcompress"},
    {"spdecompress"},
    {"fabric", .effects = {.results = RESULTS_LATE}},

    /* The forms of these that no record above fits. */
    {"cp"},
    {"griddepcontrol"},
    {"wmma"},
};

const size_t opcode_table_size = COUNT_OF(opcode_table);
