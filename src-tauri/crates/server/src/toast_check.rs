//! Corrects `doctor`'s check of toasts where sending one succeeds although the system then shows it
//! briefly or not at all: during Do Not Disturb, and without macOS's full permission.

use agentnotify_model::api::{Check, Verdict};
use agentnotify_native::do_not_disturb;
use agentnotify_native::toast::EventLoop;
use agentnotify_native::toast::permission::{self, Permission};

const CHECK_NAME: &str = "toasts";

/// Puts the system's current permission in place of a check that says that toasts work.
pub async fn add_permission(checks: &mut [Check], is_tray_app: bool) {
    if cfg!(target_os = "macos") {
        let event_loop = if is_tray_app { EventLoop::Running } else { EventLoop::Absent };
        apply(checks, permission::check(event_loop).await);
    }
}

/// Puts a warning in place of a check that says that toasts work, during Do Not Disturb.
pub async fn add_do_not_disturb(checks: &mut [Check]) {
    for check in checks {
        if check.name == CHECK_NAME && check.verdict == Verdict::Ok && do_not_disturb::is_on().await
        {
            let detail = format!("the system's Do Not Disturb is on ({})", check.detail);
            let remedy = "Turn it off, or the system may hide AgentNotify's toasts.";
            *check = Check::warning(CHECK_NAME, detail, remedy);
        }
    }
}

fn apply(checks: &mut [Check], permission: Permission) {
    let Some(advice) = permission.advice() else { return };
    for check in checks {
        if check.name == CHECK_NAME && check.remedy.is_none() {
            *check = Check::warning(CHECK_NAME, permission.describe(), advice);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn toasts_that_seem_to_work_get_a_warning_unless_they_are_fully_allowed() {
        let before = [
            Check::ok(CHECK_NAME, "AppleScript"),
            Check::failed(CHECK_NAME, "broken", "Mend it."),
            Check::ok("tray", "shown"),
        ];
        for permission in [Permission::Allowed, Permission::BannersOnly, Permission::Unknown] {
            let mut checks = before.clone();
            apply(&mut checks, permission);
            assert_eq!(checks[0].remedy.as_deref(), permission.advice());
            assert_eq!(checks[1..], before[1..]);
        }
    }
}
