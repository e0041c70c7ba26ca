# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Tables as the manual writes them."""


def print_table(head, rows, text_columns=1):
    rule = ["---"] * text_columns + ["---:"] * (len(head) - text_columns)
    for row in (head, rule, *rows):
        print("|" + "|".join(f" {cell} " if cell != "" else " " for cell in row) + "|")
    print(flush=True)


def rate_cell(count, phrases, minutes, whole=0):
    """Events an hour for each phrase. It names the minutes if they are not the `whole`."""
    bound = f" in {minutes:.0f} min" if minutes < whole else ""
    return f"{count / phrases / minutes * 60:.2f} ({count}{bound})"
