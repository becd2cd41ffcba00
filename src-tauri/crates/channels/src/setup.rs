//! A channel's settings and secrets, read as its kind declares them.

use agentnotify_model::channel::{Channel, ChannelId, ChannelTraits, FieldRequirement, InputType};
use agentnotify_model::outbox::OutboundMessage;
use agentnotify_model::secret::{Secret, Secrets};
use agentnotify_model::text::shorten;
use agentnotify_model::{Timestamp, ValidationError};
use agentnotify_net::{AddressPolicy, Url, parse_url};
use serde_json::{Map, Value};

use crate::field::{ANSWERS, Field, GATEWAY, MINIMUM_PRIORITY, PRIVATE_NETWORK};
use crate::{Kind, Transport};

pub struct ChannelSetup {
    pub kind: &'static Kind,
    pub(crate) channel_id: ChannelId,
    /// With the defaults filled in.
    values: Map<String, Value>,
    secrets: Secrets,
}

impl ChannelSetup {
    pub fn new(channel: &Channel, secrets: Secrets) -> Result<Self, ValidationError> {
        let kind = Kind::find(&channel.kind)?;
        let values = kind.settings().filter_map(|field| {
            let given = channel.config.get(field.name).filter(|value| field.is_set_by(value));
            Some((field.name.to_owned(), given.cloned().or_else(|| field.default_value())?))
        });
        Ok(Self { kind, channel_id: channel.id, values: values.collect(), secrets })
    }

    /// Applies changes to the channel's config, checks the whole, and notes what follows from it.
    pub fn apply_changes(
        channel: &mut Channel,
        changes: Map<String, Value>,
        secrets: Secrets,
    ) -> Result<Self, ValidationError> {
        let kind = Kind::find(&channel.kind)?;
        for (name, value) in changes {
            let field = kind.setting(&name)?;
            match field.is_set_by(&value) {
                true => channel.config.insert(field.name.to_owned(), value),
                false => channel.config.shift_remove(field.name),
            };
        }
        if Value::from(channel.config.clone()).to_string().len() > Channel::MAX_CONFIG_BYTES {
            let most = Channel::MAX_CONFIG_BYTES;
            return Err(ValidationError::new(format!("config must be at most {most} bytes")));
        }
        let setup = Self::new(channel, secrets)?;
        setup.validate()?;
        channel.secrets = setup.secrets.keys().cloned().collect();
        channel.traits = setup.traits();
        Ok(setup)
    }

    pub fn secrets(&self) -> &Secrets {
        &self.secrets
    }

    fn traits(&self) -> ChannelTraits {
        ChannelTraits {
            billed: self.kind.is_billed,
            minimum_priority: self.text(MINIMUM_PRIORITY.name).and_then(|floor| floor.parse().ok()),
            answers: self.flag(ANSWERS.name),
            exposed: false,
            needs_pairing: self.kind.fields.iter().any(|field| {
                field.requirement == FieldRequirement::Paired
                    && !self.secrets.contains_key(field.name)
            }),
        }
    }

    fn validate(&self) -> Result<(), ValidationError> {
        self.check_secret_names()?;
        for field in self.kind.fields {
            let secret = self.secrets.get(field.name).filter(|_| field.is_secret);
            match secret
                .map(|secret| secret.expose().into())
                .as_ref()
                .or(self.values.get(field.name))
            {
                Some(value) => field.validate(value, self.address_policy())?,
                None if field.requirement == FieldRequirement::Required => {
                    return Err(missing_field_error(field));
                }
                None => {}
            }
        }
        if self.values.contains_key(GATEWAY.name)
            && self.address_policy() == AddressPolicy::PublicOnly
        {
            return Err(ValidationError::new(format!(
                "{} needs {}",
                GATEWAY.name, PRIVATE_NETWORK.name
            )));
        }
        let sample = OutboundMessage::sample([0; 16], Timestamp::from_micros(0));
        match self.kind.transport {
            _ if self.traits().needs_pairing => Ok(()),
            Transport::Http { build_request: request, .. } => request(self, &sample).map(drop),
            Transport::Custom { validate: check, .. } => check(self, &sample),
        }
    }

    fn check_secret_names(&self) -> Result<(), ValidationError> {
        let fields = self.kind.fields.iter();
        let maps = fields.clone().filter(|field| field.input() == InputType::SecretNames);
        let named = maps.flat_map(|field| self.entries(field.name)).filter_map(|(_, v)| v.as_str());
        let declared = fields.filter(|field| field.is_secret).map(|field| field.name);
        let known: Vec<&str> = named.chain(declared.map(|name| -> &str { name })).collect();
        if self.secrets.len() > Secret::MAX_PER_OWNER {
            let most = Secret::MAX_PER_OWNER;
            return Err(ValidationError::new(format!("a channel has at most {most} secrets")));
        }
        if self.secrets.keys().any(|name| !known.contains(&&**name)) {
            let (kind, known) = (self.kind.id, known.join(", "));
            return Err(ValidationError::new(format!(
                "{kind} has no such secret; it takes {known}"
            )));
        }
        Ok(())
    }

    pub(crate) fn address_policy(&self) -> AddressPolicy {
        if self.flag(PRIVATE_NETWORK.name) {
            AddressPolicy::AllowPrivate
        } else {
            AddressPolicy::PublicOnly
        }
    }

    pub(crate) fn value(&self, name: &str) -> Option<&Value> {
        debug_assert!(
            [ANSWERS.name, MINIMUM_PRIORITY.name].contains(&name)
                || self.kind.setting(name).is_ok(),
            "{name} is not declared"
        );
        self.values.get(name)
    }

    pub(crate) fn text(&self, name: &str) -> Option<&str> {
        self.value(name)?.as_str()
    }

    pub(crate) fn required_text(&self, name: &str) -> Result<&str, ValidationError> {
        self.text(name).ok_or_else(|| ValidationError::new(format!("{name} is required")))
    }

    pub(crate) fn flag(&self, name: &str) -> bool {
        self.value(name).is_some_and(|value| value == true)
    }

    pub(crate) fn number<T: TryFrom<i64>>(&self, name: &str) -> Option<T> {
        self.value(name)?.as_i64()?.try_into().ok()
    }

    pub(crate) fn list(&self, name: &str) -> impl Iterator<Item = &str> {
        self.value(name).and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str)
    }

    pub(crate) fn entries(&self, name: &str) -> impl Iterator<Item = (&String, &Value)> {
        self.value(name).and_then(Value::as_object).into_iter().flatten()
    }

    pub(crate) fn secret(&self, name: &str) -> Result<&str, ValidationError> {
        let secret = self.secrets.get(name).map(Secret::expose);
        secret.ok_or_else(|| ValidationError::new(format!("the secret {name} is required")))
    }

    pub(crate) fn secret_url(&self, name: &str) -> Result<Url, ValidationError> {
        parse_url(name, self.secret(name)?, self.address_policy())
    }

    /// A path on the person's own server.
    pub(crate) fn server_url(&self, name: &str, path: &[&str]) -> Result<Url, ValidationError> {
        let base = parse_url(name, self.required_text(name)?, self.address_policy())?;
        if base.query().is_some() {
            return Err(ValidationError::new(format!("{name} must have no ?query")));
        }
        Ok(append_path(base, path))
    }

    /// A path on the provider's own host, or on the gateway that stands in for it.
    pub(crate) fn provider_url(&self, origin: &str, path: &[&str]) -> Result<Url, ValidationError> {
        match self.text(GATEWAY.name) {
            Some(_) => self.server_url(GATEWAY.name, path),
            None => {
                Ok(append_path(parse_url("the provider", origin, AddressPolicy::PublicOnly)?, path))
            }
        }
    }

    /// The secret `webhook_url`, which must be one of the provider's, as `is_theirs` tells from its
    /// host and its path. A gateway takes the place of the host.
    pub(crate) fn provider_webhook_url(
        &self,
        example: &str,
        query: &[&str],
        is_theirs: fn(&str, &[&str]) -> bool,
    ) -> Result<Url, ValidationError> {
        let url = self.secret_url("webhook_url")?;
        let path: Vec<_> = url.path().split('/').filter(|part| !part.is_empty()).collect();
        let has = |wanted: &&str| url.query_pairs().any(|(name, _)| name == *wanted);
        let is_plain = url.scheme() == "https" && url.port().is_none();
        if !(is_plain
            && is_theirs(url.domain().unwrap_or_default(), &path)
            && query.iter().all(has))
        {
            return Err(ValidationError::new(format!("webhook_url must look like {example}")));
        }
        if self.text(GATEWAY.name).is_none() {
            return Ok(url);
        }
        let mut through = self.server_url(GATEWAY.name, &[])?;
        through.set_path(&format!("{}{}", through.path().trim_end_matches('/'), url.path()));
        through.set_query(url.query());
        Ok(through)
    }
}

impl Kind {
    fn settings(&self) -> impl Iterator<Item = &'static Field> {
        self.fields.iter().filter(|field| !field.is_secret)
    }

    fn setting(&self, name: &str) -> Result<&'static Field, ValidationError> {
        match self.fields.iter().find(|field| field.name.eq_ignore_ascii_case(name)) {
            Some(field) if field.is_secret => {
                Err(ValidationError::new(format!("{} is a secret, not a setting", field.name)))
            }
            Some(field) => Ok(field),
            None => {
                let known: Vec<_> = self.settings().map(|field| field.name).collect();
                let (kind, name, known) = (self.id, shorten(name, 60), known.join(", "));
                Err(ValidationError::new(format!(
                    "{kind} has no setting {name:?}; it takes {known}"
                )))
            }
        }
    }
}

fn missing_field_error(field: &Field) -> ValidationError {
    let what = if field.is_secret { "the secret " } else { "" };
    let wanted = if field.input() == InputType::Flag { "must be true" } else { "is required" };
    ValidationError::new(format!("{what}{} {wanted}", field.name))
}

/// Each part is escaped, so none can lead elsewhere.
fn append_path(mut url: Url, path: &[&str]) -> Url {
    if let Some(mut segments) = url.path_segments_mut().ok().filter(|_| !path.is_empty()) {
        segments.pop_if_empty().extend(path);
    }
    url
}
