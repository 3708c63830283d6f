"""Softmax data that the model's tests and the RTL's share."""

ONE, NOTHING = (255, 255), (0, 1)

# Each is a kind of fault seen in other libraries: options, rows, and each output's allowed range.
KNOWN_ANSWERS = {
    "1.0 does not wrap": (
        {"n": 8, "b": 2, "d": 2},
        [127, -128, -128, -128],
        [ONE, NOTHING, NOTHING, NOTHING],
    ),
    "equal inputs do not overflow": ({"n": 16, "b": 10, "d": 6}, [0] * 64, [(1024, 1024)] * 64),
    "nothing leaks between rows": (
        {"n": 8, "b": 4, "d": 1},
        [[112, 0], [0, 112]],
        [ONE, NOTHING, NOTHING, ONE],
    ),
}

VENDOR_FORMATS = [
    (n, b, d)
    for n in range(3, 33)
    for b in range(n)
    for d in range(1, 14)
    if (d >= 2 and 2 <= n - b <= d + 1) or (n >= 7 and b >= 4 and 3 <= n - b <= d + 2)
]
