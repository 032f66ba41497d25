"""Showing the library's errors, warnings and notes to a user of the command line."""

import re

import click

from tagger.errors import printable

_KEYWORD = re.compile(r"`(\w+)=([^`\n]*)`")


def with_flags(message: object) -> str:
    """The message, with each `keyword=` that is an option of the running command as its flag."""
    options = _options()

    def as_flag(match: re.Match[str]) -> str:
        if (option := options.get(match[1])) is None:
            return match[0]
        value = "" if option.is_flag else match[2].strip("\"'")
        return f"{max(option.opts, key=len)} {value}".rstrip()

    return printable(_KEYWORD.sub(as_flag, str(message)))


def _options() -> dict[str, click.Option]:
    if (context := click.get_current_context(silent=True)) is None:
        return {}
    root = context.find_root()
    assert isinstance(root.command, click.Group)
    command = root.command.get_command(root, root.invoked_subcommand or "") or root.command
    options = (option for option in command.params if isinstance(option, click.Option))
    return {str(option.name): option for option in options}
