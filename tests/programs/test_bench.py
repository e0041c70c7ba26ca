# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What `kwsctl bench` prints. How fast anything is, is for `make bench` to say."""

from support import json_lines, kwsctl, refusal


def test_json_names_the_model_the_kernels_and_each_stage():
    (figures,) = json_lines("bench", env={"KWS_KERNELS": "scalar"})
    assert (figures.pop("model"), figures.pop("kernels")) == ("commands", "scalar")
    assert figures.pop("models") == ["commands"]
    assert list(figures) == ["frontend_us", "network_us", "step_us", "quiet_step_us"]
    assert min(figures.values()) > 0


def test_table_gives_each_median_with_its_range():
    rows = kwsctl("bench").stdout.decode().splitlines()[3:]
    assert len(rows) == 4
    for row in rows:
        median, least, most = map(float, row.split()[-4:-1])
        assert 0 < least <= median <= most


def test_refusals_name_the_cause():
    assert "nothing.tflite" in refusal("bench", "--model", "nothing.tflite")
    assert "KWS_KERNELS" in refusal("bench", env={"KWS_KERNELS": "altivec"})
    assert "'extra'" in refusal("bench", "extra", status=2)
