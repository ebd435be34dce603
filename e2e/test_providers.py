"""A session waits out its provider, and says what it is waiting for."""

import json

from e2e.kubectl import condition, eventually
from e2e.scripted import ADMITTED, PLAY, RETIRE, START, Scripted, key_for, outage, outcome
from silq_game.engine.installation import registry_directory


def test_a_session_rides_out_three_minutes_of_outage_and_a_key_that_is_replaced(kubectl):
    def reason_is(reason):
        return lambda: (
            [row["REASON"] for row in kubectl.get("sessions") and kubectl.table("sessions")] == [reason]
        )

    opening = (START, outage(503, seconds=180), PLAY)
    engine = "sil-q" if registry_directory().is_dir() else "drill"
    game = Scripted(kubectl).apply(*opening, "http-401", RETIRE, engine=engine)
    eventually(reason_is("ProviderUnavailable"))
    eventually(reason_is("KeyRefused"))
    assert "the script says no" in condition(kubectl.get(game.session), "Admitted")["message"]

    replaced = {"stringData": {"MOCK_API_KEY": key_for([*opening, PLAY, RETIRE])}}
    kubectl("patch", f"secret/{game.experiment}", "--patch", json.dumps(replaced))
    status = game.verdict()
    assert (outcome(status), status["audit"]["findings"]) == (ADMITTED, [])
    assert (status["audit"]["resumes"], status["audit"]["downtimeSeconds"] >= 180) == (0, True)
    game.assert_one_conversation()
