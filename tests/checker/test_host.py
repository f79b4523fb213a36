"""The executor against something independent: the test kernels, compiled as C++ for the host."""

import math
import re
import struct
from itertools import chain

import pytest

from tools import cache, install, kernels
from tools.paths import CACHE, TESTS
from tools.process import output_of

HOST = TESTS / "host"
PAGE = 4096
FLOATS = {"f32": ("<f", 2e-5), "f64": ("<d", 1e-12)}
# Those of bits/ are written in inline PTX.
NAMES = [name for name in kernels.launched_names() if not name.startswith("bits/")]


def identifier(name):
    return name.replace("/", "_")


def wrapped(name):
    """A source in its own namespace, and the statements that register what it defines."""
    text = (kernels.FOLDER / f"{name}.cu").read_text()
    space = identifier(name)
    entries = re.findall(r"__global__ void (\w+)", text)
    lines = [f"namespace {space} {{", re.sub(r'extern "C"|#include .*', "", text)]
    if "extern __shared__ char pool" in text:
        lines.append("thread_local char pool[48 * 1024];")
    constants = re.findall(r"__constant__ [\w ]+ (\w+)", text)
    uses = [f'kernels["{space}.{each}"] = launcher({space}::{each});' for each in entries]
    uses += [f'variables["{each}"] = &{space}::{each};' for each in constants]
    return [*lines, "}"], uses


@pytest.fixture(scope="session")
def replay():
    sources, uses = zip(*map(wrapped, NAMES), strict=True)
    lines = ['#include "device.h"', *chain(*sources), "void register_kernels() {", *chain(*uses)]
    text = "\n".join([*lines, "}"]).encode()

    def compile_into(folder):
        (folder / "kernels.cpp").write_bytes(text)
        flags = ["-std=c++17", "-ffp-contract=off", "-fno-strict-aliasing", f"-I{HOST}"]
        output_of(["g++", *flags, "kernels.cpp", HOST / "replay.cpp", "-o", "replay"], cwd=folder)

    install.debian("g++")
    key = cache.digest(text, *(path.read_bytes() for path in sorted(HOST.iterdir())))
    return cache.made_folder(CACHE / "host" / key[:16], compile_into) / "replay"


def commands(name, trial):
    yield f"kernel {identifier(name)}.{trial['function']}"
    for shape in ("grid", "block"):
        yield " ".join(map(str, [shape, *trial[shape]]))
    yield from (f"argument {argument}" for argument in trial["arguments"])
    yield from (f"buffer {each['address']} {each['size']}" for each in trial["buffers"])
    settable = re.findall(r"^variable (\w+)", kernels.launch_file(name).read_text(), re.M)
    for address, text in trial["initial"]:
        place = place_of(trial, address)
        if place in trial["buffers"]:
            yield f"bytes {address} {text}"
        elif place["name"] in settable:
            yield f"variable {place['name']} {address - place['address']} {text}"
    yield from (" ".join(map(str, ["run", *block])) for block in trial["blocks_run"])


def place_of(trial, address):
    places = trial["buffers"] + trial["variables"]
    return next(each for each in places if 0 <= address - each["address"] < each["size"])


def pages_of(runs):
    pages = {}
    for start, text in runs:
        address, data = int(start), bytes.fromhex(text)
        while data:
            at = address % PAGE
            part, data = data[: PAGE - at], data[PAGE - at :]
            pages.setdefault(address - at, bytearray(PAGE))[at : at + len(part)] = part
            address += len(part)
    return pages


def assert_alike(element, ours, theirs):
    """The compilers fuse multiplies and adds, and the host does not, so floats may be a bit off."""
    assert element in FLOATS, "integers must be exact"
    code, tolerance = FLOATS[element]
    pairs = zip(struct.iter_unpack(code, ours), struct.iter_unpack(code, theirs), strict=True)
    for (a,), (b,) in pairs:
        assert math.isclose(a, b, rel_tol=tolerance, abs_tol=tolerance) or (
            math.isnan(a) and math.isnan(b)
        )


@pytest.mark.parametrize("name", NAMES)
def test_executor_computes_what_the_host_does(name, producer, compare, replay):
    ptx, launches = kernels.ptx(name, producer).read_bytes(), kernels.launch_file(name)
    # Of a pair, the other form differs only in how it gets its arguments.
    form = "in_struct" if name.startswith("pairs/") else "*"
    blocks = 1 if name in {"pairs/nbody", "pairs/matrix_product"} else 2
    flags = [f"--launch={launches}", f"--kernel={form}", f"--blocks={blocks}", "--dump"]
    comparison = compare(ptx, ptx, *flags)
    assert comparison.verdict == "agree", comparison.records
    (trial,) = comparison.trials
    printed = output_of([replay], stdin="\n".join(commands(name, trial)).encode()).decode()
    theirs = pages_of(line.split() for line in printed.splitlines())
    ours = pages_of(trial["initial"] + trial["written"])
    elements = dict(re.findall(r"^buffer (\w+) (\w+)", launches.read_text(), re.M))

    for page in ours.keys() | theirs.keys():
        element = elements.get(place_of(trial, page)["name"])
        pair = [side.get(page, bytearray(PAGE)) for side in (ours, theirs)]
        # Only buffers are printed, and a kernel may store its own addresses in one of pointers.
        if element not in {None, "ptr"} and pair[0] != pair[1]:
            assert_alike(element, *pair)
