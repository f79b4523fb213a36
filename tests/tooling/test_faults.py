"""The faults that ./dev mutate plants still fit the passes."""

from dataclasses import replace

import pytest

from tools.faults import all_faults
from tools.paths import ROOT
from tools.process import DevError


@pytest.mark.parametrize("fault", all_faults(), ids=lambda fault: fault.name)
def test_fault_has_one_place(fault):
    assert fault.planted() != (ROOT / fault.file).read_text()


def test_a_snippet_that_is_gone_is_named():
    with pytest.raises(DevError, match="'no such code' occurs 0 times"):
        replace(all_faults()[0], right="no such code").planted()
