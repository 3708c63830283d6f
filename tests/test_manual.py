"""The commands and programs in the README and docs/ work, and their links lead somewhere."""

import re
import runpy
import shlex
import subprocess
import sys
from contextlib import ExitStack

import pytest

from support import EXAMPLES, ROOT, sspu_cli

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


SLOW = {
    "sspu signoff": pytest.mark.long,
    "sspu board": pytest.mark.integration,
    "litex_soc": pytest.mark.integration,
}
# The others are data, a fragment of a cocotb test, and programs that tests/sdk runs.
NOT_RUN = {"sh with-a-board", "python with-a-board", "text", "c", "csharp"}


def path_of(page):
    return str(page.relative_to(ROOT)).removeprefix("docs/")


def every_block(page):
    return re.findall(r"^```(.*?)\n(.*?)^```", page.read_text(), re.M | re.S)


def blocks(page):
    return [block for block in every_block(page) if block[0] not in NOT_RUN]


def commands(block):
    lines = block.replace("\\\n", " ").splitlines()
    return [words for line in lines if (words := shlex.split(line, comments=True))]


def pages_with_examples():
    for page in filter(blocks, PAGES):
        shell = "".join(block for language, block in blocks(page) if language == "sh")
        marks = [mark for words, mark in SLOW.items() if words in shell]
        yield pytest.param(page, id=path_of(page), marks=marks)


@pytest.fixture
def clone(tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(EXAMPLES)
    monkeypatch.chdir(tmp_path)


def make(*words):
    done = subprocess.run(["make", *words], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def serve(words, servers):
    command = [sys.executable, "-m", "sspu", *words]
    server = servers.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
    servers.callback(server.terminate)
    assert server.stdout.readline().startswith("tcp://")


def run_commands(block, servers):
    for program, *words in commands(block):
        if program == "make":
            # `make run` has a test of its own, and the other targets would run this one again.
            assert make("--dry-run", *words)
        elif program == "python":
            subprocess.run([sys.executable, *words], check=True)
        elif words[0] == "serve":
            serve(words, servers)
        else:
            assert program == "sspu"
            outcome = sspu_cli(*words)
            assert outcome.status == 0, (words, outcome)


@pytest.mark.parametrize("page", list(pages_with_examples()))
def test_the_commands_and_programs_work_in_their_order(page, clone):
    names = {}
    with ExitStack() as servers:
        for language, block in blocks(page):
            if language == "sh":
                run_commands(block, servers)
            else:
                assert language == "python"
                exec(compile(block, page.name, "exec"), names)


def test_no_command_hides_in_a_block_of_text():
    texts = [block for page in PAGES for kind, block in every_block(page) if kind == "text"]
    assert not re.findall(r"^(?:sspu|python3?|pip|make|>>>) .*", "".join(texts), re.M)


def test_the_tables_of_options_are_those_of_the_declarations():
    script = runpy.run_path(ROOT / "scripts/option_tables.py")
    stale = [page.name for page, text in script["rewritten"]().items() if text != page.read_text()]
    assert not stale, "run scripts/option_tables.py"


def test_the_readme_lists_every_page():
    readme, *pages = PAGES
    assert not [page for page in map(path_of, pages) if f"](docs/{page})" not in readme.read_text()]


def test_make_run_checks_the_three_samples_on_rtl():
    printed = make("run")
    assert len(re.findall(r" 0 mismatches", printed)) == 3, printed
    errors = re.findall(r"worst error +([\d.]+) LSB", printed)
    assert len(errors) == 3 and all(0 < float(error) < 1 for error in errors)
    assert printed.count("cycles") == 3
    assert "module gelu" in (ROOT / "sim_build/gelu.v").read_text()


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=path_of)
def test_the_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-").lower() for h in headings]
