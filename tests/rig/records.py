"""Reading a job's record, also while the job runs."""

import json
import time
from pathlib import Path


def checks_in(record):
    entries = [json.loads(line) for line in Path(record).read_text().split("\n")[:-1]]
    return [entry["result"] for entry in entries if entry.get("name") == "check"]


def once_recorded(world, words):
    """Holds a turn back until a check with this result is on the job's record."""
    temp = world.temp

    def wait():
        for _ in range(1200):
            if any(words in result for record in temp.glob("*/record.jsonl") for result in checks_in(record)):
                break
            time.sleep(0.05)
        time.sleep(1)  # for what follows it at once

    return wait
