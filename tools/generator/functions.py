"""Kernels, the functions that they call, and whole modules."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from random import Random

from tools.generator import (
    arrays,
    buffers,
    control,
    frames,
    index_loops,
    indices,
    memory,
    pointers,
    sizes,
    values,
)
from tools.generator.body import ENDLESS, SUM, Body, Callee, Pointer, Program, Step
from tools.generator.launches import CONSTANTS, VAST_WORDS, Launch

DEEPEST_CALL = 3
FIRST_SCALAR = 7
"""The place of the first parameter of `launches.py`."""
ARRAY_STEPS = (arrays.computed, arrays.sparse, arrays.out_parameter, arrays.table, arrays.table)


def _main_part(body: Body, most: int, frame_chance: float) -> None:
    end = body.label()
    if body.chance(frame_chance if frames.read in body.program.steps else 0):
        frames.declare(body)
        frames.read(body)
    if body.is_kernel and not body.program.is_of_buffers and body.chance(0.4):
        body.pick(ARRAY_STEPS)(body)
    body.exits.append(end)
    body.statements(most)
    body.place(end)
    body.emit(body.sum_store)
    if body.chance(0.8):
        body.emit("ret")


def _emit_call(body: Body, callee: Callee, pointer: Pointer, word: str) -> None:
    result = body.fresh("r")
    body.lines.append("\t{")
    body.emit(".param .b64 param0")
    body.emit(f"st.param.b64 [param0], {pointer.base if callee.style == 'slot' else 0}")
    body.emit(".param .b32 param1")
    body.emit(f"st.param.b32 [param1], {word}")
    body.emit(f".param .align {callee.struct_align} .b8 param2[{callee.struct_size + 8}]")
    for offset in range(0, callee.struct_size, 4):
        body.emit(f"st.param.b32 [param2+{offset}], {offset if offset % 8 else body.value('r')}")
    if callee.style == "struct":
        body.emit(f"st.param.b64 [param2+{callee.struct_size}], {pointer.base}")
    if pointer.writable and body.chance(0.2):
        memory.store(body, pointer)
    body.emit(".param .b32 retval0")
    first = pointer.base if callee.style == "register" else "param0"
    if callee.style != "register" and body.chance(0.07):
        targets, address = body.label(), body.compute("rd", "mov.u64", callee.name)
        body.place(targets)
        body.emit(f".calltargets {callee.name}")
        body.emit(f"call (retval0), {address}, ({first}, param1, param2), {targets}")
    else:
        body.emit(f"call (retval0), {callee.name}, ({first}, param1, param2)")
    body.emit(f"ld.param.b32 {result}, [retval0]")
    body.lines.append("\t}")
    body.observe("r", result, callee.result_is_defined)


def _recurse(body: Body, callee: Callee, pointer: Pointer) -> None:
    """Once at most: the inner call gets an even word."""
    done = body.label()
    word = body.compute("r", "ld.param.u32", f"[{callee.name}_word]")
    is_even = body.compute("p", "setp.eq.u32", body.compute("r", "and.b32", word, 1), 0)
    body.emit(f"@{is_even} bra {done}")
    others = [pointers.generic(body, other) for other in body.pointers]
    fitting = [p for p in others if p and pointers.either(callee.takes, p) == callee.takes]
    _emit_call(body, callee, body.pick([pointer, *fitting]), body.compute("r", "add.s32", word, 1))
    body.place(done)


def _define(caller: Body, takes: Pointer) -> Callee:
    program = caller.program
    program.functions_begun += 1
    name = f"{program.name}_f{program.functions_begun}"
    body = Body(program, caller.call_depth + 1)
    style = body.pick(("slot", "slot", "slot", "struct", "register"))
    size, align = body.pick((8, 16, 32)), body.pick((8, 16) if style == "struct" else (4, 8, 16))
    word = body.compute("r", "ld.param.u32", f"[{name}_word]")
    values.seed(body, word, body.compute("f", "mov.b32", word))
    body.sum_store = f"st.param.b32 [{name}_result], {SUM}"
    body.sources = [Pointer(f"{name}_struct", "param", "param", size, align, writable=False)]
    body.sources += [variable for variable in program.variables if variable.space == "const"]
    if style == "register":
        received = body.compute("rd", "mov.u64", f"{name}_pointer")
    else:
        place = f"[{name}_pointer]" if style == "slot" else f"[{name}_struct+{size}]"
        received = body.compute("rd", "ld.param.u64", place)
    body.pointers = [takes.held_in(received)]
    if body.chance(0.2):
        body.pointers[0] = pointers.aligned_up(body, body.pointers[0])
    if body.chance(0.4):
        body.pointers.insert(0, pointers.derived(body, pointers.in_register(body, body.sources[0])))
        memory.access_through(body, body.pointers[0])
    if body.chance(0.2):
        body.pointers.insert(0, body.pick(program.variables))
    memory.access(body)
    if takes.defined and body.chance(0.1):
        _recurse(body, Callee(name, takes, size, align, True, style), takes.held_in(received))
    _main_part(body, 2, 0.3)
    linkage = body.pick(("", "", ".visible ", ".weak " if body.chance(0.3) else ""))
    parameters = f"{'.reg' if style == 'register' else '.param'} .b64 {name}_pointer, "
    parameters += f".param .b32 {name}_word, .param .align {align} .b8 {name}_struct[{size + 8}]"
    header = f"{linkage}.func (.param .b32 {name}_result) {name}({parameters})"
    program.definitions.append(body.text(header))
    program.callees.append(Callee(name, takes, size, align, body.sum_is_defined, style))
    return program.callees[-1]


def _callee_for(body: Body, pointer: Pointer) -> Callee:
    callees = body.program.callees
    fitting = [c for c in callees if pointers.either(c.takes, pointer) == c.takes]
    if fitting and body.chance(0.7):
        return body.pick(fitting)
    home = pointer.home if pointer.home != "param" and body.chance(0.6) else ""
    room = min(pointer.room, body.pick((8, 16, ENDLESS)))
    return _define(body, replace(pointer, home=home, room=room))


def call(body: Body) -> None:
    if body.call_depth == DEEPEST_CALL or body.program.functions_begun > 4:
        return
    start = body.recent(body.pointers) if body.chance(0.6) else frames.some_pointer(body)
    pointer = pointers.generic(body, pointers.derived(body, start))
    if not pointer:
        return
    _emit_call(body, _callee_for(body, pointer), pointer, body.value("r"))


# Each program takes its steps from one or two of these, and a few from anywhere.
THEMES: tuple[tuple[Step, ...], ...] = (
    (
        values.predicates,
        values.predicates,
        values.related_comparisons,
        control.branch,
        control.scope,
    ),
    (control.branch, control.tangle, control.switch, control.leave, control.two_entry_loop),
    (values.bit_field, values.arithmetic, values.conversion, values.carry_chain, control.loop),
    (memory.access, memory.access, pointers.derive, memory.walk, call, memory.synchronize),
    (memory.repeated_access, memory.repeated_access, memory.updating_loop, control.branch),
    (memory.repeated_access, call, frames.pointer_table, memory.copy_asynchronously),
    (pointers.disguise, pointers.disguise, memory.access, memory.repeated_access),
    (memory.updating_loop, memory.updating_loop, control.scope, control.tangle, values.across_warp),
    (memory.updating_loop, memory.access, control.loop, control.leave),
    (memory.stencil, memory.stencil, values.arithmetic, control.loop),
    (frames.read, frames.read, frames.read_checked, frames.reuse_slot, memory.walk),
    (frames.read, frames.copy_of_choice, frames.clear),
    (frames.read, call, call, control.scope, frames.compare_addresses),
    (arrays.computed, *ARRAY_STEPS),
)
# Half of the programs take most of their steps from these instead, and get launches too.
INDEX_THEMES: tuple[tuple[Step, ...], ...] = (
    (indices.divide, indices.divide, indices.arithmetic, index_loops.loop),
    (indices.divide, indices.floor_divide, indices.bounds_check, indices.overwrite),
    (index_loops.loop, index_loops.loop, indices.strided, indices.arithmetic),
    (index_loops.python_range, index_loops.python_range, indices.negative_index),
    (indices.bounds_check, indices.bounds_check, indices.negative_index, indices.arithmetic),
    (indices.neighbours, indices.strided, indices.negative_index, indices.bounds_check),
    (indices.cooperate, indices.divide, index_loops.loop, indices.overwrite),
)
# A third of the programs have these alone, since one access without bounds would prevent a test.
BUFFER_STEPS: tuple[Step, ...] = (
    buffers.total,
    buffers.repeated_load,
    buffers.unrolled,
    buffers.adjacent,
    buffers.byte_loop,
    buffers.bounded,
    buffers.bounded,
    buffers.nest,
    buffers.behind_scatter,
    buffers.behind_scatter,
)


def _declare_variables(body: Body) -> None:
    program = body.program
    for space, size in (("const", 64), ("global", 64), ("shared", 128)):
        name, align = f"{program.name}_{space}", body.pick((4, 8, 16))
        data = ", ".join(map(str, body.random.randbytes(size)))
        initial = "" if space == "shared" else f" = {{{data}}}"
        program.definitions.append(f".{space} .align {align} .b8 {name}[{size}]{initial};")
        writable = space != "const" and body.chance(0.6 if space == "global" else 1)
        program.variables.append(Pointer(name, space, space, size, align, writable))


def _clear_shared(body: Body, shared: Pointer) -> None:
    walker = pointers.in_register(body, shared)
    with control.counted_loop(body, shared.room // 4) as count:
        body.emit(f"st.shared.u32 {walker.at()}, {count}")
        body.emit(f"add.s64 {walker.base}, {walker.base}, 4")


def _buffer(body: Body, address: str, writable: bool) -> Pointer:
    register = body.compute("rd", "ld.param.u64", address)
    if body.chance(0.3):
        return Pointer(register, "", "global", ENDLESS, 16, writable)
    register = body.compute("rd", "cvta.to.global.u64", register)
    return Pointer(register, "global", "global", ENDLESS, 16, writable)


def _whole_buffers(body: Body) -> list[Pointer]:
    """Each is aligned to its elements. The first is only read, and the last is written."""
    name, width = body.program.name, body.pick((4, 4, 4, 4, 8, 2, 1))
    places = [f"param.u64 [{name}_{place}]" for place in ("buffer", "views", "views+8")]
    if body.chance(0.3):
        body.program.definitions.append(f".const .align 8 .u64 {name}_pointers[3];")
        places[body.below(2) :] = [f"const.u64 [{name}_pointers+{at}]" for at in (0, 8)]
    found = []
    for place in places:
        load, address = place.split()
        register, space = body.compute("rd", f"ld.{load}", address), ""
        if body.chance(0.8):
            register, space = body.compute("rd", "cvta.to.global.u64", register), "global"
        writable = place == places[-1] or (place != places[0] and body.chance(0.3))
        element = width if body.chance(0.9) else body.pick((1, 4, 8))
        found.append(Pointer(register, space, "global", ENDLESS, element, writable))
    return found


def _choose_pointers(body: Body) -> None:
    program, name = body.program, body.program.name
    const, variable, shared = program.variables
    body.pointers = [pointer for pointer in (const, variable) if body.chance(0.2)]
    if body.chance(0.2):
        _clear_shared(body, shared)
        body.pointers.append(shared)
    else:
        program.variables.remove(shared)
    for address in (f"[{name}_buffer]", f"[{name}_views]", f"[{name}_views+8]"):
        body.pointers.append(_buffer(body, address, body.chance(0.5)))


def _choose_steps(body: Body) -> None:
    program = body.program
    if program.is_of_buffers:
        program.steps += BUFFER_STEPS
        program.index_sign = body.pick("sssu")
        return
    if body.chance(0.5):
        program.index_kind, program.index_sign = body.pick(("r", "rd")), body.pick("ssu")
        program.steps += body.pick(INDEX_THEMES) + body.pick(INDEX_THEMES)
        program.steps += body.pick(THEMES) if body.chance(0.3) else ()
    else:
        program.steps += body.pick(THEMES) + body.pick(((), body.pick(THEMES)))
    program.steps += [body.pick(body.pick(THEMES)) for _ in range(body.below(3))]


def _row_number(body: Body) -> str:
    """Index arithmetic differs from block to block, so there each block has its own rows."""
    row = sizes.special(body, "tid.x")
    if body.program.index_kind:
        block = body.compute("r", "rem.u32", sizes.special(body, "ctaid.x"), 61)
        block = body.compute("r", "mad.lo.s32", sizes.special(body, "ctaid.y"), 61, block)
        row = body.compute("r", "mad.lo.s32", sizes.special(body, "tid.y"), 32, row)
        row = body.compute("r", "mad.lo.s32", block, 1024, row)
    return row


def _arguments(body: Body, struct_sizes: list[int]) -> list[str]:
    def words(count: int) -> str:
        return f"u32[{count}] ramp {body.below(1 << 32)} {0x9E3779B1}"

    lines = [f"buffer b{number} {words(VAST_WORDS)}" for number in range(4)]
    first, second, third = (f"ptr b{number}+{2 * VAST_WORDS}" for number in (1, 2, 3))
    arguments = ["ptr b0", first, f"{second} {third} {words(2)}", words(1), "f32 1.5"]
    arguments += [words(size // 4) for size in struct_sizes]
    return lines + [f"arg {argument}" for argument in arguments]


def _kernel(program: Program) -> str:
    name, body = program.name, Body(program, 0)
    _choose_steps(body)
    program.definitions.append(f".const .align 4 .u32 {name}_words[{len(CONSTANTS)}];")
    _declare_variables(body)
    structs = [(f"{name}_{s}", body.pick((16, 32, 48, 64)), body.pick((4, 8, 16))) for s in "st"]
    body.sources = [Pointer(s, "param", "param", size, align, False) for s, size, align in structs]
    body.sources.append(program.variables[0])
    body.values["r"].append(body.compute("r", "ld.param.u32", f"[{name}_views+16]"))
    word = body.compute("r", "ld.param.u32", f"[{name}_word]")
    values.seed(body, word, body.compute("f", "ld.param.f32", f"[{name}_real]"))
    out = body.compute(
        "rd", "cvta.to.global.u64", body.compute("rd", "ld.param.u64", f"[{name}_out]")
    )
    row = body.compute("rd", "mad.wide.u32", _row_number(body), 4096, out)
    body.sum_store = f"st.global.u32 [{row}], {SUM}"
    body.results = Pointer(row, "global", "global", ENDLESS, 4, writable=True)
    if program.is_of_buffers:
        body.pointers = _whole_buffers(body)
    else:
        _choose_pointers(body)
    _main_part(body, body.pick((1, 2)) if program.is_of_buffers else 6, 0.9)
    parameters = [f".u64 {name}_out", f".u64 {name}_buffer", f".align 8 .b8 {name}_views[24]"]
    parameters += [f".u32 {name}_word", f".f32 {name}_real"]
    parameters += [f".align {align} .b8 {struct}[{size}]" for struct, size, align in structs]
    parameters += [declaration.format(name) for declaration in sizes.DECLARATIONS]
    program.arguments = _arguments(body, [size for _, size, _ in structs])
    listed = ",\n".join(f"\t.param {parameter}" for parameter in parameters)
    bounds = body.pick(("", "", "\n.maxntid 64", "" if program.index_kind else "\n.reqntid 4"))
    return body.text(f".visible .entry {name}(\n{listed}){bounds}")


def is_of_buffers(seed: int) -> bool:
    return seed % 3 == 2


def generate(seed: int, *, is_modern: bool, keeps_to_objects: bool) -> Program:
    """Its kernel is kSEED, and all its other names begin kSEED_."""
    program = Program(f"k{seed}", Random(seed), is_modern, keeps_to_objects, is_of_buffers(seed))
    program.definitions.append(_kernel(program))
    return program


def text_of(programs: Sequence[Program]) -> bytes:
    version, target = ("8.3", "sm_90") if programs[0].is_modern else ("7.0", "sm_80")
    header = f".version {version}\n.target {target}\n.address_size 64\n"
    return "\n".join([header, *(text for each in programs for text in each.definitions)]).encode()


def module(seeds: Iterable[int], *, is_modern: bool, keeps_to_objects: bool) -> bytes:
    return text_of(
        [generate(seed, is_modern=is_modern, keeps_to_objects=keeps_to_objects) for seed in seeds]
    )


def launch_text(program: Program, launch: Launch) -> str:
    return "\n".join([*launch.settings(program.name), *program.arguments, *launch.arguments(), ""])
