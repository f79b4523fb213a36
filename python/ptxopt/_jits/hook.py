"""What the hooks share: the check of a JIT's shape, and patches that can be taken back."""

import functools
import gc
import inspect
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

from ptxopt._errors import PtxoptWarning
from ptxopt._jits.optimizer import Optimizer


class ShapeError(Exception):
    """The JIT's private parts are not those of the version that was tested."""


def expect_parameters(function: Callable[..., Any], names: str) -> None:
    found = list(inspect.signature(function).parameters)
    if found != names.split():
        raise ShapeError(f"{function.__qualname__} takes ({', '.join(found)})")


def expect_mentions(function: Callable[..., Any], names: str) -> None:
    """For what an import cannot show: members of an instance, and who calls whom."""
    code = inspect.unwrap(function).__code__
    if missing := set(names.split()) - {*code.co_names, *code.co_varnames}:
        raise ShapeError(f"{function.__qualname__} does not use {', '.join(sorted(missing))}")


def instances_of(*classes: type) -> list[Any]:
    """No JIT keeps a list of its kernels, but the garbage collector does."""
    was_frozen = gc.get_freeze_count() > 0
    gc.unfreeze()
    try:
        everything = gc.get_objects()
        # Not isinstance, which would run the code of proxies and metaclasses.
        is_subclass = type.__subclasscheck__
        return [each for kind in classes for each in everything if is_subclass(kind, type(each))]
    finally:
        if was_frozen:
            gc.collect()  # or the garbage would be frozen too
            gc.freeze()


class Hook(ABC):
    name: str
    module: str  # whose import brings the JIT in
    tested: str  # the version

    def __init__(self) -> None:
        self.optimizer: Optimizer | None = None
        self._undo: list[Callable[[], None]] = []
        self._is_refused = False

    @abstractmethod
    def install(self) -> None:
        """Raises if the JIT has another shape. With no `optimizer`, a patch must do nothing."""

    @abstractmethod
    def forget(self) -> None:
        """Has the kernels in memory made again, under the `optimizer` that is now set."""

    def replace(self, owner: Any, name: str, value: Any) -> None:
        original = getattr(owner, name)

        def undo() -> None:
            # Another library may have wrapped ours since, and must not lose its patch.
            if getattr(owner, name) is value:
                setattr(owner, name, original)

        setattr(owner, name, value)
        self._undo.append(undo)

    def wrap(self, owner: Any, name: str, wrapper: Callable[..., Any]) -> None:
        """`wrapper` is given the original function, and then the call's arguments."""
        original = getattr(owner, name)
        is_withdrawn = False

        @functools.wraps(original)
        def patched(*arguments: Any, **keywords: Any) -> Any:
            if is_withdrawn:
                return original(*arguments, **keywords)
            return wrapper(original, *arguments, **keywords)

        def withdraw() -> None:
            nonlocal is_withdrawn
            is_withdrawn = True

        self.replace(owner, name, patched)
        self._undo.append(withdraw)

    def uninstall(self) -> None:
        while self._undo:
            self._undo.pop()()

    def _warn(self, text: str, error: Exception) -> None:
        warnings.warn(
            f"{text} ({type(error).__name__}: {error}); ptxopt was tested with {self.tested}",
            PtxoptWarning,
            stacklevel=2,
        )

    def _try_to_install(self) -> None:
        try:
            self.install()
        except Exception as error:
            self.uninstall()
            self._is_refused = True
            self._warn(f"leaving {self.name} alone, since this version differs", error)

    def switch(self, optimizer: Optimizer | None, has_kernels: bool) -> None:
        if optimizer and not self._undo and not self._is_refused:
            self._try_to_install()
        if not self._undo:
            return
        before, self.optimizer = self.optimizer, optimizer
        try:
            if has_kernels and not (before and optimizer and before.key == optimizer.key):
                self.forget()
        except Exception as error:
            self._warn(f"kernels that {self.name} has loaded may keep their code", error)
        finally:
            if not optimizer:
                self.uninstall()
