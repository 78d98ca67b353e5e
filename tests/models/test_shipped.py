import os
import re
import subprocess
import sys
from importlib.resources import files

from segmenter.models import shipped
from training.cards import CARDS

FILES = {file.stem: file for file in files("segmenter.models").glob("*.onnx")}


def test_each_file_carries_the_card_that_a_rebuild_would_give_it():
    assert {name: shipped(name).card for name in FILES} == CARDS
    for card in CARDS.values():
        assert card["data"] and set(card["depends_on"]) <= CARDS.keys()
        assert all(re.fullmatch("[0-9a-f]{40}", commit) for commit in card["pretrained"].values())


def test_they_stay_small():
    assert sum(file.stat().st_size for file in FILES.values()) < 28e6


def test_the_runtimes_telemetry_is_off_before_it_is_imported(samples):
    script = """
import os, sys, segmenter
def watch(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        print(os.environ.get("ORT_DISABLE_TELEMETRY"))
sys.addaudithook(watch)
segmenter.segment(sys.argv[1])
"""
    environment = {name: value for name, value in os.environ.items() if "ORT_" not in name[:4]}
    command = [sys.executable, "-c", script, samples / "cat.jpg"]
    assert subprocess.check_output(command, env=environment, text=True).split() == ["1"]
