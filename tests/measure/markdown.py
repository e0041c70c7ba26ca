# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Tables as the manual writes them."""

from results import format_table

printed = []  # the arguments of format_table() for each


def print_table(head, rows, text_columns=1):
    rows = [[str(cell) for cell in row] for row in rows]
    printed.append({"head": head, "rows": rows, "text_columns": text_columns})
    print(format_table(**printed[-1]), flush=True)


def rate_cell(count, phrases, minutes, whole=0):
    """Events an hour for each phrase. It names the minutes if they are not the `whole`."""
    bound = f" in {minutes:.0f} min" if minutes < whole else ""
    return f"{count / phrases / minutes * 60:.2f} ({count}{bound})"
