"""The protected game service: engine, observation, rules, journal, replay, score and HTTP."""
