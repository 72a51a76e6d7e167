"""The default number of serving processes."""

import pytest

from slotscout.api import server
from slotscout.settings import Settings


@pytest.mark.parametrize(
    ("cpu_count", "memory_gb", "has_gpu", "setting", "expected_count"),
    [
        (1, 1, False, None, 1),
        (2, 16, False, None, 1),
        (8, 16, False, None, 4),
        (64, 3, False, None, 1),
        (64, 256, False, None, 8),
        (64, 256, True, None, 4),
        (2, 1, True, 6, 6),
    ],
)
def test_select_process_count_follows_setting_or_machine(
    monkeypatch, cpu_count, memory_gb, has_gpu, setting, expected_count
):
    monkeypatch.setattr(server, "get_cpu_count", lambda: cpu_count)
    monkeypatch.setattr(server, "get_memory_limit_bytes", lambda: memory_gb * 2**30)
    monkeypatch.setattr(server, "can_use_cuda", lambda _device: has_gpu)
    assert server.select_process_count(Settings(process_count=setting)) == expected_count
