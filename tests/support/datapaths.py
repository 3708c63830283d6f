"""A lane's datapath in Amaranth's own simulator, which needs no compiler."""

from amaranth.sim import Simulator

from sspu_golden.formats import Float


def _numbers(fmt, elements):
    return (fmt.to_bits(elements) if isinstance(fmt, Float) else elements).tolist()


def assert_unit_matches(unit, spec, operands):
    named = zip(spec.operands.items(), operands, strict=True)
    inputs = {name: _numbers(fmt, elements) for (name, fmt), elements in named}
    count, latency, results = len(operands[0]), unit.latency, []

    async def feed(ctx):
        for cycle in range(count + latency):
            for name, numbers in inputs.items():
                ctx.set(getattr(unit, name), numbers[cycle % count])
            results.append(ctx.get(unit.result))
            await ctx.tick()

    simulator = Simulator(unit)
    simulator.add_clock(1e-6)
    simulator.add_testbench(feed)
    simulator.run()
    assert results[latency:] == _numbers(spec.result, spec.model(spec.job(*operands))), spec
