//! The operator's key, the sender's, and what the environment overrides.

use std::path::Path;

use agentnotify_model::ValidationError;
use agentnotify_model::config::Token;

use crate::{DataDir, FileContext, FileError, Lock, non_blank_env, private, random};

/// `None` until a broker has run, or if the file holds no key.
pub fn read_operator_key(dir: &DataDir) -> Result<Option<Token>, FileError> {
    read_key(&dir.operator_key_path())
}

fn read_key(path: &Path) -> Result<Option<Token>, FileError> {
    let content = private::read(path, 4096)?;
    Ok(content.and_then(|bytes| String::from_utf8(bytes).ok()?.parse().ok()))
}

pub fn ensure_operator_key(dir: &DataDir) -> Result<Token, FileError> {
    ensure_key(&dir.operator_key_path())
}

fn ensure_key(path: &Path) -> Result<Token, FileError> {
    if let Some(key) = read_key(path)? {
        private::restrict(path).file_context("protect", path)?;
        return Ok(key);
    }
    let key = random::token();
    private::replace(path, key.expose().as_bytes())?;
    Ok(key)
}

/// What shows another machine's broker that two requests come from the same sender. Where it cannot
/// be kept, it lasts for this process.
pub fn ensure_sender_key(dir: &DataDir) -> Token {
    let path = dir.state_file("sender.key");
    let make = || {
        path.parent().map(private::create_dir).transpose()?;
        let _lock = Lock::acquire(&path.with_extension("lock"))?;
        ensure_key(&path)
    };
    read_key(&path).transpose().unwrap_or_else(make).unwrap_or_else(|_| random::token())
}

pub fn token_from_env() -> Result<Option<Token>, ValidationError> {
    from_env("AGENTNOTIFY_TOKEN", |text| text.parse())
}

pub fn port_from_env() -> Result<Option<u16>, ValidationError> {
    from_env("AGENTNOTIFY_PORT", parse_port)
}

pub fn parse_port(text: &str) -> Result<u16, ValidationError> {
    let port = text.trim().parse().ok().filter(|port| *port > 0);
    port.ok_or_else(|| ValidationError::new("a port is a number from 1 to 65535"))
}

fn from_env<T>(
    name: &str,
    parse: fn(&str) -> Result<T, ValidationError>,
) -> Result<Option<T>, ValidationError> {
    let value = non_blank_env(name).map(|text| parse(&text)).transpose();
    value.map_err(|reason| ValidationError::new(format!("{name} is invalid: {reason}")))
}
