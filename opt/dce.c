#include "opt/edit.h"
static void run(Pass *pass) {
    for (ValueId id = pass->ssa->count; id-- > 1;) {
        Stmt *def = definition_of(pass, id);
        if (def && !def->guarded && !value_of(pass, id)->use_count && is_removable(def) &&
            begin_rewrite(pass, def, "removed: its result is unused"))
            remove_statement(pass, def);
    }
}
const PassInfo dce_pass = {
    {"dce", "remove instructions, loops and frames that nothing needs", true}, run};
