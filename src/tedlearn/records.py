"""How an estimator describes itself to a model file."""

from typing import Any, ClassVar, Self


class Recorded:
    """A scikit-learn estimator that a model file can hold.

    `recorded` maps the file's field names, which never change, to the fitted attributes.
    """

    recorded: ClassVar[dict[str, str]] = {}
    get_params: Any

    def to_record(self) -> dict[str, Any]:
        """The options, and what fitting found if the estimator is fitted."""
        fitted = {
            key: getattr(self, name) for key, name in self.recorded.items() if hasattr(self, name)
        }
        options = self.get_params(deep=False)
        options.pop("executor", None)  # it belongs to this process
        return {"options": options, **fitted}

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Self:
        """Undo `to_record`."""
        estimator = cls(**record["options"])
        for key in cls.recorded.keys() & record.keys():
            setattr(estimator, cls.recorded[key], record[key])
        return estimator
