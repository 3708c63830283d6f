import sys

import click

from . import area, commands, cycles, host, line, loading, models, page, rates, survey, width


@click.command()
@click.argument("words", nargs=-1)
@click.option("--publish", is_flag=True, help="Also write the figures into docs/performance.md.")
@click.option("--list", "only_list", is_flag=True, help="Name the rows, and measure nothing.")
def main(words: tuple[str, ...], publish: bool, only_list: bool) -> None:
    """Measure the rows that have any of WORDS in their table or name; with none, every row.

    The exit status is 1 if a target is missed.
    """
    modules = area, cycles, loading, line, commands, rates, host, models, survey, width
    every = [row for module in modules for row in module.rows()]
    titles = {f"{row.table}: {row.name}": row for row in every}
    for word in words:
        if not any(word in title for title in titles):
            raise click.UsageError(f"no row has {word!r} in its name; --list shows them")
    missed = []
    for title, row in titles.items():
        if words and not any(word in title for word in words):
            continue
        if only_list:
            click.echo(title)
            continue
        figures = row.measure()
        click.echo(
            f"{title:46} {page.summary(figures)}" + (f"; Peer: {row.peer}" if row.peer else "")
        )
        missed += [title] * (not all(figure.met for figure in figures))
        if publish:
            page.publish(row, figures, every)
    if missed:
        sys.exit(f"Missed: {'; '.join(missed)}")


if __name__ == "__main__":
    main()
