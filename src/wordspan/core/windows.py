"""What Windows does differently with paths, files and command lines."""

import os
import re
import shlex
import sys

IS_WINDOWS = sys.platform == "win32"

_BANNED_IN_NAMES = re.compile(r'[<>:"|?*\x00-\x1f]')
_DEVICE_WITH_SUFFIX = re.compile(r"(CON|PRN|AUX|NUL|(?:COM|LPT)[1-9¹²³]) *\.", re.IGNORECASE)
_NEEDS_NO_QUOTES = re.compile(r"[\w+=:,./\\~-]+")


def with_slashes(path: str) -> str:
    """``path`` as other systems spell it, so that rows and their order are the same on all."""
    is_literal = path.startswith("\\\\?\\")  # after this prefix, Windows takes no slashes
    return path if is_literal else path.replace(os.sep, "/")


def fault_in_name(name: str) -> str | None:
    """Why a file cannot have this name. Windows itself may put the data elsewhere, silently."""
    if not IS_WINDOWS:
        return None
    if banned := _BANNED_IN_NAMES.search(name):
        return f"Windows allows no {banned[0]!r} in a file's name"
    if device := _DEVICE_WITH_SUFFIX.match(name):
        return f"Windows takes {device[1]!r} for a device, whatever the suffix"
    if name.endswith((" ", ".")):
        return "Windows drops a dot or a space from the end of a file's name"
    return None


def shell_quote(word: str) -> str:
    """``word`` as it is typed in a command. cmd.exe knows only double quotes."""
    if not IS_WINDOWS:
        return shlex.quote(word)
    if _NEEDS_NO_QUOTES.fullmatch(word):
        return word
    # Backslashes escape only where a quote follows them.
    escaped = re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '\\"')
    return f'"{escaped}"'
