//! Builds and checks Windows access lists that admit only the current user, as mode 0700 does on
//! Unix.
#![expect(unsafe_code, reason = "the security API has no safe wrapper")]

use std::ffi::{OsStr, c_void};
use std::io;
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::path::Path;
use std::ptr::null_mut;

use windows_sys::Win32::Foundation::LocalFree;
use windows_sys::Win32::Security::Authorization::{
    ConvertSecurityDescriptorToStringSecurityDescriptorW, ConvertSidToStringSidW,
    ConvertStringSecurityDescriptorToSecurityDescriptorW, GetNamedSecurityInfoW, GetSecurityInfo,
    SDDL_REVISION_1, SE_FILE_OBJECT, SE_KERNEL_OBJECT,
};
use windows_sys::Win32::Security::{
    DACL_SECURITY_INFORMATION, GetTokenInformation, OWNER_SECURITY_INFORMATION, PSID,
    SECURITY_ATTRIBUTES, SetFileSecurityW, TOKEN_QUERY, TOKEN_USER, TokenUser,
};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, OpenProcessToken};

/// The owner and the access list for a file, a folder or a pipe.
pub struct SecurityDescriptor(LocalMemory);

impl SecurityDescriptor {
    /// Returns a descriptor that is owned by the current user, and open to that user and the system
    /// alone.
    pub fn owner_only() -> io::Result<Self> {
        let user = current_user_sid()?;
        // In SDDL: the user is the owner (`O:`), nothing is inherited from the parent (`D:P`), and
        // the user and the system (`SY`) have full access (`FA`), which files and subfolders
        // inherit (`OICI`).
        Self::parse(&format!("O:{user}D:P(A;OICI;FA;;;{user})(A;OICI;FA;;;SY)"))
    }

    /// Reads the access list of a file.
    pub(crate) fn from_file(path: &Path) -> io::Result<Self> {
        let path = to_wide(path.as_os_str());
        let mut descriptor = null_mut();
        // SAFETY: `path` ends in NUL, and the parts that are not asked for may be null.
        let status = unsafe {
            GetNamedSecurityInfoW(
                path.as_ptr(),
                SE_FILE_OBJECT,
                DACL_SECURITY_INFORMATION,
                null_mut(),
                null_mut(),
                null_mut(),
                null_mut(),
                &mut descriptor,
            )
        };
        if status != 0 {
            return Err(io::Error::from_raw_os_error(status.cast_signed()));
        }
        Ok(Self(LocalMemory(descriptor)))
    }

    /// Parses a descriptor from Windows's text form, SDDL.
    fn parse(sddl: &str) -> io::Result<Self> {
        let text = to_wide(sddl.as_ref());
        let mut descriptor = null_mut();
        // SAFETY: `text` ends in NUL, and `descriptor` is a valid place for the result.
        check_win32(unsafe {
            ConvertStringSecurityDescriptorToSecurityDescriptorW(
                text.as_ptr(),
                SDDL_REVISION_1,
                &mut descriptor,
                null_mut(),
            )
        })?;
        Ok(Self(LocalMemory(descriptor)))
    }

    /// Gives a file or folder this descriptor's access list.
    pub(crate) fn apply_to(&self, path: &Path) -> io::Result<()> {
        let path = to_wide(path.as_os_str());
        // SAFETY: `path` ends in NUL, and the descriptor lives as long as `self`.
        check_win32(unsafe { SetFileSecurityW(path.as_ptr(), DACL_SECURITY_INFORMATION, self.0.0) })
    }

    /// Returns the attributes with which to create an object. The result points into `self`.
    pub fn attributes(&self) -> SECURITY_ATTRIBUTES {
        SECURITY_ATTRIBUTES {
            nLength: size_of::<SECURITY_ATTRIBUTES>() as u32,
            lpSecurityDescriptor: self.0.0,
            bInheritHandle: 0,
        }
    }
}

/// Returns whether the current user owns the object behind a handle.
pub fn is_owned_by_current_user(file: &impl AsRawHandle) -> io::Result<bool> {
    let mut owner = null_mut();
    let mut descriptor = null_mut();
    // SAFETY: the handle is open, and the parts that are not asked for may be null.
    let status = unsafe {
        GetSecurityInfo(
            file.as_raw_handle(),
            SE_KERNEL_OBJECT,
            OWNER_SECURITY_INFORMATION,
            &mut owner,
            null_mut(),
            null_mut(),
            null_mut(),
            &mut descriptor,
        )
    };
    if status != 0 {
        return Err(io::Error::from_raw_os_error(status.cast_signed()));
    }
    let _holds_the_owner = LocalMemory(descriptor);
    // SAFETY: `owner` points into the descriptor, which is still allocated.
    Ok(unsafe { sid_text(owner) }? == current_user_sid()?)
}

/// Returns whether a file's access list admits everyone, all users or all signed-in users.
pub(crate) fn grants_group_access(path: &Path) -> io::Result<bool> {
    let descriptor = SecurityDescriptor::from_file(path)?;
    let mut text = null_mut();
    // SAFETY: the descriptor is valid, and on success the text is ours to free.
    let list = unsafe {
        check_win32(ConvertSecurityDescriptorToStringSecurityDescriptorW(
            descriptor.0.0,
            SDDL_REVISION_1,
            DACL_SECURITY_INFORMATION,
            &mut text,
            null_mut(),
        ))?;
        take_text(text)
    };
    let mut grants = list.split(['(', ')']).filter(|entry| entry.starts_with("A;"));
    // In SDDL, `A;` starts a grant. WD is Everyone, BU is Users, and AU is Authenticated Users.
    Ok(grants.any(|grant| [";WD", ";BU", ";AU"].iter().any(|group| grant.ends_with(group))))
}

/// Returns the current user's security identifier (SID), as text.
fn current_user_sid() -> io::Result<String> {
    let mut token = null_mut();
    // SAFETY: the process's pseudo-handle is always valid, and on success the token is ours.
    let token = unsafe {
        check_win32(OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &mut token))?;
        OwnedHandle::from_raw_handle(token)
    };
    // Aligned for `TOKEN_USER`, with room for the longest SID (68 bytes) after it.
    let mut buffer = [0_usize; 32];
    let size = size_of_val(&buffer) as u32;
    let mut used = 0;
    let user = buffer.as_mut_ptr().cast::<TOKEN_USER>();
    // SAFETY: `size` is the buffer's, and on success it holds a `TOKEN_USER` and its SID.
    unsafe {
        check_win32(GetTokenInformation(
            token.as_raw_handle(),
            TokenUser,
            user.cast(),
            size,
            &mut used,
        ))?;
        sid_text((*user).User.Sid)
    }
}

/// Returns a SID as text, such as `S-1-5-18`.
///
/// # Safety
///
/// `sid` must point to a valid SID.
unsafe fn sid_text(sid: PSID) -> io::Result<String> {
    let mut text = null_mut();
    // SAFETY: on success `text` is a NUL-terminated string that is ours to free.
    unsafe {
        check_win32(ConvertSidToStringSidW(sid, &mut text))?;
        Ok(take_text(text))
    }
}

/// Copies a string that Windows allocated, and frees it.
///
/// # Safety
///
/// `text` must end in NUL, come from `LocalAlloc`, and not be used again.
unsafe fn take_text(text: *mut u16) -> String {
    let _memory = LocalMemory(text.cast());
    // SAFETY: reading stops at the NUL.
    let units = (0..).map(|i| unsafe { *text.add(i) }).take_while(|unit| *unit != 0);
    String::from_utf16_lossy(&units.collect::<Vec<_>>())
}

/// Memory that Windows allocated with `LocalAlloc`, and that is freed on drop.
struct LocalMemory(*mut c_void);

impl Drop for LocalMemory {
    fn drop(&mut self) {
        // SAFETY: the pointer came from a call that allocates with `LocalAlloc`.
        unsafe { LocalFree(self.0) };
    }
}

fn to_wide(text: &OsStr) -> Vec<u16> {
    text.encode_wide().chain([0]).collect()
}

fn check_win32(succeeded: i32) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::private;

    #[test]
    fn a_folder_that_everyone_could_read_is_closed() {
        let folder = tempfile::tempdir().unwrap();
        let user = current_user_sid().unwrap();
        let open =
            SecurityDescriptor::parse(&format!("O:{user}D:P(A;;FA;;;{user})(A;;FR;;;WD)")).unwrap();
        open.apply_to(folder.path()).unwrap();
        assert!(private::is_open_to_others(folder.path()));
        private::create_dir(folder.path()).unwrap();
        assert!(!private::is_open_to_others(folder.path()));
    }
}
