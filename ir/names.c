/* The module's table of interned names, and the predefined ones. */
#include "ir/ir.h"

#include <string.h>

static const Special specials[] = {
    {"%tid.x", 1023, .fixed = true},
    {"%tid.y", 1023, .fixed = true},
    {"%tid.z", 63, .fixed = true},
    {"%ntid.x", 1024, .fixed = true, .uniform = true},
    {"%ntid.y", 1024, .fixed = true, .uniform = true},
    {"%ntid.z", 64, .fixed = true, .uniform = true},
    {"%ctaid.x", 0x7ffffffe, .fixed = true, .uniform = true},
    {"%ctaid.y", 65534, .fixed = true, .uniform = true},
    {"%ctaid.z", 65534, .fixed = true, .uniform = true},
    {"%nctaid.x", 0x7fffffff, .fixed = true, .uniform = true},
    {"%nctaid.y", 65535, .fixed = true, .uniform = true},
    {"%nctaid.z", 65535, .fixed = true, .uniform = true},
    {"%laneid", 31, .fixed = true},
    {"%lanemask_eq", .fixed = true},
    {"%lanemask_le", .fixed = true},
    {"%lanemask_lt", .fixed = true},
    {"%lanemask_ge", .fixed = true},
    {"%lanemask_gt", .fixed = true},
    {"%clusterid.x", .fixed = true, .uniform = true},
    {"%clusterid.y", .fixed = true, .uniform = true},
    {"%clusterid.z", .fixed = true, .uniform = true},
    {"%nclusterid.x", .fixed = true, .uniform = true},
    {"%nclusterid.y", .fixed = true, .uniform = true},
    {"%nclusterid.z", .fixed = true, .uniform = true},
    {"%cluster_ctaid.x", .fixed = true, .uniform = true},
    {"%cluster_ctaid.y", .fixed = true, .uniform = true},
    {"%cluster_ctaid.z", .fixed = true, .uniform = true},
    {"%cluster_nctaid.x", .fixed = true, .uniform = true},
    {"%cluster_nctaid.y", .fixed = true, .uniform = true},
    {"%cluster_nctaid.z", .fixed = true, .uniform = true},
    {"%cluster_ctarank", .fixed = true, .uniform = true},
    {"%cluster_nctarank", .fixed = true, .uniform = true},
    {"%is_explicit_cluster", .fixed = true, .uniform = true},
    {"%gridid", .fixed = true, .uniform = true},
    {"%nwarpid", .fixed = true, .uniform = true},
    {"%nsmid", .fixed = true, .uniform = true},
    {"%dynamic_smem_size", .fixed = true, .uniform = true},
    {"%total_smem_size", .fixed = true, .uniform = true},
    {"%aggr_smem_size", .fixed = true, .uniform = true},
    {"%warpid", .uniform = true},
    {"%smid", .uniform = true},
};

const Special *special_named(const char *text, size_t length) {
    for (size_t i = 0; i < COUNT_OF(specials); i++)
        if (specials[i].name[1] == text[1] && strncmp(specials[i].name, text, length) == 0 &&
            specials[i].name[length] == '\0')
            return &specials[i];
    return NULL;
}

static uint64_t load_bytes(const char *text, size_t size) {
    uint64_t word = 0;
    memcpy(&word, text, size);
    return word;
}

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ (hash >> 32);
}

/* The last eight bytes, or all of a shorter text; with the length they identify a short name. */
static inline uint64_t tail_of(const char *text, size_t length) {
    if (length >= 8)
        return load_bytes(text + length - 8, 8);
    if (length >= 4)
        return load_bytes(text, 4) << 32 | load_bytes(text + length - 4, 4);
    return load_bytes(text, 1) << 16 | load_bytes(text + length / 2, 1) << 8 |
           load_bytes(text + length - 1, 1);
}

static inline uint32_t hash_text(const char *text, size_t length, uint64_t tail) {
    uint64_t hash = mix(length, tail);
    for (size_t i = 0; i + 8 < length; i += 8)
        hash = mix(hash, load_bytes(text + i, 8));
    return (uint32_t)mix(hash, 0);
}

/* The name's slot, or the empty one where it belongs. */
static inline Name **slot_of(const Module *module, const char *text, size_t length,
                             uint32_t *hash) {
    uint64_t tail = tail_of(text, length);
    *hash = hash_text(text, length, tail);
    for (uint32_t i = *hash;; i++) {
        Name **slot = &module->names[i & (module->name_capacity - 1)];
        const Name *name = *slot;
        if (!name || (name->hash == *hash && name->length == length && name->tail == tail &&
                      (length <= 8 || memcmp(name->text, text, length - 8) == 0)))
            return slot;
    }
}

static void grow_table(Module *module) {
    uint32_t capacity = 4 * module->name_capacity;
    Name **names = NEW_ARRAY(&module->arena, Name *, capacity);
    for (uint32_t old = 0; old < module->name_capacity; old++) {
        Name *name = module->names[old];
        if (!name)
            continue;
        uint32_t i = name->hash;
        while (names[i & (capacity - 1)])
            i++;
        names[i & (capacity - 1)] = name;
    }
    module->names = names;
    module->name_capacity = capacity;
}

Name *name_find(const Module *module, const char *text, size_t length) {
    uint32_t hash;
    return *slot_of(module, text, length, &hash);
}

Name *name_intern(Module *module, const char *text, size_t length) {
    uint32_t hash;
    Name **slot = slot_of(module, text, length, &hash);
    if (*slot)
        return *slot;
    Name *name = NEW(&module->arena, Name);
    name->text = arena_string(&module->arena, text, length);
    name->length = (uint32_t)length;
    name->hash = hash;
    name->tail = tail_of(text, length);
    *slot = name;
    if (2 * ++module->name_count > module->name_capacity)
        grow_table(module);
    return name;
}

const Mnemonic *mnemonic_intern(Module *module, const char *text, size_t length) {
    Name *name = name_intern(module, text, length);
    if (!name->mnemonic) {
        name->mnemonic = NEW(&module->arena, Mnemonic);
        mnemonic_decode(name->mnemonic, name->text);
        name->mnemonic->id = module->mnemonic_count++;
    }
    return name->mnemonic;
}
