//! Tests of lists: one that is cut off at its limit says so, and the project filter matches what
//! cards show.

use agentnotify_tests::{Home, assert_contains};
use serde_json::Value;

#[test]
fn a_truncated_array_has_a_header_and_the_cli_prints_a_note() {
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
fn an_object_with_a_truncated_list_sets_has_more() {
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
fn the_project_filter_falls_back_to_the_folders_name() {
    let home = Home::default();
    let _daemon = home.start_daemon();
    home.cli(&["send", "By folder", "--cwd=/srv/shop"]).text();
    home.cli(&["send", "By name", "--cwd=/srv/other", "--project=shop"]).text();
    home.cli(&["send", "Another's", "--cwd=/srv/shop", "--project=docs"]).text();
    assert_eq!(home.api().titles("project=shop"), ["By name", "By folder"]);
    assert_eq!(home.cli(&["list", "--project=shop"]).text().lines().count(), 2);
}
