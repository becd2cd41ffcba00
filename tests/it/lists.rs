//! A list that is cut at its limit says so.

use agentnotify_tests::{Home, assert_contains};
use serde_json::Value;

#[test]
fn an_array_that_is_cut_has_a_header_and_its_command_a_note() {
    let home = Home::default();
    let (_daemon, api) = (home.start_daemon(), home.api());
    for prompt in ["a", "b"] {
        home.cli(&["interactions", "request", prompt, "--kind", "text"]).text();
    }
    for path in ["notifications", "interactions", "records"] {
        for (limit, is_cut) in [(1, true), (2, false)] {
            let reply = api.send("GET", &format!("/v1/{path}?limit={limit}"), &[], "");
            assert_eq!(reply.json().as_array().unwrap().len(), limit);
            assert_eq!(reply.headers.contains_key("has-more"), is_cut, "{path}");
        }
    }
    for command in [&["list"][..], &["list", "--json"], &["interactions", "list"]] {
        assert_contains(&home.cli(&[command, &["--limit=1"]].concat()).stderr, "There are more");
        assert_eq!(home.cli(&[command, &["--limit=2"]].concat()).stderr, "");
    }
}

#[test]
fn an_object_whose_list_is_cut_has_a_field() {
    let home = Home::default();
    let _daemon = home.start_daemon();
    for agent in ["a", "b"] {
        home.cli(&["agent", "register", "--agent", agent, "--detached"]).text();
        home.cli(&["inbox", "send", "--agent", "a", "--message", agent]).text();
        home.cli(&["timer", "add", "--agent", "a", "--every", "1h", "--message", agent]).text();
    }
    for command in [&["agent", "list"][..], &["timer", "list"], &["inbox", "read", "--agent=a"]] {
        let has_more = |limit| home.cli(&[command, &[limit]].concat()).json()["hasMore"].take();
        assert_eq!(has_more("--limit=1"), true, "{command:?}");
        assert_eq!(has_more("--limit=2"), Value::Null, "{command:?}");
    }
}

#[test]
fn a_project_is_what_its_cards_are_labelled_with() {
    let home = Home::default();
    let _daemon = home.start_daemon();
    home.cli(&["send", "By folder", "--cwd=/srv/shop"]).text();
    home.cli(&["send", "By name", "--cwd=/srv/other", "--project=shop"]).text();
    home.cli(&["send", "Another's", "--cwd=/srv/shop", "--project=docs"]).text();
    assert_eq!(home.api().titles("project=shop"), ["By name", "By folder"]);
    assert_eq!(home.cli(&["list", "--project=shop"]).text().lines().count(), 2);
}
