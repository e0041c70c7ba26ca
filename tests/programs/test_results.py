# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The manual's tables of accuracy and speed are those of tests/measure/results.json."""

import pytest
import results


@pytest.mark.parametrize("page", results.PAGES, ids=lambda page: page.name)
def test_a_page_has_the_saved_figures(page):
    text = page.read_text()
    assert text == results.filled(text, results.read())


def test_each_saved_table_stands_once():
    text = "".join(page.read_text() for page in results.PAGES[1:])
    shown = [(name, int(number or 1)) for _, name, number in results.MARKED_TABLE.findall(text)]
    saved = [(name, n + 1) for name, tables in results.read().items() for n in range(len(tables))]
    assert sorted(shown) == sorted(saved)


def test_a_new_figure_reaches_the_readme():
    changed = results.read()
    changed["peers"][0]["rows"][0][2] = "99%; 7"
    assert "| 99%; 7 |" in results.filled(results.PAGES[0].read_text(), changed)
