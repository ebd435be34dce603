"""OpenAI's Responses and Chat Completions APIs. vLLM, llama.cpp and OpenRouter speak the second."""

import json

from tests.providers.protocol import Call, Protocol, Text, Thought, new_id, require, require_tool_name

FLAGGED = "Invalid prompt: your prompt was flagged as potentially violating our usage policy."


def _arguments(call):
    return json.dumps({"command": call.command})


class _OpenAI(Protocol):
    too_long = (400, "context_length_exceeded", "Your input exceeds the context window of this model.")
    no_credit = (429, "insufficient_quota", "You exceeded your current quota, please check your plan.")
    bad_key = (401, "invalid_api_key", "Incorrect API key provided.")

    def filtered(self, body, usage):
        return 400, self.error(400, "invalid_prompt", FLAGGED), False


class Responses(_OpenAI):
    def check(self, body, path):
        items, waiting = body["input"], set()
        for item, following in zip(items, [*items[1:], {}], strict=True):
            if item.get("type") == "function_call":
                require_tool_name(item["name"])
                require(len(item["call_id"]) <= 64, "Invalid 'call_id': string too long.")
                waiting.add(item["call_id"])
            elif item.get("type") == "function_call_output":
                require(item["call_id"] in waiting, "No tool call found for function call output.")
                waiting.remove(item["call_id"])
            elif item.get("type") == "reasoning":
                sealed = item.get("encrypted_content")
                require(sealed in self.issued, "The encrypted content could not be verified.")
                require(
                    following.get("type") in ("function_call", "reasoning")
                    or following.get("role") == "assistant",
                    "Item of type 'reasoning' was provided without its required following item.",
                )
        require(not waiting, "No tool output found for function call.")

    def reply(self, body, parts, usage):
        tokens = {
            "input_tokens": usage.input + usage.cached,
            "input_tokens_details": {"cached_tokens": usage.cached},
            "output_tokens": usage.output,
            "output_tokens_details": {"reasoning_tokens": 4},
            "total_tokens": usage.input + usage.cached + usage.output,
        }
        response = {"id": new_id("resp"), "object": "response", "created_at": 0, "status": "completed"}
        response |= {"model": body["model"], "parallel_tool_calls": True, "tool_choice": "auto", "tools": []}
        return response | {"error": None, "output": [self._item(part) for part in parts], "usage": tokens}

    def _item(self, part):
        if isinstance(part, Thought):
            self.issued[part.signature] = part
            return {
                "type": "reasoning",
                "id": new_id("rs"),
                "summary": [],
                "encrypted_content": part.signature,
            }
        if isinstance(part, Text):
            content = [{"type": "output_text", "text": part.text, "annotations": []}]
            message = {"type": "message", "id": new_id("msg"), "role": "assistant", "status": "completed"}
            return message | {"content": content}
        call = {"type": "function_call", "id": new_id("fc"), "call_id": part.id}
        return call | {"name": part.name, "arguments": _arguments(part)}

    def results(self, body):
        return [item["output"] for item in body["input"] if item.get("type") == "function_call_output"]

    def said(self, body):
        return [item["content"][0]["text"] for item in body["input"] if item.get("role") == "user"]


class ChatCompletions(_OpenAI):
    def check(self, body, path):
        waiting = set()
        for message in body["messages"]:
            if message["role"] == "tool":
                require(
                    message["tool_call_id"] in waiting, "A 'tool' message must answer a 'tool_calls' one."
                )
                waiting.remove(message["tool_call_id"])
                continue
            require(not waiting, "A message with 'tool_calls' must be followed by a tool message for each.")
            calls = message.get("tool_calls") or []
            require(calls or message.get("content"), "Invalid value for 'content': expected a string.")
            for call in calls:
                require_tool_name(call["function"]["name"])
                require(len(call["id"]) <= 40, "Invalid 'tool_calls[0].id': string too long.")
                waiting.add(call["id"])
        require(not waiting, "A message with 'tool_calls' must be followed by a tool message for each.")

    def reply(self, body, parts, usage):
        calls = [
            {
                "id": part.id,
                "type": "function",
                "function": {"name": part.name, "arguments": _arguments(part)},
            }
            for part in parts
            if isinstance(part, Call)
        ]
        text = "".join(part.text for part in parts if isinstance(part, Text))
        message = {"role": "assistant", "content": text or None} | ({"tool_calls": calls} if calls else {})
        choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if calls else "stop"}
        tokens = {
            "prompt_tokens": usage.input + usage.cached,
            "prompt_tokens_details": {"cached_tokens": usage.cached},
            "completion_tokens": usage.output,
            "total_tokens": usage.input + usage.cached + usage.output,
        }
        head = {"id": new_id("chat"), "object": "chat.completion", "created": 0, "model": body["model"]}
        return head | {"choices": [choice], "usage": tokens}

    def results(self, body):
        return [each["content"] for each in body["messages"] if each["role"] == "tool"]

    def said(self, body):
        return [each["content"] for each in body["messages"] if each["role"] == "user"]
