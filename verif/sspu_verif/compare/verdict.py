"""What every part of a sign-off returns."""

import msgspec


class Check(msgspec.Struct, frozen=True):
    """One verdict: a line of the report, and a JUnit test case.

    `summary` is one line that says what was measured, or what went wrong. `detail` is plain
    text for a reader who wants more: a tool's messages, a counterexample, a list of waivers.
    """

    name: str
    passed: bool
    summary: str
    detail: str = ""
