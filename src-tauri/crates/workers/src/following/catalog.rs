//! Checking words, arguments and plans against what the modules declare.

use agentnotify_broker::{HostSpec, StreamSpec};
use agentnotify_model::ValidationError;
use agentnotify_model::follow::{
    FieldSchema, HostSchema, Object, TemplatePlan, ValueType, check_key,
};
use agentnotify_model::text::shorten;
use agentnotify_sources::SourceModule;
use serde_json::Value;

const MAX_WORDS: usize = 50;

#[derive(Clone, Copy)]
pub struct Catalog(pub &'static [&'static dyn SourceModule]);

impl Catalog {
    pub fn schemas(self) -> impl Iterator<Item = HostSchema> {
        self.0.iter().map(|module| module.schema())
    }

    pub fn module(self, host_type: &str) -> Result<&'static dyn SourceModule, ValidationError> {
        let found = self
            .0
            .iter()
            .copied()
            .find(|module| names_match(&module.schema().host_type, host_type));
        found.ok_or_else(|| {
            unknown_name_error("provider", host_type, self.schemas().map(|schema| schema.host_type))
        })
    }

    /// From `PROVIDER TEMPLATE WORDS…`, to the template's id and its plan.
    pub(super) fn expand_template(
        self,
        words: &[String],
        given: Object,
    ) -> Result<(String, TemplatePlan), ValidationError> {
        let [provider, name, words @ ..] = words else {
            return Err(ValidationError::new(
                "name a provider and a template; agentnotify follow list has them",
            ));
        };
        if words.len() > MAX_WORDS {
            return Err(ValidationError::new(format!(
                "a template takes at most {MAX_WORDS} words"
            )));
        }
        let module = self.module(provider)?;
        let templates = module.schema().templates;
        let short = |id: &str| id.split_once('.').map_or(id, |(_, name)| name).replace('_', "-");
        let template =
            templates.iter().find(|template| names_match(&short(&template.template_id), name));
        let template = template.ok_or_else(|| {
            unknown_name_error("template", name, templates.iter().map(|it| short(&it.template_id)))
        })?;

        let mut arguments = module.parse_arguments(&template.template_id, words)?;
        arguments.extend(coerce_fields("argument", given, &template.arguments)?);
        arguments.retain(|_, value| !value.is_null());
        if let Some(missing) =
            template.arguments.iter().find(|it| it.required && !arguments.contains_key(&it.name))
        {
            return Err(ValidationError::new(format!(
                "{} is missing: follow {}",
                missing.name, template.usage
            )));
        }
        let mut plan = module.expand_template(&template.template_id, &arguments)?;
        for subscription in &mut plan.subscriptions {
            subscription.cleanup_policy = subscription.cleanup_policy.normalize()?;
            if plan
                .streams
                .iter()
                .filter(|stream| stream.stream_kind == subscription.stream_ref)
                .count()
                != 1
            {
                return Err(ValidationError::new(format!(
                    "the plan must have one stream of the kind {}",
                    subscription.stream_ref
                )));
            }
        }
        Ok((template.template_id.clone(), plan))
    }

    /// Each setting goes to the host or to the streams that declare it.
    pub(super) fn plan_specs(
        self,
        plan: &TemplatePlan,
        config: Object,
    ) -> Result<(HostSpec, Vec<StreamSpec>), ValidationError> {
        let schema = self.module(&plan.host.host_type)?.schema();
        let fields_of = |kind: &str| {
            let streams = schema.streams.iter().filter(|stream| stream.stream_kind == kind);
            Vec::from_iter(streams.flat_map(|stream| stream.config_fields.clone()))
        };
        let of_streams = plan.streams.iter().flat_map(|stream| fields_of(&stream.stream_kind));
        let config = coerce_fields(
            "setting",
            config,
            &Vec::from_iter(schema.config_fields.iter().cloned().chain(of_streams)),
        )?;
        let share = |fields: &[FieldSchema]| {
            config
                .clone()
                .into_iter()
                .filter(|(name, _)| fields.iter().any(|field| field.name == *name))
                .collect()
        };
        let host = HostSpec {
            host_type: schema.host_type.clone(),
            host_key: check_key("hostKey", &plan.host.host_key)?,
            config_ref: None,
            config: self.check_host_config(&schema.host_type, share(&schema.config_fields))?,
        };
        let streams = plan.streams.iter().map(|planned| {
            let kind = &planned.stream_kind;
            self.stream_spec(&schema.host_type, kind, &planned.stream_key, share(&fields_of(kind)))
        });
        Ok((host, streams.collect::<Result<_, _>>()?))
    }

    pub(super) fn check_host_config(
        self,
        host_type: &str,
        config: Object,
    ) -> Result<Object, ValidationError> {
        let module = self.module(host_type)?;
        let config = coerce_fields("setting", config, &module.schema().config_fields)?;
        module.check_host(&without_nulls(&config)).map(|()| config)
    }

    pub(super) fn stream_spec(
        self,
        host_type: &str,
        kind: &str,
        key: &str,
        config: Object,
    ) -> Result<StreamSpec, ValidationError> {
        let module = self.module(host_type)?;
        let HostSchema { streams, is_billed, .. } = module.schema();
        let schema = streams.iter().find(|stream| names_match(&stream.stream_kind, kind));
        let schema = schema.ok_or_else(|| {
            unknown_name_error("kind", kind, streams.iter().map(|it| it.stream_kind.clone()))
        })?;
        let config = coerce_fields("setting", config, &schema.config_fields)?;
        Ok(StreamSpec {
            key: module.check_stream(
                &schema.stream_kind,
                &check_key("the key", key)?,
                &without_nulls(&config),
            )?,
            kind: schema.stream_kind.clone(),
            source_type: schema.source_type.clone(),
            is_local: schema.is_local,
            is_billed,
            config,
        })
    }
}

/// Under their declared names. `--arg K=V` gives only text, which is read as the declared type.
fn coerce_fields(
    noun: &str,
    given: Object,
    declared: &[FieldSchema],
) -> Result<Object, ValidationError> {
    let read = |(name, value): (String, Value)| {
        let field = declared.iter().find(|field| names_match(&field.name, &name));
        let FieldSchema { name, kind, .. } = field.ok_or_else(|| {
            unknown_name_error(noun, &name, declared.iter().map(|it| it.name.clone()))
        })?;
        let value = match (kind, value) {
            (ValueType::Number | ValueType::Boolean, Value::String(text)) => {
                text.to_lowercase().parse().unwrap_or(text.into())
            }
            (ValueType::List, Value::String(text)) => text.split(',').map(str::trim).collect(),
            (_, value) => value,
        };
        match (kind, &value) {
            (_, Value::Null)
            | (ValueType::String, Value::String(_))
            | (ValueType::Number, Value::Number(_))
            | (ValueType::Boolean, Value::Bool(_))
            | (ValueType::List, Value::Array(_)) => Ok((name.clone(), value)),
            _ => Err(ValidationError::new(format!("{name} must be a {kind}"))),
        }
    };
    given.into_iter().map(read).collect()
}

fn without_nulls(config: &Object) -> Object {
    config.clone().into_iter().filter(|(_, value)| !value.is_null()).collect()
}

fn names_match(name: &str, given: &str) -> bool {
    let plain = |text: &str| text.trim().replace(['-', '_'], "").to_lowercase();
    plain(name) == plain(given)
}

fn unknown_name_error(
    noun: &str,
    given: &str,
    known: impl Iterator<Item = String>,
) -> ValidationError {
    let known = match Vec::from_iter(known).join(", ") {
        none if none.is_empty() => "there are none".to_owned(),
        names => format!("there are {names}"),
    };
    ValidationError::new(format!("there is no {noun} {:?}; {known}", shorten(given, 60)))
}
