"""Shorthands for the admin API, for a client that sends the admin token."""


def get_json(client, path, **parameters):
    return client.get(f"/admin/{path}", params=parameters).raise_for_status().json()


def list_items(client, path, **parameters):
    return get_json(client, path, **parameters)["items"]


def send_action(client, path, body=None, method="POST"):
    """Send an action that must succeed, and return the id of its history entry."""
    response = client.request(method, f"/admin/{path}", json=body)
    assert response.is_success, response.text
    return response.json()["history_entry"]["id"]


def undo_action(client, entry_id):
    """Return the body of the response, which has a `code` if the undo is refused."""
    return client.post(f"/admin/history/{entry_id}/undo").json()
