//! Reads the settings for sounds, and chooses the sound for a notification.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Warnings, prefix_error};
use crate::fields::Fields;
use crate::{NotificationType, Priority, ValidationError};

/// The settings that decide whether a notification makes a sound, and which.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SoundSettings {
    /// Whether sounds are played at all.
    pub sounds_enabled: bool,
    /// The volume, from 0 to 1.
    pub sound_volume: f64,
    /// Whether sounds are silenced for now. Toasts still show.
    pub do_not_disturb: bool,
    /// Whether a critical notification sounds despite `doNotDisturb`.
    pub play_critical_sounds_during_do_not_disturb: bool,
    /// The sound for the types that have none of their own. Null for `chime.wav`.
    pub default_sound_file: Option<String>,
    /// The name of a sound file for each notification type that has its own.
    pub type_sound_files: BTreeMap<NotificationType, String>,
}

impl SoundSettings {
    /// Reads the sound settings from the file's top-level keys.
    pub(super) fn parse(file: Fields<'_>, warnings: &mut Warnings) -> Self {
        Self {
            type_sound_files: parse_type_sounds(file, warnings),
            sounds_enabled: warnings.ok_or_warn(file.flag("soundsEnabled")).unwrap_or(false),
            sound_volume: warnings.ok_or_warn(parse_volume(file)).unwrap_or(0.8),
            do_not_disturb: warnings.ok_or_warn(file.flag("doNotDisturb")).unwrap_or(false),
            play_critical_sounds_during_do_not_disturb: warnings
                .ok_or_warn(file.flag("playCriticalSoundsDuringDoNotDisturb"))
                .unwrap_or(false),
            default_sound_file: warnings.ok_or_warn(parse_default_sound(file)),
        }
    }

    /// Returns `name` if it is the name of a WAV or MP3 file, without a folder.
    pub fn validate_file_name(name: &str) -> Result<&str, ValidationError> {
        let has_sound_extension =
            [".wav", ".mp3"].iter().any(|ending| name.to_ascii_lowercase().ends_with(ending));
        if has_sound_extension
            && name.len() <= 255
            && !name.contains(|c: char| c.is_control() || "/\\:".contains(c))
        {
            return Ok(name);
        }
        Err(ValidationError::new("a sound must be a .wav or .mp3 file's name, without a folder"))
    }

    /// Returns the file to play for a new notification, or `None` for silence.
    pub fn file_for(&self, kind: &NotificationType, priority: Priority) -> Option<&str> {
        let chosen = self.type_sound_files.get(kind).or(self.default_sound_file.as_ref());
        if !self.sounds_enabled || (self.do_not_disturb && !self.overrides_do_not_disturb(priority))
        {
            return None;
        }
        Some(chosen.map_or("chime.wav", String::as_str))
    }

    /// Returns whether a sound of this priority plays during Do Not Disturb, ours or the system's.
    pub fn overrides_do_not_disturb(&self, priority: Priority) -> bool {
        priority == Priority::Critical && self.play_critical_sounds_during_do_not_disturb
    }
}

fn parse_volume(file: Fields<'_>) -> Result<Option<f64>, ValidationError> {
    let Some(value) = file.get("soundVolume") else { return Ok(None) };
    match value.as_f64() {
        Some(volume) if (0.0..=1.0).contains(&volume) => Ok(Some(volume)),
        _ => Err(ValidationError::new("soundVolume must be from 0 to 1")),
    }
}

fn parse_default_sound(file: Fields<'_>) -> Result<Option<String>, ValidationError> {
    const NAME: &str = "defaultSoundFile";
    let Some(value) = file.get(NAME) else { return Ok(None) };
    prefix_error(NAME, parse_file_name(value)).map(Some)
}

/// Reads `typeSoundFiles`. A mistake in one entry spoils no other.
fn parse_type_sounds(
    file: Fields<'_>,
    warnings: &mut Warnings,
) -> BTreeMap<NotificationType, String> {
    const NAME: &str = "typeSoundFiles";
    let parse_entry = |kind: &str, value| Ok((kind.parse()?, parse_file_name(value)?));
    let mut sounds = BTreeMap::new();
    let Some(written) = warnings.ok_or_warn(file.object(NAME)) else { return sounds };
    for (kind, value) in written.entries().filter(|(_, value)| !value.is_null()) {
        match prefix_error(NAME, parse_entry(kind, value)) {
            Ok((kind, file_name)) => {
                sounds.insert(kind, file_name);
            }
            Err(reason) => warnings.push(reason),
        }
    }
    sounds
}

fn parse_file_name(value: &Value) -> Result<String, ValidationError> {
    SoundSettings::validate_file_name(value.as_str().unwrap_or_default()).map(str::to_owned)
}
