"""Running a whole shared core on RTL, with a context for each beat."""

import numpy as np

from sspu_verif.sim.compiled import Simulator


def random_operands(member, rng, count):
    """Any bit patterns, with the ends of each range first."""
    operands = []
    for fmt in member._spec.operands.values():
        bits = rng.integers(0, 1 << fmt.bits, count) >> rng.choice([0, 0, 3, fmt.bits // 2], count)
        half = 1 << fmt.bits - 1
        bits[:4] = rng.permutation([0, half - 1, half, 2 * half - 1])
        operands.append(fmt.from_bits(np.where(rng.random(count) < 0.3, 2 * half - 1 - bits, bits)))
    return operands


def mixed_packet(members, ids, rng):
    """A packet whose beat i is for `members[ids[i]]`, and the reply that is due."""
    wire, size = members[0]._spec.input, len(ids) * members[0]._spec.lanes
    request = np.zeros((len(ids), wire.beat_bytes), np.uint8)
    reply = np.zeros((len(ids), members[0]._spec.output.beat_bytes), np.uint8)
    for index, member in enumerate(members):
        spec, operands = member._spec, random_operands(member, rng, size)
        own = ids == index
        request[own] = spec.input.encode(*operands).reshape(request.shape)[own]
        reply[own] = spec.output.encode(member.model(*operands)).reshape(reply.shape)[own]
    return request.reshape(-1), reply.reshape(-1)


def run_mixed(core, members, beats=2000, seed=1):
    """Member i is context i, which changes at random. Gives the cycles."""
    rng, simulator = np.random.default_rng(seed), Simulator(core._design)
    if core.options["loadable"]:
        for context, member in enumerate(members):
            simulator.load(member.image(context))
        simulator.flush()
    ids = rng.integers(0, len(members), beats)
    request, due = mixed_packet(members, ids, rng)
    simulator.send(request, ids=ids)
    (reply,) = simulator.receive()
    np.testing.assert_array_equal(reply, due)
    np.testing.assert_array_equal(simulator.take_ids(), ids)
    assert not simulator.context_fault
    return simulator.take_span()


def worst_error(member, *operands):
    """Of the member's model, as a share of its bound."""
    spec = member._spec
    job = spec.job(*operands)
    return np.nanmax(np.abs(spec.error(job, spec.model(job)))) / spec.error_bound
