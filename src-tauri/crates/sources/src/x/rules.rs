//! The filtered stream's rules, which X keeps for the whole app, whoever added them.

use std::collections::BTreeMap;

use agentnotify_model::follow::PollError;
use serde_json::{Value, json};

use super::client::{Client, RequestError};
use crate::event::JsonExt;
use crate::http::{ProviderError, sanitize_message};

const PATH: &str = "/tweets/search/stream/rules";

/// Each stream's rule, by its source id.
pub type WantedRules = BTreeMap<String, String>;

/// Each stream's rule's id, or why it has none, by its source id.
pub type RuleIds = BTreeMap<String, Result<String, PollError>>;

/// Adds the rules that are missing, and deletes those of this host that are no longer wanted.
///
/// X refuses a second rule with the same text, so one that is there already is used, whoever
/// added it. That is why posts are routed by a rule's id, and its tag says only whose it is.
pub async fn reconcile(client: &Client<'_>, wanted: &WantedRules) -> Result<RuleIds, RequestError> {
    let own = format!("agentnotify:{}:", client.context.host().host_id);
    let listed = client.get(PATH, &[]).await?;
    let rules = listed["data"].items();
    let is_stale = |rule: &&Value| {
        rule["tag"].text().starts_with(&own) && !wanted.values().any(|text| rule["value"] == **text)
    };
    let stale: Vec<_> = rules.iter().filter(is_stale).map(|rule| &rule["id"]).collect();
    if !stale.is_empty() {
        client.post(PATH, json!({"delete": {"ids": stale}})).await?;
    }
    let mut routes = RuleIds::new();
    for (source_id, text) in wanted {
        let route = match rules.iter().find(|rule| rule["value"] == **text) {
            Some(rule) => Ok(rule["id"].text().to_owned()),
            None => add_rule(client, text, &format!("{own}{source_id}")).await?,
        };
        routes.insert(source_id.clone(), route);
    }
    Ok(routes)
}

/// One at a time, since X refuses a whole batch for one bad rule.
async fn add_rule(
    client: &Client<'_>,
    text: &str,
    tag: &str,
) -> Result<Result<String, PollError>, RequestError> {
    let reply = match client.post(PATH, json!({"add": [{"value": text, "tag": tag}]})).await {
        Err(RequestError { status: Some(400), error: failure }) => return Ok(Err(failure.cause)),
        other => other?,
    };
    // A success can hide an error, and that of a duplicate names the rule that is there.
    let error = &reply["errors"][0];
    let rule = if error["title"] == "DuplicateRule" { error } else { &reply["data"][0] };
    Ok(rule["id"].as_str().map(str::to_owned).ok_or_else(|| {
        let words =
            sanitize_message(error["details"][0].as_str().unwrap_or(error["title"].text()), None);
        ProviderError::permanent(format!("X refused the rule ({words}); follow a corrected one"))
            .cause
    }))
}
