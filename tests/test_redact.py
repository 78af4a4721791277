import pytest

from cardgate.redact import Secrets, redact, redact_output


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("https://ann:pw@example.com/a", "https://<redacted>@example.com/a"),
        ("https://ann:p@ss@example.com/a@2x.png", "https://<redacted>@example.com/a@2x.png"),
        ("https://example.com/?a=1&access_token=abc&b=2", "https://example.com/?a=1&access_token=<redacted>&b=2"),
        ("https://example.com/#id_token=abc", "https://example.com/#id_token=<redacted>"),
        ("https://example.com/?to=/a?token=abc", "https://example.com/?to=/a?token=<redacted>"),
        ("https://example.com/?X-Amz-Signature=abc", "https://example.com/?X-Amz-Signature=<redacted>"),
        ("https://hooks.slack.com/services/T0/B0/abc", "https://hooks.slack.com/<redacted>"),
        ("https://discord.com/api/webhooks/1/abc", "https://discord.com/api/webhooks/<redacted>"),
        ("Authorization: Bearer abc\nAccept: */*", "Authorization: <redacted>\nAccept: */*"),
        ("set-cookie: id=abc; Path=/", "set-cookie: <redacted>"),
        ('{"Authorization": "Basic abc"}', '{"Authorization": <redacted>'),
    ],
)
def test_credentials_go_and_a_second_pass_changes_nothing(text: str, expected: str) -> None:
    assert redact(text) == expected
    assert redact(expected) == expected


@pytest.mark.parametrize(
    "text",
    [
        "https://fonts.example.com/css2?family=Inter:wght@400;700&display=swap",
        "https://example.com?mail=ann@example.com",
        "The secret: ship small. Bearer certificates and a cookie recipe.",
    ],
)
def test_ordinary_text_is_left_alone(text: str) -> None:
    assert redact(text) == text


def test_program_output_also_loses_known_and_labelled_secrets() -> None:
    said = 'sent abc and abcdef with Bearer 0123456789, {"api_key": "x y"} password=hunter2 ok'
    assert redact_output(said, ["abc", "abcdef", ""]) == (
        'sent <redacted> and <redacted> with Bearer <redacted>, {"api_key": <redacted>} password=<redacted> ok'
    )


def test_a_secret_is_recognised_alone_and_url_encoded(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("HOOK", "https://example.com/hooks/s3cr3tpath")
    monkeypatch.setenv("SHOP_TOKEN", "left/right+")
    monkeypatch.setenv("USE_TOKEN", "true")
    said = "\x1b[31mno hook s3cr3tpath\nfor left%2Fright%2B, true at example.com"
    assert Secrets(["${HOOK}"]).quote(said) == "no hook <redacted> for <redacted>, true at example.com"
