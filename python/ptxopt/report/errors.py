"""What stops a report, or one module of it."""


class ReportError(Exception):
    """The message names the cause, and what to do about it."""


class AssemblyError(ReportError):
    """ptxas or nvdisasm refused a module."""


class UnreadableError(ReportError):
    """A file is damaged, or in a form that cannot be read."""


class NoPtxError(ReportError):
    """An input has nothing to measure."""
