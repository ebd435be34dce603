"""Creatures that the player knows of without seeing them."""

from tests.game import rig
from tests.game.rig import CUE
from tests.game.test_rng import generator

DETECTED = 0xC0
PERCEPTION, LISTEN = 4, 7
TURNS = 20


def test_a_detected_creature_is_listed_though_a_wall_hides_it(staged):
    def behind_the_wall(game):
        for south, flags in ((-1, 0), (1, DETECTED)):
            monster = game.place_monster(game.beside(south, 6), rig.WOLF)
            game.write(game.member(monster, "monster_type", "mflag", 4), flags, 4)

    creatures = staged(rig.RiggedEngine.arena, behind_the_wall).act(CUE)["state"]["creatures"]
    assert [(each["name"], each["south"], each["east"]) for each in creatures] == [("a Wolf", 1, 6)]


def test_listen_takes_nothing_from_the_generator_and_no_free_action_rolls_it_again(staged):
    def listening(game):
        game.arena()
        game.teach(PERCEPTION, LISTEN)
        game.write(game.player_member("skill_base", 16) + 2 * PERCEPTION, 15, 2)  # an even chance
        game.call("set_blind", 200)
        monster = game.place_monster(game.beside(0, 2), rig.WOLF)
        game.write(game.member(monster, "monster_type", "alertness", 2), -1000, 2)

    def nothing(game):
        pass

    def a_draw(game):
        """As a free action makes when it redraws a hallucination."""
        game.call("Rand_div", 100)

    table, heard = staged(listening, *[nothing, a_draw, nothing] * TURNS), set()
    game = table.installation.engines[-1]
    for _ in range(TURNS):
        table.do("wait")
        before = generator(game)
        creatures = table.act(CUE)["state"]["creatures"]
        assert generator(game) == before
        assert table.act(CUE * 2)["state"]["creatures"] == creatures
        heard.add(len(creatures))
    assert heard == {0, 1}
