import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st
from inspect_ai.model import ChatMessageAssistant, ChatMessageSystem, ChatMessageTool, ChatMessageUser
from inspect_ai.tool import ToolCall

from silq_operator.evidence import logbook
from silq_operator.runner.conversation import Conversation, storable, stored


def reply(calls, turn):
    tool_calls = [ToolCall(f"{turn}/{number}", "bash", {"command": "true"}) for number in range(calls)]
    message = stored(ChatMessageAssistant(content="Thinking.", tool_calls=tool_calls))
    tries = logbook.Tries(made=1, failed=0, request=None)
    return logbook.ModelReplied(message=message, stop_reason="stop", tokens=None, tries=tries, seconds=1)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 2000), st.booleans()), max_size=25))
def test_a_resumed_conversation_is_the_same_and_a_cut_keeps_whole_turns(steps):
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "logbook.jsonl")
        logbook.append(path, logbook.Opened(session="s", plan_sha256="p", model="m"))
        conversation = Conversation(path)
        conversation.say(ChatMessageSystem(content="System."))
        conversation.say(ChatMessageUser(content="Task."))
        for turn, (calls, size, cut) in enumerate(steps):
            if conversation.unrun:
                (call,) = conversation.unrun[0].tool_calls
                conversation.say(ChatMessageTool(content="x" * size, tool_call_id=call.id))
            elif cut and (kept := conversation.newer_half()) is not None:
                before = conversation.context
                conversation.record(logbook.Cut(kept=kept, message=stored(ChatMessageUser(content="Cut."))))
                assert conversation.context[:-1] == before[:2] + before[len(before) - kept :]
                assert turns(conversation.context) < turns(before)
            else:
                conversation.record(reply(calls, turn))
            asked = [call.id for m in conversation.context if m.role == "assistant" for call in m.tool_calls]
            answered = [m.tool_call_id for m in conversation.context if m.role == "tool"]
            assert asked == answered + [m.tool_calls[0].id for m in conversation.unrun]
        assert remembered(Conversation(path)) == remembered(conversation)


def remembered(conversation):
    return vars(conversation) | {"meter": (conversation.meter.usage, conversation.meter.spend)}


def turns(messages):
    return sum(message.role == "assistant" for message in messages)


def test_whatever_a_model_emits_can_be_stored():
    assert storable({"text": "a\ud83d", "number": float("nan")}) == {"text": "a?", "number": "NaN"}
