//! Plays a WAV file with a command-line player on Unix, and with `PlaySound` on Windows.

use std::path::Path;

use crate::DesktopError;

/// The players to try in turn. A player may be installed though its sound server is not running.
#[cfg(unix)]
const PLAYERS: &[&str] =
    if cfg!(target_os = "macos") { &["/usr/bin/afplay"] } else { &["paplay", "pw-play", "aplay"] };

/// Returns the first player that is installed, or `None` if there is none.
#[cfg(unix)]
pub fn player_name() -> Option<&'static str> {
    PLAYERS.iter().copied().find(|player| which::which(player).is_ok())
}

/// Plays the file with the first player that succeeds, and returns when the sound has ended.
#[cfg(unix)]
pub async fn play(file: &Path) -> Result<(), DesktopError> {
    use std::process::Stdio;

    use agentnotify_platform::tool::command_at;

    // The longest sound, plus two seconds to spare.
    let play_timeout = std::time::Duration::from_secs(u64::from(super::clip::MAX_SECONDS) + 2);
    for player in PLAYERS {
        let mut command = tokio::process::Command::from(command_at(Path::new(player)));
        command
            .arg(file)
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .kill_on_drop(true);
        let finished = tokio::time::timeout(play_timeout, command.status()).await;
        if matches!(finished, Ok(Ok(status)) if status.success()) {
            return Ok(());
        }
    }
    Err(DesktopError::new(format!(
        "this machine has no audio that {} can reach",
        PLAYERS.join(" or ")
    )))
}

/// Returns the player's name for `doctor`. Windows always has one.
#[cfg(windows)]
pub fn player_name() -> Option<&'static str> {
    Some("Windows")
}

/// Plays the file, and returns when the sound has ended.
#[cfg(windows)]
#[expect(unsafe_code, reason = "PlaySound has no safe wrapper")]
pub async fn play(file: &Path) -> Result<(), DesktopError> {
    use windows::Win32::Media::Audio::{PlaySoundW, SND_FILENAME, SND_NODEFAULT};

    let file = windows::core::HSTRING::from(file);
    // SAFETY: `file` ends in NUL and outlives the call, which returns when the sound has ended.
    let play = move || unsafe { PlaySoundW(&file, None, SND_FILENAME | SND_NODEFAULT) }.as_bool();
    match tokio::task::spawn_blocking(play).await {
        Ok(true) => Ok(()),
        _ => Err(DesktopError::new("this machine has no audio device")),
    }
}
