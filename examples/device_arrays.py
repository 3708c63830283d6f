"""One device, several operations and formats. Give `golden` as an argument to skip the compiler."""

import sys

import numpy as np

import sspu

device = sspu.Device(sys.argv[1] if len(sys.argv) > 1 else "rtl")

# The format is part of each call, and arrays longer than a page are cut up for you.
values = np.linspace(-4, 4, 40_001)
for n, b in [(8, 4), (16, 12), (32, 26)]:
    gelu = device.gelu(sspu.quantize(values, n=n, b=b), n=n, b=b)
    print(f"{n}/{b}: the least GeLU is {sspu.dequantize(gelu, b=b).min():.6f}")

scores = sspu.quantize([[1.0, 2.0, 3.0], [0.0, 0.0, 0.0]], n=16, b=9)
print("softmax:", sspu.dequantize(device.softmax(scores, n=16, b=9), b=16).round(3).tolist())

# y = A x for the 4 × 4 matrix with 2 on its diagonal and -1 beside it, in band storage.
band = np.tile(np.array([-1, 2, -1], np.float32), 4)
x, y = np.array([1, 4, 9, 16], np.float32), np.zeros(4, np.float32)
device.gbmv("N", 4, 4, 1, 1, 1.0, band, 3, x, 1, 0.0, y, 1)
print("gbmv:", y.tolist())

tile = np.arange(6, dtype=np.int16).reshape(2, 3)
row_sums = np.empty((2, 1), np.int16)
device.sum(row_sums, tile, dim=0)
print("row sums:", row_sums.ravel().tolist())
