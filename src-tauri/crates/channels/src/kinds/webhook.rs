use agentnotify_model::ValidationError;
use agentnotify_model::outbox::OutboundMessage;
use agentnotify_model::text::shorten;
use agentnotify_net::Request;
use ring::hmac;
use serde_json::{Value, json};

use crate::field::{Field, PRIVATE_NETWORK};
use crate::{ChannelSetup, Kind, outcome};

pub static KIND: Kind = Kind::http(
    ["webhook", "Webhook", "JSON to any address"],
    FIELDS,
    build_request,
    outcome::check_status,
);

const FIELDS: &[Field] = &[
    Field::secret_url("endpoint_url", "Address"),
    Field::secret("authorization", "Authorization").help("The header's whole value.").optional(),
    Field::secret("hmac_secret", "Signing secret").help("Signs each request.").optional(),
    PRIVATE_NETWORK,
    Field::json("headers", "Headers").help("Each header's name and value.").advanced(),
    Field::secret_names("secretHeaders", "Secret headers")
        .help("Each header's name, and the name of the secret that is its value.")
        .advanced(),
    Field::json("signature", "Signature headers")
        .help("Other names for them, as headerName and timestampHeaderName.")
        .advanced(),
    Field::json("bodyTemplate", "Body template").help("In place of the payload.").advanced(),
];

/// They frame or steer the request, or are ours to set. So is any that starts with `proxy-`.
const RESERVED_HEADERS: [&str; 11] = [
    "connection",
    "content-length",
    "cookie",
    "expect",
    "host",
    "idempotency-key",
    "keep-alive",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
];

fn build_request(
    setup: &ChannelSetup,
    parcel: &OutboundMessage,
) -> Result<Request, ValidationError> {
    let body = match setup.value("bodyTemplate") {
        Some(template) => expand_template(template, parcel)?,
        None => json!(parcel.payload),
    };
    let mut request =
        Request::post(setup.secret_url("endpoint_url")?, "application/json", body.to_string())
            .header("Idempotency-Key", &parcel.id.to_string())?;
    let text = |field, value| {
        Value::as_str(value)
            .ok_or_else(|| ValidationError::new(format!("{field} must hold only strings")))
    };
    for (name, value) in setup.entries("headers") {
        if name.eq_ignore_ascii_case("authorization") {
            return Err(ValidationError::new(
                "Authorization comes only from the secret authorization",
            ));
        }
        request = request.header(check_header_name(name)?, text("headers", value)?)?;
    }
    for (name, secret) in setup.entries("secretHeaders") {
        request = request
            .header(check_header_name(name)?, setup.secret(text("secretHeaders", secret)?)?)?;
    }
    if let Ok(value) = setup.secret("authorization") {
        request = request.header("Authorization", value)?;
    }
    match setup.secret("hmac_secret") {
        Err(_) if setup.value("signature").is_none() => Ok(request),
        secret => sign(request, setup, secret?, parcel),
    }
}

fn sign(
    request: Request,
    setup: &ChannelSetup,
    secret: &str,
    parcel: &OutboundMessage,
) -> Result<Request, ValidationError> {
    let name = |key: &str, default| {
        check_header_name(
            setup.value("signature").and_then(|names| names[key].as_str()).unwrap_or(default),
        )
    };
    let time = (parcel.sent_at.as_micros() / 1_000_000).to_string();
    let key = hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes());
    let tag = hmac::sign(&key, &[time.as_bytes(), b".", &request.body].concat());
    let digits: String = tag.as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
    request
        .header(name("headerName", "X-AgentNotify-Signature")?, &format!("sha256={digits}"))?
        .header(name("timestampHeaderName", "X-AgentNotify-Timestamp")?, &time)
}

fn check_header_name(name: &str) -> Result<&str, ValidationError> {
    let lower = name.to_ascii_lowercase();
    if RESERVED_HEADERS.contains(&&*lower) || lower.starts_with("proxy-") {
        return Err(ValidationError::new(format!(
            "the header {} cannot be set",
            shorten(name, 60)
        )));
    }
    Ok(name)
}

/// Only the template's own strings are searched, never what is put into them.
fn expand_template(template: &Value, parcel: &OutboundMessage) -> Result<Value, ValidationError> {
    match template {
        Value::String(text) if text == "{{payload}}" => Ok(json!(parcel.payload)),
        Value::String(text) if text.contains("{{payload}}") => {
            Err(ValidationError::new("in bodyTemplate, {{payload}} must be a whole value"))
        }
        Value::String(text) => Ok(text
            .replace("{{outbox_id}}", &parcel.id.to_string())
            .replace("{{notification_id}}", &parcel.payload.notification_id.to_string())
            .into()),
        Value::Array(items) => items.iter().map(|item| expand_template(item, parcel)).collect(),
        Value::Object(members) => members
            .iter()
            .map(|(key, value)| Ok((key.clone(), expand_template(value, parcel)?)))
            .collect(),
        other => Ok(other.clone()),
    }
}
