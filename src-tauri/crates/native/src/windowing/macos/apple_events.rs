//! Reads a property of another application with one Apple event. Unlike `osascript`, this starts no
//! process, and can forbid the system to ask the user for consent.

use std::time::Duration;

use objc2::rc::Retained;
use objc2_foundation::{NSAppleEventDescriptor as Descriptor, NSAppleEventSendOptions};

use super::front_tab::Step;

/// `kAEDoNotPromptForUserConsent`, with which an event fails where the system would have to ask.
const DO_NOT_PROMPT: NSAppleEventSendOptions = NSAppleEventSendOptions(0x0002_0000);
const AUTOMATIC_RETURN_ID: i16 = -1;
const ANY_TRANSACTION: i32 = 0;
/// The key of an event's direct object, and of a reply's result.
const DIRECT_OBJECT: u32 = code(b"----");

/// Returns the text at the end of `path`, or `None` after any failure.
pub fn read_text(pid: u32, path: &[Step], timeout: Duration) -> Option<String> {
    let mut object = Descriptor::nullDescriptor();
    for step in path {
        object = specifier(*step, &object)?;
    }
    // Naming the process, and not its bundle, cannot launch an application that has quit.
    let target = Descriptor::descriptorWithProcessIdentifier(pid.try_into().ok()?);
    let event =
        Descriptor::appleEventWithEventClass_eventID_targetDescriptor_returnID_transactionID(
            code(b"core"),
            code(b"getd"),
            Some(&target),
            AUTOMATIC_RETURN_ID,
            ANY_TRANSACTION,
        );
    event.setParamDescriptor_forKeyword(&object, DIRECT_OBJECT);
    let options = NSAppleEventSendOptions::WaitForReply
        | NSAppleEventSendOptions::NeverInteract
        | DO_NOT_PROMPT;
    let reply = event.sendEventWithOptions_timeout_error(options, timeout.as_secs_f64()).ok()?;
    Some(reply.paramDescriptorForKeyword(DIRECT_OBJECT)?.stringValue()?.to_string())
}

/// Builds the object specifier for one step from `container`.
fn specifier(step: Step, container: &Descriptor) -> Option<Retained<Descriptor>> {
    let (class, form, key) = match step {
        Step::Property(name) => (b"prop", b"prop", Descriptor::descriptorWithTypeCode(code(name))),
        Step::First(class) => (class, b"indx", Descriptor::descriptorWithInt32(1)),
    };
    let record = Descriptor::recordDescriptor();
    record
        .setDescriptor_forKeyword(&Descriptor::descriptorWithTypeCode(code(class)), code(b"want"));
    record.setDescriptor_forKeyword(container, code(b"from"));
    record.setDescriptor_forKeyword(&Descriptor::descriptorWithEnumCode(code(form)), code(b"form"));
    record.setDescriptor_forKeyword(&key, code(b"seld"));
    record.coerceToDescriptorType(code(b"obj "))
}

const fn code(letters: &[u8; 4]) -> u32 {
    u32::from_be_bytes(*letters)
}
