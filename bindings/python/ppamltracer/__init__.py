"""Phase tracing into OTF2, with performance counters.

    with ppamltracer.phase("sort", size=len(items)):
        items.sort()

Run it under `ppaml-trace record`, or inside `with ppamltracer.Tracer("trace"):`.
"""

try:
    from . import _native  # noqa: F401
except ImportError as error:
    from ._errors import with_cure
    raise with_cure(error) from None

from ._counters import Counters
from ._default import phase, span, traced
from ._errors import (
    ClockAcquisitionError, ConfigurationError, CounterError, OTFError, OTFManagerError,
    OTFManagerInitializationError, OTFWriterCloseError, OTFWriterEntryError, OTFWriterError,
    OTFWriterExitError, OTFWriterInitializationError, OTFWriterPhaseDefinitionError,
    OTFWriterProcessDefinitionError, OTFWriterResolutionError, TimingError, TracerError,
    UndefinedTracerBasePathError, UnwrappedCErrorWarning,
)
from ._load import load
from ._native import Span, add, mark, tag, value
from ._tracer import Phase, Tracer

__all__ = [
    "Counters", "Phase", "Span", "Tracer", "load",
    "add", "mark", "phase", "span", "tag", "traced", "value",
    "ClockAcquisitionError", "ConfigurationError", "CounterError", "OTFError", "OTFManagerError",
    "OTFManagerInitializationError", "OTFWriterCloseError", "OTFWriterEntryError",
    "OTFWriterError", "OTFWriterExitError", "OTFWriterInitializationError",
    "OTFWriterPhaseDefinitionError", "OTFWriterProcessDefinitionError", "OTFWriterResolutionError",
    "TimingError", "TracerError", "UndefinedTracerBasePathError", "UnwrappedCErrorWarning",
]
