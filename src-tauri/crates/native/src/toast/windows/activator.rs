//! Serves the activator, the COM object that Windows calls when one of our toasts is clicked.
//!
//! A toast's own handler hears of a click only while the toast is a banner. For a click in the
//! notification centre Windows calls the activator, and first starts the program if need be.
#![expect(unsafe_code, reason = "COM has no safe wrapper")]

use std::ffi::c_void;
use std::sync::{Arc, mpsc};

use tokio::sync::oneshot;
use windows::Win32::Foundation::CLASS_E_NOAGGREGATION;
use windows::Win32::System::Com::{
    CLSCTX_LOCAL_SERVER, COINIT_MULTITHREADED, CoInitializeEx, CoRegisterClassObject,
    CoRevokeClassObject, IClassFactory, IClassFactory_Impl, REGCLS_MULTIPLEUSE,
};
use windows::Win32::UI::Notifications::{
    INotificationActivationCallback, INotificationActivationCallback_Impl,
    NOTIFICATION_USER_INPUT_DATA,
};
use windows::core::{BOOL, GUID, IUnknown, Interface, PCWSTR, Ref, Result, implement};

use crate::DesktopError;
use crate::toast::windows_clicks::REPLY_ID;

/// The handler of a click, which gets the click's arguments and the content of the text field.
pub type ClickHandler = Arc<dyn Fn(&str, Option<String>) + Send + Sync>;

/// The running activator. Dropping it ends the service.
pub struct Activator {
    _keep_serving: mpsc::Sender<()>,
}

impl Activator {
    /// Serves `class`, on COM's own threads.
    pub async fn start(
        class: GUID,
        on_click: ClickHandler,
    ) -> std::result::Result<Self, DesktopError> {
        let (keep_serving, until_dropped) = mpsc::channel();
        let (report, registered) = oneshot::channel();
        // COM is set up for each thread, and the async runtime's threads are not ours to set up.
        std::thread::spawn(move || match register(class, on_click) {
            Ok(cookie) => {
                let _ = report.send(Ok(()));
                let _ = until_dropped.recv();
                // SAFETY: this thread made the registration.
                let _ = unsafe { CoRevokeClassObject(cookie) };
            }
            Err(error) => {
                let _ = report.send(Err(DesktopError::from(error)));
            }
        });
        registered.await.map_err(DesktopError::new)??;
        Ok(Self { _keep_serving: keep_serving })
    }
}

/// Offers the class to other processes, and returns the cookie that revokes it.
fn register(class: GUID, on_click: ClickHandler) -> Result<u32> {
    let factory = IClassFactory::from(Factory(on_click));
    // SAFETY: the thread is new, and COM takes its own reference to the factory.
    unsafe {
        CoInitializeEx(None, COINIT_MULTITHREADED).ok()?;
        CoRegisterClassObject(&class, &factory, CLSCTX_LOCAL_SERVER, REGCLS_MULTIPLEUSE)
    }
}

#[implement(IClassFactory)]
struct Factory(ClickHandler);

impl IClassFactory_Impl for Factory_Impl {
    fn CreateInstance(
        &self,
        outer: Ref<IUnknown>,
        interface: *const GUID,
        object: *mut *mut c_void,
    ) -> Result<()> {
        if !outer.is_null() {
            return Err(CLASS_E_NOAGGREGATION.into());
        }
        let callback = INotificationActivationCallback::from(Callback(Arc::clone(&self.0)));
        // SAFETY: COM passes an interface's id, and a place for the result.
        unsafe { callback.query(interface, object) }.ok()
    }

    fn LockServer(&self, _: BOOL) -> Result<()> {
        Ok(())
    }
}

#[implement(INotificationActivationCallback)]
struct Callback(ClickHandler);

impl INotificationActivationCallback_Impl for Callback_Impl {
    fn Activate(
        &self,
        _app_id: &PCWSTR,
        arguments: &PCWSTR,
        fields: *const NOTIFICATION_USER_INPUT_DATA,
        count: u32,
    ) -> Result<()> {
        // SAFETY: COM passes `count` fields, and each string is null or ends in NUL.
        let (arguments, reply) = unsafe {
            let fields = if fields.is_null() {
                &[]
            } else {
                std::slice::from_raw_parts(fields, count as usize)
            };
            let reply = fields.iter().find(|field| read_text(field.Key) == REPLY_ID);
            (read_text(*arguments), reply.map(|field| read_text(field.Value)))
        };
        (self.0)(&arguments, reply);
        Ok(())
    }
}

/// Copies a string, which must be null or end in NUL.
unsafe fn read_text(text: PCWSTR) -> String {
    if text.is_null() {
        return String::new();
    }
    // SAFETY: the caller promises the NUL.
    String::from_utf16_lossy(unsafe { text.as_wide() })
}
