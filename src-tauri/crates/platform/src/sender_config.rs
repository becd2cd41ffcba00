//! `config.toml`: what a sender needs, with or without a broker. It is optional, and hand-edited.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use agentnotify_model::config::parse_loopback;
use agentnotify_model::hook::OscProtocol;
use agentnotify_model::text::{decode, one_line};
use toml_edit::{DocumentMut, Item, TableLike};

use crate::{DataDir, non_blank_env, private, socket};

const MAX_BYTES: u64 = 64 << 10;
const EXPECTED_SOCKET: &str = "an absolute path of at most 103 bytes";
const EXPECTED_ADDRESS: &str = "a loopback address with a port, such as 127.0.0.1:17777";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SenderConfig {
    /// Hooks report to the broker.
    pub enabled: bool,
    /// Hooks queue what they cannot deliver.
    pub fallback_local: bool,
    pub timeout: Duration,
    socket: Option<PathBuf>,
    remote_socket: Option<PathBuf>,
    /// Only if it is written in the file, since another user could hold the port.
    pub addr: Option<SocketAddr>,
    pub notify_stop: bool,
    pub notify_idle: bool,
    pub notify_tool: bool,
    pub protocol: OscProtocol,
    /// Each names a value that could not be used, and so took its default.
    pub problems: Vec<String>,
    /// Misspelled, under the wrong heading, or a later release's.
    pub unknown_keys: Vec<String>,
}

impl SenderConfig {
    pub fn path() -> Option<PathBuf> {
        Some(
            dir_from_env("XDG_CONFIG_HOME")
                .or(home_dir().map(|home| home.join(".config")))?
                .join("agent-notify")
                .join("config.toml"),
        )
    }

    /// Never fails: a hook must work whatever the file holds.
    pub fn load() -> Self {
        let parsed = Self::path().map_or(Ok(DocumentMut::new()), |path| read_document(&path));
        parsed.map_or_else(
            |problem| Self { problems: vec![problem], ..Self::from_document(&DocumentMut::new()) },
            |file| Self::from_document(&file),
        )
    }

    /// Where a broker takes remote senders' records. On Windows there is no such socket.
    pub fn inbox_socket(&self, dir: &DataDir) -> Option<PathBuf> {
        const NAME: &str = "agent-notify.sock";
        let runtime = dir_from_env("XDG_RUNTIME_DIR").filter(|_| dir.is_default());
        let usual = || {
            socket::fit_path(
                runtime.map_or_else(|| dir.state_file(NAME), |folder| folder.join(NAME)),
            )
        };
        cfg!(unix).then(|| self.socket.clone().unwrap_or_else(usual))
    }

    /// How the names start of the sockets to which sshd forwards another machine's inbox.
    pub fn remote_socket(&self, dir: &DataDir) -> Option<PathBuf> {
        let user =
            non_blank_env("USER").or_else(|| non_blank_env("LOGNAME")).filter(|_| dir.is_default());
        let usual = user.map(|user| format!("/tmp/agent-notify-{user}.sock").into());
        self.remote_socket.clone().or(usual).filter(|_| cfg!(unix))
    }

    fn from_document(file: &DocumentMut) -> Self {
        let mut reader = TomlReader { file, known_keys: Vec::new(), problems: Vec::new() };
        let mut flag = |table, key, default| {
            reader.get(table, key, "true or false", Item::as_bool).unwrap_or(default)
        };
        let milliseconds = |item: &Item| {
            u64::try_from(item.as_integer()?).ok().filter(|ms| (1..=10_000).contains(ms))
        };
        Self {
            enabled: flag("inbox", "enabled", true),
            fallback_local: flag("inbox", "fallback_local", true),
            notify_stop: flag("events", "stop", true),
            notify_idle: flag("events", "idle", false),
            notify_tool: flag("events", "tool", false),
            socket: reader.get("inbox", "socket", EXPECTED_SOCKET, parse_socket_path),
            remote_socket: reader.get("inbox", "remote_socket", EXPECTED_SOCKET, parse_socket_path),
            addr: reader
                .get("inbox", "addr", EXPECTED_ADDRESS, |item| parse_loopback(item.as_str()?).ok()),
            timeout: Duration::from_millis(
                reader.get("inbox", "timeout_ms", "from 1 to 10000", milliseconds).unwrap_or(500),
            ),
            protocol: (reader.get(
                "notify",
                "protocol",
                "auto, osc777, osc9, osc99 or off",
                |item| item.as_str()?.parse().ok(),
            ))
            .unwrap_or_default(),
            unknown_keys: reader.unknown_keys(),
            problems: reader.problems,
        }
    }
}

pub fn home_dir() -> Option<PathBuf> {
    dir_from_env(if cfg!(windows) { "USERPROFILE" } else { "HOME" })
}

fn dir_from_env(variable: &str) -> Option<PathBuf> {
    non_blank_env(variable).map(PathBuf::from).filter(|path| path.is_absolute())
}

fn parse_socket_path(item: &Item) -> Option<PathBuf> {
    let text = item.as_str()?;
    let path = text
        .strip_prefix("~/")
        .map_or_else(|| Some(text.into()), |rest| Some(home_dir()?.join(rest)));
    path.filter(|path: &PathBuf| {
        path.is_absolute() && path.as_os_str().len() <= socket::MAX_PATH_BYTES
    })
}

fn read_document(path: &Path) -> Result<DocumentMut, String> {
    let bytes =
        private::read(path, MAX_BYTES).map_err(|error| error.to_string())?.unwrap_or_default();
    let text = decode(&bytes).map_err(|error| error.to_string())?;
    text.parse().map_err(|error: toml_edit::TomlError| {
        let place = error.to_string().lines().next().unwrap_or_default().to_owned();
        format!("{place}: {}", one_line(error.message()))
    })
}

struct TomlReader<'a> {
    file: &'a DocumentMut,
    known_keys: Vec<String>,
    problems: Vec<String>,
}

impl TomlReader<'_> {
    fn get<T>(
        &mut self,
        table: &str,
        key: &str,
        expected: &str,
        read: impl Fn(&Item) -> Option<T>,
    ) -> Option<T> {
        fn find<'a>(table: &'a dyn TableLike, name: &str) -> Option<&'a Item> {
            table.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, item)| item)
        }
        self.known_keys.push(format!("{table}.{key}"));
        let value = read(find(find(self.file.as_table(), table)?.as_table_like()?, key)?);
        self.problems.extend(value.is_none().then(|| format!("{table}.{key} must be {expected}")));
        value
    }

    /// Those that [`Self::get`] was not asked for.
    fn unknown_keys(&self) -> Vec<String> {
        let keys = self.file.iter().flat_map(|(name, item)| match item.as_table_like() {
            Some(table) => table.iter().map(|(key, _)| format!("{name}.{key}")).collect(),
            None => vec![name.to_owned()],
        });
        keys.filter(|key| !self.known_keys.contains(&key.to_ascii_lowercase())).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bad_value_is_named_and_spoils_no_other() {
        let text =
            "events.idle = true\n[Inbox]\r\nTimeout_MS = -1 # ms\r\n[notify]\nprotocol = 'OSC9'\n";
        let config = SenderConfig::from_document(&text.parse().unwrap());
        assert_eq!(
            (config.notify_idle, config.protocol, config.timeout.as_millis()),
            (true, OscProtocol::Osc9, 500)
        );
        assert_eq!(config.problems, ["inbox.timeout_ms must be from 1 to 10000"]);
        assert!(config.unknown_keys.is_empty());
    }

    #[test]
    fn a_key_that_has_no_effect_is_named() {
        let text = "idle = true\ninbox = false\n[events]\ntools = true\nstop = false\n";
        let config = SenderConfig::from_document(&text.parse().unwrap());
        assert_eq!(config.unknown_keys, ["idle", "inbox", "events.tools"]);
    }
}
