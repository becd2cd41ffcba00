//! Checks the manual: the commands of "Getting started" work as written, and every link resolves.

use std::fs;
use std::path::{Path, PathBuf};

/// Returns the path of a file or folder, given relative to the repository's root.
fn repository_path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(relative)
}

/// Returns the Markdown files in `folder` and in the folders below it.
fn markdown_files(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(markdown_files(&path));
        } else if path.extension().is_some_and(|extension| extension == "md") {
            files.push(path);
        }
    }
    files
}

/// Returns the lines of a page that are outside its fenced code blocks.
fn prose_lines(page: &Path) -> Vec<String> {
    let mut lines = Vec::new();
    let mut is_in_code_block = false;
    for line in fs::read_to_string(page).unwrap().lines() {
        if line.starts_with("```") {
            is_in_code_block = !is_in_code_block;
        } else if !is_in_code_block {
            lines.push(line.to_owned());
        }
    }
    lines
}

/// Returns the anchor that GitHub gives a heading: its words in lower case, joined by hyphens,
/// without punctuation.
fn heading_anchor(heading: &str) -> String {
    let mut anchor = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    anchor.retain(|character| character.is_alphanumeric() || matches!(character, '-' | '_'));
    anchor
}

/// Returns whether a link on `page` leads to a file that exists, and to one of that file's
/// headings if the link has an anchor.
fn link_resolves(page: &Path, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.to_owned() } else { page.parent().unwrap().join(file) };
    if !target.exists() {
        return false;
    }
    if anchor.is_empty() {
        return true;
    }
    prose_lines(&target).iter().any(|line| line.starts_with('#') && heading_anchor(line) == anchor)
}

#[test]
fn every_relative_link_and_anchor_resolves() {
    let mut pages = markdown_files(&repository_path("docs"));
    pages.extend(["README.md", "CHANGELOG.md"].map(repository_path));

    let mut checked_count = 0;
    let mut broken = Vec::new();
    for page in &pages {
        // A link or an image is written `[text](target)`.
        for after_text in prose_lines(page).join("\n").split("](").skip(1) {
            let (link, _) = after_text.split_once(')').expect("a link is not closed");
            if link.contains("://") {
                continue;
            }
            checked_count += 1;
            if !link_resolves(page, link) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(checked_count > pages.len(), "only {checked_count} links were found");
    assert!(broken.is_empty(), "these links lead nowhere:\n{}", broken.join("\n"));
}

/// Runs `docs/getting-started.md`.
///
/// Each `sh` block is run, and a `text` block directly after it is the output to expect, in which
/// `…` stands for any text. A comment `<!-- test: INSTRUCTION -->` before a block changes how the
/// block is treated.
///
/// Only on Linux does a cleared environment keep a plain `agentnotifyd` off the real desktop.
#[cfg(target_os = "linux")]
mod getting_started {
    use agentnotify_tests::{Home, RunCommand, program_path, wait_until};

    use super::{fs, repository_path};

    /// One fenced code block of the page.
    struct Block<'a> {
        /// The instruction in the comment before the block, or "" if there is none.
        instruction: &'a str,
        /// The word after the opening fence: `sh` for commands, and `text` for output.
        language: &'a str,
        content: &'a str,
    }

    /// Returns the page's code blocks, in order.
    fn parse_blocks(page: &str) -> Vec<Block<'_>> {
        // Splitting at the fences gives prose and code in turn.
        let pieces: Vec<_> = page.split("```").collect();
        let mut blocks = Vec::new();
        for index in (1..pieces.len()).step_by(2) {
            let instruction = match pieces[index - 1].split_once("<!-- test: ") {
                Some((_, comment)) => comment.split_once(" -->").unwrap().0,
                None => "",
            };
            let (language, content) = pieces[index].split_once('\n').unwrap();
            blocks.push(Block { instruction, language, content });
        }
        blocks
    }

    /// Returns whether `output` is the text that the page shows, where `…` stands for any text.
    fn output_matches(shown: &str, output: &str) -> bool {
        let Some((literal, shown_rest)) = shown.split_once('…') else {
            return shown == output;
        };
        let Some(rest) = output.strip_prefix(literal) else {
            return false;
        };
        (0..=rest.len())
            .filter_map(|skipped| rest.get(skipped..))
            .any(|tail| output_matches(shown_rest, tail))
    }

    #[track_caller]
    fn assert_output(shown: &str, output: &str) {
        assert!(output_matches(shown, output), "the page shows:\n{shown}\nbut got:\n{output}");
    }

    #[test]
    fn the_commands_work_as_written_and_end_in_an_answered_question() {
        let page = fs::read_to_string(repository_path("docs/getting-started.md")).unwrap();
        let mut home = Home::default();
        let cli = program_path("agentnotify");
        home.set_env("PATH", format!("{}:/usr/bin:/bin", cli.parent().unwrap().display()));
        let shell = |script: &str| {
            let mut command = home.command("sh");
            command.args(["-ec", script]);
            command
        };

        // The commands that the reader leaves running in other terminals, newest last.
        let mut running = Vec::new();
        let mut blocks = parse_blocks(&page).into_iter().peekable();
        while let Some(block) = blocks.next() {
            let shown =
                blocks.next_if(|next| next.language == "text" && next.instruction.is_empty());
            let shown = shown.map_or("…", |output| output.content);
            match (block.language, block.instruction) {
                ("sh", "") => assert_output(shown, shell(block.content).run().text()),
                ("sh", "skip") => {}
                ("sh", "leave running") => {
                    // With `exec`, the process that the test stops is the program itself.
                    running.push(home.start(&mut shell(&format!("exec {}", block.content))));
                }
                ("sh", "repeat until the output matches") => wait_until(shown, || {
                    let output = shell(block.content).run();
                    output.code == 0 && output_matches(shown, &output.stdout)
                }),
                ("text", "output of the command left running") => {
                    let mut process = running.pop().unwrap();
                    assert!(process.wait().success());
                    assert_output(block.content, &process.output());
                }
                unknown => panic!("cannot run a block that is marked {unknown:?}"),
            }
        }

        let questions = home.cli(&["interactions", "list"]);
        assert_output("…/Answered] Ship it?…", questions.text());
    }
}
