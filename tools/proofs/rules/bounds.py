"""The bounds behind a test. Each kernel makes %x, and its signed division must lose the sign."""

from tools.proofs.rule import Rule

BOUNDED = {
    "sum": "add.s32 %x, %i, %a;",
    "sum-with-constant": "add.s32 %x, %i, 5;",
    "product": "mul.lo.s32 %x, %i, %a;",
    "product-of-parameters": "mul.lo.s32 %y, %a, %b; add.s32 %x, %y, %t;",
    "row-and-column": "mad.lo.s32 %x, %block, %a, %t;",
    "shifted-left": "shl.b32 %x, %i, 2;",
    "shifted-right": "shr.s32 %y, %i, 2; add.s32 %x, %y, %a;",
    "masked": "and.b32 %y, %i, -4; add.s32 %x, %y, %a;",
    "least": "min.s32 %x, %i, %a;",
    "greatest": "max.s32 %y, %i, %a; add.s32 %x, %y, %b;",
    "chosen": "setp.eq.u32 %p, %t, 1; selp.b32 %y, %i, %a, %p; add.s32 %x, %y, %b;",
    "merged": """mov.u32 %y, %i; setp.eq.u32 %p, %t, 1; @%p bra $join; keep %t; mov.u32 %y, %a;
        $join: add.s32 %x, %y, %b;""",
    "quotient": "div.s32 %y, %i, %a; add.s32 %x, %y, %b;",
    "remainder": "rem.s32 %y, %i, %a; mul.lo.s32 %x, %y, %b;",
    "rest-of-quotient": "div.s32 %y, %i, %a; mul.lo.s32 %z, %y, %a; sub.s32 %x, %i, %z;",
    "rest-in-a-sum": """div.s32 %y, %i, %a; mul.lo.s32 %z, %y, %a; sub.s32 %r, %i, %z;
        add.s32 %x, %r, %b;""",
    "remainder-in-a-sum": "rem.s32 %y, %i, %a; add.s32 %x, %y, %b;",
    "tid-in-a-sum": "add.s32 %x, %t, %a;",
    "nearly-proved": "min.u32 %x, %a, 2147483648;",
    "rest-by-mad": "div.s32 %y, %i, %a; neg.s32 %z, %a; mad.lo.s32 %x, %y, %z, %i;",
    "rest-in-64-bits": """div.s64 %Y, %I, %A; mul.lo.s64 %Z, %Y, %A; sub.s64 %X, %I, %Z;
        cvt.u32.u64 %x, %X;""",
    "rounded-down": "rem.s32 %y, %i, %a; sub.s32 %x, %i, %y;",
    "difference": "setp.lt.s32 %p, %i, %a; @%p ret; sub.s32 %x, %i, %a;",
    "below-a-branch": """ld.global.u32 %y, [%OUT+64]; setp.ge.u32 %p, %y, %n; @%p ret;
        add.s32 %x, %y, %a;""",
    "at-most": """ld.global.u32 %y, [%OUT+64]; setp.gt.u32 %p, %y, %n; @%p ret;
        add.s32 %x, %y, %a;""",
    "low-half": "cvt.u32.u64 %x, %I;",
    "two-axes": """mov.u32 %ty, %tid.y; mov.u32 %rows, %ntid.y; mov.u32 %by, %ctaid.y;
        mad.lo.s32 %y, %by, %rows, %ty; mad.lo.s32 %x, %y, %a, %i;""",
}
NEAR_MISSES = {
    "difference-the-other-way": "setp.gt.s32 %p, %i, %a; @%p ret; sub.s32 %x, %i, %a;",
    "less-one": "add.s32 %x, %i, -1;",
    "any-difference": "sub.s32 %x, %i, %a;",
    "rest-by-another-divisor": "div.s32 %y, %i, %a; mul.lo.s32 %z, %y, %b; sub.s32 %x, %i, %z;",
    "rest-of-another-number": "div.s32 %y, %i, %a; mul.lo.s32 %z, %y, %a; sub.s32 %x, %t, %z;",
    "rounded-from-another": "rem.s32 %y, %i, %a; sub.s32 %x, %t, %y;",
    "signed-branch": "ld.global.u32 %x, [%OUT+64]; setp.ge.s32 %p, %x, %n; @%p ret;",
    "mixed-axes": "mov.u32 %ty, %tid.y; mad.lo.s32 %x, %block, %threads, %ty;",
}
DIVIDED = " div.s32 %q, %x, %c; keep %q;"

# A difference as the divisor must not be 0.
APART = "setp.{}.s32 %p, %i, %a; @%p ret; sub.s32 %x, %i, %a; div.s32 %q, %t, %x; keep %q;"
# Conditions of each form in one test: signs, high halves, least values, and two on one value.
MERGED = """div.s32 %q, %a, %b; keep %q; div.u64 %Q, %A, %B; keep %Q; div.s64 %R, %I, %B; keep %R;
    add.s32 %x, %t, %a; div.s32 %r, %x, %w; keep %r;"""
TIGHTER = """div.u64 %Q, %I, %A; keep %Q; ld.global.u32 %u, [%OUT+64]; cvt.s64.s32 %U, %u;
    mad.lo.s64 %AT, %U, %A, %OUT; st.global.b32 [%AT], %t;"""

RULES = [
    Rule("bound-positive-difference", APART.format("le"), "div.s32"),
    Rule("bound-difference-may-be-zero", APART.format("lt")),
    Rule("merged-conditions", MERGED, "div.[su]64|div.s32"),
    Rule("tighter-of-two-conditions", TIGHTER, "div.u64|mad.lo.s64"),
    *(Rule(f"bound-{name}", body + DIVIDED, "div.s32 %q") for name, body in BOUNDED.items()),
    *(Rule(f"bound-{name}", body + DIVIDED) for name, body in NEAR_MISSES.items()),
]
