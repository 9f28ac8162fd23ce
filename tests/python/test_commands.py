"""scan, tune, diff and report, and the package's command."""

import os
from pathlib import Path

import recoflow
from support import command, write_parquet, write_root


def test_scan_gives_a_row_for_each_point(tracking):
    points = recoflow.scan(
        tracking.pipeline,
        tracking.tables,
        geometry=tracking.geometry,
        vary={"doublets.z0_cut": [1, 8]},
    )
    assert points["doublets.z0_cut"].to_pylist() == [1, 8]
    for cut, efficiency in zip((1, 8), points["efficiency"].to_pylist(), strict=True):
        alone = tracking.run(tracking.folder, set={"doublets.z0_cut": cut})
        assert efficiency == alone.metrics["efficiency"]
    assert os.listdir() == []


def test_scan_keeps_an_expression_with_commas_whole():
    cuts = ["pt > 50", "max(pt, 3) > 50"]
    points = recoflow.scan("trigger-menu", simulate=1, vary={"seed.where": cuts})
    assert points["seed.where"].to_pylist() == cuts


def test_tune_gives_settings_and_a_pipeline_that_agree(tracking):
    tuning = recoflow.tune(
        tracking.pipeline,
        tracking.folder,
        geometry=tracking.geometry,
        vary={"doublets.z0_cut": (1, 12)},
        maximize="efficiency",
        minimize="fake_rate",
        points=8,
    )
    assert os.listdir() == []
    assert len(tuning.front) > 0
    assert "doublets.z0_cut" in tuning._repr_html_()
    Path("tuned.yaml").write_text(tuning.yaml)
    tuned = recoflow.run("tuned.yaml", tracking.folder, geometry=tracking.geometry)
    assert tuned.output_hash == tracking.run(tracking.folder, set=tuning.settings).output_hash


def test_diff_compares_results_in_memory_and_on_disk(tracking):
    tracking.run(tracking.folder, output="runs.db")
    assert recoflow.diff(tracking.result, "runs.db:1").equal
    difference = recoflow.diff("runs.db", tracking.run(tracking.tables, set={"doublets.z0_cut": 1}))
    assert not difference.equal
    assert "doublets" in difference.first_difference
    assert "z0_cut" in str(difference["cuts"].to_pylist())
    assert "differ" in difference._repr_html_()


def test_report_displays_the_chosen_events():
    result = recoflow.run("cms-pf-hcal", simulate=4)
    assert '"events":["3","1"]' in recoflow.report(result, event=[3, 1]).html
    assert '"events":["1","2"]' in recoflow.report(result, event=range(1, 3)).html
    assert '"events":["2"]' in recoflow.report(result, event=2).html


def test_report_is_written_only_if_asked(tracking):
    result = tracking.run(tracking.tables)
    assert result.output_hash[:12] in recoflow.report(result).html
    assert os.listdir() == []
    assert (
        recoflow.report(result, tracking.result, output="r.html").html == Path("r.html").read_text()
    )


def test_shards_resume_and_rerun_take_root_files(pf):
    write_root("a.root", pf.events(0, 1, 2))
    write_root("b.root", pf.events(3, 4, 5))
    run = ["run", pf.pipeline, "-g", pf.geometry, "-i", "a.root", "-i", "b.root"]
    for shard in (0, 1):
        command(*run, "--shard", f"{shard}/2", "-o", f"{shard}.db")
    command("merge", "0.db", "1.db", "-o", "runs.db")
    command(*run, "-o", "runs.db", "--memory", "1K", status=3)
    command(*run, "-o", "runs.db", "--resume")
    command("rerun", "runs.db", "-o", "runs.db")
    hashes = [result.output_hash for result in recoflow.open("runs.db").values()]
    assert hashes == [pf.result.output_hash] * 3


def test_scan_and_tune_take_parquet_files(tracking):
    events = write_parquet("in", tracking.tables)
    given = [tracking.pipeline, "-g", tracking.geometry, "-i", events, "-o", "runs.db"]
    command("scan", *given, "--vary", "doublets.z0_cut=8,12")
    expected = tracking.run(tracking.folder, set={"doublets.z0_cut": 8})
    assert recoflow.open("runs.db")[1].output_hash == expected.output_hash
    goal = ["--maximize", "efficiency", "--points", 4, "--write", "tuned.yaml"]
    command("tune", *given, "--vary", "doublets.z0_cut=1:12", *goal)
    assert tracking.pipeline in Path("tuned.yaml").read_text()


def test_the_command_has_the_statuses_and_messages_of_the_c_program():
    assert command("--version").stdout.split()[1] == recoflow.__version__
    assert "cms-pixel" in command("run", "cms-pixle", status=2).stderr
