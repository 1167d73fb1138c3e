"""Lines for the terminal."""

import errno
import os
import sys


def _one_line(text: str) -> str:
    """A name may hold line breaks or escape codes, which must not reach the terminal as such."""
    return "".join(repr(letter)[1:-1] if letter < " " or "\x7f" <= letter <= "\x9f" else letter for letter in text)


def say(text: str) -> None:
    """Report progress. The work goes on when nobody reads any more, as after `| head -1`."""
    try:
        print(_one_line(text), flush=True)
    except OSError as error:
        if not nobody_reads(error):
            raise


def nobody_reads(error: OSError) -> bool:
    """Whether that came of printing to a closed pipe. If so, the rest goes nowhere, or Python complains as it exits."""
    closed = isinstance(error, BrokenPipeError) or (error.errno == errno.EINVAL and not error.filename)  # on Windows
    if closed:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return closed


def complain(text: str) -> None:
    print(f"segue: {_one_line(text)}", file=sys.stderr)
