#include "opt/overlap/zones.h"

#include "opt/analysis/alias/origins.h"
#include "opt/overlap/expansion.h"

typedef struct Zone {
    Poly base;
    Ceiling below, above; /* the negative of its first byte's offset, and the offset of its end */
    OriginSet origins;
    bool is_written, is_unbounded;
    uint8_t tag;
} Zone;

typedef struct Access {
    Stmt *stmt;
    bool writes;
    Zone *zone; /* NULL if it has no bounds */
} Access;

struct Zoning {
    Survey *survey;
    LIST(Access) accesses;
    LIST(Zone *) zones;
};

static bool is_global(Footprint footprint) {
    return footprint.origins && footprint.space <= SPACE_GLOBAL;
}

static bool find_accesses(Zoning *zoning) {
    Pass *pass = zoning->survey->pass;
    const Loop *loop = zoning->survey->loop;
    EACH_INSTR (stmt, pass->function) {
        const Block *block = block_of(pass->cfg, stmt);
        if (stmt->mnemonic->effects.memory == MEMORY_NONE || !is_reachable(block) ||
            (loop && !loop_contains(loop, block)))
            continue;
        bool writes = is_global(writes_of(pass, stmt));
        /* Nothing writes what is read with .nc already. */
        if (writes || (is_global(reads_of(pass, stmt)) && !(stmt->mnemonic->modifiers & MOD_NC)))
            PUSH(pass->scratch, zoning->accesses, (Access){stmt, writes});
    }
    return zoning->accesses.count <= MOST_ZONED_ACCESSES;
}

static Zone *zone_with(Zoning *zoning, Poly base) {
    EACH_POINTER (zone, zoning->zones)
        if (polys_equal(&zone->base, &base))
            return zone;
    Zone *zone = arena_copy(zoning->survey->pass->scratch, &(Zone){base}, sizeof *zone);
    PUSH(zoning->survey->pass->scratch, zoning->zones, zone);
    return zone;
}

static Poly base_in(const Survey *survey, const Poly *address) {
    Poly base = poly_constant(0);
    EACH_MONOMIAL(term, address) {
        const Atom *atom = term->atoms && term->atoms <= 0xff ? survey->atoms[term->atoms] : NULL;
        if (atom && atom->value && term->coefficient == 1 && !atom->is_size &&
            value_of(survey->pass->ssa, atom->value)->reg->type.bits == 64)
            base = poly_add(base, poly_of_term(*term), 1);
    }
    return base;
}

static void place_access(Zoning *zoning, Access *access) {
    Survey *survey = zoning->survey;
    Stmt *stmt = access->stmt;
    const Operand *operand = address_of(stmt);
    bool has_size = is_opcode(stmt, OP_LD) || is_opcode(stmt, OP_ST) || is_opcode(stmt, OP_ATOM) ||
                    is_opcode(stmt, OP_RED);
    access->zone = NULL;
    if (!has_size || !operand || operand->kind != OPERAND_REGISTER ||
        operand->reg->type.bits != 64 || !access_size(stmt) || !stmt->mnemonic->understood)
        return;
    survey->steps_left = STEPS_AN_EXTENT;
    const Context *context = context_of(survey, block_of(survey->pass->cfg, stmt));
    ObligationList obligations = {0};
    Poly address = expand(survey, operand, &obligations);
    Poly base = base_in(survey, &address);
    if (!base.count)
        return;
    Poly offset = poly_add(address, base, -1);
    Zone *zone = access->zone = zone_with(zoning, base);
    zone->is_written |= access->writes;
    zone->origins |= footprint_of(survey->pass, stmt).origins;
    zone->is_unbounded =
        zone->is_unbounded ||
        !raise_ceiling(survey, context, poly_plus(offset, access_size(stmt)), &zone->above) ||
        !raise_ceiling(survey, context, poly_add(poly_constant(0), offset, -1), &zone->below) ||
        !discharge(survey, context, obligations);
}

static bool is_bounded(const Access *access) {
    return access->zone && !access->zone->is_unbounded;
}

/* A pass may ask about a location by any one of its accesses, so all must have bounds or none. */
static void place_accesses(Zoning *zoning) {
    Scalars *scalars = scalars_of(zoning->survey->pass);
    EACH_OF (access, zoning->accesses) {
        place_access(zoning, access);
        /* There will be no test, so the rest need no bounds. */
        if (access->writes && !is_bounded(access))
            zoning->accesses.count = (uint32_t)(access - zoning->accesses.items) + 1;
    }
    EACH_OF (access, zoning->accesses)
        EACH_OF (other, zoning->accesses)
            if (access->zone && other->zone != access->zone && address_of(other->stmt) &&
                address_sum(scalars, other->stmt).terms == address_sum(scalars, access->stmt).terms)
                access->zone->is_unbounded = true;
}

/* Surveys twice, so that no requirement is left from the accesses that have no bounds. */
static bool bound_accesses(Zoning *zoning) {
    Survey *survey = zoning->survey;
    place_accesses(zoning);
    uint32_t kept = 0;
    bool has_stray_write = false;
    EACH_OF (access, zoning->accesses) {
        if (!is_bounded(access))
            remark_missed(survey->pass, access->stmt,
                          access->zone ? "no test can bound this access: its index may be loaded, "
                                         "or not be a sum of products, or its loop have no count"
                                       : "no test can bound this access: its pointer is not known "
                                         "where the test would stand",
                          NULL);
        has_stray_write |= access->writes && !is_bounded(access);
    }
    if (has_stray_write)
        return false;
    for (uint32_t i = 0; i < zoning->accesses.count; i++)
        if (is_bounded(&zoning->accesses.items[i]))
            zoning->accesses.items[kept++] = zoning->accesses.items[i];
    if (kept == zoning->accesses.count)
        return true;
    zoning->accesses.count = kept;
    zoning->zones.count = 0;
    *survey = (Survey){survey->pass, survey->loop};
    place_accesses(zoning);
    EACH_OF (access, zoning->accesses)
        if (!is_bounded(access))
            return false;
    return true;
}

static bool needs_test(const Zoning *zoning, const Zone *a, const Zone *b) {
    const Origins *origins = origins_of(zoning->survey->pass);
    /* Two places in one buffer may well overlap. */
    bool is_one_buffer = a->origins == b->origins && has_one_bit_at_most(a->origins) &&
                         a->origins > ORIGIN_BIT(ORIGIN_OVERFLOW);
    return (a->is_written || b->is_written) && !is_one_buffer &&
           may_overlap(origins, (Footprint){a->origins}, (Footprint){b->origins});
}

static Operand start_of(Evaluator *evaluator, const Zone *zone) {
    Operand base = evaluate_base(evaluator, zone->base);
    return zone->below.count == 1
               ? add_poly(evaluator, base, poly_add(poly_constant(0), zone->below.items[0], -1))
               : COMPUTE(evaluator, "sub.s64", 64, base, evaluate_ceiling(evaluator, zone->below));
}

static Operand end_of(Evaluator *evaluator, const Zone *zone) {
    Operand base = evaluate_base(evaluator, zone->base);
    return zone->above.count == 1
               ? add_poly(evaluator, base, zone->above.items[0])
               : add_wide(evaluator, base, evaluate_ceiling(evaluator, zone->above));
}

/* Modulo 2^64, they share a byte only if a starts less than both their lengths before b ends. */
static void check_apart(Evaluator *evaluator, const Zone *a, const Zone *b) {
    const Ceiling parts[] = {a->below, a->above, b->below, b->above};
    Poly simple = poly_constant(0);
    Operand room = integer_operand(0);
    for (const Ceiling *part = parts; part < parts + COUNT_OF(parts); part++)
        if (part->count == 1)
            simple = poly_add(simple, part->items[0], -1);
        else
            room = COMPUTE(evaluator, "sub.s64", 64, room, evaluate_ceiling(evaluator, *part));
    room = add_poly(evaluator, room, simple);
    Operand start = start_of(evaluator, a);
    Operand distance = COMPUTE(evaluator, "sub.s64", 64, start, end_of(evaluator, b));
    add_check(evaluator, COMPUTE(evaluator, "setp.le.u64", 1, distance, room));
}

static void give_tag(const Survey *survey, Zone *zone) {
    if (zone->tag)
        return;
    zone->tag = (uint8_t)++survey->pass->fast_path->zones.count;
    prune_ceiling(survey, &zone->below);
    prune_ceiling(survey, &zone->above);
}

Zoning *find_zones(Survey *survey) {
    Zoning *zoning = arena_copy(survey->pass->scratch, &(Zoning){survey}, sizeof *zoning);
    bool is_found = find_accesses(zoning) && bound_accesses(zoning) &&
                    zoning->zones.count < MOST_ZONES &&
                    survey->requirements.count <= MOST_REQUIREMENTS;
    return is_found ? zoning : NULL;
}

bool test_zones(const Zoning *zoning, Evaluator *evaluator) {
    Zones *known = &evaluator->survey->pass->fast_path->zones;
    uint32_t pairs = 0;
    check_requirements(evaluator);
    EACH_POINTER (a, zoning->zones)
        for (Zone **b = zoning->zones.items; *b != a; b++) {
            if (!needs_test(zoning, a, *b))
                continue;
            give_tag(evaluator->survey, a);
            give_tag(evaluator->survey, *b);
            check_apart(evaluator, a->is_written ? *b : a, a->is_written ? a : *b);
            known->apart[a->tag] |= 1U << (*b)->tag;
            known->apart[(*b)->tag] |= 1U << a->tag;
            pairs++;
        }
    known->hold_for_launch = !evaluator->survey->loop;
    EACH_OF (access, zoning->accesses)
        access->stmt->zone = access->zone->tag;
    return pairs && !evaluator->is_too_large;
}
