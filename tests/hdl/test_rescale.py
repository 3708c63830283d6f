"""The hardware of `rescale` gives the bits of its model, alone and as a member."""

import numpy as np
import pytest
from amaranth.sim import Simulator as AmaranthSimulator

import sspu
from sspu_golden.spec.catalogue import make_spec
from sspu_hdl.cores.rescale import build_engine
from sspu_verif.cores.rescale.stimulus import closest_to_edges, telling_codes
from sspu_verif.sim.compiled import Simulator
from support.rescales import expected, random_options
from support.sharing import run_mixed


def seeds(quick, all_told):
    return [
        *range(quick),
        *(pytest.param(s, marks=pytest.mark.long) for s in range(quick, all_told)),
    ]


def assert_engine_matches(spec, codes):
    """One packet through one lane, in Amaranth's own simulator, which needs no compiler."""
    engine, results = build_engine(spec), []

    async def feed(ctx):
        ctx.set(engine.i.valid, 1)
        ctx.set(engine.o.ready, 1)
        for code in codes.tolist() + [0] * engine.latency:
            ctx.set(engine.i.payload.data[0].x, code)
            if ctx.get(engine.o.valid):
                results.append(ctx.get(engine.o.payload.data[0]))
            await ctx.tick()

    simulator = AmaranthSimulator(engine)
    simulator.add_clock(1e-6)
    simulator.add_testbench(feed)
    simulator.run()
    assert results == expected(spec, codes), spec


@pytest.mark.parametrize("seed", seeds(25, 150))
def test_random_cores(seed):
    rng = np.random.default_rng(seed)
    target = str(rng.choice(["ecp5", "ice40", "xilinx"]))
    spec = make_spec("rescale", target=target, **random_options(rng))
    assert_engine_matches(spec, telling_codes(spec, 200, rng))


@pytest.mark.parametrize("scale", [1e-12, 2**-32, 2**-9, 1, 3, 2**31, 1e30, [1e-12, 0.3, 1e30]])
@pytest.mark.parametrize("formats", [("u32/0", "32/0"), ("4/0", "u3/0")])
def test_extreme_factors(scale, formats):
    spec = make_spec("rescale", in_format=formats[0], out_format=formats[1], scale=scale)
    assert_engine_matches(spec, telling_codes(spec, 60, np.random.default_rng(0)))


@pytest.mark.parametrize("rounding", ["double", "single"])
def test_the_bench_has_an_input_for_every_error_in_the_product_that_can_show(rounding):
    formats = {"in_format": "32/0", "out_format": "int8:1:-3", "clamp": (-90, 120)}
    scales, biases = [0.00317, 0.01093, 0.00741], [900, -35, 0]
    spec = make_spec("rescale", scale=scales, bias=biases, rounding=rounding, **formats)
    multipliers, shifts = np.array(spec.plan.multipliers), np.array(spec.plan.shifts)

    def results(codes, error):
        sums = codes.reshape(-1, 3) + biases
        nudges = np.where(sums < 0, -1, 1) * (rounding == "double") << 30
        steps = sums * multipliers + nudges + (1 << shifts - 1) + error >> shifts
        return np.clip(steps - 3, -90, 120)

    def shown(codes):
        right, errors = results(codes, 0), [s << bit for bit in range(18, 30) for s in (1, -1)]
        assert np.array_equal(right.ravel(), spec.model(spec.job(codes)))
        return np.array([(results(codes, error) != right).any(axis=0) for error in errors])

    due = shown(np.arange(-42_000, 42_000).repeat(3))
    assert due.any() and not due.all()
    assert np.array_equal(shown(closest_to_edges(spec, np.random.default_rng(0))), due)


@pytest.mark.parametrize(("in_format", "can_overflow"), [("12/0", False), ("20/0", True)])
def test_only_a_core_that_can_overflow_has_logic_for_it(in_format, can_overflow):
    core = sspu.core("rescale", in_format=in_format, out_format="12/0", scale=[0.3, 0.04, 0.77])
    assert ("outside" in core.verilog()) == can_overflow


@pytest.mark.parametrize("seed", seeds(2, 6))
def test_members_keep_their_bits_and_a_packet_keeps_its_first_context(seed):
    rng, loadable, lanes = np.random.default_rng(seed), bool(seed % 2), 1 + seed // 2 % 2
    alike = {"in_bits": [32, 12, 24][seed % 3], "out_bits": 8, "lanes": lanes}
    alike["rounding"] = "double" if seed < 4 else "single"
    cores = [sspu.core("rescale", **random_options(rng, **alike)) for _ in range(3)]
    shared = sspu.share(cores, loadable=loadable, **({"contexts": 4} if loadable else {}))
    members, simulator = list(shared.members), Simulator(shared._design)
    if loadable:
        formats = {"in_format": f"u{alike['in_bits']}/0", "out_format": "uint8:1:200"}
        common = {"lanes": lanes, "rounding": alike["rounding"]}
        cores.append(sspu.core("rescale", scale=0.013, bias=-3000, **formats, **common))
        members.append(shared.fit(cores[-1]))
        for context, member in enumerate(members):
            simulator.load(member.image(context))
        simulator.flush()
    for context in rng.integers(0, len(members), 24):
        beats, spec = int(rng.integers(1, 200)), members[context]._spec
        codes = telling_codes(spec, beats * lanes, rng)
        ids = np.r_[context, rng.integers(0, 4, beats - 1)]
        simulator.send(spec.input.encode(codes), ids=ids)
        (reply,) = simulator.receive()
        due = expected(cores[context]._spec, codes)
        assert spec.output.decode(reply, codes.size).tolist() == due
        assert members[context].model(codes).tolist() == due
        assert set(simulator.take_ids()) == {context}
    assert not simulator.context_fault


def test_without_channels_each_beat_chooses_its_context():
    formats = ("int8:0.1:3", "uint8:0.3:100"), ("uint8:0.2:128", "int8:0.15:-7")
    cores = [sspu.core("rescale", in_format=x, out_format=y, container=16) for x, y in formats]
    shared = sspu.share(cores)
    run_mixed(shared, shared.members)
