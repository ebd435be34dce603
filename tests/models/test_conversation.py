import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st
from inspect_ai.model import ChatMessageAssistant, ChatMessageSystem, ChatMessageTool, ChatMessageUser
from inspect_ai.tool import ToolCall

from silq_operator.evidence import logbook
from silq_operator.models.conversation import Conversation, storable, stored
from silq_operator.study.prompt import CURRENT


def reply(calls, turn):
    tool_calls = [ToolCall(f"{turn}/{number}", "bash", {"command": "true"}) for number in range(calls)]
    message = stored(ChatMessageAssistant(content="Thinking.", tool_calls=tool_calls))
    tries = logbook.Tries(made=1, failed=0, request=None)
    return logbook.ModelReplied(message=message, stop_reason="stop", tokens=None, tries=tries, seconds=1)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 2000), st.integers(0, 6)), max_size=25))
def test_a_resumed_conversation_is_the_same_and_a_cut_keeps_whole_turns(steps):
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "logbook.jsonl")
        logbook.append(path, logbook.Opened(session="s", plan_sha256="p", model="m"))
        conversation = Conversation(path)
        conversation.say(ChatMessageSystem(content="System."))
        conversation.say(ChatMessageUser(content="Task."))
        for turn, (calls, size, choice) in enumerate(steps):
            if conversation.unrun:
                (call,) = conversation.unrun[0].tool_calls
                conversation.say(ChatMessageTool(content="x" * size, tool_call_id=call.id))
            elif cut := cuts(conversation)[choice]:
                before, tried = context(conversation), conversation.context(cut)
                conversation.record(cut)
                assert conversation.context() == tried
                assert turns(after := context(conversation)) < turns(before)
                kept = before[len(before) - cut.kept :] if choice == 0 else before[2 : 2 + cut.kept]
                assert after[:-1] == before[:2] + kept
            else:
                conversation.record(reply(calls, turn))
            replies = [m for m in context(conversation) if m.role == "assistant"]
            answered = [m.tool_call_id for m in context(conversation) if m.role == "tool"]
            waiting = [m.tool_calls[0].id for m in conversation.unrun]
            assert [call.id for m in replies for call in m.tool_calls] == answered + waiting
        assert remembered(Conversation(path)) == remembered(conversation)


def cuts(conversation):
    newest = [conversation.without_newest(CURRENT, turns) for turns in (1, 2, None)]
    return [conversation.without_older(CURRENT), *newest, None, None, None]


def context(conversation):
    return [each.message for each in conversation.context()]


def remembered(conversation):
    return vars(conversation) | {
        "before_record": None,
        "meter": (conversation.meter.usage, conversation.meter.spend),
    }


def turns(messages):
    return sum(message.role == "assistant" for message in messages)


def test_whatever_a_model_emits_can_be_stored():
    assert storable({"text": "a\ud83d", "number": float("nan")}) == {"text": "a?", "number": "NaN"}
