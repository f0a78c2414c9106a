"""The seven functions of version 0.2, called as its Racket binding calls them."""

import ctypes

import outline
import product

library = ctypes.CDLL(str(product.BUILD / ".libs/libppamltracer.so"))
WORD = ctypes.sizeof(ctypes.c_void_p)
POISON = b"\xa5"


class Movable:
    """One word in a heap that a collector compacts: it is somewhere else at every call, and what
    lies behind it, or where it was, belongs to others."""

    def __init__(self):
        self.word = POISON * WORD
        self.vacated = []

    def place(self):
        self.vacated.append(ctypes.create_string_buffer(self.word + POISON * WORD, 2 * WORD))
        return self.vacated[-1]

    def move_out(self):
        place = self.vacated[-1]
        self.word = place.raw[:WORD]
        ctypes.memset(place, POISON[0], WORD)
        assert all(old.raw == POISON * 2 * WORD for old in self.vacated)


def call(name, *arguments):
    status = library["ppaml_" + name](*(each.place() if isinstance(each, Movable) else each
                                        for each in arguments))
    for each in arguments:
        if isinstance(each, Movable):
            each.move_out()
    return status


def test_struct_sizes():
    for symbol in "ppaml_tracer_t_size", "ppaml_phase_t_size":
        assert ctypes.c_size_t.in_dll(library, symbol).value == 2 * WORD


def test_structs_move_between_calls(tmp_path, monkeypatch):
    tracer, outer, inner = Movable(), Movable(), Movable()
    monkeypatch.setenv("PPAMLTRACER_TRACE_BASE", str(tmp_path / "variable"))
    for init in [("tracer_init", tracer, bytes(tmp_path / "given")),
                 ("tracer_init_from_env", tracer)]:
        for step in [init, ("phase_init", tracer, outer, b"outer"),
                     ("phase_init", tracer, inner, b"inner"), ("phase_start", outer),
                     *[("phase_start", inner)] * 2, *[("phase_stop", inner)] * 2,
                     ("phase_stop", outer), ("phase_done", inner), ("tracer_done", tracer),
                     ("phase_done", outer)]:
            assert call(*step) == 0, step
    for trace in "given", "variable":
        assert outline.of(tmp_path / trace) == "outer(inner(inner()))"
