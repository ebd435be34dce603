"""Gemini's generateContent API."""

from tests.providers.protocol import Call, Protocol, Text, Thought, require, require_tool_name


def _having(key, content):
    return [part for part in content["parts"] if key in part]


class GenerateContent(Protocol):
    too_long = (
        400,
        "INVALID_ARGUMENT",
        "The input token count exceeds the maximum number of tokens allowed.",
    )
    no_credit = (403, "PERMISSION_DENIED", "This API method requires billing to be enabled.")
    bad_key = (400, "API_KEY_INVALID", "API key not valid. Please pass a valid API key.")

    def check(self, body, path):
        previous = {"role": None, "parts": []}
        for content in body["contents"]:
            require(content.get("parts"), "contents.parts must not be empty.")
            calls, asked = _having("functionCall", content), _having("functionCall", previous)
            require(
                len(_having("functionResponse", content)) == len(asked),
                "The number of function response parts must equal that of the function call turn before.",
            )
            if calls:
                require(previous["role"] == "user", "A function call turn must come after a user turn.")
                require(
                    calls[0].get("thoughtSignature") in self.issued,
                    "Function call is missing a thought_signature.",
                )
            for call in calls:
                require_tool_name(call["functionCall"]["name"].replace(".", "_"))  # dots are allowed here
            previous = content
        require(previous["role"] == "user", "The last turn must be the user's.")

    def reply(self, body, parts, usage, finish="STOP"):
        content, signature = [], Thought().signature
        self.issued[signature] = parts
        for part in parts:
            if isinstance(part, Call):
                first = not any("functionCall" in each for each in content)
                call = {"functionCall": {"name": part.name, "args": {"command": part.command}}}
                content.append(call | ({"thoughtSignature": signature} if first else {}))
            else:
                content.append({"text": part.text} | ({} if isinstance(part, Text) else {"thought": True}))
        candidate = {"content": {"role": "model", "parts": content}, "finishReason": finish, "index": 0}
        return {"candidates": [candidate], "usageMetadata": self._tokens(usage)}

    def filtered(self, body, usage):
        blocked = {"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}
        return 200, blocked | {"usageMetadata": self._tokens(usage)}, True

    def _tokens(self, usage):
        prompt = usage.input + usage.cached
        tokens = {
            "promptTokenCount": prompt,
            "cachedContentTokenCount": usage.cached,
            "thoughtsTokenCount": 4,
        }
        return tokens | {"candidatesTokenCount": usage.output - 4, "totalTokenCount": prompt + usage.output}

    def error(self, status, code, message):
        return {"error": {"code": status, "message": message, "status": code}}

    def results(self, body):
        found = [part for content in body["contents"] for part in _having("functionResponse", content)]
        return ["".join(part["functionResponse"]["response"].values()) for part in found]

    def said(self, body):
        return [
            part["text"]
            for each in body["contents"]
            if each["role"] == "user"
            for part in _having("text", each)
        ]
