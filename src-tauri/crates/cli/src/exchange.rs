//! What the commands share that print JSON, their failures too.

use agentnotify_client::{Client, ClientError, Request};
use http::StatusCode;
use serde_json::Value;

use crate::connection::{Address, Connection};
use crate::failure::{Failure, Result};
use crate::flags::AlwaysJson;
use crate::{operator, output};

#[derive(Default, clap::Args)]
pub struct Exchange {
    #[command(flatten)]
    _json: AlwaysJson,
    #[command(flatten)]
    pub address: Address,
}

impl Exchange {
    pub fn at(address: Address) -> Self {
        Self { address, ..Self::default() }
    }

    pub fn client(&self) -> Result<Client> {
        Ok(Connection::to_send_quietly(self.address.clone())?.client)
    }

    /// As an agent. What that may not do is tried as the operator, if a person runs this.
    pub fn call(&self, request: &Request) -> Result<Value> {
        self.call_within(request, Client::DEFAULT_TIMEOUT)
    }

    pub fn call_within(&self, request: &Request, timeout: std::time::Duration) -> Result<Value> {
        let client = self.client()?.with_timeout(timeout);
        let is_refused = |error: &ClientError| {
            error.status() == Some(StatusCode::FORBIDDEN) && !client.is_remote()
        };
        let reply = match client.call(request) {
            Err(refusal) if is_refused(&refusal) => match operator::client(self.address.clone()) {
                Ok(operator) => operator.with_timeout(timeout).call(request),
                Err(why_not) => return Err(Failure::from(refusal).because(&why_not)),
            },
            reply => reply,
        };
        Ok(reply.map_err(Failure::about_an_id)?.json()?)
    }

    /// For what means more from the operator.
    pub fn print_as_whoever_runs_it(&self, request: &Request) -> Result {
        let operator = operator::client(self.address.clone())
            .ok()
            .filter(|_| self.client().is_ok_and(|client| !client.is_remote()));
        match operator {
            Some(operator) => output::json(
                &operator.call(request).map_err(Failure::about_an_id)?.json::<Value>()?,
            ),
            None => self.print(request),
        }
    }

    pub fn print(&self, request: &Request) -> Result {
        output::json(&self.call(request)?)
    }
}
