//! What the commands share that print JSON, their failures too.

use agentnotify_client::{Client, ClientError, Request};
use agentnotify_platform::random;
use http::StatusCode;
use serde_json::Value;

use crate::connection::{Connection, ConnectionArgs};
use crate::error::{CliError, Result};
use crate::flags::{AlwaysJson, IdempotencyKeyArgs};
use crate::{operator, output};

#[derive(Default, clap::Args)]
pub struct JsonCommand {
    #[command(flatten)]
    _json: AlwaysJson,
    #[command(flatten)]
    pub address: ConnectionArgs,
}

impl JsonCommand {
    pub fn new(address: ConnectionArgs) -> Self {
        Self { address, ..Self::default() }
    }

    pub fn client(&self) -> Result<Client> {
        Ok(Connection::open_as_sender_quietly(self.address.clone())?.client)
    }

    /// As an agent. What that may not do is tried as the operator, if a person runs this.
    pub fn call(&self, request: &Request) -> Result<Value> {
        self.call_with_timeout(request, Client::DEFAULT_TIMEOUT)
    }

    pub fn call_with_timeout(
        &self,
        request: &Request,
        timeout: std::time::Duration,
    ) -> Result<Value> {
        let client = self.client()?.with_timeout(timeout);
        let is_refused = |error: &ClientError| {
            error.status() == Some(StatusCode::FORBIDDEN) && !client.is_remote()
        };
        let reply = match client.call(request) {
            Err(refusal) if is_refused(&refusal) => match operator::client(self.address.clone()) {
                Ok(operator) => operator.with_timeout(timeout).call(request),
                Err(why_not) => return Err(CliError::from(refusal).append_reason(&why_not)),
            },
            reply => reply,
        };
        Ok(reply.map_err(CliError::from_id_request)?.json()?)
    }

    /// For what means more from the operator.
    pub fn print_preferring_operator(&self, request: &Request) -> Result {
        let operator = operator::client(self.address.clone())
            .ok()
            .filter(|_| self.client().is_ok_and(|client| !client.is_remote()));
        match operator {
            Some(operator) => output::json(
                &operator.call(request).map_err(CliError::from_id_request)?.json::<Value>()?,
            ),
            None => self.print_response(request),
        }
    }

    /// Sends a request that makes something, under a key with which a retry adds nothing.
    ///
    /// If no reply comes, it may have arrived all the same. It is then sent once more, and a
    /// second failure names the key.
    pub fn print_idempotent(&self, request: Request, key: IdempotencyKeyArgs) -> Result {
        let key = key.idempotency_key.unwrap_or_else(|| random::notification_id().into());
        let request = request.idempotent(key.clone());
        let client = self.client()?.with_timeout(Client::DEFAULT_TIMEOUT);
        let mut reply = client.call(&request);
        let may_have_arrived = reply.as_ref().is_err_and(ClientError::may_have_arrived);
        if may_have_arrived {
            reply = client.call(&request);
        }
        match reply {
            Ok(reply) => output::json(&reply.json::<Value>()?),
            Err(error) if may_have_arrived && error.status().is_none() => {
                let advice = format!("it may have arrived, so retry with --idempotency-key {key}");
                Err(CliError::from(error).append_reason(&CliError::new(advice)))
            }
            Err(error) => Err(CliError::from_id_request(error)),
        }
    }

    pub fn print_response(&self, request: &Request) -> Result {
        output::json(&self.call(request)?)
    }
}
