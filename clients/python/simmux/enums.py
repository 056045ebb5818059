"""Maps protobuf enum values to their user-facing names: DEVICE_STATE_RUNNING is `running`."""

from typing import Protocol


class Enum[V: int](Protocol):
    def items(self) -> list[tuple[str, V]]: ...


def get_enum_names[V: int](enum: Enum[V]) -> dict[str, V]:
    """Map each name to its value, omitting the unspecified one."""
    (unspecified, _), *members = enum.items()
    prefix = unspecified.removesuffix("UNSPECIFIED")
    return {name.removeprefix(prefix).lower().replace("_", "-"): value for name, value in members}


def get_enum_name[V: int](enum: Enum[V], value: V) -> str:
    return next((name for name, member_value in get_enum_names(enum).items() if member_value == value), "unknown")
