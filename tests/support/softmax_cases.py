"""Softmax data that the model's tests and the RTL's share."""

from sspu_golden.cores.softmax.direct import DirectPlan
from sspu_golden.spec.catalogue import make_spec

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

# The first has a table of terms. The second computes them, saturates early, and is coarse.
FORMAT_CASES = [
    {"in_format": "int8:0.09:5", "out_format": "int8:1/256:-127", "length": 10},
    {
        "in_format": "u16/9",
        "out_format": "int10:1e-5:-101",
        "scale": 0.3,
        "max_error": 12,
        "length": 6,
        "lanes": 2,
        "mask": True,
    },
    {"in_format": "uint8:0.047:131", "out_format": "uint8:1/255:2", "length": 197, "mask": True},
    {"in_format": "16/12", "out_format": "16/16", "scale": "1/8", "d": 6},
    {"n": 16, "b": 7, "d": 6, "out_bits": 15, "max_error": 64},
    {"in_format": "int32:3e-6", "out_bits": 32, "d": 13},
    {"in_format": "u32/24", "out_format": "32/64", "length": 4, "lanes": 4},
    {"in_format": "int12:0.2", "out_format": "uint6:1e-100:3", "length": 3},
    {"in_format": "u2/-32", "out_format": "u2/-32", "length": 1},
    {"in_format": "8/64", "out_format": "8/6", "length": 3, "mask": True},
    {"in_format": "int5:1e100", "out_format": "int4:0.3:7", "scale": 1e100, "length": 2},
    {"in_format": "u9/5", "out_bits": 1, "length": 5, "max_error": 1e9},
]

# One table of terms; two, with a shift; two, and a coarse result; and then other shapes.
DIRECT_CASES = [
    {"n": 8, "b": 4, "d": 6},
    {"n": 16, "b": 12, "d": 6},
    {"n": 16, "b": 7, "d": 6, "out_bits": 15, "max_error": 64},
    {"n": 12, "b": 6, "length": 30, "out_bits": 8, "mask": True, "lanes": 2},
    {"n": 14, "b": 7, "length": 197, "out_bits": 12, "scale": 0.3, "target": "ice40"},
    {"n": 5, "b": 0, "d": 1, "length": 1, "out_bits": 20, "max_error": 1e9},
    # A line for the reciprocal, with its product in logic; and in a block, with a wider word.
    {"n": 9, "b": 5, "length": 32},
    {"n": 12, "b": 8, "length": 10, "lanes": 2},
    # Results with a zero point, with a gain, with room for 1.0, and with a gain of about a half.
    {"in_format": "int8:0.09:5", "out_format": "int8:1/256:-128", "length": 10},
    {"in_format": "uint8:0.047:131", "out_format": "uint8:1/255", "length": 19, "mask": True},
    {"in_format": "u10/6", "out_format": "12/9", "length": 5},
    {"in_format": "8/4", "out_format": "int9:1/128.01:-256", "length": 3},
    # The low bits of a distance do not show.
    {"n": 16, "b": 14, "length": 4, "out_bits": 6},
]


def named(options):
    return "-".join(f"{name}{value}" for name, value in options.items())


def _random_format(rng, bits, octaves):
    """A format of either kind and sign, whose step is about 2**-octaves."""
    unsigned = rng.choice(["", "u"])
    if rng.random() < 0.4:
        return f"{unsigned}{bits}/{round(octaves)}"
    low = 0 if unsigned else -(1 << (bits - 1))
    zero = low + rng.choice([0, rng.integers(1 << bits)])
    return f"{unsigned}int{bits}:{2**-octaves:.3g}:{zero}"


def random_options(rng):
    """Mostly formats that suit softmax, and some of any step at all."""
    in_bits, out_bits = rng.integers(2, 33, 2).tolist()
    in_octaves, out_octaves = (
        rng.uniform(-32, 64) if rng.random() < 0.2 else bits + rng.uniform(*usual)
        for bits, usual in ((in_bits, (-8, 0)), (out_bits, (-3, 6)))
    )
    return {
        "in_format": _random_format(rng, in_bits, in_octaves),
        "out_format": _random_format(rng, out_bits, out_octaves),
        "length": int(2 ** rng.uniform(0, 13)),
        "scale": 2 ** rng.uniform(-4, 2),
        "max_error": rng.choice([1, 1, 2 ** rng.uniform(0, out_bits + 1)]),
        "mask": bool(rng.random() < 0.5),
    }


def random_direct_spec(rng):
    """Among the cores that have a direct plan. Half go from n/b codes to plain fractions."""
    while True:
        n, out_bits = rng.integers(3, 20, 2).tolist()
        formats = {"n": n, "b": int(rng.integers(n)), "out_bits": out_bits}
        if rng.random() < 0.5:
            spare = rng.choice([0, 1, rng.uniform(0, 2)])
            formats = {
                "in_format": _random_format(rng, n, rng.uniform(0, n)),
                "out_format": _random_format(rng, out_bits, out_bits - spare),
            }
        spec = make_spec(
            "softmax",
            **formats,
            length=int(2 ** rng.uniform(0, 13)),
            scale=rng.choice([1, 1, 2 ** rng.uniform(-6, 6), 10 ** rng.uniform(-99, 99)]),
            max_error=rng.choice([1, 1, 2 ** rng.uniform(0, out_bits + 1)]),
            mask=bool(rng.random() < 0.5),
            target=str(rng.choice(["ecp5", "ice40", "xilinx"])),
        )
        if isinstance(spec.plan, DirectPlan):
            return spec
