"""The `holder` of a device, which the daemon formats as `ACTOR (TOKEN_NAME)`."""


def is_held_by(holder: str, actor: str) -> bool:
    return bool(actor) and holder.rpartition(" (")[0] == actor
