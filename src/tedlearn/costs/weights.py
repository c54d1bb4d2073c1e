"""Node weights that a model file can hold."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tedlearn.errors import TedlearnError
from tedlearn.trees.tree import Tree


@dataclass(frozen=True)
class AttributeWeights:
    """Weigh each node by a power of one of its attributes.

    >>> notes = Tree.parse("(tune c d)").with_attributes(duration=[1, 4, 9])
    >>> AttributeWeights("duration", power=0.5)(notes)
    array([1., 2., 3.])
    """

    name: str
    _: KW_ONLY
    power: float = 1.0

    def __call__(self, tree: Tree) -> NDArray[np.float64]:
        attributes = tree.attributes
        if self.name not in attributes:
            raise TedlearnError(f"the costs weigh nodes by {self.name!r}, which a tree lacks")
        return attributes[self.name] ** self.power

    def to_record(self) -> dict[str, Any]:
        """The fields of a model file."""
        return vars(self)

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> "AttributeWeights":
        """Undo `to_record`."""
        return cls(**record)
