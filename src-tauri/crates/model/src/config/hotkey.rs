//! Validates the text of a hotkey, such as `Ctrl+Super+A`.
//!
//! Only the tray app can find out whether the system will grant the hotkey.

/// The spellings of the modifiers other than Shift, which is not enough by itself.
const MODIFIERS: &str =
    "ctrl control alt option super cmd command meta win cmdorctrl commandorcontrol";
/// The keys that are written as a word, apart from the function keys.
const NAMED_KEYS: &str = "space enter tab escape esc backspace delete insert home end pageup \
    pagedown up down left right arrowup arrowdown arrowleft arrowright comma period slash \
    backslash semicolon quote backquote minus equal bracketleft bracketright printscreen pause";
/// The keys that move through text or edit it, with Ctrl or with Ctrl and Shift.
const EDITING_KEYS: &str = "enter tab backspace delete insert home end pageup pagedown up down \
    left right arrowup arrowdown arrowleft arrowright";

/// Refuses a hotkey that is malformed, or that would take keys away from typing or other programs.
/// The error is a sentence that lacks its subject, the name of the setting.
pub fn validate(hotkey: &str) -> Result<(), &'static str> {
    let hotkey = hotkey.to_ascii_lowercase();
    let mut parts: Vec<_> = hotkey.split('+').map(str::trim).collect();
    let key = parts.pop().unwrap_or_default();
    let is_function_key = match key.strip_prefix('f') {
        Some(number) => matches!(number.parse::<u8>(), Ok(1..=24)),
        None => false,
    };
    // A key can also be written by its code, such as `KeyV` or `Digit1`.
    let character = ["key", "digit", "numpad"]
        .iter()
        .find_map(|prefix| key.strip_prefix(prefix))
        .unwrap_or(key);
    let is_key = is_function_key
        || contains_word(NAMED_KEYS, key)
        || (character.len() == 1 && character.is_ascii());

    if !is_key || !parts.iter().all(|part| *part == "shift" || contains_word(MODIFIERS, part)) {
        return Err("must be modifiers and one key, such as Ctrl+Super+A");
    }
    if !is_function_key && parts.iter().all(|part| *part == "shift") {
        return Err("needs Ctrl, Alt or Super, or it would swallow what you type");
    }
    if is_common_shortcut(&parts, character) {
        return Err("must not be a shortcut that other programs need, as Ctrl+C is; \
             add a modifier, as in Ctrl+Super+A");
    }
    Ok(())
}

/// Returns whether programs everywhere rely on these keys, which a global hotkey would take away.
fn is_common_shortcut(modifiers: &[&str], key: &str) -> bool {
    let holds = |names: &str| modifiers.iter().any(|modifier| contains_word(names, modifier));
    let ctrl = holds("ctrl control cmdorctrl commandorcontrol");
    let alt = holds("alt option");
    let command = holds("super cmd command meta win");
    let is_letter = matches!(key.as_bytes(), [b'a'..=b'z']);
    match (ctrl, alt, command, holds("shift")) {
        // Terminals give a meaning to Ctrl with every letter, and copy and paste with Shift.
        (true, false, false, false) => is_letter || contains_word(EDITING_KEYS, key),
        (true, false, false, true) => {
            contains_word("c v z t n w", key) || contains_word(EDITING_KEYS, key)
        }
        // Cmd does on macOS what Ctrl does elsewhere.
        (false, false, true, false) => contains_word("a c f n o p q r s t v w x z tab", key),
        (false, false, true, true) => contains_word("z tab", key),
        (false, true, false, _) => contains_word("tab f4", key),
        (true, true, false, false) => key == "delete",
        _ => false,
    }
}

/// Returns whether `word` is one of the `words`, which spaces separate.
fn contains_word(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|known| known == word)
}
