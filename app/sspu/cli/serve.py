"""`sspu serve`."""

import signal
import threading
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from sspu_host.link.lines import host_and_port
from sspu_host.link.server import Server, listen
from sspu_verif.sim import BACKENDS

from ..cores import load
from ..device import transport_opener
from .common.core_command import device_options
from .common.reporting import progress

_SECONDS_TO_NOTICE_A_SIGNAL = 0.1


@click.command()
@click.option(
    "--backend",
    default="rtl",
    show_default=True,
    metavar="rtl|golden|SERIAL",
    help="The compiled RTL, the model, or the path of a board's serial port.",
)
@click.option(
    "--listen",
    "where",
    default="127.0.0.1:0",
    show_default=True,
    metavar="HOST:PORT",
    help="Where to listen. Port 0 picks a free one.",
)
@click.option("--core", metavar="MANIFEST", type=Path, help="Simulate this build of the device.")
@click.option(
    "--sim",
    type=click.Choice(BACKENDS),
    default="cxxrtl",
    show_default=True,
    help="What compiles the RTL.",
)
@device_options
def command(backend: str, where: str, core: Path | None, sim: str, options: dict[str, Any]) -> None:
    """Offer a simulated or attached device over TCP, to one client at a time.

    The first line of output is the address. Anyone who can reach it can use the device: the
    protocol has no passwords and no encryption.
    """
    open_transport = transport_opener(backend, load(core) if core else None, sim, options)
    with listen(*host_and_port(where)) as listener:
        with progress("starting the device"):
            transport = open_transport()
        with closing(transport), Server(transport, listener) as server:
            # An exception could land mid-step, with a connection or a bus transfer half done.
            stopping = threading.Event()
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, lambda *_: stopping.set())
            click.echo(server.address)
            while not stopping.is_set():
                server.step(_SECONDS_TO_NOTICE_A_SIGNAL)
