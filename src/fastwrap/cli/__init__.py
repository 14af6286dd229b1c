"""The command line."""

import gc
import os
import signal
import sys

import click

from fastwrap.base.errors import FastwrapError
from fastwrap.base.version import VERSION
from fastwrap.cli.bench import bench
from fastwrap.cli.check import check
from fastwrap.cli.discover import discover
from fastwrap.cli.explain import explain
from fastwrap.cli.infer import infer
from fastwrap.cli.layout import layout
from fastwrap.cli.learn import learn
from fastwrap.cli.repair import repair
from fastwrap.cli.run import run
from fastwrap.cli.show import show
from fastwrap.cli.studio import studio

NOTHING_RUN = 2


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(VERSION, message="fastwrap %(version)s")
def commands() -> None:
    """Turn web pages into records with Elog wrappers."""


commands.add_command(run)
commands.add_command(show)
commands.add_command(learn)
commands.add_command(discover)
commands.add_command(check)
commands.add_command(repair)
commands.add_command(studio)
commands.add_command(infer)
commands.add_command(layout)
commands.add_command(explain)
commands.add_command(bench)


def _terminate(number: int, _frame: object) -> None:
    sys.exit(128 + number)


def main() -> None:
    gc.set_threshold(50_000)  # loading pyarrow would set off a dozen collections
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # pyarrow loads NumPy, whose idle threads would spin
    signal.signal(signal.SIGTERM, _terminate)  # so that workers and partial files are cleared away
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as it is under nohup
        signal.signal(signal.SIGHUP, _terminate)
    try:
        with commands.make_context("fastwrap", sys.argv[1:]) as context:
            commands.invoke(context)
    except click.exceptions.Exit as done:
        sys.exit(done.exit_code)
    except click.ClickException as error:
        error.show()
        sys.exit(NOTHING_RUN)
    except FastwrapError as error:
        click.echo(f"fastwrap: {error}", err=True)
        sys.exit(NOTHING_RUN)
    except KeyboardInterrupt:
        click.echo("\nfastwrap: interrupted", err=True)
        sys.exit(128 + signal.SIGINT)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python would complain on its way out
        sys.exit(128 + signal.SIGPIPE)
    finally:
        gc.freeze()  # the interpreter's last collections would walk every module
