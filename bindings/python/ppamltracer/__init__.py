"""Phase tracing into OTF2, with performance counters.

    with ppamltracer.phase("sort", size=len(items)):
        items.sort()

Run it under `ppaml-trace record`, or inside `with ppamltracer.Tracer("trace"):`. The module's
traced, span, add, value, mark and tag go to the same tracer.
"""

try:
    from . import _native  # noqa: F401
except ImportError as error:
    from ._errors import with_cure
    raise with_cure(error) from None

from ._counters import Counters
from ._default import phase as phase, span as span, traced as traced  # noqa: F401
from ._errors import (
    ClockAcquisitionError, ConfigurationError, CounterError, OTFError, OTFManagerError,
    OTFManagerInitializationError, OTFWriterCloseError, OTFWriterEntryError, OTFWriterError,
    OTFWriterExitError, OTFWriterInitializationError, OTFWriterPhaseDefinitionError,
    OTFWriterProcessDefinitionError, OTFWriterResolutionError, TimingError, TracerError,
    UndefinedTracerBasePathError, UnwrappedCErrorWarning,
)
from ._load import load
from ._native import Span as Span, add as add, mark as mark  # noqa: F401
from ._native import tag as tag, value as value  # noqa: F401
from ._tracer import Phase, Tracer

# The names of 1.0. With others, `import *` would replace a program's own `value` or `add`.
__all__ = [
    "Counters", "Phase", "Tracer", "load",
    "ClockAcquisitionError", "ConfigurationError", "CounterError", "OTFError", "OTFManagerError",
    "OTFManagerInitializationError", "OTFWriterCloseError", "OTFWriterEntryError",
    "OTFWriterError", "OTFWriterExitError", "OTFWriterInitializationError",
    "OTFWriterPhaseDefinitionError", "OTFWriterProcessDefinitionError", "OTFWriterResolutionError",
    "TimingError", "TracerError", "UndefinedTracerBasePathError", "UnwrappedCErrorWarning",
]
