# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What Bash offers agrees with what the programs say and take."""

import os
import re
import subprocess

import pytest
from support import BUILD, ROOT

SCRIPT = """
source /usr/share/bash-completion/bash_completion
source "$0"
COMP_LINE=$1 COMP_POINT=${#1}
read -ra COMP_WORDS <<<"${1//=/ = }"
[[ $1 != *' ' ]] || COMP_WORDS+=('')
COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
read -ra rule < <(complete -p "${COMP_WORDS[0]}")
"${rule[-2]}"
echo "${COMPREPLY[@]}"
"""


def run(*command):
    path = {"PATH": f"{BUILD}:{os.environ['PATH']}"}
    result = subprocess.run(command, capture_output=True, text=True, env=path, check=False)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def offered(line):
    return set(run("bash", "-c", SCRIPT, ROOT / "tools/completion/kwsctl.bash", line).split())


def commands(program):
    listing = run(program, "--help").partition("Commands:\n")[2].partition("\n\n")[0]
    return {line.split()[0] for line in listing.splitlines()}


@pytest.mark.parametrize(("program", "known"), [("kwsctl", "detect"), ("apuctl", "info")])
def test_commands(program, known):
    assert offered(f"{program} ") == commands(program) >= {known}


@pytest.mark.parametrize("program", ["kwsd", "kwsctl", "apuctl"])
def test_every_option_that_help_mentions(program):
    for command in [""] if program == "kwsd" else commands(program):
        mentioned = re.findall(r"--[a-z-]+", run(program, *command.split(), "--help"))
        assert offered(f"{program} {command} --") == {*mentioned, "--help"}, command


@pytest.mark.parametrize(
    ("command", "option"),
    [
        ("kwsd", "--backend"),
        ("kwsd", "--bus"),
        ("kwsd", "--model"),
        ("kwsctl detect", "--backend"),
        ("kwsctl features", "--frontend"),
        ("kwsctl status", "--bus"),
        ("apuctl listen", "--bits"),
        ("apuctl listen", "--rate"),
    ],
)
def test_values_are_those_of_help(command, option):
    described = re.search(rf"\n  {option} \S+ +(.*)", run(*command.split(), "--help"))[1]
    choices = re.split(r";|, or an? ", re.sub(r" \(.*?\)", "", described))[0]
    assert offered(f"{command} {option} ") == set(re.split(r", | or ", choices))


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("kwsctl de", {"detect"}),
        ("kwsctl model c", {"check", "convert"}),
        ("kwsd --backend=apu", {"apu", "apu-listen"}),
        ("kwsctl detect --json --ver", {"--verifier"}),
        ("kwsctl detect --json ", set()),
        ("kwsctl nonsense --", set()),
        ("kwsctl record --a", {"--after"}),
        ("kwsd --confirmer n", {"none"}),
    ],
)
def test_partial_words(line, words):
    assert offered(line) == words
