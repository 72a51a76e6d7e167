"""The totals behind the console's charts."""

from datetime import UTC, datetime

from slotscout.domain.traffic import Activity, get_epoch_minute
from slotscout.storage.activity import add_activity
from slotscout.system.polling import wait_until
from tests.support.admin_api import get_json


def sum_requests(client, period="hour"):
    return sum(step["requests"] for step in get_json(client, "traffic", period=period)["steps"])


def test_traffic_sums_requests_and_refusals_of_two_replicas(tiny_home, open_project, create_admin_client):
    replicas = [create_admin_client(open_project(max_text_characters=20)) for _ in range(2)]
    for replica in replicas:
        replica.post("/parse/batch", json={"texts": ["hello", "a table"]}).raise_for_status()
        replica.post("/parse", json={"text": "a text that is far too long"})
    replicas[0].post("/parse", json={})
    replicas[0].get("/admin/jobs/9")

    wait_until(lambda: get_json(replicas[1], "traffic")["refused"] == {"413": 2, "422": 1}, 30)
    wait_until(lambda: sum_requests(replicas[0]) == 2, 30)
    assert sum(step["utterances"] for step in get_json(replicas[1], "traffic")["steps"]) == 4


def test_traffic_of_day_and_month_assigns_minutes_to_their_steps(project, create_admin_client):
    client = create_admin_client(project)
    current_minute = get_epoch_minute(datetime.now(UTC))
    counts_by_age_minutes = {5: 1, 3 * 60: 10, 10 * 24 * 60 + 60: 100, 31 * 24 * 60: 1_000}
    with project.database.write_transaction() as connection:
        for age_minutes, count in counts_by_age_minutes.items():
            add_activity(connection, current_minute - age_minutes, Activity(request_count=count))

    def get_counts_by_step(period):
        steps = get_json(client, "traffic", period=period)["steps"]
        return {index: step["requests"] for index, step in enumerate(steps) if step["requests"]}

    assert sum_requests(client) == 1
    assert get_counts_by_step("day") == {52: 10, 59: 1}
    assert get_counts_by_step("month") == {39: 100, 59: 11}
