//! Knows how to ask each of macOS's scriptable terminals which tab is in front. The four-letter
//! codes are those of the terminals' scripting dictionaries.

use agentnotify_platform::windowing::FrontTab;

/// One step from an application towards the value that is wanted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step {
    /// The property with this code.
    Property(&'static [u8; 4]),
    /// The first element of the class with this code.
    First(&'static [u8; 4]),
}

/// Returns the front tab of the terminal with this bundle id, or `None` for any other application.
/// `read` fetches the text at a path of steps.
pub fn ask(bundle_id: &str, read: impl Fn(&[Step]) -> Option<String>) -> Option<FrontTab> {
    use Step::{First, Property};
    // A tab without a process, such as one that mirrors a tmux pane, has no tty.
    let tty = |path: &[Step]| read(path).filter(|tty| tty.starts_with("/dev/")).map(FrontTab::Tty);
    match bundle_id {
        // The tty of the selected tab of window 1.
        "com.apple.Terminal" => tty(&[First(b"cwin"), Property(b"tcnt"), Property(b"ttty")]),
        // The tty of the current session of the current window.
        "com.googlecode.iterm2" => tty(&[b"Crwn", b"Wcsn", b"Stty"].map(Property)),
        // The tty, or else the working directory, of the focused terminal of the selected tab of
        // the front window.
        "com.mitchellh.ghostty" => {
            let path = |last| [b"GFWn", b"GWsT", b"GTfT", last].map(Property);
            tty(&path(b"Gtty")).or_else(|| {
                read(&path(b"Gwdr")).filter(|folder| folder.starts_with('/')).map(FrontTab::Folder)
            })
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ghostty_is_asked_for_a_folder_only_if_it_has_no_tty() {
        let answering = |tty: Option<&'static str>| {
            move |path: &[Step]| match path.last() {
                Some(Step::Property(b"Gwdr")) => Some("/work".to_owned()),
                _ => tty.map(str::to_owned),
            }
        };
        let ghostty = |tty| ask("com.mitchellh.ghostty", answering(tty));
        assert_eq!(ghostty(Some("/dev/ttys001")), Some(FrontTab::Tty("/dev/ttys001".into())));
        assert_eq!(ghostty(None), Some(FrontTab::Folder("/work".into())));
        assert_eq!(ask("com.googlecode.iterm2", answering(Some(""))), None);
        assert_eq!(ask("com.microsoft.VSCode", |_| panic!("it has no dictionary")), None);
    }
}
