use agentnotify_client::Request;
use agentnotify_platform::{DataDir, credentials, last_good};
use http::StatusCode;
use serde_json::Value;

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
    address: ConnectionArgs,
}

pub fn run(Args { address, .. }: Args) -> Result {
    let client = Connection::open_quietly(address)?.client;
    let lacking = match client.token.is_some().then(|| client.call(&Request::get("/v1/health"))) {
        None => "no token was found",
        Some(Err(error)) if error.status() == Some(StatusCode::UNAUTHORIZED) => {
            "the token was refused"
        }
        Some(reply) => return output::json(&reply?.json::<Value>()?),
    };
    let liveness: Value = client.fetch(&Request::get("/health"))?;
    output::warning(format_args!("{lacking}, so this only shows that AgentNotify is running"));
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
