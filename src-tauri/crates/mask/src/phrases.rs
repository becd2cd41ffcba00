//! Finds the secrets that a fixed phrase introduces, as in a header or in SQL, and those that were
//! cut short with an ellipsis. In the examples, `…` is the secret.

use std::ops::Range;
use std::sync::OnceLock;

use regex_lite::Regex;

use crate::values::{self, ValueRule};

/// One way to introduce a secret.
struct Phrase {
    /// The phrase is looked for only in text that has one of these, in any letter case.
    keywords: &'static [&'static str],
    /// The regular expression for the text before the secret.
    prefix_pattern: &'static str,
    /// The rule that the text after the prefix must pass to count as a secret.
    rule: ValueRule,
}

const PHRASES: &[Phrase] = &[
    // The password is hunter2.
    Phrase {
        keywords: &["password ", "passphrase "],
        prefix_pattern: concat!(
            r"(?i)(?:password|passphrase) (?:for \S{1,60} )?",
            r"(?:is|was|to):? (?:now )?(?:`|\*\*)?"
        ),
        rule: ValueRule::QuotedOrWithDigit,
    },
    // Sign in with password hunter2. Use the token `…`.
    Phrase {
        keywords: &["with password ", "and password ", "password `", "token `", "token is "],
        prefix_pattern: r"(?i)(?:(?:with|and) password|token is) `?|(?:password|token) `",
        rule: ValueRule::WithDigit,
    },
    // **API key:** `…`
    Phrase {
        keywords: &["api key", "secret key", "access key"],
        prefix_pattern: r"(?i)(?:api|secret|access) key(?:\*\*)?(?::| is:?)(?:\*\*)? +`?",
        rule: ValueRule::WithDigit,
    },
    // Authorization: Bearer …
    Phrase {
        keywords: &["authorization"],
        prefix_pattern: concat!(
            r#"(?i)authorization(?:\\?["'])?\]?[ \t]*(?::|=>?|,)[ \t]*(?:\\?["'])?"#,
            r"(?:bearer|basic|token|bot|apikey|digest|negotiate)[ \t]+"
        ),
        rule: ValueRule::Word,
    },
    // The same header without a scheme: Authorization: a1B2c3D4e5F6g7H8i9J0
    Phrase {
        keywords: &["authorization"],
        prefix_pattern: r#"(?i)authorization(?:\\?["'])?[ \t]*:[ \t]*"#,
        rule: ValueRule::RandomWord,
    },
    // Cookie: session=8f3a9c; theme=dark
    Phrase {
        keywords: &["cookie:"],
        prefix_pattern: r"(?i)cookie:[ \t]*",
        rule: ValueRule::Cookies,
    },
    // OpenSSL's -passin pass:…
    Phrase {
        keywords: &["pass:"],
        prefix_pattern: r"-pass(?:in|out|word)?[ \t]+pass:",
        rule: ValueRule::Word,
    },
    // SQL: ALTER USER me WITH PASSWORD '…', or CREATE USER me IDENTIFIED BY '…'
    Phrase {
        keywords: &["password ", "identified"],
        prefix_pattern: concat!(
            r"(?i)\b(?:(?:user|role)[ \t][^\n;]*?\bpassword|(?:with|encrypted|login) password",
            r"|set password(?: for \S{1,99})? =|identified (?:with \w+ )?by)[ \t]+"
        ),
        rule: ValueRule::Quoted,
    },
    // An entry of .netrc, also in a diff: machine example.com login me password …
    Phrase {
        keywords: &["machine "],
        prefix_pattern: concat!(
            r"\bmachine (?:\S+(?:\s|\\n)[\s+-]*login \S+|\S+\.\w+)",
            r"(?:\s|\\n)[\s+-]*password[ \t]+"
        ),
        rule: ValueRule::Word,
    },
    // Python's auth=("me", "…")
    Phrase {
        keywords: &["auth=(", "basicauth("],
        prefix_pattern: r#"(?:auth=|BasicAuth)\([\w"'@.-]+, *"#,
        rule: ValueRule::Quoted,
    },
    // Windows' net user me … /add
    Phrase {
        keywords: &["net user "],
        prefix_pattern: r"\bnet user \S+ +",
        rule: ValueRule::WithDigit,
    },
    // A line of .pgpass: db:5432:shop:me:…
    Phrase {
        keywords: &[":5432:"],
        prefix_pattern: r":5432:[\w*-]+:[\w*.-]+:",
        rule: ValueRule::Word,
    },
    // A line of redis.conf: requirepass …
    Phrase {
        keywords: &["requirepass "],
        prefix_pattern: r"(?m)(?:^\+?|(?i:set) )requirepass +",
        rule: ValueRule::Word,
    },
    // The token in a webhook's address, which lets anyone post:
    // hooks.slack.com/services/T012/B012/…
    Phrase {
        keywords: &["hooks.slack", "/webhooks/"],
        prefix_pattern: concat!(
            r"hooks\.slack(?:-gov)?\.com/\w+/\w+/\w+/",
            r"|discord(?:app)?\.com/api/(?:v\d+/)?webhooks/\d+/"
        ),
        rule: ValueRule::RandomWord,
    },
    // Claude Code's own sign-in tokens: sk-ant-oat01-…
    Phrase {
        keywords: &["sk-ant-o"],
        prefix_pattern: r"\bsk-ant-o[a-z]{2}\d\d-",
        rule: ValueRule::RandomWord,
    },
];

/// Finds the secrets that the phrases introduce, and those that were cut short.
pub fn find(text: &str) -> Vec<Range<usize>> {
    // Compiled when first needed, since most text has none of a phrase's keywords.
    static COMPILED: [OnceLock<Regex>; PHRASES.len()] = [const { OnceLock::new() }; PHRASES.len()];

    let lower_case = text.to_ascii_lowercase();
    let mut secrets = find_truncated(text);
    for (phrase, compiled) in PHRASES.iter().zip(&COMPILED) {
        if !phrase.keywords.iter().any(|keyword| lower_case.contains(keyword)) {
            continue;
        }
        let mut position = 0;
        while let Some(prefix) = compile(compiled, phrase.prefix_pattern).find_at(text, position) {
            position = prefix.end();
            if let Some(secret) = values::read_secret(text, position, phrase.rule) {
                position = secret.end;
                secrets.push(secret);
            }
        }
    }
    secrets
}

/// Finds what is left of a key or of a URL's password where a sender shortened its text with an
/// ellipsis, as in `postgres://me:hunt…`. Without its end, such a secret no longer has the shape
/// that other rules look for.
fn find_truncated(text: &str) -> Vec<Range<usize>> {
    static COMPILED: OnceLock<Regex> = OnceLock::new();
    // Group 1 is a URL's password that was cut short, and group 2 is any word that was.
    const PATTERN: &str = r"://[^\s/:@]*:([^\s/@]+)…|([\w-]+)…";

    let mut secrets = Vec::new();
    if !text.contains('…') {
        return secrets;
    }
    for captures in compile(&COMPILED, PATTERN).captures_iter(text) {
        if let Some(password) = captures.get(1) {
            let is_port = password.as_str().bytes().all(|byte| byte.is_ascii_digit());
            if !is_port {
                secrets.push(password.range());
            }
        } else if let Some(word) = captures.get(2)
            && values::looks_random(word.as_str())
        {
            secrets.push(word.range());
        }
    }
    secrets
}

fn compile<'a>(cell: &'a OnceLock<Regex>, pattern: &str) -> &'a Regex {
    cell.get_or_init(|| Regex::new(pattern).expect("each pattern has a test"))
}
