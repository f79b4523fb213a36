#include "check/exec/pure.h"

#include "check/exec/address.h"
#include "check/exec/bits.h"
#include "check/exec/combine.h"
#include "check/exec/comparison.h"
#include "check/exec/floating.h"
#include "check/exec/integer.h"

ExecValue evaluate_pure(const ExecOperation *operation, const ExecValue *sources, unsigned count) {
    ExecAction action = operation->action;
    ExecValue results[2] = {0};
    if (first_source_type(operation).kind == LANE_FLOAT)
        return results[0];
    if (action == DO_MOV && count == 1)
        results[0] = sources[0];
    else if (action == DO_SETP || action == DO_SET)
        evaluate_comparison(operation, sources, count, results);
    else if (action == DO_SELP)
        results[0] = choose_value(sources[2], sources[0], sources[1]);
    else if (action == DO_CVT)
        results[0] = convert_value(operation, sources, count);
    else if (action == DO_CVTA && operation->space == SPACE_GLOBAL)
        results[0] = sources[0];
    else if (action == DO_ISSPACEP)
        results[0] =
            defined_if(is_defined(sources[0]), in_window(sources[0].bits, operation->space));
    else if (action >= DO_AND && action <= DO_FNS)
        results[0] = bit_arithmetic(operation, sources);
    else if (action >= DO_ADD && action <= DO_MAX)
        results[0] = integer_arithmetic(operation, sources, &results[1]);
    return results[0];
}
