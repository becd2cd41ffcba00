//! Tests where the key of the secrets is kept, with a real gnome-keyring and without any keychain.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use agentnotify_tests::{Process, program_path};

use super::*;

const SECRET: &str = "correct-horse-battery";
const SERVICE: &str = "org.freedesktop.secrets";

#[derive(PartialEq)]
pub enum KeyringState {
    Locked,
    Unlocked,
}

/// Starts gnome-keyring. The first start creates the login keyring, and a later one without the
/// password finds it locked.
pub fn start_keyring(desktop: &Desktop, state: KeyringState) -> Process {
    let bus = zbus::blocking::fdo::DBusProxy::new(&desktop.bus).unwrap();
    let is_running = || bus.name_has_owner(SERVICE.try_into().unwrap()).unwrap();
    wait_until("the last keyring to go", || !is_running());
    let unlock = if state == KeyringState::Unlocked { "--unlock" } else { "" };
    let line =
        format!("printf word | gnome-keyring-daemon --foreground --components=secrets {unlock}");
    let daemon = desktop.start(desktop.command("sh").args(["-c", &line]));
    wait_until("gnome-keyring, which scripts/test installs", is_running);
    daemon
}

/// Returns the key that encrypts the secrets, as the keychain holds it, or an empty string if it
/// has none.
fn stored_key(home: &Home) -> String {
    let entry = ["lookup", "service", "AgentNotify", "username", "master-key"];
    home.command("secret-tool").args(entry).run().stdout
}

/// Tries to add a webhook channel that has [`SECRET`] in its address and in a header.
fn try_add_secret(home: &Home, provider: &MockServer, name: &str) -> ProcessOutput {
    let url = format!("{}/{SECRET}", provider.url);
    try_add(
        home,
        &format!("webhook --name {name}"),
        &[("endpoint_url", &url), ("authorization", SECRET)],
    )
}

/// Asserts that no file in the home holds the text. That covers the database, its log, and all that
/// the programs printed in the background.
#[track_caller]
fn assert_in_no_file(home: &Home, text: &str) {
    let found = home.command("grep").args(["-rlF", "-D", "skip", "-e", text, "."]).run();
    // grep exits with 1 if it finds nothing.
    assert_eq!((found.code, &*found.stdout), (1, ""));
}

#[test]
fn the_key_is_in_the_keychain_and_the_secret_is_nowhere() {
    let desktop = Desktop::bare(Home::default());
    let provider = MockServer::start(|_| Some((400, json!({"echo": SECRET}))));
    let _keyring = start_keyring(&desktop, KeyringState::Unlocked);
    let daemon = desktop.start_daemon();
    let id = desktop.send("info", "Before");
    assert_eq!(
        (desktop.doctor_check("secrets"), stored_key(&desktop)),
        ("ok: none are stored".into(), String::new())
    );

    // The provider gets the secret, and echoes it in its refusal.
    let mut replies = vec![try_add_secret(&desktop, &provider, "hook")];
    desktop.send("info", "After");
    wait_for_delivery(&desktop, "hook", "dead_letter");
    assert_eq!(provider.wait_for_call(SECRET, 0).header("authorization"), Some(SECRET));
    assert_eq!(
        desktop.doctor_check("secrets"),
        "ok: they are encrypted under a key in the system's keychain"
    );

    // No output, command line, environment or file holds the secret.
    for words in [
        "channel list --json",
        "channel test hook",
        "outbox list --json",
        "doctor",
        "logs",
        &format!("why {id}"),
    ] {
        replies.push(desktop.cli(&words.split(' ').collect::<Vec<_>>()));
    }
    let process = ["cmdline", "environ"]
        .map(|file| fs::read_to_string(format!("/proc/{}/{file}", daemon.id())).unwrap());
    assert!(!format!("{replies:?} {process:?}").contains(SECRET));
    let key = stored_key(&desktop);
    // 32 bytes in Base64.
    assert_eq!(key.len(), 44);
    assert_in_no_file(&desktop, SECRET);
    assert_in_no_file(&desktop, &key);

    // Another data folder has an entry of its own.
    drop(daemon);
    let folder = desktop.path().join("other");
    let mut other = desktop.command(program_path("agentnotifyd"));
    let _other = desktop
        .start(other.env("AGENTNOTIFY_HOME", &folder).args(["--port", &desktop.port.to_string()]));
    wait_for_port(desktop.port);
    desktop
        .agentnotify(&[
            "channel",
            "add",
            "ntfy",
            "--no-route",
            "--set",
            "serverBaseUrl=https://push.example.org",
        ])
        .env("AGENTNOTIFY_HOME", &folder)
        .run()
        .text();
    let entries =
        desktop.command("secret-tool").args(["search", "--all", "service", "AgentNotify"]).run();
    assert_contains(&entries.stderr, "username = master-key-");
    assert_eq!(stored_key(&desktop), key);
}

#[test]
fn a_locked_or_vanished_keychain_is_waited_for_and_never_replaced() {
    let desktop = Desktop::bare(Home::default());
    let provider = accepting_server();
    let keyring = start_keyring(&desktop, KeyringState::Unlocked);
    let daemon = desktop.start_daemon();
    try_add_secret(&desktop, &provider, "hook").text();
    let key = stored_key(&desktop);
    drop(keyring);
    drop(daemon);

    // Without the keychain, the delivery waits and no secret can be added.
    let _daemon = desktop.start_daemon();
    desktop.send("info", "Waits");
    let waiting = wait_for_delivery(&desktop, "hook", "retry");
    assert_eq!(waiting["attempts"][0]["errorCode"], "provider_secrets_unreadable");
    assert_eq!(desktop.doctor_check("secrets"), "failed: there is no keychain in reach");
    try_add_secret(&desktop, &provider, "other").assert_failed(1, "no keychain in reach");

    // A locked keychain is reported as such.
    let locked = start_keyring(&desktop, KeyringState::Locked);
    try_add_secret(&desktop, &provider, "other").assert_failed(1, "Unlock the keychain");
    assert_contains(&desktop.doctor_check("secrets"), "failed: the keychain is locked");
    drop(locked);

    // Once it is unlocked, the delivery goes out under the original key.
    let _keyring = start_keyring(&desktop, KeyringState::Unlocked);
    desktop.cli(&["outbox", "retry", waiting["id"].as_str().unwrap()]);
    assert_eq!(provider.wait_for_call(SECRET, 0).json()["title"], "Waits");
    assert_eq!(stored_key(&desktop), key);
    assert!(!desktop.data_path("secret.key").exists());
}

#[test]
fn without_a_keychain_the_key_is_in_a_private_file_and_the_user_is_warned() {
    let home = Home::default();
    let provider = accepting_server();
    let daemon = home.start_daemon();
    assert!(!home.data_path("secret.key").exists());
    assert_contains(&try_add_secret(&home, &provider, "hook").stderr, "the key lies in secret.key");
    assert_contains(
        &home.doctor_check("secrets"),
        "warning: they are encrypted, but the key lies in secret.key",
    );
    assert_eq!(
        fs::metadata(home.data_path("secret.key")).unwrap().permissions().mode() & 0o777,
        0o600
    );
    drop(daemon);

    // The key survives a restart.
    let daemon = home.start_daemon();
    home.cli(&["channel", "test", "hook"]).text();
    assert_in_no_file(&home, SECRET);
    drop(daemon);

    // Without the file, the channel must be removed and added again.
    fs::remove_file(home.data_path("secret.key")).unwrap();
    let _daemon = home.start_daemon();
    home.cli(&["channel", "test", "hook"]).assert_failed(1, "no longer in its file");
    home.cli(&["channel", "remove", "hook"]).text();
    try_add_secret(&home, &provider, "hook").text();
    home.cli(&["channel", "test", "hook"]).text();
}
