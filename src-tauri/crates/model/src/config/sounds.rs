use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Warnings, prefix_error};
use crate::fields::Fields;
use crate::{NotificationType, Priority, ValidationError};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct SoundSettings {
    pub sounds_enabled: bool,
    pub sound_volume: f64,
    /// It stops only sounds.
    pub do_not_disturb: bool,
    pub play_critical_sounds_during_do_not_disturb: bool,
    pub default_sound_file: Option<String>,
    pub type_sound_files: BTreeMap<NotificationType, String>,
}

impl SoundSettings {
    pub(super) fn parse(file: Fields<'_>, warnings: &mut Warnings) -> Self {
        const BY_TYPE: &str = "typeSoundFiles";
        const DEFAULT: &str = "defaultSoundFile";
        let volume = |value: &Value| {
            value
                .as_f64()
                .filter(|v| (0.0..=1.0).contains(v))
                .ok_or_else(|| ValidationError::new("soundVolume must be from 0 to 1"))
        };
        let name = |value: &Value| {
            Self::validate_file_name(value.as_str().unwrap_or_default()).map(str::to_owned)
        };
        let by_type = warnings
            .ok_or_warn(file.object(BY_TYPE))
            .into_iter()
            .flat_map(Fields::entries)
            .filter(|(_, value)| !value.is_null());
        let entry = |(kind, value): (&String, &Value)| Ok(Some((kind.parse()?, name(value)?)));
        Self {
            type_sound_files: by_type
                .filter_map(|pair| warnings.ok_or_warn(prefix_error(BY_TYPE, entry(pair))))
                .collect(),
            sounds_enabled: warnings.ok_or_warn(file.flag("soundsEnabled")).unwrap_or(false),
            sound_volume: warnings
                .ok_or_warn(file.get("soundVolume").map(volume).transpose())
                .unwrap_or(0.8),
            do_not_disturb: warnings.ok_or_warn(file.flag("doNotDisturb")).unwrap_or(false),
            play_critical_sounds_during_do_not_disturb: warnings
                .ok_or_warn(file.flag("playCriticalSoundsDuringDoNotDisturb"))
                .unwrap_or(false),
            default_sound_file: warnings
                .ok_or_warn(prefix_error(DEFAULT, file.get(DEFAULT).map(name).transpose())),
        }
    }

    pub fn validate_file_name(name: &str) -> Result<&str, ValidationError> {
        let has_type =
            [".wav", ".mp3"].iter().any(|ending| name.to_ascii_lowercase().ends_with(ending));
        if has_type
            && name.len() <= 255
            && !name.contains(|c: char| c.is_control() || "/\\:".contains(c))
        {
            return Ok(name);
        }
        Err(ValidationError::new("a sound must be a .wav or .mp3 file's name, without a folder"))
    }

    /// The file to play for a new alert, if any.
    pub fn file_for(&self, kind: &NotificationType, priority: Priority) -> Option<&str> {
        let gets_through =
            priority == Priority::Critical && self.play_critical_sounds_during_do_not_disturb;
        let chosen = self.type_sound_files.get(kind).or(self.default_sound_file.as_ref());
        (self.sounds_enabled && (!self.do_not_disturb || gets_through))
            .then(|| chosen.map_or("chime.wav", String::as_str))
    }
}
