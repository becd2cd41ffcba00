//! Runs a script inside KWin, and receives its reports over the session bus.

use std::io::Write;
use std::time::Duration;

use agentnotify_platform::random;
use futures_util::StreamExt;
use serde_json::{Value, json};
use tempfile::NamedTempFile;
use tokio::sync::Mutex;
use tokio::time::timeout;
use zbus::{Connection, MatchRule, MessageStream};

use crate::DesktopError;
use crate::linux::bus;

const KWIN: &str = "org.kde.KWin";
/// How long KWin may take to start or to unload a script.
const KWIN_TIMEOUT: Duration = Duration::from_secs(5);
/// How long to wait for the first report before asking KWin to start all scripts, which is slower.
const FIRST_REPORT_TIMEOUT: Duration = Duration::from_millis(15);

/// The lock to hold while starting a script, since KWin's numbers for scripts are not unique.
pub static START_LOCK: Mutex<()> = Mutex::const_new(());

/// A script that is ready to run. Once started, it stays in KWin until it is unloaded.
pub struct Script {
    session: &'static Connection,
    /// The script's name in KWin, and the object path at which its reports arrive.
    name: String,
    file: NamedTempFile,
    reports: MessageStream,
}

impl Script {
    /// Prepares a script that calls the `serve` function of `source` with `request`. That function
    /// can use what `common.js` defines.
    pub async fn new(source: &str, request: &Value) -> Result<Self, DesktopError> {
        let session = bus::session().await?;
        let name = format!("agentnotify_{:x}", u128::from_ne_bytes(random::bytes()));
        let path = format!("/{name}");
        let caller = session.unique_name().map(ToString::to_string).unwrap_or_default();
        let text = compose(source, &json!({"name": caller, "path": path}), request);
        let mut file = NamedTempFile::with_suffix(".js").map_err(DesktopError::new)?;
        file.write_all(text.as_bytes()).map_err(DesktopError::new)?;
        let rule = MatchRule::builder().msg_type(zbus::message::Type::MethodCall).path(path)?;
        let reports = MessageStream::for_match_rule(rule.build(), session, None).await?;
        Ok(Self { session, name, file, reports })
    }

    /// Loads and runs the script, and returns its first report.
    pub async fn start(&mut self) -> Result<String, DesktopError> {
        Ok(timeout(KWIN_TIMEOUT, self.load_and_run()).await.map_err(DesktopError::new)??)
    }

    async fn load_and_run(&mut self) -> zbus::Result<String> {
        let session = self.session;
        let arguments = (self.file.path().to_string_lossy().into_owned(), self.name.clone());
        let number: i32 =
            bus::call_if_running(session, scripting_method("loadScript"), &arguments).await?;
        // The script's object path in Plasma 6, then in Plasma 5.
        for path in [format!("/Scripting/Script{number}"), format!("/{number}")] {
            let run = [KWIN, &path, "org.kde.kwin.Script", "run"];
            if bus::call_if_running::<()>(session, run, &()).await.is_ok() {
                break;
            }
        }
        let Ok(call) = timeout(FIRST_REPORT_TIMEOUT, self.reports.next()).await else {
            // KWin numbers a script by counting the loaded ones, so after an unloading the number
            // may be another script's. This slower call runs all that are not running yet.
            bus::call_if_running::<()>(session, scripting_method("start"), &()).await?;
            return self.next_report().await;
        };
        acknowledge(session, call).await
    }

    /// Waits for the script's next report.
    pub async fn next_report(&mut self) -> zbus::Result<String> {
        acknowledge(self.session, self.reports.next().await).await
    }

    /// Removes the script from KWin, if it is there.
    pub async fn unload(self) {
        let method = scripting_method("unloadScript");
        let unloading = bus::call_if_running::<bool>(self.session, method, &self.name);
        let _ = timeout(KWIN_TIMEOUT, unloading).await;
    }
}

/// Replies to a script's call, and returns the report in it.
async fn acknowledge(
    session: &Connection,
    call: Option<zbus::Result<zbus::Message>>,
) -> zbus::Result<String> {
    let call = call.ok_or(zbus::Error::InvalidReply)??;
    session.reply(&call.header(), &()).await?;
    call.body().deserialize()
}

fn scripting_method(method: &str) -> [&str; 4] {
    [KWIN, "/Scripting", "org.kde.kwin.Scripting", method]
}

fn compose(source: &str, caller: &Value, request: &Value) -> String {
    // Older JavaScript takes U+2028 and U+2029 for line ends, even inside a string.
    let request = request.to_string().replace('\u{2028}', "\\u2028").replace('\u{2029}', "\\u2029");
    format!("const caller = {caller};\n{}{source}serve({request});\n", include_str!("common.js"))
}

#[cfg(test)]
mod tests {
    use super::super::super::HOSTILE_TITLE;
    use super::*;

    #[test]
    fn values_enter_the_script_as_one_line_of_json() {
        let request = json!({"raise": HOSTILE_TITLE});
        let script = compose("// The source.\n", &json!({}), &request);
        let (_, call) = script.split_once("// The source.\n").unwrap();
        let argument = call.strip_prefix("serve(").unwrap().strip_suffix(");\n").unwrap();
        assert!(!argument.contains(['\n', '\u{2028}']));
        assert_eq!(serde_json::from_str::<Value>(argument).unwrap(), request);
    }
}
