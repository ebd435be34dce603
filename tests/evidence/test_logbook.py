import pytest
from hypothesis import given
from hypothesis import strategies as st

from silq_operator.evidence import logbook

HEADER = logbook.Opened(session="s", plan_sha256="p", model="m")


def test_a_logbook_cut_at_any_byte_keeps_its_whole_records_and_the_rest_is_set_aside(tmp_path):
    path, records = tmp_path / "logbook.jsonl", [HEADER, logbook.Said(message={"content": "é\n"})]
    for record in records:
        logbook.append(path, record)
    whole = path.read_bytes()
    for length in range(len(whole) + 1):
        path.write_bytes(whole[:length])
        path.with_suffix(".torn").write_bytes(b"")
        assert list(logbook.read(path)) == records[: whole[:length].count(b"\n")]
        logbook.repair(path)
        assert path.read_bytes()[-1:] in (b"", b"\n")
        assert (
            path.read_bytes() + path.with_suffix(".torn").read_bytes().removesuffix(b"\n") == whole[:length]
        )


@pytest.mark.parametrize("line", ["", "{}", '{"kind":"attempt","at":1,"keys":"1"}', HEADER.model_dump_json()])
def test_a_damaged_line_is_named(tmp_path, line):
    (tmp_path / "logbook.jsonl").write_text(f"{HEADER.model_dump_json()}\n{line}\n")
    with pytest.raises(logbook.LogbookError, match="line 2"):
        list(logbook.read(tmp_path / "logbook.jsonl"))


requests = st.dictionaries(
    st.sampled_from("abc"), st.text("xy", max_size=2) | st.lists(st.sampled_from("xy"))
)


@given(requests, requests)
def test_a_request_is_restored_from_what_it_adds_to_the_one_before(previous, request_):
    assert logbook.RawRequest.after(previous, request_).restore(previous) == request_


def test_a_growing_conversation_is_stored_once():
    assert logbook.RawRequest.after({"input": [1, 2]}, {"input": [1, 2, 3]}).body == {"input": [3]}
