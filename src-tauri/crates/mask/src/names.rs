//! Judges from the name of a variable, option, header or field whether it holds a secret.

/// What a name suggests about its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NameClass {
    /// The value is a secret: `DB_PASSWORD`, `apiKey`, `JWT_SECRET_PROD`.
    Secret,
    /// The value is a secret if it looks generated: `STRIPE_KEY`, `MAX_TOKEN`.
    MaybeSecret,
    /// The value is not a secret: `PASSWORD_FILE`, `SORT_KEY`, `GIT_ASKPASS`.
    Other,
}

/// Endings of a name's last word that mark a secret, as in `PGPASSWORD`.
const SECRET_ENDINGS: &str = "password passwd passphrase secret token apikey accesskey secretkey \
    privatekey authkey sshpass storepass keypass requirepass dbpass";
/// Last words that mark a secret only when they stand alone, as in `DB_PASS`.
const SECRET_WORDS: &str = "pass pwd pw psk";
/// Last words that may mark a secret but also have harmless meanings, as in `GITHUB_PAT`.
const AMBIGUOUS_WORDS: &str = "auth pat salt credential credentials creds";
/// Words that make a following `key` a secret, as in `API_KEY`.
const SECRET_KEY_PREFIXES: &str =
    "api access secret private account master signing encryption subscription license auth";
/// Words that make a following `key` an identifier, as in `SORT_KEY`.
const PUBLIC_KEY_PREFIXES: &str =
    "public pub publishable cache sort primary foreign partition idempotency object s3 host";
/// Last words that say only which secret it is, and are skipped, as in `JWT_SECRET_PROD`.
const QUALIFIERS: &str =
    "prod production staging stage dev test local live ci old new base value b64 base64 hex";
/// Last words that make the value a fact about a secret, as in `PASSWORD_FILE`.
const ATTRIBUTES: &str = "file path dir name id arn url uri endpoint command cmd type version";
/// Earlier words that make the value a setting about secrets, as in `REQUIRE_PASSWORD`.
const SETTING_WORDS: &str =
    "skip require max min use allow enable disable existing has is ask show rotate with";

/// Returns the start and the text of each possible name: a run of letters, digits, `_`, `-` and
/// `.`.
pub fn find(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.');
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + text.as_bytes()[end..].iter().position(is_part)?;
        end = start + text.as_bytes()[start..].iter().take_while(|byte| is_part(byte)).count();
        Some((start, &text[start..end]))
    })
}

/// Classifies a name by its words, of which the last matters most.
pub fn classify(name: &str) -> NameClass {
    // `PWD` alone is the shell's working directory.
    if !may_have_keyword(name) || name == "PWD" {
        return NameClass::Other;
    }

    let words = split_words(name);
    let is_qualifier =
        |word: &String| contains_word(QUALIFIERS, word) || word.parse::<u32>().is_ok();
    let qualifiers = words.iter().rev().take_while(|word| is_qualifier(word)).count();
    let Some((last, earlier)) = words[..words.len() - qualifiers].split_last() else {
        return NameClass::Other;
    };
    let last = last.trim_end_matches(|c: char| c.is_ascii_digit());
    let previous = earlier.last().map_or("", String::as_str);

    let is_secret = is_secret_word(last)
        || (last == "key" && contains_word(SECRET_KEY_PREFIXES, previous))
        // npm keeps a credential in `_auth`. Any other `auth` is ambiguous, and is handled below.
        || name.ends_with("_AUTH")
        || name == "_auth";
    if is_secret {
        // A name such as `NO_PASSWORD` or `MAX_TOKEN` usually holds a setting.
        let is_switch =
            previous == "no" || earlier.iter().any(|word| contains_word(SETTING_WORDS, word));
        return if is_switch { NameClass::MaybeSecret } else { NameClass::Secret };
    }

    let is_ambiguous = if last == "key" {
        // In code, a bare `key` is that of a map.
        !contains_word(PUBLIC_KEY_PREFIXES, previous)
            && (is_upper_case(name) || !earlier.is_empty())
    } else {
        let has_secret_word = earlier.iter().any(|word| is_secret_word(word) || word == "key");
        contains_word(AMBIGUOUS_WORDS, last)
            || (is_upper_case(name) && has_secret_word && !contains_word(ATTRIBUTES, last))
    };
    if is_ambiguous { NameClass::MaybeSecret } else { NameClass::Other }
}

/// Returns whether a name has no lower-case letter, like an environment variable.
pub fn is_upper_case(name: &str) -> bool {
    !name.bytes().any(|byte| byte.is_ascii_lowercase())
}

/// Returns whether a word is in a list that has spaces between its words.
pub fn contains_word(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

fn is_secret_word(word: &str) -> bool {
    contains_word(SECRET_WORDS, word)
        || SECRET_ENDINGS.split(' ').any(|ending| word.ends_with(ending))
}

/// Returns whether a name has a fragment of a word that can mark a secret, such as `pas`, or the
/// `cre` of `secret` and `credential`. This cheap test rules out most names.
fn may_have_keyword(name: &str) -> bool {
    let has_pair = |pair: &[u8]| pair.eq_ignore_ascii_case(b"pw");
    let has_triple = |triple: &[u8]| {
        let lower_case = [triple[0], triple[1], triple[2]].map(|byte| byte.to_ascii_lowercase());
        matches!(&lower_case, b"pas" | b"cre" | b"tok" | b"key" | b"aut" | b"pat" | b"psk" | b"sal")
    };
    name.as_bytes().windows(3).any(has_triple) || name.as_bytes().windows(2).any(has_pair)
}

/// Splits a name into its words, in lower case: at punctuation, and where a capital follows.
fn split_words(name: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut word = String::new();
    let mut follows_lower_case = false;
    for character in name.chars() {
        if !character.is_alphanumeric() || (follows_lower_case && character.is_uppercase()) {
            words.push(std::mem::take(&mut word));
        }
        if character.is_alphanumeric() {
            word.push(character.to_ascii_lowercase());
        }
        follows_lower_case = character.is_lowercase();
    }
    words.push(word);
    words.retain(|word| !word.is_empty());
    words
}
