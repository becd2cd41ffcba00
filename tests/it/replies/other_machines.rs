//! Tests that a linked machine takes its own agents' replies, over the real ssh, and that no other
//! machine can send a reply or take one that is not its own.

use agentnotify_tests::SshServer;

use super::*;
use crate::remote_senders::{call_socket, inbox_socket};

#[test]
fn a_linked_machine_takes_only_its_own_replies_and_sends_none() {
    let mut session = Session::start();
    let (_far_agent, far_home) = quiet_home();
    session.daemon = None;
    let server = SshServer::start(&mut session.home, far_home);
    session.crash();
    let laptop = &session.home;
    server.link_from(laptop);
    let link = server.queue_path().with_file_name("link.sock");
    let over_link = |route: &str, body: Value| call_socket(&link, "", route, &body.to_string());
    let operator = laptop.operator_api();
    let far_row = || {
        let mut overview = operator.get("/v1/overview");
        let rows = overview["agents"].as_array_mut().unwrap();
        rows.iter_mut().find(|row| row["host"] == "box").unwrap().take()
    };

    // Neither a link nor the inbox socket sends a reply, even with the operator's key.
    let reply_route = format!("POST /v1/agents/{}/reply", session.id);
    for socket in [&link, &inbox_socket(laptop)] {
        assert_eq!(call_socket(socket, &operator.token, &reply_route, r#"{"text":"x"}"#).0, 403);
    }
    let take_route = format!("POST {NEXT_PROMPT}");
    let local_wait = json!({"caller": session_identity(laptop), "method": "plugin"});
    let (status, _) =
        call_socket(&inbox_socket(laptop), "key", &take_route, &local_wait.to_string());
    assert_eq!(status, 403);

    // The server's session has the same id as the laptop's, and its taker even claims to be on the
    // laptop. It is still taken for the server's.
    server.run_hook("claude", &claude_payload("Stop"));
    let mut claimed = local_wait.clone();
    claimed["caller"]["terminals"] = json!([]);
    claimed["caller"]["runtime"] = session_identity(&server)["runtime"].take();
    // A scoped thread would make a failure wait for the end of this long request.
    let far_taker = thread::spawn({
        let link = link.clone();
        move || call_socket(&link, "", &take_route, &claimed.to_string()).1["prompt"].take()
    });
    wait_until("the far taker", || far_row()["replyAvailability"]["method"] == "plugin");
    laptop.cli(&["reply", &session.id, "near"]).assert_failed(1, "plugin");

    let near_taker = session.open_request("plugin");
    let near_reply = wait_for("the near taker", || {
        let path = format!("/v1/agents/{}/reply", session.id);
        operator.post(&path, json!({"text": "near"})).json()["replyId"].as_str().map(String::from)
    });
    let near_prompt = near_taker.join().unwrap();
    let far_reply = send_reply(&operator, text(&far_row()["agentId"]), "far");
    let far_prompt = far_taker.join().unwrap();
    assert_eq!([&near_prompt["text"], &far_prompt["text"]], ["near", "far"]);

    for prompt in [near_prompt, far_prompt] {
        let route = format!("POST /v1/prompts/{}/result", text(&prompt["id"]));
        assert_eq!(over_link(&route, json!({"result": "submitted"})).0, 200);
    }
    assert_eq!([session.state(&near_reply), session.state(&far_reply)], ["queued", "delivered"]);

    SshServer::cut_link(laptop);
    wait_until("the outage", || {
        far_row()["replyAvailability"]["limitation"] == "box is out of reach."
    });
}
