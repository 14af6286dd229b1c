"""fastwrap studio"""

from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import Any

import click

from fastwrap.base.errors import FastwrapError
from fastwrap.base.limits import Limits
from fastwrap.cli.help import GroupedCommand
from fastwrap.cli.options import filter_options, limit_option


@click.command(cls=GroupedCommand, short_help="Build a wrapper by pointing at pages.")
@click.argument("arguments", nargs=-1, required=True, metavar="[WRAPPER.elog] INPUT...")
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="Where to listen [a free port].")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.option("--remote", is_flag=True, help="Let pages load styles, fonts and images from the network.")
@limit_option
@filter_options
def studio(
    *, arguments: tuple[str, ...], port: int, no_browser: bool, remote: bool, limits: Limits, **filters: Any
) -> None:
    """Open the pages in your browser, and build or change a wrapper by pointing at them.

    The wrapper's file need not exist yet. Without one, Save downloads it.
    """
    import socket
    import webbrowser

    import uvicorn

    from fastwrap.bulk.api import select
    from fastwrap.sinks.files import refuse_existing
    from fastwrap.studio.drafts import History
    from fastwrap.studio.files import Recovery, WrapperFile
    from fastwrap.studio.samples import Samples
    from fastwrap.studio.server import Studio

    path = Path(arguments[0]) if arguments[0].lower().endswith(".elog") else None
    if path:
        refuse_existing(path, overwrite=True)
    inputs = arguments[bool(path) :]
    history = History(WrapperFile(path) if path else None, Recovery(arguments[:1] if path else inputs), limits)
    samples = Samples(
        inputs, select(limits, **filters), limits, lambda fault: click.echo(f"fastwrap: {fault}", err=True)
    )
    if samples.is_partial:
        click.echo(f"fastwrap: showing the first {len(samples.captures)} pages; --url chooses others", err=True)
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise FastwrapError(f"cannot listen on port {port}: {error.strerror}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    served = Studio(history, samples, listener.getsockname()[1], loads_remote=remote)
    click.echo(f"The studio is at {served.url} until you press Ctrl-C.")
    if not no_browser:
        Thread(target=webbrowser.open, args=[served.url], daemon=True).start()
    try:
        with suppress(KeyboardInterrupt):
            uvicorn.Server(uvicorn.Config(served.app, log_level="warning", lifespan="off")).run([listener])
    finally:
        if history.current.text != history.saved:
            click.echo(f"% This was not saved. The same command offers it again.\n{history.current.text}")
