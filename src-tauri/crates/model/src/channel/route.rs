use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Channel, ChannelId, MAX_NAME_CHARS};
use crate::fields::Fields;
use crate::text::one_line;
use crate::{DAY, Notification, NotificationType, Priority, ValidationError, limits};

hex_id!(RouteId);

/// Which notifications go to a channel, when, and with how much of their text.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Route {
    pub id: RouteId,
    pub name: String,
    #[serde(rename = "providerId")]
    pub channel_id: ChannelId,
    pub enabled: bool,
    pub minimum_priority: Priority,
    pub type_id: Option<NotificationType>,
    pub project: Option<String>,
    pub agent: Option<String>,
    /// Without it the message stays on this machine, and so does any question.
    pub include_message: bool,
    /// A delivery waits while the person is at the desk.
    pub only_when_away: bool,
    /// A delivery goes out only if its notification is still open after this long.
    pub delay_seconds: u32,
}

impl Route {
    pub const MAX_COUNT: usize = 200;

    pub fn new(id: RouteId, channel: &Channel) -> Self {
        Self {
            id,
            name: channel.name.clone(),
            channel_id: channel.id,
            enabled: false,
            minimum_priority: Priority::Normal,
            type_id: None,
            project: None,
            agent: None,
            include_message: false,
            only_when_away: false,
            delay_seconds: 0,
        }
    }

    /// What is absent stays. Null or a blank takes a filter out. The channel never changes.
    pub fn with_settings(self, body: &Value) -> Result<Self, ValidationError> {
        const NAMES: [&str; 10] = [
            "name",
            "providerId",
            "enabled",
            "minimumPriority",
            "typeId",
            "project",
            "agent",
            "includeMessage",
            "onlyWhenAway",
            "delaySeconds",
        ];
        let fields = Fields::from_value(body, "a route")?.deny_unknown_fields("a route", &NAMES)?;
        let stays = |name| !fields.entries().any(|(key, _)| key.eq_ignore_ascii_case(name));
        let filter = |name, max_chars, old| match stays(name) {
            true => Ok(old),
            false => fields.string(name, max_chars),
        };
        let delay = fields.whole_number("delaySeconds", 0, DAY.as_secs() as i64)?;
        Ok(Self {
            name: fields.text("name", MAX_NAME_CHARS)?.map_or(self.name, one_line),
            enabled: fields.flag("enabled")?.unwrap_or(self.enabled),
            minimum_priority: fields.parsed("minimumPriority")?.unwrap_or(self.minimum_priority),
            type_id: if stays("typeId") { self.type_id } else { fields.parsed("typeId")? },
            project: filter("project", limits::PROJECT, self.project)?,
            agent: filter("agent", limits::AGENT, self.agent)?,
            include_message: fields.flag("includeMessage")?.unwrap_or(self.include_message),
            only_when_away: fields.flag("onlyWhenAway")?.unwrap_or(self.only_when_away),
            delay_seconds: delay.map_or(self.delay_seconds, |seconds| seconds as u32),
            ..self
        })
    }

    /// Whether a question that takes this route can be answered at its end.
    pub fn carries_questions(&self, channel: &Channel) -> bool {
        self.include_message && channel.traits.answers
    }

    /// Why the notification does not take this route, if it does not.
    pub fn skip_reason(&self, channel: &Channel, notification: &Notification) -> Option<String> {
        let Notification { priority, kind, agent, .. } = notification;
        let differs = |wanted: &Option<String>, found: Option<&str>| {
            let found = found.map(|found| found.to_lowercase());
            wanted.clone().filter(|wanted| Some(wanted.to_lowercase()) != found)
        };
        Some(if !channel.enabled {
            "its channel is turned off".to_owned()
        } else if !self.enabled {
            "the route is turned off".to_owned()
        } else if channel.traits.needs_pairing {
            "its channel has not been paired with a phone".to_owned()
        } else if *priority < self.minimum_priority {
            format!(
                "the route starts at {} priority, and this is {priority}",
                self.minimum_priority
            )
        } else if let Some(floor) = channel.traits.minimum_priority.filter(|floor| priority < floor)
        {
            format!("its channel is billed and starts at {floor} priority, and this is {priority}")
        } else if let Some(wanted) = self.type_id.as_ref().filter(|wanted| *wanted != kind) {
            format!("the route is only for the type {wanted}")
        } else if let Some(wanted) = differs(&self.project, notification.project_or_folder()) {
            format!("the route is only for the project {wanted}")
        } else {
            format!("the route is only for the agent {}", differs(&self.agent, Some(agent))?)
        })
    }
}
