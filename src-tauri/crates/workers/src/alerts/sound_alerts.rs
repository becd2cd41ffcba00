//! Plays a sound for each new alert, one at a time. Alerts that arrive during a sound get none.

use std::time::Duration;

use agentnotify_broker::Broker;
use agentnotify_model::api::Check;
use agentnotify_model::decision::Outcome;
use agentnotify_model::{Notification, NotificationId};
use agentnotify_native::do_not_disturb;
use agentnotify_native::sound::{SoundLibrary, player_name};
use tokio_util::task::AbortOnDropHandle;

const CHECK_NAME: &str = "sounds";
/// The silence after a sound, so that a burst is not one long noise.
const MIN_SOUND_GAP: Duration = Duration::from_millis(500);

/// Plays alerts' sounds in the background.
pub struct SoundAlerts {
    broker: Broker,
    library: SoundLibrary,
    playing: Option<AbortOnDropHandle<()>>,
}

impl SoundAlerts {
    /// Creates the player, and reports to `doctor` whether sounds can be played.
    pub fn new(broker: &Broker) -> Self {
        broker.checks().report(setup_check(broker));
        Self { broker: broker.clone(), library: SoundLibrary::new(broker.dir()), playing: None }
    }

    /// Starts the notification's sound if sounds are on, and records the decision. With a
    /// `silence_reason`, it only records that reason.
    pub fn play_for(&mut self, notification: &Notification, silence_reason: Option<&str>) {
        let config = self.broker.config();
        if !config.sounds.sounds_enabled {
            return;
        }
        let is_busy = self.playing.as_ref().is_some_and(|sound| !sound.is_finished());
        let file = config.sounds.file_for(&notification.kind, notification.priority);
        let reason = match (silence_reason, file) {
            (Some(reason), _) => reason,
            (None, None) => "do not disturb is on",
            (None, Some(_)) if is_busy => "another sound was playing",
            (None, Some(file)) => {
                let sound = Sound {
                    notification: notification.id,
                    file: file.to_owned(),
                    overrides_do_not_disturb: config
                        .sounds
                        .overrides_do_not_disturb(notification.priority),
                };
                let playing = play(self.broker.clone(), self.library.clone(), sound);
                self.playing = Some(AbortOnDropHandle::new(tokio::spawn(playing)));
                return;
            }
        };
        self.broker.record_decision(notification.id, "sound", Outcome::Skipped, reason);
    }
}

/// A sound that our own settings allow.
struct Sound {
    notification: NotificationId,
    file: String,
    overrides_do_not_disturb: bool,
}

/// Plays the sound unless the system's Do Not Disturb forbids it, and records the decision.
async fn play(broker: Broker, library: SoundLibrary, sound: Sound) {
    let Sound { notification, file, overrides_do_not_disturb } = sound;
    if !overrides_do_not_disturb && do_not_disturb::is_on().await {
        let reason = "the system's Do Not Disturb is on";
        return broker.record_decision(notification, "sound", Outcome::Skipped, reason);
    }
    broker.record_decision(notification, "sound", Outcome::Done, &file);
    match library.play(file, broker.config().sounds.sound_volume).await {
        Ok(()) => report_setup(&broker).await,
        Err(reason) => broker.checks().report(Check::warning(
            CHECK_NAME,
            reason.to_string(),
            "Choose another sound, or turn sounds off.",
        )),
    }
    tokio::time::sleep(MIN_SOUND_GAP).await;
}

/// Reports whether sounds can be played. Finding a player reads each folder of the `PATH`.
pub async fn report_setup(broker: &Broker) {
    let broker = broker.clone();
    crate::blocking::run(move || broker.checks().report(setup_check(&broker))).await;
}

fn setup_check(broker: &Broker) -> Check {
    if !broker.config().sounds.sounds_enabled {
        return Check::ok(CHECK_NAME, "off");
    }
    match player_name() {
        Some(player) => Check::ok(CHECK_NAME, format!("on, through {player}")),
        None => Check::warning(
            CHECK_NAME,
            "no player is installed",
            "Install pulseaudio-utils, pipewire-bin or alsa-utils.",
        ),
    }
}
