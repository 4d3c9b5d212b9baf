import pytest

import perfectplay as pp
from perfectplay.support import parallel


@pytest.mark.parametrize("game", ["connect4:3x3:3", "nim:1,2,3"])
def test_a_report_has_the_same_bytes_with_a_fork_as_on_one_core(game, tmp_path, monkeypatch):
    def written(cores):
        monkeypatch.setattr(parallel, "cores", lambda: cores)
        report = pp.report(["random", "q", "menace", "softmax"], game)
        assert all(audit.game is report.game for audit in report.audits.values())
        return {file.name: file.read_bytes() for file in report.write(tmp_path).iterdir()}

    with_fork = written(2)
    assert len(with_fork) == 9
    assert written(1) == with_fork
