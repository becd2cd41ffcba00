use agentnotify_client::{Client, Request};
use agentnotify_model::channel::{ChannelKind, FormField, Input, Need};
use anstyle::Style;

use crate::failure::{Failure, Result};
use crate::output::{self, NOTABLE, QUIET};

pub fn find(client: &Client, id: &str) -> Result<ChannelKind> {
    let (kinds, id) = (all(client)?, id.trim().to_ascii_lowercase().replace('-', "_"));
    let ids: Vec<_> = kinds.iter().map(|kind| kind.id.clone()).collect();
    let unknown = || Failure::error(format!("the kind must be one of {}", ids.join(", ")));
    kinds.into_iter().find(|kind| kind.id == id).ok_or_else(unknown)
}

pub fn show(client: &Client, id: Option<&str>, json: bool) -> Result {
    match id.map(|id| find(client, id)).transpose()? {
        Some(kind) if json => output::json(&kind),
        Some(kind) => output::table(kind.fields.iter().map(field_row).collect()),
        None if json => output::json(&all(client)?),
        None => output::table(all(client)?.into_iter().map(kind_row).collect()),
    }
}

fn all(client: &Client) -> Result<Vec<ChannelKind>> {
    Ok(client.fetch(&Request::get("/v1/channel-kinds"))?)
}

fn kind_row(kind: ChannelKind) -> Vec<(Style, String)> {
    let note = match kind {
        ChannelKind { billed: true, .. } => "billed",
        ChannelKind { pairs: true, .. } => "answers",
        _ => "",
    };
    vec![
        (Style::new(), kind.id),
        (Style::new(), kind.name),
        (NOTABLE, note.to_owned()),
        (QUIET, kind.summary),
    ]
}

fn field_row(field: &FormField) -> Vec<(Style, String)> {
    let FormField { name, label, help, choices, .. } = field;
    let value = match field.input {
        Input::Flag => "true|false",
        Input::Number => "N",
        Input::List => "A,B",
        Input::Json | Input::SecretNames => "JSON",
        Input::Text | Input::Lines | Input::Choice => "TEXT",
    };
    let flag =
        if field.secret { format!("--secret {name}") } else { format!("--set {name}={value}") };
    let need = match (&field.default, field.need) {
        (Some(default), _) => (QUIET, format!("default: {default}")),
        (None, Need::Required) => (NOTABLE, "required".to_owned()),
        (None, _) => (QUIET, String::new()),
    };
    let choices =
        if choices.is_empty() { String::new() } else { format!(": {}", choices.join(", ")) };
    vec![(Style::new(), flag), need, (QUIET, format!("{label}{choices}. {help}"))]
}
