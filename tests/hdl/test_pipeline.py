# amaranth: UnusedElaboratable=no
import re

import pytest
from amaranth import Fragment, Module, Signal
from amaranth.back import rtlil
from amaranth.lib.memory import Memory
from amaranth.sim import Simulator

from sspu_hdl.parts.pipeline import Datapath, Pipeline
from sspu_hdl.parts.streams import Lanes
from support import ROOT


class Double(Datapath):
    def __init__(self, stages):
        self._stages = stages
        super().__init__({"x": 4}, 5)

    def build(self, m, p):
        for index in range(self._stages):
            p.stage(f"wait{index}")
        return p.x * 2


class SquarePlusTriple(Datapath):
    """Joins paths of three lengths."""

    def __init__(self):
        super().__init__({"x": 4}, 9)

    def build(self, m, p):
        m.submodules.squares = squares = Memory(shape=8, depth=16, init=[x * x for x in range(16)])
        p.lookup("square", squares, p.x)
        p.start("double", Double(3), x=p.x)
        p.wait("square", "double")
        return p.square + p.double + p.x


def test_values_from_different_stages_meet_in_step_and_hold_when_disabled():
    unit, seen = SquarePlusTriple(), []
    assert unit.latency == 3

    async def feed(ctx):
        for x in range(16):
            seen.append(ctx.get(unit.result))
            for enabled in (0, 0, 1)[x % 3 :]:
                ctx.set(unit.x, x if enabled else 9)
                ctx.set(unit.en, enabled)
                await ctx.tick()

    simulator = Simulator(unit)
    simulator.add_clock(1e-6)
    simulator.add_testbench(feed)
    simulator.run()
    assert seen[3:] == [x * x + 3 * x for x in range(13)]


class Choose(Datapath):
    """Reads values for the first time inside conditions."""

    def __init__(self):
        super().__init__({"x": 4}, 5)

    def build(self, m, p):
        p.odd, p.big, p.double = p.x[0], p.x[3], p.x * 2
        p.stage("choose")
        chosen = Signal(5)
        with m.If(p.odd):
            m.d.comb += chosen.eq(p.x)
        with m.Elif(p.big):
            m.d.comb += chosen.eq(p.double)
        return chosen


def test_a_register_does_not_inherit_the_condition_that_it_is_first_read_under():
    unit, seen = Choose(), []

    async def feed(ctx):
        for x in (2, 3, 9, 8, 4, 5):
            ctx.set(unit.x, x)
            await ctx.tick()
            seen.append(ctx.get(unit.result))

    simulator = Simulator(unit)
    simulator.add_clock(1e-6)
    simulator.add_testbench(feed)
    simulator.run()
    assert seen == [0, 3, 9, 16, 0, 5]


def test_a_value_cannot_be_read_before_it_arrives():
    p = Pipeline(Module())
    p.start("double", Double(2), x=Signal(4))
    p.stage("early")
    with pytest.raises(ValueError, match="double arrives in stage 2"):
        p["double"]


def test_an_overridden_value_s_register_powers_up_with_the_constant():
    p = Pipeline(m := Module())
    p.override("y", Signal(4), when=Signal(), by=9)
    p.stage("held")
    assert p.y.init == 9
    p.y = p.y + 1
    p.stage("later")
    assert p.y.init == 0
    Fragment.get(m, None)


def test_a_value_cannot_shadow_the_pipeline():
    with pytest.raises(AttributeError, match="valid"):
        Pipeline(Module()).valid = Signal()


def test_a_lane_with_no_register_is_refused():
    with pytest.raises(ValueError, match="register"):
        Lanes(lambda: Double(0))


def test_a_nested_datapath_is_built_once_and_can_be_elaborated_again():
    builds = []

    class Nest(Datapath):
        def __init__(self, depth):
            self.inner = Nest(depth - 1) if depth else Double(1)
            super().__init__({"x": 4}, 5)

        def build(self, m, p):
            builds.append(self)
            p.start("y", self.inner, x=p.x)
            p.wait("y")
            return p.y

    engine = Lanes(lambda: Nest(3))
    first = rtlil.convert(engine)
    assert len(builds) == 4
    assert rtlil.convert(engine) == first


def test_only_one_module_uses_private_names_of_amaranth():
    private = re.compile(
        r"amaranth[\w.]*\._|(?<!self)(?<!super\(\))\._(?!replace)[a-zA-Z]|vars\((?!self)"
    )
    sources = (ROOT / "hdl").rglob("*.py")
    assert [path.name for path in sources if private.search(path.read_text())] == [
        "amaranth_private.py"
    ]
