"""Size limits on a video source's data, and the error for malformed data."""

from simmux_daemon.core.errors import Reason, SimmuxError

# One envelope, socket message, JPEG part or reassembled RTP frame.
MAX_FRAME_BYTES = 16 * 1024 * 1024
MAX_PARAMETER_SET_BYTES = 4096
MAX_PART_HEADER_BYTES = 4096
MAX_IMAGE_EDGE = 8192


def create_corrupt_error(cause: str) -> SimmuxError:
    return SimmuxError(
        Reason.REASON_SOURCE_CORRUPT,
        f"The video source sent invalid data: {cause}.",
        "simmux reconnects automatically. If this persists, restart the streaming server.",
    )


def check_frame_size(size: int) -> None:
    if size > MAX_FRAME_BYTES:
        raise create_corrupt_error(f"a frame of {size} bytes is over the limit of {MAX_FRAME_BYTES}")


def check_image_size(width: int, height: int) -> None:
    if not (0 < width <= MAX_IMAGE_EDGE and 0 < height <= MAX_IMAGE_EDGE):
        raise create_corrupt_error(
            f"an image is {width}x{height}, and each edge must be from 1 to {MAX_IMAGE_EDGE} pixels"
        )
