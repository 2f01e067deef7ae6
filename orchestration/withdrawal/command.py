import click


@click.command()
def withdraw() -> None:
    raise click.UsageError("Not built yet.")
