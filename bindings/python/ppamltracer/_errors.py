"""The exceptions. Those marked as not raised remain for programs written for version 0.2."""

# By a part of the dynamic loader's message.
_CURES = {
    "static TLS": "Libraries that were loaded earlier used up the room for thread-local variables. "
                  "Import ppamltracer before them, or run with LD_PRELOAD=libppamltracer.so.0",
    "version `PPAMLTRACER_": "That libppamltracer is older than this package. Install the release "
                             "that the package came from, or put it first in LD_LIBRARY_PATH",
    "libppamltracer.so.0: cannot open": "Install the ppamltracer library, or add its folder to "
                                        "LD_LIBRARY_PATH",
}


def with_cure(error: ImportError) -> ImportError:
    """Adds the cure to a failure to load the extension, if one is known."""
    for cause, cure in _CURES.items():
        if cause in str(error):
            return ImportError(f"{error}. {cure}.", name=error.name, path=error.path)
    return error


class TracerError(Exception):
    """Any failure of ppamltracer. Its text gives the cause and the cure."""


class ConfigurationError(TracerError):
    """The tracer is not configured."""


class UndefinedTracerBasePathError(ConfigurationError):
    """Neither the program nor the environment says where the trace goes."""


class OTFError(TracerError):
    """A trace cannot be written or read."""


class OTFManagerError(OTFError):
    """The tracer cannot be set up."""


class OTFManagerInitializationError(OTFManagerError):
    """A setting is bad, or memory is short."""


class OTFWriterError(OTFError):
    """The trace cannot be written."""


class OTFWriterInitializationError(OTFWriterError):
    """The trace's folder cannot be written, or `strict` is on and an event cannot be counted."""


class OTFWriterPhaseDefinitionError(OTFWriterError):
    """A phase's name is too long, or cannot be stored."""


class OTFWriterCloseError(OTFWriterError):
    """The disk stopped the recording, or the archive could not be written."""


class CounterError(OSError, TracerError):
    """A counter set failed. `errno` is that of the C function."""


class OTFWriterResolutionError(OTFWriterError):
    """Not raised."""


class OTFWriterProcessDefinitionError(OTFWriterError):
    """Not raised."""

    def __init__(self, process_name: str | None = None) -> None:
        super().__init__(process_name)


class OTFWriterEntryError(OTFWriterError):
    """Not raised: a start never fails."""


class OTFWriterExitError(OTFWriterError):
    """Not raised: a stop never fails."""


class TimingError(TracerError):
    """Not raised."""


class ClockAcquisitionError(TimingError):
    """Not raised."""


class UnwrappedCErrorWarning(Warning):
    """Not raised."""
