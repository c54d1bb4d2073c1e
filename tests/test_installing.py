import os
import shutil
import subprocess
import sys
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).resolve().parents[1]


def test_the_wheel_trains_and_predicts_outside_the_checkout(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    shutil.unpack_archive(wheel, tmp_path / "site", "zip")
    (tmp_path / "trees.tsv").write_text("label\ttree\nx\t(a b)\nx\t(a c)\ny\t(p q r)\ny\t(p r r)\n")

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        command = [sys.executable, *arguments]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    assert python("-c", "import tedlearn; print(tedlearn.__file__)").startswith(str(tmp_path))
    python("-m", "tedlearn", "train", "trees.tsv", "-o", "model", "--method", "unit-knn")
    assert "(p q)\ty" in python("-m", "tedlearn", "predict", "model", "(p q)")
