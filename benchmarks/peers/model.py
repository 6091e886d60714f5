"""The scripted model. It does the same small amount of work for any request, and notes when it was waiting."""

import json
import time
from dataclasses import dataclass

from rig.claude import Claude, Turn, say
from rig.server import Request, Response


@dataclass(frozen=True)
class Exchange:
    body: bytes
    answer: dict
    arrived: float
    answered: float


class Model(Claude):
    def __init__(self, answers: list[dict], turn_seconds: float = 0) -> None:
        super().__init__()
        self.answers, self.exchanges, self._turn_seconds = answers, [], turn_seconds

    def _answer(self, http: Request) -> Response:
        if http.path != "/v1/messages":
            return Response(404)
        request, number = http.json, len(self.exchanges)
        # A request with no tools is a side errand, such as naming the session. It is neither a turn nor billed.
        block = self.answers[min(number, len(self.answers) - 1)] if request.get("tools") else say("Done.")
        calls = block["type"] == "tool_use"
        message = {
            "id": f"msg_{number:06}",
            "type": "message",
            "role": "assistant",
            "model": request["model"],
            "content": [{**block, "id": f"toolu_{number:06}"} if calls else block],
            "stop_reason": "tool_use" if calls else "end_turn",
            "usage": {"input_tokens": 100, "output_tokens": 10},
        }
        response = Response(200, message)
        if request.get("stream"):
            frames = "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in self._events(message, Turn()))
            response = Response(200, frames.encode(), {"Content-Type": "text/event-stream"})
        if request.get("tools"):
            time.sleep(self._turn_seconds)
            self.exchanges.append(Exchange(http.body, block, http.at, time.monotonic()))
        return response
