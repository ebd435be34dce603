"""Holds each request, as the provider got it, against the plan and the conversation."""

from collections.abc import Iterator, Sequence
from typing import Any, cast

from silq_operator.evidence import logbook
from silq_operator.evidence.transcript import PROMPT_MESSAGES, Transcript, parts, text_of
from silq_operator.study import prompt
from silq_operator.study.admission import Finding, fatal, for_review
from silq_operator.study.assignment import Assignment
from silq_operator.study.pricing import is_baseline

Json = dict[str, Any]
_KNOWN_PROVIDERS = ("openai/", "openai-api/", "anthropic/")
"""Another provider's requests may take a form that is merely unknown here, which must not void a session."""
_HOSTED_OPTIONS = ("web_search_options", "search_parameters", "mcp_servers", "plugins")
_SETTINGS = {
    "temperature": ("temperature",),
    "top_p": ("top_p",),
    "max_tokens": ("max_output_tokens", "max_completion_tokens", "max_tokens"),
}


def check(
    assignment: Assignment, records: Sequence[logbook.Record], transcript: Transcript
) -> Iterator[Finding]:
    """The first finding of each kind, with how many more there are."""
    found: dict[str, tuple[int, Finding, set[int]]] = {}
    for number, finding in _findings(assignment, records, transcript):
        found.setdefault(finding.code, (number, finding, set()))[2].add(number)
    for first, finding, numbers in found.values():
        more = f" and {len(numbers) - 1} more" if len(numbers) > 1 else ""
        yield finding.model_copy(update={"message": f"model call {first}{more}: {finding.message}"})


def of_settings(assignment: Assignment, request: Json) -> Iterator[Finding]:
    """All but the messages. The runner asks too, so that a session that is off its plan spends no more."""
    if any(_is_hosted(tool) for tool in parts(request.get("tools"))) or any(
        request.get(name) or _inside(request, "extra_body", name) for name in _HOSTED_OPTIONS
    ):
        yield fatal("HostedTool", "the request offers a tool that the provider runs, such as search")
    if not assignment.model.endswith(f"/{request.get('model')}"):
        yield _mismatch(assignment, f"the model is not {assignment.model}")
    tools = [tool.get("function", tool) for tool in parts(request.get("tools"))]
    if [(tool.get("name"), tool.get("description")) for tool in tools] != [
        ("bash", assignment.script.tool_description)
    ]:
        yield _mismatch(assignment, "the tools are not the one `bash` tool")
    effort = request.get("reasoning_effort") or _inside(request, "reasoning", "effort")
    sent = {"reasoning_effort": effort or _inside(request, "output_config", "effort")}
    sent |= {
        name: next((request[key] for key in keys if key in request), None) for name, keys in _SETTINGS.items()
    }
    sent["reasoning_tokens"] = _inside(request, "thinking", "budget_tokens")
    planned = {"reasoning_effort": assignment.reasoning_effort, **dict(assignment.generation)}
    for name, value in sent.items():
        if planned[name] is not None and value is None:
            yield for_review("RequestUnverified", f"{name} is {planned[name]} in the plan, and was not sent")
        elif planned[name] not in (None, value):
            yield _mismatch(assignment, f"{name} is {planned[name]} in the plan, but {value!s:.20} was sent")


def _findings(
    assignment: Assignment, records: Sequence[logbook.Record], transcript: Transcript
) -> Iterator[tuple[int, Finding]]:
    opening = [
        ("system", assignment.script.system),
        ("user", prompt.task(assignment.script, assignment.config)),
    ]
    if transcript.contexts and transcript.told[:PROMPT_MESSAGES] != opening:
        yield 1, fatal("PromptMismatch", "the conversation does not open with the plan's prompt")
    for position, message in enumerate(transcript.told[PROMPT_MESSAGES:], PROMPT_MESSAGES):
        if message and message[0] != "tool" and not prompt.is_notice(assignment.script.notices, message[1]):
            number = 1 + sum(end <= position for _, end in transcript.contexts)
            yield number, fatal("PromptMismatch", "the model was told something that the runner never says")

    request: Json = {}
    reader = _Reader()
    ends = (record for record in records if isinstance(record, logbook.ModelReplied | logbook.Unanswered))
    for index, record in enumerate(ends):
        reply = record.message if isinstance(record, logbook.ModelReplied) else None
        if reply and any(map(_was_hosted, parts(reply.get("content")))):
            yield (
                index + 1,
                fatal("HostedTool", "the reply holds a search or other tool that the provider ran"),
            )
        if record.tries.request:
            request = record.tries.request.restore(request)
            sent = reader.told(request, record.tries.request)
            differences = _of_messages(assignment, sent, transcript.context(index))
            yield from ((index + 1, each) for each in (*of_settings(assignment, request), *differences))
        elif reply and not is_baseline(assignment.model):
            yield index + 1, for_review("RequestUnverified", "the request was not logged as it was sent")


def _of_messages(assignment: Assignment, sent: list[str], logged: list[tuple[str, str]]) -> Iterator[Finding]:
    if len(sent) != len(logged):
        yield _mismatch(assignment, f"{len(sent)} messages were sent, of {len(logged)} in the conversation")
        return
    for text, (role, original) in zip(sent, logged, strict=True):
        if text != original and text.strip() not in (original.strip(), f"Error: {original}".strip()):
            # The agent chooses what its commands print, and must not be able to void a game with it.
            if role == "tool":
                yield for_review(
                    "RequestUnverified", "a command's result was changed on its way to the model"
                )
            else:
                yield _mismatch(assignment, "the prompt or a notice is not as in the conversation")


class _Reader:
    """The texts of each request that are not the model's own. What requests share is read once."""

    def __init__(self) -> None:
        self._field = ""
        self._texts: list[str] = []
        self._starts = [0]
        """Where in `_texts` each item of the last request begins, and where they end."""

    def told(self, request: Json, raw: logbook.RawRequest) -> list[str]:
        field = "input" if request.get("input") else "messages"
        items = request[field] if isinstance(request.get(field), list) else []
        follows = field == self._field and field in raw.shared
        shared = len(items) - len(cast(list[Any], raw.body[field])) if follows else 0
        self._field = field
        del self._texts[self._starts[shared] :], self._starts[shared + 1 :]
        for item in items[shared:]:
            self._texts += _texts(item) if isinstance(item, dict) else []
            self._starts.append(len(self._texts))
        system = parts(request.get("system") or request.get("instructions"))
        return [str(part.get("text")) for part in system] + self._texts


def _texts(item: Json) -> list[str]:
    if item.get("type") == "function_call_output":
        return [text_of({"content": item.get("output")})]
    if item.get("role") in (None, "assistant"):
        return []
    return [str(part["text"]) if "text" in part else text_of(part) for part in parts(item.get("content"))]


def _mismatch(assignment: Assignment, message: str) -> Finding:
    known = assignment.model.startswith(_KNOWN_PROVIDERS)
    return fatal("RequestMismatch", message) if known else for_review("RequestUnverified", message)


def _is_hosted(tool: Json) -> bool:
    return tool.get("type", "function") not in ("function", "custom") or any(
        "search" in name.lower() and value for name, value in tool.items()
    )


def _was_hosted(part: Json) -> bool:
    return part.get("type") == "tool_use" or any(each.get("url") for each in parts(part.get("citations")))


def _inside(request: Json, outer: str, name: str) -> Any:
    return value.get(name) if isinstance(value := request.get(outer), dict) else None
