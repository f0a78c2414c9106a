"""Phase tracing into OTF2, with performance counters.

    with ppamltracer.Tracer("report") as tracer:
        with tracer.phase("sort", size=len(items)):
            items.sort()
    calls = ppamltracer.load("report")
"""

try:
    from . import _native  # noqa: F401
except ImportError as error:
    from ._errors import with_cure
    raise with_cure(error) from None

from ._counters import Counters
from ._errors import (
    ClockAcquisitionError, ConfigurationError, CounterError, OTFError, OTFManagerError,
    OTFManagerInitializationError, OTFWriterCloseError, OTFWriterEntryError, OTFWriterError,
    OTFWriterExitError, OTFWriterInitializationError, OTFWriterPhaseDefinitionError,
    OTFWriterProcessDefinitionError, OTFWriterResolutionError, TimingError, TracerError,
    UndefinedTracerBasePathError, UnwrappedCErrorWarning,
)
from ._load import load
from ._tracer import Phase, Tracer

__all__ = [
    "Counters", "Phase", "Tracer", "load",
    "ClockAcquisitionError", "ConfigurationError", "CounterError", "OTFError", "OTFManagerError",
    "OTFManagerInitializationError", "OTFWriterCloseError", "OTFWriterEntryError",
    "OTFWriterError", "OTFWriterExitError", "OTFWriterInitializationError",
    "OTFWriterPhaseDefinitionError", "OTFWriterProcessDefinitionError", "OTFWriterResolutionError",
    "TimingError", "TracerError", "UndefinedTracerBasePathError", "UnwrappedCErrorWarning",
]
