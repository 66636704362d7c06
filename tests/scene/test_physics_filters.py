"""Collision groups and filtered pairs."""

import itertools
import random

import pytest
from physics_text import BODY, COLLIDER, ROOT, body, joint, kept_apart, pairs, prim, targets

FILTER = "PhysicsFilteredPairsAPI"
INVERTED = "bool physics:invertFilteredGroups = 1"


def group(name, members, filters, *lines):
    return prim(
        "PhysicsCollisionGroup",
        name,
        targets("collection:colliders:includes", *members),
        targets("physics:filteredGroups", *filters),
        *lines,
    )


def cube(name, *lines):
    return prim("Cube", name, *lines, apis=[COLLIDER])


def test_the_nearest_rule_of_a_collection_counts(load):
    scene = load(
        body("A", body("B", body("C"), body("D"))),
        body("X"),
        body("Y"),
        group("G", ["A", "A/B/C"], ["H"], targets("collection:colliders:excludes", "A/B")),
        group("H", ["X"], []),
        group(
            "Exact", ["A/B"], ["Rest"], "token collection:colliders:expansionRule = 'explicitOnly'"
        ),
        group(
            "Rest",
            [],
            [],
            "bool collection:colliders:includeRoot = 1",
            targets("collection:colliders:excludes", "A", "X"),
        ),
    )
    assert kept_apart(scene) == pairs("A X", "A/B/C X", "A/B Y")


def test_merged_and_inverted_groups(load):
    merge = "string physics:mergeGroup = 'both'"
    scene = load(
        *map(body, "ABCDE"),
        group("G", "A", ["G"], merge),
        group("H", "B", [], merge),
        group("I", "C", ["H"], INVERTED),
    )
    assert kept_apart(scene) == pairs("A B", "C D", "C E")


@pytest.mark.parametrize(("count", "is_table"), [(12, True), (400, False)])
def test_random_groups_agree_with_their_definition(load, count, is_table):
    chance = random.Random(count)
    members = [chance.sample(range(count), 3) for _ in range(count)]
    filters = [chance.sample(range(count), 2) for _ in range(count)]
    scene = load(
        *[body(f"B{index}") for index in range(count)],
        *[
            group(
                f"G{index}",
                [f"B{member}" for member in members[index]],
                [f"G{other}" for other in filters[index]],
                "" if index else INVERTED,
            )
            for index in range(count)
        ],
    )
    expected = set()
    for index in range(count):
        others = {member for other in filters[index] for member in members[other]}
        expected |= set(
            itertools.product(members[index], others if index else {*range(count)} - others)
        )
    assert kept_apart(scene) == pairs(
        *[f"B{one} B{other}" for one, other in expected if one != other]
    )
    assert (not scene.filtered_pairs) == is_table and scene.group_count <= 13
    listed = [(pair.high, pair.low) for pair in scene.filtered_pairs]
    assert listed == sorted(set(listed))


def test_filtered_pairs_name_colliders_bodies_and_articulations(load):
    scene = load(
        prim(
            "Xform",
            "A",
            cube("P"),
            cube("Q"),
            body("Nested"),
            targets("physics:filteredPairs", "Floor"),
            apis=[BODY, FILTER],
        ),
        cube("Floor"),
        body("B"),
        body("C"),
        joint(
            "Fixed",
            "J",
            "B",
            "C",
            "bool physics:collisionEnabled = 1",
            targets("physics:filteredPairs", "A/Q"),
            apis=[ROOT, FILTER],
        ),
    )
    assert kept_apart(scene) == pairs("A/P Floor", "A/Q Floor", "B A/Q", "C A/Q")


def test_joints_keep_their_sides_apart_but_not_from_the_world(load):
    scene = load(
        prim(
            "Xform",
            "W",
            cube("Floor"),
            prim("Xform", "Post", cube("P")),
            body("A", cube("P")),
            body("B"),
        ),
        joint("Revolute", "J", "W/Post", "W/A"),
        joint("Revolute", "K", "W/A/P", "W/B"),
        joint("Revolute", "L", "W", "W/B"),
    )
    assert kept_apart(scene) == pairs("W/Post/P W/A", "W/Post/P W/A/P", "W/A W/B", "W/A/P W/B")
