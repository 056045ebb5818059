import json
import math

import pytest

from simmux.v1 import action_pb2 as pb
from simmux_daemon.actions import validation
from simmux_daemon.device import setting_names
from tests.platforms.scripted_runner import expect_error


@pytest.mark.parametrize(
    ("key", "value", "expected"),
    [
        ("Appearance", " DARK ", {"appearance": "dark"}),
        ("text_size", "default", {"textsize": "large"}),
        ("orientation", "landscapeRight", {"orientation": "landscape-right"}),
        ("Voice Over", "false", {"voiceover": "off"}),
        ("colour-filter", "greyscale", {"color-filter": "grayscale"}),
    ],
)
def test_setting_names_accept_synonyms_and_any_case(key, value, expected):
    assert setting_names.describe_settings(setting_names.parse_setting(key, value)) == expected


def test_invalid_setting_error_lists_the_choices():
    with expect_error("INVALID_ARGUMENT", "light, dark"):
        setting_names.parse_setting("appearance", "unspecified")
    with expect_error("INVALID_ARGUMENT", "textsize"):
        setting_names.parse_setting("font", "large")
    with expect_error("INVALID_ARGUMENT", "light, dark"):
        setting_names.check_settings(pb.Settings(appearance=99))
    assert setting_names.parse_permission("FaceID") == pb.PERMISSION_FACE_ID
    assert setting_names.parse_permission_state("Grant") == pb.PERMISSION_STATE_ALLOWED


def test_locations_are_parsed_and_validated():
    assert setting_names.parse_location("-33.8, 151.2") == pb.Location(latitude=-33.8, longitude=151.2)
    assert setting_names.parse_location("Clear") is None
    with expect_error("INVALID_ARGUMENT"):
        setting_names.parse_location("48,858,2,294")
    with expect_error("INVALID_ARGUMENT"):
        validation.validate_location(pb.Location(latitude=math.nan))


@pytest.mark.parametrize(
    ("url", "summary"),
    [
        ("https://me:secret@example.com:8443/secret?secret#secret", "https://example.com:8443"),
        ("https://me:se@cret@example.com", "https://example.com"),
        ("myapp://secret", "myapp:"),
        ("secret", ""),
    ],
)
def test_url_summary_omits_secrets(url, summary):
    assert setting_names.summarize_url(url) == summary


def test_urls_are_validated():
    for valid_url in ("tel:5551234", "com.example.app:/callback", "com.example.app://1", "exp+app://x"):
        assert validation.validate_url(f" {valid_url}\n") == valid_url
    for invalid_value in ("example.com/x", "example.com:8080/x", "localhost:3000", "-d", "a://b\nc", ""):
        with expect_error("INVALID_ARGUMENT"):
            validation.validate_url(invalid_value)
    with expect_error("LIMIT_EXCEEDED"):
        validation.validate_url("a:" + "x" * validation.MAX_URL_CHARACTERS)


def test_push_payloads_are_encoded_and_validated():
    assert json.loads(validation.encode_push_payload('Say "hé"')) == {"aps": {"alert": 'Say "hé"'}}
    assert validation.encode_push_payload('\ufeff{\r\n "aps": {}' + " " * 5000 + "}") == b'{"aps":{}}'
    for invalid_value, cause in [
        ("", "empty"),
        ("{aps}", "column 2"),
        ('{"a":1}', "aps"),
        ('{"a":' + "[" * 60000, "nested"),
    ]:
        with expect_error("INVALID_ARGUMENT", cause):
            validation.encode_push_payload(invalid_value)
    with expect_error("LIMIT_EXCEEDED"):
        validation.encode_push_payload("é" * 2048)
