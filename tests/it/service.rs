//! Tests of `agentnotify service`. A script stands in for `systemctl`, and the real
//! `systemd-analyze` parses the unit.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use agentnotify_tests::{Home, Process, RunCommand, assert_contains, program_path, wait_until};

const UNITS_DIR: &str = ".config/systemd/user";
const RECORD_CALLS_SCRIPT: &str = r#"echo "$*" >>"$HOME/calls""#;

/// Returns a home in which `systemctl` is this shell script.
fn home_with_systemctl(script: &str) -> Home {
    let mut home = Home::default();
    let systemctl = home.path().join("bin/systemctl");
    home.write(&systemctl, format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(&systemctl, fs::Permissions::from_mode(0o755)).unwrap();
    home.set_env("PATH", format!("{}/bin:/usr/bin:/bin", home.path().display()));
    home
}

fn only_unit(home: &Home) -> PathBuf {
    let units: Vec<_> = fs::read_dir(home.path().join(UNITS_DIR)).unwrap().flatten().collect();
    assert_eq!(units.len(), 1);
    units[0].path()
}

/// Installs the service with that CLI, and starts the unit's command as systemd parsed it.
fn install(home: &Home, cli: &Path) -> Process {
    // `service install` waits for the daemon, which the fake `systemctl` never starts. So it runs
    // in the background, and this function plays systemd's part.
    let installing = home.start(home.command(cli).args(["service", "install"]));
    wait_until("the restart", || home.read("calls").contains("--user restart"));
    let mut verify = home.command("systemd-analyze");
    verify.args(["--user", "verify", "--man=no"]).arg(only_unit(home));
    assert_eq!(verify.run().stderr, "");
    // At the debug level, `systemd-analyze` prints the unit as it has parsed it.
    let dump = verify.env("SYSTEMD_LOG_LEVEL", "debug").run();
    assert_contains(dump.text(), &format!("Environment: PATH={}/bin:", home.path().display()));
    let line = dump.text().lines().find_map(|line| line.trim().strip_prefix("Command Line: "));
    // systemd turns `$$` into `$` only when it runs the command, so do that here.
    let line = format!("exec {}", line.unwrap().replace(r"\$\$", r"\$"));
    let daemon = home.start(home.command("sh").args(["-c", &line]));
    assert_contains(&installing.finish(), "runs now, and starts at login");
    daemon
}

#[test]
fn installing_again_keeps_the_units_mode() {
    let home = home_with_systemctl(RECORD_CALLS_SCRIPT);
    install(&home, &program_path("agentnotify")).terminate();
    let unit = only_unit(&home);
    fs::set_permissions(&unit, fs::Permissions::from_mode(0o644)).unwrap();
    home.write("calls", "");
    let _daemon = install(&home, &program_path("agentnotify"));
    assert_eq!(unit.metadata().unwrap().permissions().mode() & 0o777, 0o644);
}

#[test]
fn the_service_is_installed_checked_and_removed() {
    let home = home_with_systemctl(RECORD_CALLS_SCRIPT);
    assert_eq!(home.doctor_check("service"), "");
    let daemon = install(&home, &program_path("agentnotify"));
    let unit = only_unit(&home);
    assert_eq!(home.broker_pid(), Some(daemon.id()));
    assert_contains(&home.doctor_check("service"), &format!("ok: running (pid {})", daemon.id()));
    assert!(daemon.terminate().success());
    assert_contains(&home.doctor_check("service"), "but not running");

    assert_eq!(home.cli(&["service", "uninstall", "--json"]).json()["installed"], false);
    assert_eq!(home.cli(&["service", "uninstall"]).text(), "The service is not installed.\n");
    assert!(!unit.exists() && home.data_path("broker.db").exists());
    assert_eq!(
        home.read("calls").replace("--user ", ""),
        format!(
            "daemon-reload\nenable {}\nrestart agentnotifyd.service\n\
             disable --now agentnotifyd.service\ndaemon-reload\n",
            unit.display()
        )
    );
}

#[test]
fn another_data_folder_has_its_own_unit_and_any_path_stays_whole() {
    let mut home = home_with_systemctl(RECORD_CALLS_SCRIPT);
    // Quotes, `%`, `$` and `\` are all special in a unit file.
    let odd = home.path().join(r#"o'neil "100%h" $HOME \n"#);
    home.write(odd.join("data/config.json"), format!(r#"{{"port": {}}}"#, home.port));
    home.set_env("AGENTNOTIFY_HOME", odd.join("data"));
    home.command("cp").arg(program_path("agentnotify")).arg(&odd).run().text();
    symlink(program_path("agentnotifyd"), odd.join("agentnotifyd")).unwrap();

    let _daemon = install(&home, &odd.join("agentnotify"));
    assert!(odd.join("data/broker.db").exists() && !home.data_path("broker.db").exists());
    assert_contains(&only_unit(&home).to_string_lossy(), "/agentnotifyd-");
}

#[test]
fn the_service_waits_for_a_broker_that_runs_already() {
    let home = home_with_systemctl(RECORD_CALLS_SCRIPT);
    let first = home.start_daemon();
    let service = install(&home, &program_path("agentnotify"));
    assert_eq!(home.broker_pid(), Some(first.id()));
    first.terminate();
    wait_until("the service", || home.broker_pid() == Some(service.id()));
}

#[test]
fn without_systemd_or_for_a_coding_agent_nothing_is_written() {
    let mut home = home_with_systemctl("echo Failed to connect to bus >&2; exit 1");
    let outcome = home.cli(&["service", "install"]);
    outcome.assert_failed(1, "Failed to connect to bus\nIt needs a systemd user session");
    home.set_env("CLAUDECODE", "1");
    for action in ["install", "uninstall"] {
        home.cli(&["service", action]).assert_failed(1, "for people, not coding agents");
    }
    assert!(!home.path().join(UNITS_DIR).exists());
}
