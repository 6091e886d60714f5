"""The messages so far. They only ever grow: the model's thinking is signed over them, and so is the cache."""

import base64
import json
from collections.abc import Sequence

from fixwright.agent.model import Block
from fixwright.text.plain import encodable
from fixwright.values.picture import Picture
from fixwright.values.secrets import Secrets

PICTURE_TOKENS = 5000  # more than any image is billed at


class MessageHistory:
    def __init__(self, secrets: Secrets, overhead: int) -> None:
        self._secrets = secrets
        self._messages: list[Block] = []
        self._sent = 0
        # An upper bound on the next prompt: what was last counted, and a token a byte since.
        self.most_tokens = overhead

    def clean(self, text: str) -> str:
        return self._secrets.redact(encodable(text))

    def tell(self, text: str, pictures: Sequence[Picture] = ()) -> None:
        self._add([{"type": "text", "text": self.clean(text)}])
        for picture in pictures:
            source = {
                "type": "base64",
                "media_type": picture.media_type,
                "data": base64.b64encode(picture.data).decode(),
            }
            self._messages[-1]["content"].insert(-1, {"type": "image", "source": source})
            self.most_tokens += PICTURE_TOKENS

    def answer_calls(self, results: Sequence[tuple[str, str, bool]]) -> None:
        self._add(
            [
                {
                    "type": "tool_result",
                    "tool_use_id": call,
                    "content": self.clean(text),
                    **({"is_error": True} if error else {}),
                }
                for call, text, error in results
            ]
        )

    def hear(self, content: list[Block], tokens: int) -> None:
        """`tokens` is the size of the prompt and the answer together."""
        if any("thinking" not in block["type"] for block in content):  # the API takes no turn of thinking alone
            self._messages.append({"role": "assistant", "content": content})
        self.most_tokens = tokens + 100 if tokens else self.most_tokens + len(json.dumps(content))

    def drop_pictures(self) -> bool:
        """Only before the first answer, when nothing is signed yet."""
        blocks = self._messages[0]["content"]
        if len(self._messages) > 1 or all(block["type"] != "image" for block in blocks):
            return False
        self._messages[0]["content"] = [block for block in blocks if block["type"] != "image"]
        return True

    def for_request(self, for_an_hour: bool) -> list[Block]:
        """With a cache mark on this turn's end, and one on the last turn's, which is where the cache is read."""
        messages, self._sent = list(self._messages), len(self._messages)
        mark = {"type": "ephemeral", "ttl": "1h"} if for_an_hour else {"type": "ephemeral"}
        for at in [n for n, message in enumerate(messages) if message["role"] == "user"][-2:]:
            *earlier, last = messages[at]["content"]
            messages[at] = {"role": "user", "content": [*earlier, {**last, "cache_control": mark}]}
        return messages

    def _add(self, blocks: list[Block]) -> None:
        if self._sent == len(self._messages) or self._messages[-1]["role"] != "user":
            self._messages.append({"role": "user", "content": []})
        self._messages[-1]["content"] += blocks
        self.most_tokens += len(json.dumps(blocks, ensure_ascii=False).encode())
