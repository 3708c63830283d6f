"""Calls are cut to fit a build's page and a transport's packets, and keep their bits."""

import numpy as np
import pytest

import sspu
from sspu_golden.cores.device import DeviceSpec, registers
from sspu_host.transport import GoldenTransport
from sspu_verif.cores.device.stimulus.data_port import RegistersOnly
from support.device import Faulty

CALL = 15_872
DATA = np.random.default_rng(1).bytes(4 * CALL)


def limited(max_packet, **options):
    def dma(name, arguments, call):
        result = call(*arguments)
        if name in ("send", "receive"):
            asked = len(arguments[0]) if name == "send" else arguments[0]
            assert asked <= (max_packet or 1 << 20)
        return result

    transport = Faulty(GoldenTransport(DeviceSpec(**options)))
    transport.fault, transport.max_packet = dma, max_packet
    return transport


def connected(backend="golden", **options):
    device = sspu.SSPUDevice(backend, **options)
    assert device.Connect() == 0, device.last_error
    return device


def results(device):
    outs = [bytearray(5 * CALL) for _ in range(4)]
    statuses = [
        device.SloppyGeLU(DATA[: 2 * CALL], outs[0], 16, 12),
        device.SloppySigmoid(DATA, outs[1], 32, 31),
        device.IntMulSat(DATA[:CALL], DATA[-CALL:], outs[2], 8, 16),
        device.SloppySoftmax(DATA[: 2 * CALL], outs[3], 16, 12, 5),
    ]
    assert statuses == [0] * 4, device.last_error
    return outs


@pytest.mark.parametrize(("page", "max_packet"), [(CALL, 16_383), (1001, None), (4096, 999)])
def test_a_whole_call_fits_any_page_and_packet(page, max_packet):
    whole = connected(max_d=page.bit_length() - 1)
    assert results(connected(limited(max_packet, page=page))) == results(whole)


def test_gbmv_and_sum_fit_too():
    rng = np.random.default_rng(2)
    a, x, y = (rng.random(size, np.float32) for size in (9 * 200, 200, 200))

    def run(device):
        product = device.gbmv("N", 200, 200, 4, 4, 0.5, a, 9, x, 1, 2.0, y.copy(), 1)
        return product.tobytes(), device.sum(np.empty(3, np.float32), a.reshape(3, -1)).tobytes()

    assert run(sspu.Device(limited(500))) == run(sspu.Device("golden"))
    assert run(sspu.Device("golden", page=256)) == run(sspu.Device("golden"))


@pytest.mark.parametrize("small", [{"max_packet": 511}, {"max_packet": None, "max_d": 7}])
def test_a_row_that_does_not_fit_is_refused(small):
    device, out = connected(limited(**small)), bytearray(512)
    assert device.SloppySoftmax(DATA[:512], out, 16, 12, 8) == -12
    assert "row of 256" in device.last_error and not any(out)
    assert device.SloppySoftmax(DATA[:511], out, 16, 12, 8) == -11
    assert device.SloppySoftmax(DATA[:512], out, 16, 12, 7) == 0
    arrays = sspu.Device(limited(**small))
    with pytest.raises(sspu.InputError, match="row of 256"):
        arrays.softmax(np.zeros(256, int), n=16, b=12)
    assert (arrays.softmax(np.zeros(128, int), n=16, b=12) == 512).all()


@pytest.mark.parametrize("max_packet", [0, 7, 1.5])
def test_a_senseless_max_packet_is_named(max_packet):
    device = sspu.SSPUDevice(limited(max_packet))
    assert device.Connect() == -1 and "max_packet" in device.last_error


def test_a_default_build_sets_none_of_the_spare_bits():
    assert GoldenTransport(DeviceSpec()).read(registers.BUILD.address()) == 0x200201
    assert DeviceSpec(page=CALL, max_d=13, data_port=False).options == DeviceSpec().options


def test_the_driver_learns_the_options():
    options = sspu.Device("golden", ops="add", page=1000, data_port=True).options
    assert (options["page"], options["max_d"], options["data_port"]) == (1000, 9, True)


def test_registers_alone_reach_a_build_with_a_data_port_and_no_other():
    with_port = RegistersOnly(GoldenTransport(DeviceSpec(ops="add", data_port=True)))
    for count in range(1, 10):
        assert list(sspu.Device(with_port).add(range(count), [1] * count, n=8)) == [
            *range(1, count + 1)
        ]
    with pytest.raises(sspu.DeviceError, match="--data-port"):
        sspu.Device(RegistersOnly(GoldenTransport(DeviceSpec(ops="add"))))
