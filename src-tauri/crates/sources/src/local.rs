//! Provides the event provider `local_event`. Its streams (feeds of events, which the CLI calls
//! sources) are not polled: programs on this machine append to them with `source event`.

use agentnotify_model::ValidationError;
use agentnotify_model::follow::{HostSchema, Object, StreamSchema, TemplatePlan};
use serde_json::json;

use crate::settings::split_names;
use crate::{SourceModule, unknown_template};

const MAX_KEY_CHARS: usize = 200;

/// The provider `local_event`, which has no templates and nothing to poll.
pub struct LocalEvents;

impl SourceModule for LocalEvents {
    fn schema(&self) -> HostSchema {
        HostSchema {
            host_type: "local_event".into(),
            default_key: "local".into(),
            is_billed: false,
            config_fields: Vec::new(),
            streams: vec![StreamSchema {
                stream_kind: "events".into(),
                source_type: "local_event".into(),
                is_local: true,
                config_fields: Vec::new(),
                metadata_fields: split_names("channel subject"),
                event_variant_examples: split_names("build.finished message.created"),
                payload_examples: vec![json!({"text": "The nightly build passed"})],
            }],
            templates: Vec::new(),
        }
    }

    fn parse_arguments(
        &self,
        template_id: &str,
        _words: &[String],
    ) -> Result<Object, ValidationError> {
        Err(unknown_template(template_id))
    }

    fn expand_template(
        &self,
        template_id: &str,
        _arguments: &Object,
    ) -> Result<TemplatePlan, ValidationError> {
        Err(unknown_template(template_id))
    }

    fn check_stream(
        &self,
        _kind: &str,
        key: &str,
        _config: &Object,
    ) -> Result<String, ValidationError> {
        crate::settings::check_line("a stream's key", key, MAX_KEY_CHARS)
    }
}
