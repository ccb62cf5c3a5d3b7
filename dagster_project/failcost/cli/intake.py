"""Commands about inputs."""

import click

INTAKE_COMMANDS: list[click.Command] = []
