import pytest

from tests.support.chaos import measure


@pytest.mark.services
def test_no_task_is_lost_stuck_run_twice_or_miscounted_under_faults(deployment, tmp_path):
    report = measure(deployment, 36, tmp_path)
    assert report["wrong"] == {"lost": 0, "stuck": 0, "twoResults": 0, "paidJobsRunTwice": 0, "miscounted": 0}
    assert report["outcomes"].keys() == {"succeeded", "outcomeUnknown", "idempotentJobsRunAgain"}
    assert report["outcomes"]["outcomeUnknown"] <= report["faults"]["workersKilled"]
    assert report["faults"]["duplicateDeliveries"] > 0
