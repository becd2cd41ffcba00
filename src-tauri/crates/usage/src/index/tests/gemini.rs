//! Tests how the messages in Gemini CLI's chats are counted.

use super::*;

fn message(id: &str, input: u64) -> Value {
    json!({"id": id, "timestamp": NOON, "model": "gemini-2.5-pro", "tokens": {"input": input}})
}

#[test]
fn a_message_counts_once_whether_a_document_a_rewrite_or_a_line_holds_it() {
    let document = json!({"sessionId": "a", "messages": [message("1", 1), message("2", 20)]});
    let home = TempHome::new();
    home.append(".gemini/tmp/shop/chats/session-a.json", format!("{document:#}"));
    assert_eq!(home.rows(Grouping::Session), ["a 21"]);

    let rewrite = json!({"$set": {"messages": [message("2", 20), message("3", 300)]}});
    let lines = [json!({"sessionId": "a"}), message("1", 1), rewrite];
    home.append(".gemini/tmp/shop/chats/session-a.jsonl", text(&lines));
    assert_eq!(home.rows(Grouping::Session), ["a 321"]);
}
