"""`sspu selftest`."""

from dataclasses import asdict
from pathlib import Path

import click

from sspu_host.link.client import WireTransport
from sspu_host.selftest import OpReport, selftest

from ..cores import load
from ..device import Device, device_spec
from .common.reporting import json_option, print_json


def _line(outcome: OpReport) -> str:
    standard = "equal the model's bit for bit" if outcome.exact else "are within 1 LSB"
    verdict = (
        f"FAIL  {outcome.fault}" if outcome.fault else f"pass  {outcome.results} results {standard}"
    )
    return f"  {outcome.op:9}{verdict}"


@click.command()
@click.argument("address")
@click.option(
    "--core", metavar="MANIFEST", type=Path, help="Compare every result with this build's model."
)
@click.option("--whole-pages", is_flag=True, help="Fill every bank in each fixed-point job.")
@json_option
def command(address: str, core: Path | None, whole_pages: bool, as_json: bool) -> bool:
    """Run each operation of the device at ADDRESS, and check it.

    ADDRESS is tcp://HOST:PORT or a serial device's path. The exit status is 1 if a check fails,
    or if the device does not answer.
    """
    build, outcomes = device_spec(load(core)) if core else None, []
    with Device(WireTransport(address)) as device:
        if not as_json:
            click.echo(f"{address}: {device_spec(None, device.options).summary}")
        for outcome in selftest(device, build, whole_pages):
            outcomes.append(outcome)
            if not as_json:
                click.echo(_line(outcome))
    passed = not any(outcome.fault for outcome in outcomes)
    if as_json:
        facts = {"address": address, "options": device.options, "passed": passed}
        print_json("selftest", {**facts, "operations": list(map(asdict, outcomes))})
    else:
        click.echo("PASS" if passed else "FAIL")
    return passed
