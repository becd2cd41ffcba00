//! Tests what the agents' token may do, as opposed to the operator's key.

use agentnotify_tests::Home;
use serde_json::json;

/// The routes that change something and take the agents' token. A path that ends in `*` stands for
/// all that start with it. The handlers of several refuse the token for what is the user's own.
const OPEN_TO_AGENTS: &[&str] = &[
    "post /v1/notifications",
    "patch /v1/notifications/{id}",
    "post /v1/notifications/{id}/dismiss",
    "post /v1/replay",
    "post /v1/events",
    "post /v1/interactions/*",
    "post /v1/hooks*",
    "post /v1/prompts/*",
    "post /v1/quota/*",
    "post /v1/jump",
    "post /v1/open",
    "post /v1/agents",
    "post /v1/agents/gc",
    "delete /v1/agents/{id}",
    "post /v1/agents/inbox/*",
    "post /v1/agents/{id}/messages",
    "post /v1/agents/{id}/resume",
    "delete /v1/agents/{id}/targets",
    "post /v1/timers*",
    "delete /v1/timers/{id}",
    "post /v1/follow*",
    "post /v1/subscriptions*",
    "delete /v1/subscriptions/{id}",
    "post /v1/sources*",
    "patch /v1/sources/{id}",
    "delete /v1/sources/{id}",
];

/// The routes that read their body or find their subject before they refuse the token.
const REFUSED_LATER: &[&str] =
    &["post /v1/hosts", "delete /v1/hosts/{id}", "post /v1/agents/{id}/targets"];

#[test]
fn every_other_route_that_changes_something_needs_the_operator() {
    let home = Home::default();
    let _daemon = home.start_daemon();
    let api = home.api();
    let document = api.get("/v1/openapi.json");
    let mut refused = 0;
    for (path, operations) in document["paths"].as_object().unwrap() {
        for method in operations.as_object().unwrap().keys() {
            let route = format!("{method} {path}");
            let is_listed = OPEN_TO_AGENTS.iter().chain(REFUSED_LATER).any(|listed| {
                listed.strip_suffix('*').map_or(route == *listed, |start| route.starts_with(start))
            });
            if method != "get" && path.starts_with("/v1/") && !is_listed {
                let response =
                    api.send(&method.to_uppercase(), &path.replace("{id}", "a"), &[], "");
                assert_eq!(response.status, 403, "{route}");
                refused += 1;
            }
        }
    }
    assert!(refused > 30, "{refused}");
}

#[test]
fn only_the_user_can_pause_or_remove_a_reminder() {
    let home = Home::default();
    let _daemon = home.start_daemon();
    let api = home.api();
    api.post("/v1/timers", json!({"me": true, "every": "1h", "message": "Stretch"}));
    let timer = api.get("/v1/timers")["timers"][0].take();
    let id = timer["scheduleId"].as_str().unwrap();
    api.post(&format!("/v1/timers/{id}/pause"), json!({})).expect_status(403);
    api.send("DELETE", &format!("/v1/timers/{id}"), &[], "").expect_status(403);
    for action in ["pause", "resume", "remove"] {
        home.cli(&["timer", action, id]).text();
    }
    assert_eq!(api.get("/v1/timers")["timers"], json!([]));
}
