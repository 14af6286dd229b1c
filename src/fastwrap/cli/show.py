"""fastwrap show"""

import click

from fastwrap.base.errors import did_you_mean
from fastwrap.engine.ready import ready_files


@click.command(short_help="List the ready wrappers and models, or print one.")
@click.argument("name", required=False)
def show(name: str | None) -> None:
    """Print a wrapper or a model that ships with fastwrap, to start your own from. With no NAME, list them."""
    texts = {each: path.read_text("utf-8") for each, path in (ready_files(".elog") | ready_files(".toml")).items()}
    if name is None:
        for each, text in texts.items():
            click.echo(f"{each:10}{text.splitlines()[0].lstrip('%# ')}")
    elif name in texts:
        click.echo(texts[name], nl=False)
    else:
        hint = did_you_mean(name, texts) or f"; there are {', '.join(texts)}"
        raise click.UsageError(f"there is no ready wrapper or model {name}{hint}")
