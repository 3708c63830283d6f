import json

import pytest

from support import design, sspu_cli
from support.damage import wrong_for_one_input

ADD = ("sweep", "add", "--n", 8)


def test_shares_of_a_sweep_add_up_to_the_whole(tmp_path):
    def report(*words):
        outcome = sspu_cli(*ADD, "--state", tmp_path, "--json", *words)
        assert outcome.status == 0, outcome
        fields = json.loads(outcome.out)
        return fields["inputs"], fields["exhaustive"], fields["shards_resumed"]

    assert report("--shard", "1/2") == report("--shard", "2/2") == (1 << 15, False, 0)
    assert report() == (1 << 16, True, 4)
    assert report("--fresh") == (1 << 16, True, 0)
    assert report("--sample", 1000) == (1000, False, 0)


def test_a_wrong_copy_fails_although_the_right_one_is_on_record(tmp_path):
    good = sspu_cli(*ADD, "--state", tmp_path)
    assert good.status == 0 and "all 65,536 inputs: 0 mismatches" in good.out
    (tmp_path / "mine.v").write_text(wrong_for_one_input(design("add", n=8)).verilog)
    bad = sspu_cli(*ADD, "--state", tmp_path, "--rtl", tmp_path / "mine.v")
    assert bad.status == 1 and "input a=5 b=3: expected 8, actual 7" in bad.out


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("add --n 32", "2^64 inputs"),
        ("gbmv", "no finite set"),
        ("sum", "no finite set"),
        ("device", "no finite set"),
        ("add --n 8 --shard 0/2", "--shard"),
        ("add --n 8 --shard half", "--shard"),
        ("add --n 8 --shard 1/5", "at most 4 ways"),
        ("add --n 8 --sample 0", "sample"),
    ],
)
def test_refusals(words, cause):
    sspu_cli("sweep", *words.split()).assert_refused(cause)


@pytest.mark.parametrize("words", ["softmax --n 3 --b 1 --d 2 --out-bits 3", "gelu --n 16 --b 12"])
def test_an_inexact_core_is_within_its_bound(words, tmp_path):
    fields = json.loads(sspu_cli("sweep", *words.split(), "--state", tmp_path, "--json").out)
    assert fields["passed"] and fields["exhaustive"] and 0.4 < fields["worst_error"] < 1
