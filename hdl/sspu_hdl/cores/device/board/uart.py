"""A serial port's two directions, with eight data bits, no parity and one stop bit."""

from amaranth import Cat, Module, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from sspu_hdl.parts.streams import StreamPort

_BITS = 10


class UartReceiver(wiring.Component):
    """Samples each bit in its middle, and is ready again by the middle of the stop bit.

    So it keeps up with a sender that is a little fast. A byte with no stop bit is dropped.

    Parameters:
        divisor: Cycles in a bit.

    Members:
        pin: The line, which may change at any time.
        byte, valid: Each byte, for one cycle.
    """

    pin: Signal
    byte: Signal
    valid: Signal

    def __init__(self, divisor: int) -> None:
        self._divisor = divisor
        super().__init__({"pin": In(1), "byte": Out(8), "valid": Out(1)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        synchronizer = Signal(2, init=0b11)
        timer = Signal(range(self._divisor))
        bits_left = Signal(range(_BITS + 1))
        level = synchronizer[-1]
        m.d.sync += [synchronizer.eq(Cat(self.pin, synchronizer)), self.valid.eq(0)]
        with m.If(bits_left == 0):
            with m.If(~level):
                m.d.sync += [bits_left.eq(_BITS), timer.eq((self._divisor - 1) // 2 - 1)]
        with m.Elif(timer != 0):
            m.d.sync += timer.eq(timer - 1)
        with m.Else():
            m.d.sync += [bits_left.eq(bits_left - 1), timer.eq(self._divisor - 1)]
            with m.If((bits_left == _BITS) & level):  # A glitch, and no start bit.
                m.d.sync += bits_left.eq(0)
            with m.Elif(bits_left == 1):
                m.d.sync += self.valid.eq(level)
            with m.Else():
                m.d.sync += self.byte.eq(Cat(self.byte[1:], level))
        return m


class UartTransmitter(wiring.Component):
    """Sends each byte of `i` on `pin`, which rests high.

    Parameters:
        divisor: Cycles in a bit.
    """

    i: StreamPort[Signal]
    pin: Signal

    def __init__(self, divisor: int) -> None:
        self._divisor = divisor
        super().__init__({"i": In(stream.Signature(8)), "pin": Out(1, init=1)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        unsent = Signal(_BITS - 1)  # The data and the stop bit. It is zero once they have gone.
        timer = Signal(range(self._divisor))
        with m.If(timer != 0):
            m.d.sync += timer.eq(timer - 1)
        with m.Elif(unsent != 0):
            m.d.sync += [Cat(self.pin, unsent).eq(unsent), timer.eq(self._divisor - 1)]
        with m.Else():
            m.d.comb += self.i.ready.eq(1)
            with m.If(self.i.valid):
                m.d.sync += [self.pin.eq(0), unsent.eq(Cat(self.i.payload, 1))]
                m.d.sync += timer.eq(self._divisor - 1)
        return m
