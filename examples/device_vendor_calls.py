"""The SSPU library's calls: packed bytes and status codes. `golden` skips the compiler."""

import struct
import sys

import sspu

device = sspu.SSPUDevice(sys.argv[1] if len(sys.argv) > 1 else "rtl")
if device.Connect() != 0:
    sys.exit(device.last_error)

# A 16-bit element is two bytes, lowest first.
a, b = struct.pack("<3h", 1, 30_000, -30_000), struct.pack("<3h", 2, 30_000, -30_000)
out = bytearray(6)
status = device.IntAddSat(a, b, out, 16)
print("IntAddSat:", status, struct.unpack("<3h", out))

# Two groups of 2^2 elements in the format 8/5. Results are 8 bits, all fraction.
out = bytearray(8)
status = device.SloppySoftmax(bytes([0, 0, 0, 0, 90, 90, 90, 90]), out, 8, 5, 2)
print("SloppySoftmax:", status, list(out))

status = device.SloppySigmoid(bytes(20_000), bytearray(20_000), 8, 4)
print("SloppySigmoid:", status, device.last_error)
