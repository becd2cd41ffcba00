//! Posts notifications to Slack through an incoming webhook.

use agentnotify_model::ValidationError;
use agentnotify_model::outbox::OutboundMessage;
use agentnotify_net::Request;
use serde_json::json;

use crate::field::{Field, GATEWAY, PRIVATE_GATEWAY, is_digits};
use crate::text::{Dialect, PLAIN};
use crate::{ChannelSetup, Kind, outcome};

/// The `slack` kind of channel.
pub static KIND: Kind = Kind::http(
    ["slack", "Slack", "An incoming webhook"],
    FIELDS,
    build_request,
    outcome::check_ok_body,
);

const FIELDS: &[Field] = &[
    Field::secret_url("webhook_url", "Webhook address")
        .help("From your Slack app's Incoming Webhooks page."),
    Field::text("threadTimestamp", "Thread", 32)
        .help("The timestamp of a message to reply under.")
        // The test passes for exactly two runs of digits with a dot between them.
        .pattern(("like 1712345678.123456", |text| text.split('.').map(is_digits).eq([true; 2])))
        .advanced(),
    GATEWAY,
    PRIVATE_GATEWAY,
];

/// Plain text with Slack's control characters escaped. Slack reads `<!channel>` as a mention even
/// with its markup off.
const DIALECT: Dialect =
    Dialect { replacements: &[('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;")], ..PLAIN };

fn build_request(
    setup: &ChannelSetup,
    outbound: &OutboundMessage,
) -> Result<Request, ValidationError> {
    let url =
        setup.provider_webhook_url("https://hooks.slack.com/services/…", &[], |host, path| {
            matches!((host, path), ("hooks.slack.com" | "hooks.slack-gov.com", ["services", _, ..]))
        })?;
    let body = json!({
        // Slack advises at most 4000 characters for a message.
        "text": DIALECT.format_chat(&outbound.payload, 4000),
        "mrkdwn": false,
        "link_names": 0,
        "unfurl_links": false,
        "unfurl_media": false,
        "thread_ts": setup.text("threadTimestamp"),
    });
    Ok(Request::json(url, body))
}
