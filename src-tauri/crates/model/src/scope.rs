//! Defines [`Scope`], which keeps what hooks raise apart from what callers of the API send.

word_enum!(
    /// Who made a notification or a question. A key matches only within its own scope.
    Scope as "scope" {
        /// A caller of the API or the CLI.
        #[default]
        Api = "api",
        /// A coding agent's hook.
        Hook = "hook",
    }
);
