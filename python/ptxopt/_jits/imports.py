"""Tells when certain modules have been imported, without importing them."""

import importlib.util
import sys
import threading
from collections.abc import Callable, Collection
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


class _TellingLoader:
    def __init__(self, spec: ModuleSpec, tell: Callable[[str], None]) -> None:
        self._spec = spec
        self._loader: Any = spec.loader
        self._tell = tell

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        # The module keeps its real loader, through which it may find its files.
        module.__loader__ = self._spec.loader = self._loader
        self._loader.exec_module(module)
        self._tell(self._spec.name)


class ImportWatcher:
    """A finder for sys.meta_path, which leaves the finding to the others."""

    def __init__(self, modules: Collection[str], tell: Callable[[str], None]) -> None:
        self._modules = modules
        self._tell = tell
        self._sought: set[tuple[int, str]] = set()

    def start(self) -> None:
        self.stop()
        sys.meta_path.insert(0, self)

    def stop(self) -> None:
        if self in sys.meta_path:
            sys.meta_path.remove(self)

    def imported(self) -> list[str]:
        return [name for name in self._modules if sys.modules.get(name)]

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        search = threading.get_ident(), name
        if name not in self._modules or name in sys.modules or search in self._sought:
            return None
        self._sought.add(search)
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self._sought.remove(search)
        if spec and hasattr(spec.loader, "exec_module"):
            spec.loader = _TellingLoader(spec, self._tell)  # type: ignore[assignment]
        return spec
