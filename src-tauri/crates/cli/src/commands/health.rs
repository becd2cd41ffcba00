//! `agentnotify health`, which reports on the broker, and `agentnotify token`, which prints the
//! credential that agents use for its HTTP API.

use agentnotify_platform::{DataDir, credentials, last_good};
use http::StatusCode;

use crate::connection::{Connection, ConnectionArgs};
use crate::error::{CliError, Result};
use crate::flags::AlwaysJson;
use crate::output;
use crate::remote_broker::no_broker_advice;

/// The arguments of `agentnotify health`.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    _json: AlwaysJson,
    #[command(flatten)]
    connection_args: ConnectionArgs,
}

/// Prints the broker's health report. Without a valid token, it only shows that a broker runs.
pub fn run(Args { connection_args, .. }: Args) -> Result {
    let client = Connection::open_quietly(connection_args)?.client;
    let token_problem = if client.token.is_none() {
        "no token was found"
    } else {
        match client.health_json() {
            Err(error) if error.status() == Some(StatusCode::UNAUTHORIZED) => {
                "the token was refused"
            }
            reply => return output::json(&reply?),
        }
    };
    let liveness = client.liveness_json()?;
    output::warning(format_args!(
        "{token_problem}, so this only shows that AgentNotify is running"
    ));
    output::json(&liveness)
}

/// Prints the agents' token for the HTTP API.
pub fn print_token() -> Result {
    // With no broker running, config.json may name a token that no broker has loaded yet.
    let token = match credentials::token_from_env()? {
        Some(token) => Some(token),
        None => last_good::load_effective(&DataDir::locate(None)?).config.auth_token,
    };
    let no_token = || {
        CliError::from_reason("no token was found. AgentNotify makes one when it first starts.")
            .with_hint(no_broker_advice())
    };
    output::line(token.ok_or_else(no_token)?.expose())
}
