#include "opt/fast_path/distinct.h"

bool may_gain_from_distinct(Pass *pass) {
    return !pass;
}

bool test_distinct(Pass *pass) {
    return !pass;
}
