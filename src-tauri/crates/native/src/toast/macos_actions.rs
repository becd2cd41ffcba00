//! Names a toast and its buttons for macOS, and times the toast.
//!
//! macOS takes buttons from a category, which must be registered before the toast is posted and
//! stays for as long as the app runs. Buttons are therefore named by their place and label, so that
//! all permission requests share one category. What a button does goes into the toast's id instead.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use super::Toast;

/// The id of the text field's action.
pub const REPLY_ID: &str = "reply";

/// Returns the toast's id. It changes with the buttons' actions, so a click on a toast that has
/// just been replaced cannot answer the question that took its place.
pub fn toast_id(prefix: &str, key: &str, toast: &Toast) -> String {
    let mut hasher = DefaultHasher::new();
    for button in &toast.buttons {
        button.action.hash(&mut hasher);
    }
    format!("{prefix}-{key}-{:x}", hasher.finish())
}

/// Returns the id of each button, in order.
pub fn button_ids(toast: &Toast) -> Vec<String> {
    let buttons = toast.buttons.iter().enumerate();
    // The quotes keep one label from reading as two in the category's id.
    buttons.map(|(place, button)| format!("{place}:{:?}", button.label)).collect()
}

/// Returns the id that mac-usernotifications gives the toast's category, which is empty if the
/// toast needs none.
pub fn category_id(toast: &Toast) -> String {
    let mut ids = button_ids(toast);
    if toast.reply_placeholder.is_some() {
        ids.push(REPLY_ID.to_owned());
    }
    ids.sort_unstable();
    ids.join(",")
}

/// Returns the action of the button with this id.
pub fn button_action(toast: &Toast, id: &str) -> Option<String> {
    let place = button_ids(toast).iter().position(|own| own == id)?;
    Some(toast.buttons[place].action.clone())
}

/// Returns the time after which mac-usernotifications withdraws the toast, since macOS never
/// removes an alert by itself. A toast with a text field has none, since the timer would run on
/// while the user types.
pub fn timeout(toast: &Toast) -> Option<Duration> {
    if toast.reply_placeholder.is_some() { None } else { toast.duration }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::toast::Button;

    fn question(id: &str, labels: &[&str]) -> Toast {
        let button = |label: &&str| Button {
            action: format!("{id}:{label}"),
            label: label.to_string(),
            is_answer: true,
        };
        Toast { buttons: labels.iter().map(button).collect(), ..Toast::default() }
    }

    #[test]
    fn two_questions_share_a_category_but_no_toast() {
        let [first, second] = ["q1", "q2"].map(|id| question(id, &["Allow", "Deny"]));
        assert_eq!(category_id(&first), category_id(&second));
        assert_ne!(toast_id("dir", "key", &first), toast_id("dir", "key", &second));
        let updated = Toast { body: "More".into(), ..first.clone() };
        assert_eq!(toast_id("dir", "key", &first), toast_id("dir", "key", &updated));

        let deny = &button_ids(&first)[1];
        assert_eq!(button_action(&second, deny).as_deref(), Some("q2:Deny"));
        assert_eq!(button_action(&question("q3", &["Deny", "Allow"]), deny), None);
    }

    #[test]
    fn a_toast_with_a_text_field_has_no_timeout() {
        let timed = Toast { duration: Some(Duration::from_secs(5)), ..Toast::default() };
        assert_eq!(timeout(&timed), Some(Duration::from_secs(5)));
        assert_eq!(timeout(&Toast { reply_placeholder: Some("Reply".into()), ..timed }), None);
    }

    #[test]
    fn other_buttons_make_another_category() {
        let with_field = Toast { reply_placeholder: Some("Hi".into()), ..question("q", &["a"]) };
        let labels: [&[&str]; 5] = [&[], &["a"], &["a", "b"], &["b", "a"], &["a\",1:\"b"]];
        let toasts = labels.map(|labels| question("q", labels)).into_iter().chain([with_field]);
        let ids: std::collections::HashSet<_> = toasts.map(|toast| category_id(&toast)).collect();
        assert_eq!(ids.len(), 6);
    }
}
