//! Renders a toast as the XML document that Windows expects.

use std::time::Duration;

use agentnotify_model::text::escape_markup;

use super::windows_clicks::REPLY_ID;
use super::{CLICK_ACTION, Toast};

/// The most buttons on a toast. Windows refuses a toast with more.
const MAX_BUTTONS: usize = 5;
/// The longest duration that is rendered as `short`. Windows knows two durations: about 7 s, and
/// about 25 s.
const MAX_SHORT_DURATION: Duration = Duration::from_secs(10);

/// Returns the XML for `toast`, with all text escaped and the system's sound turned off. Whatever
/// can be clicked gets the arguments that `encode` returns for its action.
pub fn document(toast: &Toast, encode: impl Fn(&str) -> String) -> String {
    let arguments = |action: &str| escape(&encode(action));
    let has_text_fields = true;
    let lifetime = match toast.duration_on(has_text_fields) {
        // A reminder stays on the screen, provided that it has a button.
        None if !toast.buttons.is_empty() => r#"scenario="reminder""#,
        Some(duration) if duration <= MAX_SHORT_DURATION => r#"duration="short""#,
        _ => r#"duration="long""#,
    };
    let mut actions = String::new();
    let mut room = MAX_BUTTONS;
    if let Some(placeholder) = &toast.reply_placeholder {
        // The field must come before the buttons. `hint-inputId` puts its own button beside it.
        let (placeholder, send) = (escape(placeholder), arguments(REPLY_ID));
        actions = format!(
            "<input id=\"{REPLY_ID}\" type=\"text\" placeHolderContent=\"{placeholder}\"/>\
             <action content=\"Send\" arguments=\"{send}\" hint-inputId=\"{REPLY_ID}\"/>"
        );
        room -= 1;
    }
    for button in toast.buttons.iter().take(room) {
        let (label, action) = (escape(&button.label), arguments(&button.action));
        actions += &format!(r#"<action content="{label}" arguments="{action}"/>"#);
    }
    let [title, body, origin] = [&toast.title, &toast.body, &toast.origin].map(|text| escape(text));
    let click = arguments(CLICK_ACTION);
    format!(
        "<toast launch=\"{click}\" {lifetime}><visual><binding template=\"ToastGeneric\">\
         <text>{title}</text><text>{body}</text><text placement=\"attribution\">{origin}</text>\
         </binding></visual><actions>{actions}</actions><audio silent=\"true\"/></toast>"
    )
}

fn escape(text: &str) -> String {
    let escaped = escape_markup(text).replace('"', "&quot;");
    // A text that is `{name}` is read as a data binding, and one that starts with `ms-resource:`
    // as a reference. A word joiner in front shows as nothing and prevents both.
    let is_reference =
        text.starts_with('{') || text.to_ascii_lowercase().starts_with("ms-resource:");
    if is_reference { format!("\u{2060}{escaped}") } else { escaped }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::toast::Button;

    #[test]
    fn text_stays_text() {
        let toast = Toast {
            title: "🔍 <Review> & ship".into(),
            body: "{body}".into(),
            buttons: vec![Button {
                action: "done".into(),
                label: r#"Say "yes""#.into(),
                is_answer: false,
            }],
            reply_placeholder: Some(r#"Reply to "a""#.into()),
            ..Toast::default()
        };
        let xml = document(&toast, |action| format!("7/key/{action}"));
        for part in [
            r#"<toast launch="7/key/default" scenario="reminder">"#,
            r#"<actions><input id="reply" type="text" "#,
            r#"placeHolderContent="Reply to &quot;a&quot;"/>"#,
            r#"<action content="Send" arguments="7/key/reply" hint-inputId="reply"/>"#,
            "<text>🔍 &lt;Review&gt; &amp; ship</text><text>\u{2060}{body}</text>",
            r#"<action content="Say &quot;yes&quot;" arguments="7/key/done"/>"#,
        ] {
            assert!(xml.contains(part), "{part} is not in {xml}");
        }
    }
}
