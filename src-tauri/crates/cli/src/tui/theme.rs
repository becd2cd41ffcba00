//! Styles by role. The colours are the terminal's own, and never the only sign of anything.

use agentnotify_model::NotificationType;
use agentnotify_model::agent::AgentState;
use ratatui::buffer::Buffer;
use ratatui::style::{Color, Style};
use ratatui::text::Span;

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().bold();
pub const DIM: Style = Style::new().dim();
pub const FOCUS: Style = Style::new().fg(Color::Cyan);
pub const GOOD: Style = Style::new().fg(Color::Green);
pub const BAD: Style = Style::new().fg(Color::Red);
/// For marks only: many light palettes have a yellow that is too pale for words.
pub const NOTABLE: Style = Style::new().fg(Color::Yellow);
pub const BADGE: Style = Style::new().fg(Color::Black).bg(Color::Yellow);
pub const BUTTON: Style = Style::new().reversed().bold();
const PERMISSION: Style = Style::new().fg(Color::Magenta);

pub fn type_mark(kind: &NotificationType) -> Span<'static> {
    let (mark, style) = match kind.as_str() {
        "permission_required" => ("◆", PERMISSION),
        "input_required" => ("?", NOTABLE.bold()),
        "blocked" => ("■", BAD),
        "error" => ("✗", BAD),
        "warning" => ("▲", NOTABLE),
        "success" | "completed" => ("✓", GOOD),
        _ => ("•", DIM),
    };
    Span::styled(mark, style)
}

pub fn state_mark(state: AgentState) -> Span<'static> {
    let (mark, style) = match state {
        AgentState::Waiting => ("●", NOTABLE),
        AgentState::Failed => ("●", BAD),
        AgentState::Unknown => return unknown_mark(),
        AgentState::Working => ("●", FOCUS),
        AgentState::Finished => ("●", GOOD),
        AgentState::Idle => ("○", DIM),
    };
    Span::styled(mark, style)
}

pub fn unknown_mark() -> Span<'static> {
    Span::styled("◌", BAD.bold())
}

pub fn remove_colour(buffer: &mut Buffer) {
    for cell in &mut buffer.content {
        cell.set_fg(Color::Reset).set_bg(Color::Reset);
    }
}
