"""Union-find over numbers from 1, kept on disk. A group is known by its lowest number."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Groups:
    parents: "memoryview[int]"
    """Zero for a number that leads its group."""

    def root(self, number: int) -> int:
        while above := self.parents[number]:
            self.parents[number] = self.parents[above] or above
            number = above
        return number

    def join(self, one: int, other: int) -> None:
        lowest, highest = sorted((self.root(one), self.root(other)))
        if lowest != highest:
            self.parents[highest] = lowest
