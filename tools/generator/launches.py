"""Launches for kernels of index arithmetic: ordinary ones, and those on the edge of a test.

Both generators give such kernels the same scalars, so that one --specialize fits a whole module.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random

PARAMETERS = {"n0": 32, "n1": 32, "n2": 32, "n3": 32, "w0": 64, "w1": 64, "w2": 64}
MEMBERS = {"m0": 32, "m1": 32, "m2": 64}
"""Of a struct, which is the parameter after those."""
CONSTANTS = {"c0": 32, "c1": 32}
"""The words of the `__constant__` array KERNEL_words."""
SCALARS = PARAMETERS | MEMBERS | CONSTANTS
MEMBER_OFFSETS = {"m0": 0, "m1": 4, "m2": 8}
BLOCKS = 3
"""So many blocks of a grid run: the first, the second and the last."""
EDGES = (0, 1, -1, 2**31 - 1, 2**31 - 1, 2**31, 2**31, 2**31 + 1, 2**31 - 2, 2**32 - 1, -2, 2**30)
WIDE_EDGES = (*EDGES, 2**32, 2**32, 2**32 + 1, 2**32 + 3, -(2**31), -(2**63), 2**63 - 1)
VAST_WORDS = 2**34
"""The largest buffer of a launch file. Pointers go to its middle, for negative indices."""

Values = dict[str, int]


@dataclass(frozen=True)
class Launch:
    grid: tuple[int, int]
    block: tuple[int, int]
    values: Mapping[str, int]

    def bits(self, name: str) -> int:
        return self.values[name] & (1 << SCALARS[name]) - 1

    def settings(self, kernel: str) -> list[str]:
        """The lines of a launch file that come before the buffers."""
        words = " ".join(str(self.bits(name)) for name in CONSTANTS)
        return [
            f"kernel {kernel}",
            "grid {} {}".format(*self.grid),
            "block {} {}".format(*self.block),
            f"variable {kernel}_words u32[{len(CONSTANTS)}] {words}",
        ]

    def arguments(self) -> list[str]:
        series = {name: f"u{width} {self.bits(name)}" for name, width in SCALARS.items()}
        struct = " ".join(series[name] for name in MEMBERS)
        return [*(f"arg {series[name]}" for name in PARAMETERS), f"arg {struct}"]


@dataclass(frozen=True)
class Known:
    """What --specialize says of every kernel of a module."""

    values: Mapping[str, int]
    block: tuple[int, int] | None
    grid: tuple[int, int] | None

    @staticmethod
    def chosen(random: Random) -> "Known":
        names = random.sample([*PARAMETERS, *MEMBERS], random.randint(1, 5))
        values = {name: random.choice((0, 1, 2, 3, 4, 7, 8, 12, 96, 2**31 - 1)) for name in names}
        block = (random.choice((1, 2, 4)), 1) if random.random() < 0.4 else None
        grid = (random.choice((1, 3, 2**29)), 1) if random.random() < 0.2 else None
        return Known(values, block, grid)

    def flag(self, first: int) -> str:
        """For kernels whose scalars start at parameter `first`."""
        entries = [
            f"{first + list(PARAMETERS).index(name)}={value}"
            if name in PARAMETERS
            else f"{first + len(PARAMETERS)}+{MEMBER_OFFSETS[name]}={value}"
            + "u64" * (MEMBERS[name] == 64)
            for name, value in self.values.items()
        ]
        shapes = (("block", self.block), ("grid", self.grid))
        entries += [f"{name}={shape[0]}x{shape[1]}" for name, shape in shapes if shape]
        return f"--specialize=k*:{','.join(entries)}"


@dataclass(frozen=True)
class _Maker:
    random: Random
    used: Sequence[str]
    known: Known

    def _changed(self, launch: Launch, values: Values) -> Launch:
        return replace(launch, values={**launch.values, **values})

    def _some(self, choose: Callable[[], int]) -> Values:
        return {name: choose() for name in self.used if self.random.random() < 0.5}

    def ordinary(self) -> Launch:
        pick = self.random.choice
        values = {name: self.random.randint(1, pick((4, 12, 40))) for name in SCALARS}
        grid, block = (pick((1, 2, 3, 5)), pick((1, 1, 2))), (pick((1, 2, 3, 4)), pick((1, 1, 2)))
        return Launch(grid, block, values)

    def _base(self) -> Launch:
        """An edge shows only if all else passes the test, and that may include known values."""
        return self.as_known() if self.random.random() < 0.25 else self.ordinary()

    def as_known(self) -> Launch:
        launch = self._changed(self.ordinary(), dict(self.known.values))
        return replace(
            launch, grid=self.known.grid or launch.grid, block=self.known.block or launch.block
        )

    def nearly_known(self) -> Launch:
        launch = self.as_known()
        shapes = ["block"] * bool(self.known.block) + ["grid"] * bool(self.known.grid)
        name = self.random.choice([*self.known.values, *shapes])
        if name in self.known.values:
            error = self.random.choice((1, -1, 1 << SCALARS[name] // 2))
            return self._changed(launch, {name: launch.values[name] + error})
        x, y = launch.block if name == "block" else launch.grid
        wrong = self.random.choice(((x + 1, y), (x, y + 1)))
        return replace(launch, block=wrong) if name == "block" else replace(launch, grid=wrong)

    def one_edge(self) -> Launch:
        name = self.random.choice(self.used)
        edge = self.random.choice(EDGES if SCALARS[name] == 32 else WIDE_EDGES)
        return self._changed(self._base(), {name: edge})

    def near_one_edge(self) -> Launch:
        """Loops between two such values are short."""
        edge = self.random.choice((0, 2**31, 2**31, 2**31, 2**32))
        return self._changed(self._base(), self._some(lambda: edge + self.random.randint(-6, 1)))

    def large(self) -> Launch:
        """Reciprocals go wrong on large dividends."""
        bits = self.random.choice((8, 15, 16, 30, 31, 31, 32))
        launch = self.vast() if self.random.random() < 0.5 else self._base()
        return self._changed(launch, self._some(lambda: self.random.getrandbits(bits)))

    def product_at_edge(self) -> Launch:
        first, second = self.random.choices(self.used, k=2)
        factor = self.random.choice((2, 3, 2**15, 46341, 2**16 - 1, 2**16))
        other = self.random.choice((2**31, 2**31, 2**32)) // factor + self.random.randint(-1, 1)
        return self._changed(self._base(), {first: factor, second: other})

    def vast(self) -> Launch:
        """The last index, or that plus the grid's size, just fits or just wraps."""
        pick = self.random.choice
        width = pick((2, 3, 4, 4))
        total = pick((2**29, 2**30, 2**30, 2**31, 2**31, 2**31, 2**31, 2**32))
        blocks = min(total // width + pick((-1, 0, 0, 1, 1)), 2**31 - 1)
        size = blocks * width
        bounds = (2**31 - 1, 2**31 - 1, 2**32 - 1, size, 2**31 - size, 2**32 - size)
        values = self._some(lambda: pick(bounds) + pick((-1, 0, 0, 1)))
        return replace(self._changed(self._base(), values), grid=(blocks, 1), block=(width, 1))


def launches(seed: int, used: Sequence[str], known: Known) -> list[Launch]:
    """For a kernel that reads the scalars `used`."""
    make = _Maker(Random(f"launches {seed}"), used or list(SCALARS), known)
    kinds = [make.ordinary, make.as_known, make.nearly_known, make.product_at_edge]
    kinds += [make.one_edge] * 4 + [make.vast] * 4 + [make.near_one_edge, make.large] * 2
    return [kind() for kind in kinds]
