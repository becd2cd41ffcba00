//! Defines the command-line flags that the daemon and the tray app share.

use std::net::SocketAddr;
use std::path::PathBuf;

use agentnotify_model::config::parse_loopback;
use agentnotify_platform::credentials::parse_port;

/// The flags that the daemon and the tray app share.
#[derive(Debug, Clone, clap::Args)]
pub struct BrokerOptions {
    /// The loopback port [default: AGENTNOTIFY_PORT, then config.json, then 47821]
    #[arg(long, value_name = "N", value_parser = parse_port)]
    pub port: Option<u16>,
    /// The data folder [default: AGENTNOTIFY_HOME, then the system's usual one]
    #[arg(long, value_name = "DIR")]
    pub config_dir: Option<PathBuf>,
    /// The socket for remote senders [default: inbox.socket in config.toml, then the usual one]
    #[arg(long, value_name = "PATH")]
    pub inbox_socket: Option<PathBuf>,
    /// A loopback address on which to take records too [default: inboxAddr in config.json]
    #[arg(long, value_name = "ADDR", value_parser = parse_loopback)]
    pub inbox_addr: Option<SocketAddr>,
}

impl BrokerOptions {
    /// Parses the command line, or prints the error or the help and exits. An invalid flag exits
    /// with 1, as it does in the CLI, and not with clap's usual 2.
    pub fn parse_or_exit<T: clap::Parser>() -> T {
        // Windows adds this flag when it starts the program for a click on a toast.
        let words = std::env::args_os().filter(|word| !(cfg!(windows) && word == "-Embedding"));
        T::try_parse_from(words).unwrap_or_else(|error| {
            let _ = error.print();
            let is_help_or_version = !error.use_stderr();
            std::process::exit(if is_help_or_version { 0 } else { 1 })
        })
    }
}
