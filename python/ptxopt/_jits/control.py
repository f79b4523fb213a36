"""Switches the hooks on and off."""

import threading
import warnings

from ptxopt._errors import PtxoptWarning
from ptxopt._jits.cupy_hook import CupyHook
from ptxopt._jits.hook import Hook
from ptxopt._jits.imports import ImportWatcher
from ptxopt._jits.numba_hook import NumbaHook
from ptxopt._jits.optimizer import Optimizer
from ptxopt._jits.request import Request
from ptxopt._jits.triton_hook import TritonHook
from ptxopt._jits.warp_hook import WarpHook

_HOOKS: dict[str, Hook] = {
    hook.module: hook for hook in (TritonHook(), NumbaHook(), WarpHook(), CupyHook())
}
_lock = threading.RLock()
_optimizer: Optimizer | None = None


def _hook_late(module: str) -> None:
    with _lock:
        _HOOKS[module].switch(_optimizer, has_kernels=False)


_watcher = ImportWatcher(_HOOKS, _hook_late)


def _switch(optimizer: Optimizer | None) -> None:
    global _optimizer
    with _lock:
        _optimizer = optimizer
        if optimizer:
            _watcher.start()
        else:
            _watcher.stop()
        for module in _watcher.imported():
            _HOOKS[module].switch(optimizer, has_kernels=True)


def enable(*flags: str) -> None:
    """Optimizes what Triton, Numba, Warp and CuPy compile, be they imported before or after.

    The flags are those of the wrappers, and replace those of an earlier call. A wrong one raises
    `OptionError`, and changes nothing.
    """
    request = Request.parse(flags)
    try:
        optimizer = Optimizer(request)
    except OSError as error:
        _switch(None)
        if request.is_strict:
            raise
        warnings.warn(f"ptxopt stays disabled: {error}", PtxoptWarning, stacklevel=2)
    else:
        _switch(optimizer)


def disable() -> None:
    """Undoes `enable`: from their next launch, kernels are the JIT's own again."""
    _switch(None)
