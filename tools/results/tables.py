"""Every table, and the page that holds it."""

from collections.abc import Callable
from pathlib import Path

from tools.paths import ROOT
from tools.results import first_report, generators, real_code, small_kernels, speed

README = ROOT / "README.md"
RESULTS = ROOT / "docs/results.md"
TESTING = ROOT / "docs/testing.md"

TABLES: dict[str, tuple[Path, Callable[[Path], str]]] = {
    "headline": (README, small_kernels.headline),
    "headline-applications": (README, real_code.applications_headline),
    "pairs": (RESULTS, small_kernels.struct_forms),
    "pairs-tested": (RESULTS, small_kernels.struct_forms_without_restrict),
    "cases": (RESULTS, small_kernels.cases),
    "applications": (RESULTS, real_code.applications),
    "applications-gains": (RESULTS, real_code.gains_of_applications),
    "applications-restrict": (RESULTS, real_code.applications_with_restrict),
    "applications-O3": (RESULTS, real_code.applications_with_fast_paths),
    "applications-branches": (RESULTS, real_code.applications_with_branch_passes),
    "jits": (RESULTS, real_code.jits),
    "jits-restrict": (RESULTS, real_code.jits_with_restrict),
    "jits-O3": (RESULTS, real_code.jits_with_fast_paths),
    "libraries": (RESULTS, real_code.libraries),
    "frames": (RESULTS, real_code.filled_frames),
    "stacks": (RESULTS, real_code.small_frames),
    "worth-kernels": (RESULTS, small_kernels.worth_of_passes),
    "worth-libraries": (RESULTS, real_code.worth_of_passes),
    "worth-unoptimized": (RESULTS, real_code.worth_of_promoting_locals),
    "select-bfe": (RESULTS, small_kernels.bit_fields),
    "fuzz": (TESTING, generators.programs),
    "cudafuzz": (TESTING, generators.cuda_kernels),
    "benchmark": (RESULTS, speed.benchmark),
    "benchmark-O3": (RESULTS, speed.builds_with_fast_paths),
    "benchmark-report": (RESULTS, first_report.times),
}
