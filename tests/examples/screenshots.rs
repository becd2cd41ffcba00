//! Takes the pictures in the docs, from the built programs on a real desktop.
//! Usage: screenshots FOLDER

#[cfg(not(target_os = "linux"))]
fn main() {
    eprintln!("Screenshots are taken on Linux.");
}

#[cfg(target_os = "linux")]
fn main() {
    let folder =
        std::path::absolute(std::env::args().nth(1).expect("a folder for the pictures")).unwrap();
    scenes::capture_all(&folder, "light", "#c9d1e3");
    scenes::capture_all(&folder, "dark", "#2b3044");
}

#[cfg(target_os = "linux")]
mod scenes {
    use std::path::Path;

    use agentnotify_tests::agents::QuotaLimits;
    use agentnotify_tests::desktop::{Desktop, MouseButton, Rect, WIDTH};
    use agentnotify_tests::{Home, Process, RunCommand, wait_for, wait_until};
    use serde_json::{Value, json};

    /// Takes every picture in one theme, and saves each as `NAME-THEME.png` in `folder`.
    pub fn capture_all(folder: &Path, theme: &str, wallpaper: &str) {
        let home = Home::default();
        let settings = format!(
            "[Settings]\ngtk-font-name=Inter 10\ngtk-application-prefer-dark-theme={}\n",
            theme == "dark"
        );
        home.write(".config/gtk-3.0/settings.ini", settings);
        let desktop = Desktop::full(home);
        desktop.command("xsetroot").args(["-solid", wallpaper]).run().text();
        let _tray_app = desktop.start_tray_app();
        let api = desktop.api();
        let shoot = |name: &str, width, height| {
            let area = Rect { x: WIDTH - width, y: 0, width, height };
            desktop.xdotool(&["sleep", "0.8"]);
            desktop.screen.wait_until_still(area);
            desktop.screenshot(area, &folder.join(format!("{name}-{theme}.png")));
        };
        let shoot_popover = |name: &str| shoot(name, 432, 616);

        desktop.click_tray_icon(MouseButton::Left);
        desktop.wait_for_popover();
        desktop.xdotool(&["mousemove", "10", "400"]);
        shoot_popover("first-run");

        report_quota(&desktop);

        let hook = |agent, project, branch, event, fields| {
            start_hook(&desktop, agent, (project, branch), event, fields)
        };
        for (agent, project, branch, event, task) in [
            ("codex", "infra", "main", "UserPromptSubmit", "Upgrade the cluster to 1.33"),
            ("gemini", "docs-site", "search", "BeforeAgent", "Rebuild the index"),
            ("claude", "checkout", "fix/cart", "UserPromptSubmit", "Add a discount to carts"),
        ] {
            hook(agent, project, branch, event, json!({"prompt": task})).finish();
        }
        hook(
            "gemini",
            "docs-site",
            "search",
            "AfterAgent",
            json!({"prompt_response": "Indexed 412 pages and fixed 3 broken links."}),
        )
        .finish();
        let checkout = |tool, input| {
            hook(
                "claude",
                "checkout",
                "fix/cart",
                "PermissionRequest",
                json!({"tool_name": tool, "tool_input": input}),
            )
        };
        let command = checkout("Bash", json!({"command": "npm run db:migrate -- --env staging"}));
        api.wait_for_pending::<1>();
        // The update is selected if the open popover drew it before the request came.
        desktop.xdotool(&["sleep", "0.8", "key", "Up"]);
        shoot_popover("popover");

        desktop.press("Escape");
        wait_until("the toast", || desktop.toast_windows().len() == 1);
        shoot("toast", 480, 190);
        desktop.cli(&["pause"]).text();
        desktop.click_tray_icon(MouseButton::Right);
        desktop.xdotool(&["sleep", "0.5", "key", "Down", "Right"]);
        shoot("menu", 900, 360);
        desktop.press("Escape Escape");
        let cli = agentnotify_tests::program_path("agentnotify");
        let (foreground, background) =
            if theme == "dark" { ("#e6e8ee", "#15171e") } else { ("#171a24", "white") };
        let mut xterm = desktop.command("xterm");
        xterm.args([
            "-T",
            "tui",
            "-geometry",
            "80x22",
            "-b",
            "12",
            "-fa",
            "Monospace",
            "-fs",
            "10",
        ]);
        xterm.args(["-fg", foreground, "-bg", background, "-e"]).arg(cli).args(["inbox", "tui"]);
        let terminal = desktop.start(&mut xterm);
        let window = wait_for("the terminal", || desktop.screen.windows_titled("tui").pop());
        desktop.xdotool(&["sleep", "1.5"]);
        desktop.screenshot(window, &folder.join(format!("tui-{theme}.png")));
        drop((terminal, command));
        api.wait_for_pending::<0>();

        let options = json!([
            {"label": "Postgres", "description": "What production uses"},
            {"label": "SQLite", "description": "No server to run"},
        ]);
        let _question = checkout(
            "AskUserQuestion",
            json!({
                "questions": [
                    {
                        "question": "Which databases should the tests use?",
                        "multiSelect": true,
                        "options": options,
                    },
                ],
            }),
        );
        api.wait_for_pending::<1>();
        let _edit = checkout(
            "Edit",
            json!({
                "file_path": "src/cart.ts",
                "old_string": "const total = sum(items);",
                "new_string": "const total = sum(items) - discount;\nassert(total >= 0);",
            }),
        );
        api.wait_for_pending::<2>();
        desktop.cli(&["resume"]).text();
        desktop.cli(&["open"]).text();
        desktop.wait_for_popover();
        desktop.xdotool(&["mousemove", "10", "400", "key", "1"]);
        shoot_popover("questions");

        let title = "部署失败 🔥 <b>a very long title that goes on and on, \
            well beyond what one line can hold</b>";
        let message =
            format!("שלום עולם, זה מבחן\n\u{202e}evil\x1b[2J /a/{}", "very-long-path/".repeat(12));
        api.notify(json!({
            "type": "error",
            "priority": "critical",
            "title": title,
            "message": message,
            "project": "p".repeat(90),
        }));
        desktop.xdotool(&["sleep", "0.5", "key", "j", "j"]);
        shoot_popover("odd-text");

        desktop.press("Escape");
        for notification in api.get("/v1/notifications").as_array().unwrap() {
            desktop.cli(&["dismiss", notification["id"].as_str().unwrap()]);
        }
        desktop.click_tray_icon(MouseButton::Right);
        let picked = json!([{"id": "claude", "inTray": true}, {"id": "codex", "inTray": true}]);
        desktop.cli(&["config", "set", "quotaAccounts", &picked.to_string()]).text();
        wait_until("an account's icon", || desktop.quota_icon().is_some());
        desktop.xdotool(&["mousemove", "10", "400"]);
        shoot("quota-menu", 360, 356);
    }

    /// Reports Claude Code's quota through its status line, and Codex's through a session log.
    fn report_quota(home: &Home) {
        let reset = |hours: u64| QuotaLimits::resetting_in(hours * 3600, 0, 0).resets_at;
        let claude = |used, hours| json!({"used_percentage": used, "resets_at": reset(hours)});
        let limits = json!({"five_hour": claude(42, 2), "seven_day": claude(17, 77)});
        let line = json!({"session_id": "checkout", "rate_limits": limits}).to_string();
        home.agentnotify(&["hook", "claude", "statusline"]).run_with_input(line.as_bytes());

        let codex = |used, minutes, hours| {
            json!({
                "used_percent": used,
                "window_minutes": minutes,
                "resets_at": reset(hours),
            })
        };
        let limits = json!({"primary": codex(8, 300, 4), "secondary": codex(36, 10_080, 110)});
        let now = home.api().get("/v1/health")["serverTimeUtc"].take();
        let line = json!({"timestamp": now, "payload": {"rate_limits": limits}});
        home.write(".codex/sessions/rollout.jsonl", line.to_string());
        home.cli(&["quota"]).text();
    }

    /// Starts a hook for a session of its own, in a repository of that name and on that branch.
    fn start_hook(
        home: &Home,
        agent: &str,
        (project, branch): (&str, &str),
        event: &str,
        mut payload: Value,
    ) -> Process {
        home.write(format!("{project}/.git/HEAD"), format!("ref: refs/heads/{branch}"));
        payload["hook_event_name"] = json!(event);
        payload["session_id"] = json!(project);
        payload["cwd"] = json!(home.path().join(project));
        let mut hook = home.agentnotify(&["hook", agent]);
        hook.env("TMUX", "none,0,0").env("TMUX_PANE", project);
        Process::start_with_input(&mut hook, home.path(), payload.to_string().as_bytes())
    }
}
