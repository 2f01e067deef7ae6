import click


@click.command()
def fetch() -> None:
    raise click.UsageError("Not built yet.")
