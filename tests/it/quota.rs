//! Tests quota from end to end, with the real Claude Code and Codex and the real tray.

use agentnotify_tests::agents::{AgentKind, CodingAgent, EMAIL, QuotaLimits};
use agentnotify_tests::desktop::Desktop;
use agentnotify_tests::{
    Home, Process, RunCommand, assert_contains, hook_fixture, program_path, wait_for, wait_until,
};
use rustix::process::Signal;
use serde_json::{Value, json};

const TWO_HOURS: u64 = 7200;
const READINGS_PATH: &str = "/v1/quota/readings";

/// Starts the program `name` so that it finds the agents, whose CLIs can reach only the scripted
/// model.
fn start_broker_with_agent(home: &Home, agent: &CodingAgent<'_>, name: &str) -> Process {
    home.start_broker(&mut agent.command(program_path(name)))
}

fn wait_for_status(home: &Home, part: &str) {
    wait_until(part, || home.cli(&["status"]).text().contains(part));
}

/// Installs the hooks over the user's `own` status line, and returns the resulting command.
fn installed_status_line(home: &Home, own: Option<&str>) -> String {
    let line = own.map(|own| json!({"statusLine": {"type": "command", "command": own}}));
    home.write(".claude/settings.json", line.unwrap_or(json!({})).to_string());
    home.cli(&["install", "claude"]).text();
    let settings: Value = serde_json::from_str(&home.read(".claude/settings.json")).unwrap();
    settings["statusLine"]["command"].as_str().unwrap().to_owned()
}

/// Returns the input of a status line whose five-hour window has `used` percent used.
fn status_line_payload(used: u8) -> Vec<u8> {
    let mut status_line_payload = hook_fixture("claude/statusLine");
    let reset = QuotaLimits::resetting_in(TWO_HOURS, 0, 0).resets_at;
    status_line_payload["rate_limits"] = json!({
        "five_hour": {"used_percentage": used, "resets_at": reset},
    });
    format!("{status_line_payload}\n").into_bytes()
}

#[test]
fn the_real_agents_put_their_percentages_into_the_real_tray() {
    let desktop = Desktop::full(Home::default());
    desktop.write(".config/agent-notify/config.toml", "inbox.timeout_ms = 10000");
    let mut claude = CodingAgent::prepare(&desktop, AgentKind::Claude);
    let codex = CodingAgent::prepare(&desktop, AgentKind::Codex);
    claude.sign_in();
    desktop.write(
        ".claude/settings.json",
        r#"{"statusLine": {"type": "command", "command": "echo my own line"}}"#,
    );
    claude.cli(&["install", "claude", "codex"]).text();
    let toasts = desktop.watch_toasts();
    let _tray_app = start_broker_with_agent(&desktop, &claude, "agentnotify-desktop");
    let tray = desktop.tray();
    let shows = |starts: &[&str]| {
        let is_there = |items: &[String]| {
            items.iter().zip(starts).all(|(item, start)| item.starts_with(start))
        };
        wait_until(&starts.join(" / "), || tray.menu().windows(starts.len()).any(is_there));
    };
    shows(&["Claude · no reading yet", "Codex · signed out", "Open inbox"]);

    // One reply from each agent puts its figures into the menu and the tooltip.
    for (agent, five_hour, weekly) in [(&claude, 42, 17), (&codex, 85, 3)] {
        agent.set_limits(QuotaLimits::resetting_in(TWO_HOURS, five_hour, weekly));
        agent.start();
        agent.send_prompt("%say Hello there.");
    }
    shows(&[
        &format!("Claude · {EMAIL}"),
        "5-hour: 58% left, resets ",
        "Weekly: 83% left, resets ",
    ]);
    shows(&["Codex", "5-hour: 15% left, resets ", "Weekly: 97% left, resets "]);
    assert_contains(&tray.tooltip(), "\nClaude: 5h 58%, week 83%\nCodex: 5h 15%, week 97%");
    assert_contains(&toasts.wait_for_toast("Codex: 5-hour quota at 15% left").body, "It resets at");
    claude.wait_for_text("my own line");

    desktop
        .cli(&[
            "config",
            "set",
            "quotaAccounts",
            r#"[{"id": "claude", "label": "Work", "inTray": true}]"#,
        ])
        .text();
    let icon = wait_for("the account's icon", || desktop.quota_icon());
    wait_until("its tooltip", || icon.tooltip() == "Work: 5h 58%, week 83%");
    let before = icon.icon_pixels();
    claude.set_limits(QuotaLimits::resetting_in(TWO_HOURS, 43, 17));
    claude.send_prompt("%say Again.");
    wait_until("the next number", || icon.icon_pixels() != before);
    desktop.cli(&["config", "set", "quotaEnabled", "false"]).text();
    wait_until("quota to go", || desktop.quota_icon().is_none() && !tray.tooltip().contains('%'));
}

#[test]
fn a_reset_names_the_agent_that_had_stopped_on_the_limit_and_lets_it_continue() {
    let home = Home::with_config(json!({"quotaPolling": false}));
    home.write(".config/agent-notify/config.toml", "inbox.timeout_ms = 10000");
    let mut claude = CodingAgent::prepare(&home, AgentKind::Claude);
    claude.sign_in();
    claude.cli(&["install", "claude"]).text();
    let _daemon = home.start_daemon();
    claude.start();
    // The limit is used up, and resets in 12 seconds.
    let used_up = QuotaLimits::resetting_in(12, 100, 17);
    claude.set_limits(used_up);
    claude.send_prompt("%fail 429");
    let about_quota = || {
        let active = home.api().get("/v1/notifications?status=active");
        let all = active.as_array().unwrap().iter();
        let lines = all.map(|alert| format!("{} {}", alert["title"], alert["message"]));
        lines.filter(|line| line.contains("quota")).collect::<String>()
    };
    wait_until("the warning", || about_quota().contains("Claude: 5-hour quota used up"));
    let after_reset = ["reply", "webshop-1", "%say Went on.", "--after-quota-reset"];
    wait_until("the offer to continue", || home.cli(&after_reset).code == 0);
    claude.set_limits(QuotaLimits::resetting_in(TWO_HOURS, 1, 17));
    let expected_alert = concat!(
        r#""Claude: 5-hour quota has reset" "#,
        r#""Work can go on. Stopped on it: Claude Code in webshop.""#
    );
    wait_until("the reset", || about_quota() == expected_alert);
    claude.wait_for_reply("Went on.");
    assert_eq!(claude.count_in_conversation("%say Went on."), 1);
    let card = wait_for("its card", || {
        let cards = home.api().get("/v1/notifications?type=completed");
        cards.as_array()?.iter().find(|card| card["message"] == "Went on.").cloned()
    });
    let finished_at: jiff::Timestamp = card["updatedAt"].as_str().unwrap().parse().unwrap();
    assert!(finished_at.as_second() as u64 >= used_up.resets_at);
}

#[test]
fn the_real_codex_is_asked_and_its_sign_in_is_left_alone() {
    for (refusal, expected) in [
        (None, format!("Codex · {EMAIL} · plus\n  5-hour  ████████████░░░░░░░░  58% left")),
        (Some(429), "the provider wants fewer requests".to_owned()),
        (Some(401), "sign-in expired\n  Run codex, which renews".to_owned()),
    ] {
        let home = Home::default();
        let mut codex = CodingAgent::prepare(&home, AgentKind::Codex);
        codex.sign_in();
        codex.set_limits(QuotaLimits::resetting_in(TWO_HOURS, 42, 17));
        if let Some(status) = refusal {
            codex.refuse_limits(status);
        }
        let tokens = home.read(".codex/auth.json");
        let _daemon = start_broker_with_agent(&home, &codex, "agentnotifyd");
        assert_contains(home.cli(&["quota"]).text(), &expected);
        assert_eq!(home.read(".codex/auth.json"), tokens);
        assert_eq!(home.doctor_check("quota").starts_with("ok"), refusal.is_none());
    }
}

#[test]
fn signed_out_and_not_installed_read_as_that() {
    let mut home = Home::default();
    home.set_env("PATH", "");
    let daemon = home.start_daemon();
    assert_eq!(home.cli(&["quota"]).text(), "Claude · not installed\n\nCodex · not installed\n");
    daemon.terminate();

    // Both agents look signed in from their folders, so only running them shows their real status.
    let home = Home::default();
    let codex = CodingAgent::prepare(&home, AgentKind::Codex);
    home.write(".codex/config.toml", "cli_auth_credentials_store = \"file\"");
    home.write(".claude.json", r#"{"oauthAccount": {}}"#);
    let _daemon = start_broker_with_agent(&home, &codex, "agentnotifyd");
    assert_eq!(home.cli(&["quota"]).text().matches(" · signed out\n").count(), 2);
    assert_eq!(home.cli(&["status"]).text(), "nothing waiting\n");
}

#[test]
fn an_api_key_is_not_taken_for_being_signed_out() {
    let mut home = Home::default();
    home.set_env("PATH", "");
    home.write(".claude.json", r#"{"customApiKeyResponses": {"approved": ["made-up"]}}"#);
    for (path, content) in [
        ("console/.claude.json", json!({"primaryApiKey": "made-up"})),
        ("helper/settings.json", json!({"apiKeyHelper": "echo made-up"})),
        ("cloud/settings.json", json!({"env": {"CLAUDE_CODE_USE_BEDROCK": "1"}})),
        (
            "off/settings.json",
            json!({"env": {"CLAUDE_CODE_USE_BEDROCK": "0", "ANTHROPIC_API_KEY": ""}}),
        ),
        ("out/.claude.json", json!({"customApiKeyResponses": {"rejected": ["made-up"]}})),
    ] {
        let name = path.split('/').next().unwrap();
        home.write(format!(".claude-{name}/.claude.json"), "{}");
        home.write(format!(".claude-{path}"), content.to_string());
    }
    home.write(".claude/settings.json", "{}");
    let _daemon = home.start_daemon();
    let quota = home.cli(&["quota"]);
    for name in ["Claude", "Claude console", "Claude helper", "Claude cloud"] {
        assert_contains(quota.text(), &format!("{name} · no plan limits\n"));
    }
    assert_contains(quota.text(), "Claude out · signed out\n");
    assert_contains(quota.text(), "Claude off · signed out\n");
}

#[test]
fn the_users_own_status_line_works_whatever_state_agentnotify_is_in() {
    const OWN: &str = "printf '\\033[1m%s ' \"$MARK\"; cat; echo trouble >&2; exit 3 # mine";
    let home = Home::default();
    let line = installed_status_line(&home, Some(OWN));
    // Runs the installed line and the user's own with the same input, and compares all that they
    // produce. `variable` is set to 1, so "UNUSED" stands for no variable.
    let assert_same_as_own_line = |line: &str, variable: &str, input: &[u8]| {
        let [installed, original] = [line, OWN].map(|line| {
            let mut shell = home.command("sh");
            let outcome =
                shell.args(["-c", line]).env("MARK", "é").env(variable, "1").run_with_input(input);
            (outcome.code, outcome.stdout, outcome.stderr)
        });
        assert_eq!(installed, original);
    };
    assert_same_as_own_line(&line, "UNUSED", &status_line_payload(1));
    let daemon = home.start_daemon();
    assert_same_as_own_line(&line, "UNUSED", b"not JSON");
    assert_same_as_own_line(&line, "AGENTNOTIFY_DISABLE", &status_line_payload(2));
    assert_same_as_own_line(
        &line.replacen("/agentnotify hook", "/deleted hook", 1),
        "UNUSED",
        &status_line_payload(3),
    );

    // The reading arrives after the status line command has ended, so that command did not wait for
    // it.
    daemon.signal(Signal::STOP);
    assert_same_as_own_line(&line, "UNUSED", &status_line_payload(42));
    daemon.signal(Signal::CONT);
    wait_for_status(&home, "nothing waiting · Claude 5h 58%");
}

#[test]
fn a_linked_machines_status_line_counts() {
    let (laptop, server, _daemon) = crate::links::start_linked_machines(Home::default());
    let line = installed_status_line(&server, None);
    server.command("sh").args(["-c", &line]).run_with_input(&status_line_payload(30)).text();
    wait_until("the reading", || laptop.cli(&["status"]).stdout.contains("5h 70%"));
    assert!(laptop.cli(&["quota"]).text().contains("box"));
}

#[test]
fn a_warning_is_given_once_across_a_crash_and_shows_in_every_status_format() {
    let home = Home::with_config(json!({"quotaAlertPercents": [50]}));
    let line = installed_status_line(&home, None);
    let send_reading = |used| {
        assert_eq!(
            home.command("sh")
                .args(["-c", &line])
                .run_with_input(&status_line_payload(used))
                .text(),
            ""
        );
        wait_until("the saved reading", || {
            home.read(home.data_path("quota.json")).contains(&format!(":{used}.0"))
        });
    };
    let mut daemon = home.start_daemon();
    send_reading(60);
    daemon.signal(Signal::KILL);
    daemon.wait();
    let _daemon = home.start_daemon();
    send_reading(61);
    assert_eq!(home.api().titles(""), ["Claude: 5-hour quota at 40% left"]);
    assert_eq!(home.cli(&["status", "--format", "tmux"]).text(), "#[fg=red]Claude 39%#[default]\n");
    assert_eq!(home.cli(&["status", "--json"]).json()["quota"][0]["windows"][0]["leftPercent"], 39);
    assert_contains(home.cli(&["status", "--format", "waybar"]).text(), "Claude 5h 39%");
    home.api().post("/v1/quota/readings", json!({"windows": []})).expect_status(400);
}

/// Returns a reading with 10% of the five-hour window left.
fn nearly_used_up() -> Value {
    let window = json!({"minutes": 300, "usedPercent": 90});
    json!({"session": "a", "response": 1, "idleSeconds": 0, "windows": [window]})
}

#[test]
fn an_alert_that_could_not_be_stored_is_raised_later_and_once() {
    let home = Home::with_config(json!({"quotaPolling": false}));
    let _daemon = home.start_daemon();
    let api = home.api();
    let database = rusqlite::Connection::open(home.data_path("broker.db")).unwrap();
    // A trigger makes every insert fail, as a full disk would.
    let refusal = "CREATE TRIGGER refusal BEFORE INSERT ON notifications
        BEGIN SELECT RAISE(FAIL, 'the disk is full'); END";
    database.execute_batch(refusal).unwrap();
    api.post(READINGS_PATH, nearly_used_up()).expect_status(500);
    database.execute_batch("DROP TRIGGER refusal").unwrap();
    for _ in 0..2 {
        assert_eq!(api.post(READINGS_PATH, nearly_used_up()).status, 204);
    }
    assert_eq!(api.titles(""), ["Claude: 5-hour quota at 10% left"]);
}

#[test]
fn an_alert_is_not_repeated_after_a_restart_although_the_first_save_failed() {
    let home = Home::with_config(json!({"quotaPolling": false}));
    let daemon = home.start_daemon();
    let api = home.api();
    let file = home.data_path("quota.json");
    // After this look at the folders, the broker has nothing to save by itself.
    api.post("/v1/quota/refresh", json!({})).expect_status(200);
    let _ = std::fs::remove_file(&file);
    // A folder in the file's place makes saving fail.
    std::fs::create_dir(&file).unwrap();
    api.post(READINGS_PATH, nearly_used_up()).expect_status(500);
    std::fs::remove_dir(&file).unwrap();
    assert_eq!(api.post(READINGS_PATH, nearly_used_up()).status, 204);
    daemon.terminate();

    let _daemon = home.start_daemon();
    assert_eq!(api.post(READINGS_PATH, nearly_used_up()).status, 204);
    assert_eq!(api.titles(""), ["Claude: 5-hour quota at 10% left"]);
}
