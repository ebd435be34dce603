"""A model provider on loopback, whose every reply the test chooses. It speaks as OpenAI or as Anthropic."""

import contextlib
import itertools
import json
import queue
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_ids = itertools.count()


class Request:
    def __init__(self, body):
        self.body = body
        self.answer = queue.Queue()
        self.hangs = False

    @property
    def results(self):
        return [item["output"] for item in self.body["input"] if item.get("type") == "function_call_output"]

    @property
    def notices(self):
        return [item["content"][0]["text"] for item in self.body["input"] if item.get("role") == "user"][1:]

    def run(self, *commands, tokens=100, **usage):
        calls = [
            {
                "type": "function_call",
                "id": f"fc_{next(_ids)}",
                "call_id": f"call_{next(_ids)}",
                "name": "bash",
                "arguments": json.dumps({"command": command}),
            }
            for command in commands
        ]
        thought = {
            "type": "reasoning",
            "id": f"rs_{next(_ids)}",
            "summary": [],
            "encrypted_content": "sealed",
        }
        self._respond([thought, *calls], tokens, **usage)

    def say(self, text):
        content = [{"type": "output_text", "text": text, "annotations": []}]
        message = {"type": "message", "id": f"msg_{next(_ids)}", "role": "assistant", "status": "completed"}
        self._respond([message | {"content": content}], 100)

    def stream_as_anthropic(self, *blocks, tokens=100, cached=0, written=0, produced=10, hang=False):
        usage = {"input_tokens": tokens, "output_tokens": produced}
        usage |= {"cache_read_input_tokens": cached, "cache_creation_input_tokens": written}
        message = {"id": f"msg_{next(_ids)}", "type": "message", "role": "assistant", "content": []}
        events = [
            {"type": "message_start", "message": message | {"model": self.body["model"], "usage": usage}}
        ]
        for index, block in enumerate(blocks):
            events.append({"type": "content_block_start", "index": index, "content_block": block})
            events.append({"type": "content_block_stop", "index": index})
        events.append({"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": usage})
        events.append({"type": "message_stop"})
        self.hangs, sent = hang, events[:1] if hang else events
        self.answer.put((200, "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in sent)))

    def run_as_anthropic(self, command, **usage):
        call = {
            "type": "tool_use",
            "id": f"toolu_{next(_ids)}",
            "name": "bash",
            "input": {"command": command},
        }
        self.stream_as_anthropic(call, **usage)

    def run_as_chat(self, command):
        function = {"name": "bash", "arguments": json.dumps({"command": command})}
        calls = [{"id": f"call_{next(_ids)}", "type": "function", "function": function}]
        choice = {
            "index": 0,
            "message": {"role": "assistant", "tool_calls": calls},
            "finish_reason": "tool_calls",
        }
        usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
        self.answer.put(
            (200, {"id": "chat", "model": self.body["model"], "choices": [choice], "usage": usage})
        )

    def hang(self):
        """Begins a reply, and never finishes it."""
        self.hangs = True
        self.answer.put((200, {}))

    def fail(self, status, code="server_error"):
        self.answer.put((status, {"error": {"message": f"mock says {code}", "type": code, "code": code}}))

    def _respond(self, output, tokens, cached=30, produced=10):
        usage = {
            "input_tokens": tokens,
            "input_tokens_details": {"cached_tokens": cached},
            "output_tokens": produced,
            "output_tokens_details": {"reasoning_tokens": 4},
            "total_tokens": tokens + produced,
        }
        response = {"id": f"resp_{next(_ids)}", "object": "response", "created_at": 0, "status": "completed"}
        response |= {
            "model": self.body["model"],
            "parallel_tool_calls": True,
            "tool_choice": "auto",
            "tools": [],
        }
        self.answer.put((200, response | {"output": output, "usage": usage}))


class MockProvider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.waiting, self.received, self.requests = queue.Queue(), [], []
        url = f"http://127.0.0.1:{self.server_port}"
        self.environment = {"OPENAI_BASE_URL": f"{url}/v1", "OPENAI_API_KEY": "secret-model-key"}
        self.environment |= {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "secret-model-key"}
        self.environment |= {"MOCK_BASE_URL": f"{url}/v1", "MOCK_API_KEY": "secret-model-key"}
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def next(self):
        """Waits for the runner's next request."""
        return self.waiting.get(timeout=150)

    def __exit__(self, *error):
        for request in self.requests:
            request.fail(503)  # so that no thread is left waiting
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send(200 if "secret-model-key" in str(self.headers) else 401, {"data": []})

    def do_POST(self):
        request = Request(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.server.requests.append(request)
        if "count_tokens" in self.path:
            request.answer.put((200, {"input_tokens": 4}))
        elif "tools" not in request.body:  # Inspect asks whether the account may have summaries of reasoning
            request.say("yes")
        else:
            self.server.received.append(request.body)
            self.server.waiting.put(request)
        self._send(*request.answer.get())
        if request.hangs:
            request.answer.get()

    def _send(self, status, body):
        with contextlib.suppress(ConnectionError):
            self.send_response(status)
            self.send_header(
                "Content-Type", "text/event-stream" if isinstance(body, str) else "application/json"
            )
            self.end_headers()
            self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    def log_message(self, *arguments):
        pass
