"""Records and interfaces keep their class wherever Amaranth makes one."""

from amaranth import Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from sspu_hdl.parts.records import RecordLayout, TypedSignature


class Pair(data.View):
    pass


class Port(wiring.PureInterface):
    pass


def test_a_record_keeps_its_class_and_order_inside_another_layout():
    outer = Signal(data.StructLayout({"pair": RecordLayout(Pair, low=3, high=5)}))
    assert isinstance(outer.pair, Pair)
    assert outer.pair.shape()["high"].offset == 3


def test_signatures_make_their_class_and_are_equal_by_their_members():
    signature = TypedSignature(Port, data=Out(8), ready=In(1))
    assert isinstance(signature.create(), Port)
    assert signature == TypedSignature(Port, data=Out(8), ready=In(1))
    assert signature != TypedSignature(Port, data=Out(9), ready=In(1))
