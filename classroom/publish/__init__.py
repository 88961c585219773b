"""How lectures reach people: editions, working copies, the students' zip and handouts."""


class EditionError(ValueError):
    """The edition cannot be made safely."""
