import click

from .. import page
from . import HALVES, SEED
from .drawing import ROUND, draws
from .spaces import FAMILIES


@click.command()
@click.option("--seed", type=int, default=SEED, show_default=True, help="Chooses the cores.")
@click.option(
    "--count", type=click.IntRange(1), default=ROUND, show_default=True, help="Cores to draw."
)
@click.option(
    "--family",
    "families",
    type=click.Choice(list(FAMILIES)),
    multiple=True,
    help="May be repeated.",
)
@click.option("--only", type=click.Choice(list(HALVES)), help="Measure these figures alone.")
@click.option("--list", "only_list", is_flag=True, help="Name the cores, and measure nothing.")
def main(
    seed: int, count: int, families: tuple[str, ...], only: str | None, only_list: bool
) -> None:
    """Draw cores of every family, and list their cliffs in area and their cost on the host."""
    drawn = list(draws(seed, count, families))
    if only_list:
        click.echo("\n".join(str(draw.core) for draw in drawn))
        return
    for name in [only] if only else HALVES:
        click.echo(f"\n{page.summary(HALVES[name](drawn, click.echo))}\n")


if __name__ == "__main__":
    main()
