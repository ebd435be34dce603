"""Bedrock's Converse API."""

from tests.providers.protocol import Call, Protocol, Text, Thought, require, require_tool_name


def _values(key, message):
    return [block[key] for block in message["content"] if key in block]


class Converse(Protocol):
    too_long = (400, "ValidationException", "Input is too long for requested model.")
    no_credit = (403, "AccessDeniedException", "Model access is denied: no valid payment instrument.")
    bad_key = (403, "UnrecognizedClientException", "The security token included in the request is invalid.")
    bills_cache_writes = True

    def check(self, body, path):
        waiting = []
        for index, message in enumerate(body["messages"]):
            require(message["role"] == ("user", "assistant")[index % 2], "Roles must alternate.")
            require(message["content"], "The content field is empty.")
            require(all(text.strip() for text in _values("text", message)), "The text field is blank.")
            answered = [each["toolUseId"] for each in _values("toolResult", message)]
            require(answered == waiting, "Expected toolResult blocks for the toolUse blocks before.")
            waiting = [each["toolUseId"] for each in _values("toolUse", message)]
            for call in _values("toolUse", message):
                require_tool_name(call["name"])
            for thought in _values("reasoningContent", message):
                signature = thought["reasoningText"].get("signature")
                require(signature in self.issued or "openai" in path, "Invalid `signature`.")

    def reply(self, body, parts, usage, stop_reason=None):
        self.issued |= {part.signature: part for part in parts if isinstance(part, Thought)}
        calls = any(isinstance(part, Call) for part in parts)
        tokens = {"inputTokens": usage.input, "outputTokens": usage.output}
        tokens |= {"cacheReadInputTokens": usage.cached, "cacheWriteInputTokens": usage.written}
        return {
            "output": {"message": {"role": "assistant", "content": [self._block(part) for part in parts]}},
            "stopReason": stop_reason or ("tool_use" if calls else "end_turn"),
            "usage": tokens | {"totalTokens": sum(tokens.values())},
            "metrics": {"latencyMs": 1},
        }

    def _block(self, part):
        if isinstance(part, Thought):
            return {"reasoningContent": {"reasoningText": {"text": part.text, "signature": part.signature}}}
        if isinstance(part, Text):
            return {"text": part.text}
        return {"toolUse": {"toolUseId": part.id, "name": part.name, "input": {"command": part.command}}}

    def filtered(self, body, usage):
        return 200, self.reply(body, [Text("Blocked by a guardrail.")], usage, "guardrail_intervened"), True

    def error(self, status, code, message):
        return {"__type": code, "message": message}

    def results(self, body):
        found = [each for message in body["messages"] for each in _values("toolResult", message)]
        return [_values("text", each)[0] for each in found]

    def said(self, body):
        said = []
        for message in body["messages"][::2]:
            said += [text for each in _values("toolResult", message) for text in _values("text", each)[1:]]
            said += _values("text", message)
        return said
