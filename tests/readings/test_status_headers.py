"""The many headers under which a table says that a run failed."""

import pytest
from studies import plate_rows, table_study, verdict_of, write

from coolfront.tables import Ending, read_table


def failed(folder, header, cells):
    rows = "".join(f"{n},{cell},50\n" for n, cell in enumerate(cells))
    table = read_table(write(folder / "runs.csv", f"w,{header},t\n{rows}"))
    return [row.cells[1] for row in table.rows if row.ending is not Ending.GOOD]


@pytest.mark.parametrize(
    ("header", "good", "bad"),
    [
        ("Converged (Y/N)", "Y", "N"),
        ("Converged [Y/N]", "Y", "N"),
        ("Converged Y/N", "Y", "N"),
        ("Converged (T/F)", "T", "F"),
        ("Converged (1=yes)", "1.0", "0.0"),
        ("is_converged", "True", "False"),
        ("hasConverged", "1", "0"),
        ("Residuals converged?", "yes", "no"),
        ("Not converged", "no", "yes"),
        ("Convergence", "Yes", "No"),
        ("Failed", "no", "yes"),
        ("run_failed", "0", "1"),
        ("Error?", "no", "yes"),
        ("Status (Fluent)", "OK", "Diverged"),
        ("Fluent status", "OK", "Failed"),
        ("Thermal model status", "OK", "Crashed"),
        ("Result", "OK", "Diverged"),
        ("Result", "Completed", "Failed"),
        ("Result", "Converged", "Fail"),
        ("Result", "Pass|Fail|Failed", "Not converged"),
    ],
)
def test_a_failed_run_is_known_under(tmp_path, header, good, bad):
    assert failed(tmp_path, header, [*good.split("|"), bad]) == [bad]


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Result", "Pass|Fail"),
        ("Result", "PASSED|FAILED"),
        ("Result", "Fail|Fail"),
        ("Test result", "OK|NOK|FAIL"),
        ("Result", "0|1"),
        ("Result", "41.5|diverged"),
        ("Failed", "0|1|3"),
        ("Failed [%]", "0|1"),
        ("Cells failed", "0|1"),
        ("Error", "0|1"),
        ("Convergence", "0|1e-5"),
        ("Converged at iteration", "0|250"),
        ("Flow state", "attached|stall"),
    ],
)
def test_a_tests_verdict_and_a_measure_fail_no_run(tmp_path, header, cells):
    assert failed(tmp_path, header, cells.split("|")) == []


def test_the_best_row_is_not_recommended_if_it_did_not_converge(tmp_path):
    rows = [[*row, "Y"] for row in plate_rows(3)] + [["best", 8, 0.1, 30, 1, "N"]]
    verdict = verdict_of(table_study(tmp_path, rows, "case,width,speed,t_max,dp,Converged (Y/N)"))
    assert verdict.runs[-1].failure == "its Converged (Y/N) is 'N'"
    assert verdict.recommended is not verdict.runs[-1]
