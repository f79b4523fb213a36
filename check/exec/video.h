/* The scalar and SIMD video instructions, but for `vmad`. */
#ifndef CHECK_EXEC_VIDEO_H
#define CHECK_EXEC_VIDEO_H

#include "check/exec/program.h"
#include "check/exec/value.h"

ExecValue video_arithmetic(const Module *module, const ExecInstr *instr, const ExecValue *sources);

#endif
