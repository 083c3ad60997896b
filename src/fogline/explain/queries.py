"""Questions that can be written in an address."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Self


@dataclass(frozen=True, kw_only=True)
class Query:
    """A base for dataclasses whose fields are all text."""

    @classmethod
    def of(cls, values: Mapping[str, str]) -> Self:
        """From an address's query. Empty values and unknown keys are left out."""
        given = {field.name: values.get(field.name, "").strip() for field in fields(cls)}
        return cls(**{name: value for name, value in given.items() if value})

    def given(self) -> dict[str, str]:
        """The fields that differ from their defaults."""
        values = ((field, getattr(self, field.name)) for field in fields(self))
        return {field.name: value for field, value in values if value != field.default}
