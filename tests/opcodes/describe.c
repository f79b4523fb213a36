/* Shows the opcode table to tests/reading/test_opcodes.py. With no argument, it prints each
 * record's form and modifiers. Otherwise it prints, for each mnemonic, its record's form and
 * whether the record knows all its modifiers. */
#include <stdio.h>

#include "ir/opcodes.h"

int main(int count, char **mnemonics) {
    for (size_t i = 0; count == 1 && i < opcode_table_size; i++) {
        const OpcodeRecord *record = &opcode_table[i];
        printf("%s %s\n", record->form, record->modifiers ? record->modifiers : "");
    }
    for (int i = 1; i < count; i++) {
        Mnemonic mnemonic;
        mnemonic_decode(&mnemonic, mnemonics[i]);
        const OpcodeRecord *record = mnemonic.record;
        printf("%s %d\n", record ? record->form : "?", mnemonic.understood);
    }
    return 0;
}
