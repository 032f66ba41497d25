"""The command line: arguments in, printing out."""

import contextlib
import io
import logging
import os
import sys
import warnings
from importlib import import_module
from typing import Any

import click

from tagger import __version__
from tagger.cli.messages import with_flags
from tagger.errors import TaggerError, TaggerWarning

_COMMANDS = ["tag", "train", "evaluate", "compare", "audit", "inspect", "trellis", "corpora"]


class _Commands(click.Group):
    """Each command is the module of its name, imported when it is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return _COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"tagger.cli.{cmd_name}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except TaggerError as error:
            raise click.ClickException(with_flags(error)) from None
        except MemoryError:
            raise click.ClickException("out of memory") from None
        except KeyboardInterrupt:
            ctx.exit(130)
        except OSError as error:
            # Python would try to flush standard output again at exit, and complain.
            with contextlib.suppress(OSError):
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            if isinstance(error, BrokenPipeError):
                ctx.exit(0)
            raise click.ClickException(str(error)) from None


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        click.echo(with_flags(record.getMessage()), err=True)


@click.group("tagger", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="tagger")
@click.pass_context
def main(context: click.Context) -> None:
    """Tag parts of speech and named entities; train and compare taggers.

    \b
    Example:
      echo "Time flies like an arrow." | tagger tag
    """
    if sys.stdout is None:
        raise click.ClickException("standard output is closed")
    if isinstance(sys.stdout, io.TextIOWrapper):  # Its encoding may lack the letters of a tag.
        sys.stdout.reconfigure(errors="backslashreplace")
    logger, notes = logging.getLogger("tagger"), _Notes()
    logger.setLevel(logging.INFO)
    logger.addHandler(notes)
    context.call_on_close(lambda: logger.removeHandler(notes))
    context.with_resource(warnings.catch_warnings(action="always", category=TaggerWarning))
    warnings.showwarning = lambda text, *_: click.echo(f"Warning: {with_flags(text)}", err=True)
