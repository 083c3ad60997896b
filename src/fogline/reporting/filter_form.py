"""A form whose fields go into the page's address."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from fogline.reporting.page import Partial


@dataclass(frozen=True)
class Field:
    """`options` has a label for each value. A `search` offers them, and takes any text."""

    key: str
    label: str
    kind: Literal["search", "select", "date", "textarea"] = "search"
    options: Mapping[str, str] = field(default_factory=dict)
    hint: str = ""


def filter_form(
    address: str, values: Mapping[str, str], fields: Sequence[Field], folded: Sequence[Field] = ()
) -> Partial:
    """`folded` fields are behind "More filters". Values that have no field are passed on."""
    shown = {own.key for own in (*fields, *folded)}
    variables = {
        "address": address,
        "given": values,
        "fields": fields,
        "folded": folded,
        "is_open": any(own.key in values for own in folded),
        "passed_on": {key: value for key, value in values.items() if key not in shown},
    }
    return Partial("filter_form.html", variables, ("filter_form.css",))
