import click


@click.command()
def worker() -> None:
    raise click.UsageError("Not built yet.")
