//! Tests sounds through the real `aplay`, with an ALSA device that writes to a file.

use std::fs;
use std::os::unix::fs::symlink;

use agentnotify_tests::desktop::Desktop;
use agentnotify_tests::{
    Home, Process, RunCommand, assert_contains, program_path, wait_for, wait_until,
};
use serde_json::json;

/// Starts a daemon whose only player is `aplay` on this ALSA device, so that a test never reaches
/// this machine's sound server.
fn start_daemon_with_alsa(home: &Home, device: &str) -> Process {
    home.write(".asoundrc", format!("pcm.!default {{ {device} }}"));
    link_program(home, "aplay");
    home.start_broker(home.command(program_path("agentnotifyd")).env("PATH", home.path()))
}

/// Links a program into the home folder, which is all of the daemon's `PATH`.
fn link_program(home: &Home, name: &str) {
    let found = home.command("sh").args(["-c", r#"command -v "$0""#, name]).run();
    assert_eq!(found.code, 0, "{name} is missing. scripts/test installs it.");
    symlink(found.stdout.trim(), home.path().join(name)).unwrap();
}

/// An ALSA device that records to `played.raw`.
const RECORDER: &str = r#"type file; slave.pcm { type null } file "played.raw"; format raw"#;

/// Returns the samples of the sound that `cause` makes, without the silence that ALSA pads it with.
fn record_samples(home: &Home, cause: impl Fn()) -> Vec<i16> {
    let file = home.path().join("played.raw");
    cause();
    // The broker keeps a temporary WAV file in its cache folder for as long as a sound plays.
    let is_playing = || {
        fs::read_dir(home.data_path("cache"))
            .unwrap()
            .any(|file| file.unwrap().path().extension().is_some_and(|ending| ending == "wav"))
    };
    wait_until("a sound", || file.exists() && !is_playing());
    let bytes = fs::read(&file).unwrap();
    fs::remove_file(file).unwrap();
    // Wait out the gap that the broker leaves after a sound.
    std::thread::sleep(std::time::Duration::from_millis(1200));
    let samples: Vec<_> = bytes.as_chunks().0.iter().copied().map(i16::from_le_bytes).collect();
    let last_audible = samples.iter().rposition(|sample| *sample != 0).unwrap();
    samples[..=last_audible].to_vec()
}

#[test]
fn an_alert_plays_its_types_sound_unless_something_says_not_to() {
    let home =
        Home::with_config(json!({"soundsEnabled": true, "typeSoundFiles": {"error": "knock.wav"}}));
    let _daemon = start_daemon_with_alsa(&home, RECORDER);
    let run = |words: &[&str]| assert_eq!(home.cli(words).code, 0);
    let [chime, knock] = ["chime.wav", "knock.wav"]
        .map(|name| record_samples(&home, || run(&["config", "play-sound", name])));
    assert!(chime != knock && record_samples(&home, || run(&["send", "a", "--key", "k"])) == chime);

    // Had any step before the last played, that would have been a chime.
    let silenced = || {
        run(&["send", "again", "--key", "k"]);
        run(&["pause"]);
        run(&["send", "paused"]);
        run(&["resume"]);
        run(&["config", "set", "doNotDisturb", "true"]);
        run(&["send", "quiet", "--priority", "critical"]);
        run(&["config", "set", "playCriticalSoundsDuringDoNotDisturb", "true"]);
        run(&["send", "worse", "--key", "k", "--type", "error", "--priority", "critical"]);
    };
    assert!(record_samples(&home, silenced) == knock);

    // The default volume is 0.8, so this halves the peak, give or take rounding.
    run(&["config", "set", "soundVolume", "0.4"]);
    let peak = |samples: &[i16]| i32::from(*samples.iter().max().unwrap());
    let quieter_chime = record_samples(&home, || run(&["config", "play-sound", "chime.wav"]));
    assert!((peak(&quieter_chime) * 2 - peak(&chime)).abs() <= 2);
}

/// Stands in for Plasma's notification daemon, which shows its Do Not Disturb as a property.
struct Plasma {
    is_inhibited: bool,
}

#[zbus::interface(name = "org.freedesktop.Notifications")]
impl Plasma {
    #[zbus(property)]
    fn inhibited(&self) -> bool {
        self.is_inhibited
    }
}

#[test]
fn the_desktops_do_not_disturb_stops_sounds() {
    let mut home = Home::with_config(json!({"soundsEnabled": true}));
    home.set_env("GSETTINGS_BACKEND", "keyfile");
    let desktop = Desktop::bare(home);
    link_program(&desktop, "gsettings");
    let _daemon = start_daemon_with_alsa(&desktop, "type null");
    let api = desktop.api();
    let decide = |priority: &str| {
        wait_for("a decision that no earlier sound has a part in", || {
            let sent = desktop.cli(&["send", "a", "--priority", priority]).json();
            let decision = wait_for("the sound's decision", || {
                let decisions = api.decisions(sent["id"].as_str().unwrap());
                decisions.into_iter().find(|line| line.starts_with("sound"))
            });
            if decision.contains("another sound") { None } else { Some(decision) }
        })
    };
    let played = "sound done: chime.wav";
    let skipped = "sound skipped: the system's Do Not Disturb is on";
    let run = |line: &str| {
        let words: Vec<_> = line.split(' ').collect();
        assert_eq!(desktop.command(words[0]).args(&words[1..]).run().code, 0, "{line}");
    };

    // GNOME's setting counts only while GNOME runs.
    run("gsettings set org.gnome.desktop.notifications show-banners false");
    assert_eq!(decide("normal"), played);
    desktop.bus.request_name("org.gnome.Shell").unwrap();
    assert_eq!(decide("normal"), skipped);
    run("gsettings set org.gnome.desktop.notifications show-banners true");
    assert_eq!(decide("normal"), played);

    run("xfconf-query -c xfce4-notifyd -p /do-not-disturb -n -t bool -s true");
    assert_eq!(decide("normal"), skipped);
    run("xfconf-query -c xfce4-notifyd -p /do-not-disturb -s false");
    assert_eq!(decide("normal"), played);

    let plasma = Plasma { is_inhibited: true };
    desktop.bus.object_server().at("/org/freedesktop/Notifications", plasma).unwrap();
    desktop.bus.request_name("org.freedesktop.Notifications").unwrap();
    assert_eq!(decide("critical"), skipped);
    desktop.cli(&["config", "set", "playCriticalSoundsDuringDoNotDisturb", "true"]).text();
    assert_eq!([decide("normal"), decide("critical")], [skipped, played]);
}

#[test]
fn an_mp3_is_imported_and_played() {
    let home = Home::default();
    let _daemon = start_daemon_with_alsa(&home, RECORDER);
    let ping = record_samples(&home, || {
        assert_eq!(home.cli(&["config", "play-sound", "ping.wav"]).code, 0)
    });
    home.write("ping.raw", ping.iter().flat_map(|sample| sample.to_le_bytes()).collect::<Vec<_>>());
    home.command("lame").args(["--quiet", "-r", "-m", "m", "ping.raw", "My bell.mp3"]).run().text();

    let name = home.cli(&["config", "import-sound", "My bell.mp3"]).text().trim().to_owned();
    assert_contains(home.cli(&["config", "sounds"]).text(), "knock.wav\nMy-bell-");
    let bell =
        record_samples(&home, || assert_eq!(home.cli(&["config", "play-sound", &name]).code, 0));
    assert!(bell.iter().any(|sample| *sample > 5000));
    home.write("notes.mp3", "not audio");
    home.cli(&["config", "import-sound", "notes.mp3"]).assert_failed(1, "not WAV or MP3 audio");
}

#[test]
fn missing_audio_or_a_missing_file_is_only_a_warning() {
    let home =
        Home::with_config(json!({"soundsEnabled": true, "typeSoundFiles": {"error": "gone.wav"}}));
    // There is no such sound card, so playing fails.
    let _daemon = start_daemon_with_alsa(&home, "type hw; card 31");
    for (kind, reason) in [("error", "there is no sound gone.wav"), ("info", "no audio")] {
        wait_until(reason, || {
            home.send(kind, "a");
            home.doctor_check("sounds").contains(reason)
        });
    }
    home.cli(&["doctor"]).text();
}
