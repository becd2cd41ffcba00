//! `inbox serve`: `agentnotifyd` in the foreground, since this program has no broker of its own.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::Command;

use agentnotify_model::config::parse_loopback;
use agentnotify_platform::{DataDir, ipc, programs};

use crate::connection::Address;
use crate::failure::{Failure, Result};
use crate::{operator, output};

#[derive(clap::Args)]
pub struct Args {
    /// The socket to listen on [default: inbox.socket in config.toml, then the usual one]
    #[arg(long, value_name = "PATH")]
    socket: Option<PathBuf>,
    /// Also take records on this loopback address, such as 127.0.0.1:17777
    #[arg(long, value_parser = parse_loopback)]
    addr: Option<SocketAddr>,
}

pub fn run(args: Args, address: Address) -> Result {
    operator::refuse_agents()?;
    if ipc::connect(&DataDir::locate(None)?, std::time::Duration::from_secs(1)).is_ok() {
        return describe_the_running_one(address);
    }
    let mut command =
        Command::new(programs::find(programs::DAEMON).ok_or_else(Failure::no_daemon)?);
    command.arg("--no-desktop");
    if let Some(socket) = args.socket {
        command.arg("--inbox-socket").arg(socket);
    }
    command.args(args.addr.map(|addr| format!("--inbox-addr={addr}")));
    command.args(address.port.map(|port| format!("--port={port}")));
    hand_over(&mut command)
        .map_err(|error| Failure::error(format!("could not run agentnotifyd: {error}")))?
}

fn describe_the_running_one(address: Address) -> Result {
    let client = operator::client(Address { port: None, ..address })?;
    let checks = client.diagnostics()?;
    output::error("AgentNotify is running already.");
    for check in checks.iter().filter(|check| check.name.starts_with("inbox ")) {
        output::error(&format!("{}: {}", check.name, check.detail));
    }
    Ok(())
}

#[cfg(unix)]
fn hand_over(command: &mut Command) -> std::io::Result<Result> {
    Err(std::os::unix::process::CommandExt::exec(command))
}

/// Ctrl+C reaches both.
#[cfg(windows)]
fn hand_over(command: &mut Command) -> std::io::Result<Result> {
    let code = command.status()?.code().unwrap_or(1);
    Ok(Err(Failure::passed_on(code)))
}
