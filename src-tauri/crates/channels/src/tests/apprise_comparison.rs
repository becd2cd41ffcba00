//! Compares our requests with those of Apprise, a library that is widely used with the real
//! services, such as Slack and Discord.

use std::collections::BTreeMap;
use std::process::Command;

use url::Url;

use super::*;

/// Returns a URL's address and query, without the parts in which a provider allows a choice.
fn target(url: &Url) -> (String, BTreeMap<String, String>) {
    let path = url.path().replace("%21", "!").replace("%3A", ":");
    // Apprise leaves the version of Discord's API to Discord.
    let path = path.replace("/api/v10/", "/api/");
    // Matrix's transaction id is the sender's own. Apprise puts Discord's `wait` in the body.
    let path = path.split("m.room.message/").next().unwrap();
    let query = url.query_pairs().into_owned().filter(|(name, _)| name != "wait");
    (format!("{}{path}", url.origin().ascii_serialization()), query.collect())
}

#[test]
fn requests_agree_with_those_of_apprise() {
    let tools = std::env::var("AGENTNOTIFY_TEST_CHANNELS");
    let tools = tools.expect("Apprise is needed; scripts/test installs it, and sets this variable");

    // Have Apprise build its request for each kind whose sample has an Apprise URL.
    let known: Vec<_> = KINDS.iter().map(|kind| (kind.id, sample(kind.id))).collect();
    let known: Vec<_> = known.into_iter().filter(|(_, it)| it["apprise"].is_string()).collect();
    let output = Command::new(format!("{tools}/bin/python"))
        .env_clear()
        .args(["-I", "-c", include_str!("apprise_requests.py")])
        .args(known.iter().map(|(_, sample)| sample["apprise"].as_str().unwrap()))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let lines = String::from_utf8(output.stdout).unwrap();
    assert_eq!(lines.lines().count(), known.len());

    for ((kind, sample), line) in known.iter().zip(lines.lines()) {
        // The method, the address and the headers must agree.
        let theirs: Value = serde_json::from_str(line).unwrap();
        let ours = request(kind, json!({}), &sample_message());
        assert_eq!(ours.method.as_str(), theirs["method"], "{kind}");
        assert_eq!(
            target(&ours.url),
            target(&theirs["url"].as_str().unwrap().parse().unwrap()),
            "{kind}"
        );
        // Pushbullet takes its token in either of two headers.
        for (name, value) in ours.headers.iter().filter(|(name, _)| *name != "access-token") {
            let their_value = theirs["headers"][name.as_str()].as_str().unwrap_or_default();
            assert_eq!(value, their_value.trim_end_matches("; charset=utf-8"), "{kind} {name}");
        }

        // So must the fields that the sample lists, and both bodies must hold the message.
        let bodies =
            [parse_body(&ours.body), parse_body(theirs["body"].as_str().unwrap().as_bytes())];
        // Side 0 is our body, and side 1 is Apprise's. Quotes are dropped, so that a form's "1"
        // equals JSON's 1.
        let at = |side: usize, pointer: &Value| {
            let found = bodies[side].pointer(pointer.as_str().unwrap());
            found.unwrap_or_else(|| panic!("{kind} has no {pointer}")).to_string().replace('"', "")
        };
        for pointer in sample["same"].as_array().unwrap() {
            assert_eq!(at(0, pointer), at(1, pointer), "{kind} {pointer}");
        }
        for (side, pointer) in
            [&sample["text"], sample.get("theirText").unwrap_or(&sample["text"])].iter().enumerate()
        {
            assert!(at(side, pointer).contains("This channel works."), "{kind}");
        }
    }
}
