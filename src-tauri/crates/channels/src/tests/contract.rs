//! What every kind must do.

use agentnotify_model::channel::InputType;
use agentnotify_model::outbox::Retry;

use super::mock_provider::{Script, send};
use super::*;
use crate::text::LengthUnit;

const MARKUP: &str =
    "@everyone <!channel> <at>all</at> <users/all> *b* _i_ `c` [x](y) ||s|| #h & \"q\"";

/// How each kind retries after this, by `expected`, and that it tried only once.
async fn check_retries(script: Script, expected: fn(&Kind) -> Retry) {
    for kind in KINDS {
        let (sent, bodies) = send(kind, script, &sample_message()).await;
        assert_eq!(sent.map_err(|setback| setback.retry), Err(expected(kind)), "{}", kind.id);
        assert!(bodies.len() <= 1, "{}", kind.id);
    }
}

fn later_unless_billed(kind: &Kind) -> Retry {
    if kind.is_billed { Retry::Never } else { Retry::Later }
}

/// All that a provider got, and the part that people read.
async fn delivered(kind: &'static Kind, parcel: &OutboundMessage) -> (String, String) {
    let (sent, mut bodies) = send(kind, Script::Accept, parcel).await;
    assert_eq!((sent.map(drop), bodies.len()), (Ok(()), 1), "{}", kind.id);
    let body = String::from_utf8(bodies.remove(0)).unwrap();
    let text = part(&body, sample(kind.id)["text"].as_str().unwrap());
    (body, text)
}

fn part(body: &str, pointer: &str) -> String {
    match pointer {
        "" => body.to_owned(),
        _ => parse_body(body.as_bytes())
            .pointer(pointer)
            .expect(pointer)
            .as_str()
            .unwrap()
            .to_owned(),
    }
}

#[tokio::test]
async fn a_message_arrives_unless_the_route_withholds_it() {
    for kind in KINDS {
        assert!(
            delivered(kind, &sample_message()).await.1.contains("This channel works."),
            "{}",
            kind.id
        );
        let mut withheld = sample_message();
        withheld.payload.message = None;
        let (sent, bodies) = send(kind, Script::Accept, &withheld).await;
        let body = String::from_utf8_lossy(&bodies[0]).replace('+', " ");
        assert!(sent.is_ok() && body.contains("AgentNotify test"), "{}: {body}", kind.id);
    }
}

#[tokio::test]
async fn a_failure_inside_a_success_is_a_failure() {
    for kind in KINDS {
        let (sent, _) = send(kind, Script::FailInside, &sample_message()).await;
        let expected = match kind.transport {
            Transport::Custom { .. } => Err(Retry::Never),
            // These providers promise nothing but a status.
            _ if sample(kind.id).get("nack").is_none() => Ok(()),
            _ => Err(later_unless_billed(kind)),
        };
        assert_eq!(sent.map(drop).map_err(|setback| setback.retry), expected, "{}", kind.id);
    }
}

#[tokio::test]
async fn a_rate_limit_is_waited_out() {
    check_retries(Script::Throttle, |kind| match kind.id {
        "pushover" => Retry::Never,
        "smtp" | "mqtt" => Retry::Later,
        _ => Retry::After(Duration::from_secs(120)),
    })
    .await;
}

#[tokio::test]
async fn a_providers_error_is_retried_unless_that_could_bill_twice() {
    check_retries(Script::Fail, later_unless_billed).await;
}

#[tokio::test]
async fn a_hang_times_out() {
    for kind in KINDS {
        let setback = send(kind, Script::Hang, &sample_message()).await.0.unwrap_err();
        assert_eq!(
            (setback.code, setback.retry),
            (DeliveryErrorCode::Timeout, later_unless_billed(kind)),
            "{}",
            kind.id
        );
    }
}

#[tokio::test]
async fn a_redirect_is_not_followed() {
    check_retries(Script::Redirect, |_| Retry::Never).await;
}

#[tokio::test]
async fn what_never_left_is_retried_even_if_billed() {
    check_retries(Script::Absent, |_| Retry::Later).await;
}

#[tokio::test]
async fn long_text_is_cut_to_the_limit_between_emoji() {
    const EMOJI: &str = "👩‍💻";
    for kind in KINDS {
        // Each offset puts the cut at another place in the emoji.
        for offset in 0..4 {
            let long = |count| "a".repeat(offset) + &EMOJI.repeat(count);
            let mut parcel = sample_message();
            (parcel.payload.title, parcel.payload.project) = (long(300), Some(long(300)));
            parcel.payload.message = Some(long(7000));
            let (body, text) = delivered(kind, &parcel).await;
            let limits = sample(kind.id)["limits"].as_object().unwrap().clone();
            assert_eq!(text.contains('…'), !limits.is_empty(), "{}", kind.id);
            assert!(!text.replace(EMOJI, "").contains(['👩', '\u{200d}', '💻']), "{}", kind.id);
            for (pointer, limit) in limits {
                let (most, unit) = match limit.as_str().unwrap().split_once(" B") {
                    Some((bytes, _)) => (bytes.parse().unwrap(), LengthUnit::Bytes),
                    None => (limit.as_str().unwrap().parse().unwrap(), LengthUnit::Utf16),
                };
                let size: usize = unit.measure(&part(&body, &pointer));
                assert!((most / 2..=most).contains(&size), "{} {pointer}: {size}", kind.id);
            }
        }
    }
}

#[tokio::test]
async fn mentions_and_markup_stay_text() {
    for kind in KINDS {
        let expected = match kind.id {
            "slack" => {
                r#"@everyone &lt;!channel&gt; &lt;at&gt;all&lt;/at&gt; &lt;users/all&gt; *b* _i_ `c` [x](y) ||s|| #h &amp; "q""#
            }
            "discord" => {
                r#"@everyone <!channel\> <at\>all</at\> <users/all\> \*b\* \_i\_ \`c\` \[x\](y) \|\|s\|\| \#h & "q""#
            }
            "teams" => {
                r#"@everyone &lt;!channel&gt; &lt;at&gt;all&lt;/at&gt; &lt;users/all&gt; \*b\* \_i\_ \`c\` \[x\](y) ||s|| #h & "q""#
            }
            "google_chat" => &MARKUP.replace('<', "‹"),
            "mattermost" => {
                r#"＠everyone ‹!channel› ‹at›all‹/at› ‹users/all› \*b\* \_i\_ \`c\` \[x\]\(y\) \|\|s\|\| \#h & "q""#
            }
            "matrix" => &MARKUP.replace('@', "＠"),
            "twilio_whatsapp" => &MARKUP.replace('"', "\\\""),
            // The backtick is not in the GSM alphabet, so a segment is short.
            "twilio_sms" => &MARKUP[..45],
            _ => MARKUP,
        };
        let mut parcel = sample_message();
        parcel.payload.message = Some(MARKUP.to_owned());
        parcel.payload.title = "a\r\nBcc: b\u{202e}".to_owned();
        let (body, text) = delivered(kind, &parcel).await;
        // Mail folds long lines.
        assert!(text.replace("=\r\n", "").contains(expected), "{}: {text}", kind.id);
        assert!(!body.contains("\nBcc:"), "{}: {body}", kind.id);
        let is_for_programs = matches!(kind.id, "webhook" | "mqtt");
        assert_eq!(body.contains('\u{202e}'), is_for_programs, "{}", kind.id);
    }
}

#[test]
fn a_refusal_of_a_secret_names_it_and_never_quotes_it() {
    for kind in KINDS {
        for field in
            kind.fields.iter().filter(|field| field.is_secret && field.input() == InputType::Text)
        {
            let error = try_setup(kind.id, &json!({field.name: "hunter2\nhunter2"})).err().unwrap();
            let error = error.to_string();
            assert!(
                error.contains(field.name) && !error.contains("hunter2"),
                "{}: {error}",
                kind.id
            );
        }
    }
}

#[test]
fn a_private_address_needs_leave() {
    for kind in KINDS {
        let mut changes = mock_provider::on_loopback(kind, 1);
        changes["allowPrivateNetwork"] = json!(false);
        let error = try_setup(kind.id, &changes).err().unwrap().to_string();
        assert!(error.contains("allowPrivateNetwork"), "{}: {error}", kind.id);
    }
}
