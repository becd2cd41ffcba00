use agentnotify_platform::{DataDir, credentials, last_good};
use http::StatusCode;

use crate::connection::{Connection, ConnectionArgs};
use crate::error::{CliError, Result};
use crate::flags::AlwaysJson;
use crate::output;
use crate::remote_broker::no_broker_advice;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    _json: AlwaysJson,
    #[command(flatten)]
    connection_args: ConnectionArgs,
}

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

pub fn print_token() -> Result {
    // With no broker running, config.json may name a token that none has taken up yet.
    let token = match credentials::token_from_env()? {
        Some(token) => Some(token),
        None => last_good::load_effective(&DataDir::locate(None)?).config.auth_token,
    };
    let none = || {
        CliError::from_reason("no token was found. AgentNotify makes one when it first starts.")
            .with_hint(no_broker_advice())
    };
    output::line(token.ok_or_else(none)?.expose())
}
