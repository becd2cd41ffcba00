//! Implements [`Workspace`] with AppKit and Core Graphics.
//!
//! Without a run loop, `NSWorkspace` and any retained `NSRunningApplication` keep reporting their
//! initial state, so everything is looked up afresh.

use std::time::Duration;

use objc2::rc::{Retained, autoreleasepool};
use objc2_app_kit::{
    NSApplicationActivationOptions, NSApplicationActivationPolicy, NSRunningApplication,
};
use objc2_core_foundation::{CFArray, CFDictionary, CFNumber, CFRetained, CFString, CFType};
use objc2_core_graphics::{CGWindowListCopyWindowInfo, CGWindowListOption, kCGNullWindowID};

use super::{Application, Step, Workspace, apple_events};

type WindowInfo = CFDictionary<CFString, CFType>;

/// The real macOS workspace.
#[derive(Clone, Copy)]
pub struct AppKit;

impl Workspace for AppKit {
    fn application(self, pid: u32) -> Option<Application> {
        autoreleasepool(|_| {
            let application = running_application(pid)?;
            if application.activationPolicy() != NSApplicationActivationPolicy::Regular {
                return None;
            }
            Some(Application {
                name: application.localizedName().map(|name| name.to_string()).unwrap_or_default(),
                bundle_id: application
                    .bundleIdentifier()
                    .map(|id| id.to_string())
                    .unwrap_or_default(),
                bundle_path: application.bundleURL().and_then(|url| Some(url.path()?.to_string())),
            })
        })
    }

    /// Returns the owner of the first ordinary window, front to back. Only reading titles would
    /// need a permission.
    #[expect(unsafe_code, reason = "Core Foundation's collections carry no types")]
    fn frontmost_pid(self) -> Option<u32> {
        let shown =
            CGWindowListOption::OptionOnScreenOnly | CGWindowListOption::ExcludeDesktopElements;
        let windows = CGWindowListCopyWindowInfo(shown, kCGNullWindowID)?;
        // SAFETY: it is documented as an array of dictionaries whose keys are strings.
        let windows = unsafe { CFRetained::cast_unchecked::<CFArray<WindowInfo>>(windows) };
        let number = |window: &WindowInfo, key| {
            window.get(&CFString::from_static_str(key))?.downcast_ref::<CFNumber>()?.as_i64()
        };
        // Layer 0 holds the ordinary windows. The menu bar and the Dock are in higher layers.
        let first = windows.iter().find(|window| number(window, "kCGWindowLayer") == Some(0))?;
        number(&first, "kCGWindowOwnerPID")?.try_into().ok()
    }

    fn activate(self, pid: u32) {
        #[expect(deprecated, reason = "macOS 13 and earlier need it")]
        let options = NSApplicationActivationOptions::ActivateIgnoringOtherApps;
        autoreleasepool(|_| {
            if let Some(application) = running_application(pid) {
                application.unhide();
                application.activateWithOptions(options);
            }
        });
    }

    fn read_text(self, pid: u32, path: &[Step], timeout: Duration) -> Option<String> {
        autoreleasepool(|_| apple_events::read_text(pid, path, timeout))
    }
}

fn running_application(pid: u32) -> Option<Retained<NSRunningApplication>> {
    NSRunningApplication::runningApplicationWithProcessIdentifier(pid.try_into().ok()?)
}
