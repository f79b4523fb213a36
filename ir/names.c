#include "ir/names.h"

#include <string.h>

static const Special specials[] = {
    {"%tid.x", 1023, .fixed = true},
    {"%tid.y", 1023, .fixed = true},
    {"%tid.z", 63, .fixed = true},
    {"%ntid.x", 1024, .fixed = true, .spread = SAME_FOR_LAUNCH},
    {"%ntid.y", 1024, .fixed = true, .spread = SAME_FOR_LAUNCH},
    {"%ntid.z", 64, .fixed = true, .spread = SAME_FOR_LAUNCH},
    {"%ctaid.x", 0x7ffffffe, .fixed = true, .spread = SAME_FOR_WARP},
    {"%ctaid.y", 65534, .fixed = true, .spread = SAME_FOR_WARP},
    {"%ctaid.z", 65534, .fixed = true, .spread = SAME_FOR_WARP},
    {"%nctaid.x", 0x7fffffff, .fixed = true, .spread = SAME_FOR_LAUNCH},
    {"%nctaid.y", 65535, .fixed = true, .spread = SAME_FOR_LAUNCH},
    {"%nctaid.z", 65535, .fixed = true, .spread = SAME_FOR_LAUNCH},
    {"%laneid", 31, .fixed = true},
    {"%lanemask_eq", .fixed = true},
    {"%lanemask_le", .fixed = true},
    {"%lanemask_lt", .fixed = true},
    {"%lanemask_ge", .fixed = true},
    {"%lanemask_gt", .fixed = true},
    {"%clusterid.x", .fixed = true, .spread = SAME_FOR_WARP},
    {"%clusterid.y", .fixed = true, .spread = SAME_FOR_WARP},
    {"%clusterid.z", .fixed = true, .spread = SAME_FOR_WARP},
    {"%nclusterid.x", .fixed = true, .spread = SAME_FOR_LAUNCH},
    {"%nclusterid.y", .fixed = true, .spread = SAME_FOR_LAUNCH},
    {"%nclusterid.z", .fixed = true, .spread = SAME_FOR_LAUNCH},
    {"%cluster_ctaid.x", .fixed = true, .spread = SAME_FOR_WARP},
    {"%cluster_ctaid.y", .fixed = true, .spread = SAME_FOR_WARP},
    {"%cluster_ctaid.z", .fixed = true, .spread = SAME_FOR_WARP},
    {"%cluster_nctaid.x", .fixed = true, .spread = SAME_FOR_LAUNCH},
    {"%cluster_nctaid.y", .fixed = true, .spread = SAME_FOR_LAUNCH},
    {"%cluster_nctaid.z", .fixed = true, .spread = SAME_FOR_LAUNCH},
    {"%cluster_ctarank", .fixed = true, .spread = SAME_FOR_WARP},
    {"%cluster_nctarank", .fixed = true, .spread = SAME_FOR_LAUNCH},
    {"%is_explicit_cluster", .fixed = true, .spread = SAME_FOR_LAUNCH},
    {"%gridid", .fixed = true, .spread = SAME_FOR_LAUNCH},
    {"%nwarpid", .fixed = true, .spread = SAME_FOR_LAUNCH},
    {"%nsmid", .fixed = true, .spread = SAME_FOR_LAUNCH},
    {"%dynamic_smem_size", .fixed = true, .spread = SAME_FOR_LAUNCH},
    {"%total_smem_size", .fixed = true, .spread = SAME_FOR_LAUNCH},
    {"%aggr_smem_size", .fixed = true, .spread = SAME_FOR_LAUNCH},
    {"%warpid", .spread = SAME_FOR_WARP},
    {"%smid", .spread = SAME_FOR_WARP},
};

const Special *special_named(const char *text, size_t length) {
    for (size_t i = 0; i < COUNT_OF(specials); i++)
        if (specials[i].name[1] == text[1] && strncmp(specials[i].name, text, length) == 0 &&
            specials[i].name[length] == '\0')
            return &specials[i];
    return NULL;
}

bool hides_special(const Name *name) {
    const char *text = name->text;
    for (size_t i = 0; text[0] == '%' && name->length >= strlen("%tid") && i < COUNT_OF(specials);
         i++)
        if (strncmp(specials[i].name, text, name->length) == 0 &&
            strcspn(specials[i].name, ".") == name->length)
            return true;
    return false;
}

static uint64_t load_bytes(const char *text, size_t size) {
    uint64_t word = 0;
    memcpy(&word, text, size);
    return word;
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

static inline uint64_t hash_text(const char *text, size_t length) {
    uint64_t hash = tail_of(text, length) ^ length;
    for (size_t i = 0; i + 8 < length; i += 8)
        hash = hash_with(hash, load_bytes(text + i, 8));
    return hash;
}

Name *name_find(const Module *module, const char *text, size_t length) {
    uint64_t hash = hash_text(text, length);
    EACH_WITH_KEY (entry, &module->names, hash) {
        Name *name = entry->item;
        if (name->length == length && (length <= 8 || memcmp(name->text, text, length) == 0))
            return name;
    }
    return NULL;
}

Name *name_intern(Module *module, const char *text, size_t length) {
    Name *name = name_find(module, text, length);
    if (name)
        return name;
    name = NEW(&module->arena, Name);
    name->text = arena_string(&module->arena, text, length);
    name->length = (uint32_t)length;
    table_add(&module->arena, &module->names, hash_text(text, length), name);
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
