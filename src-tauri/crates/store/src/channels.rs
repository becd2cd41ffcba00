//! Queries for channels, their routes and their prompts.
//!
//! A channel is an outside service that gets copies of notifications. A route is a rule that
//! selects those notifications. A prompt is a question that was sent to a phone.

use agentnotify_model::channel::{Channel, ChannelId, Prompt, PromptId, Route, RouteId};

use crate::queries::{Db, Result};
use crate::rows;

impl Db<'_> {
    /// Returns all channels, oldest first.
    pub fn channels(self) -> Result<Vec<Channel>> {
        self.query_documents("SELECT body FROM channels ORDER BY sequence", [])
    }

    /// Returns the channel with this id, if it exists.
    pub fn channel(self, id: ChannelId) -> Result<Option<Channel>> {
        Ok(self.query_documents("SELECT body FROM channels WHERE id = ?", [id.to_string()])?.pop())
    }

    /// Inserts or updates a channel. Its secrets are stored separately.
    pub fn save_channel(self, channel: &Channel) -> Result<()> {
        let sql = "INSERT INTO channels (id, body) VALUES (?1, ?2)
            ON CONFLICT (id) DO UPDATE SET body = ?2";
        self.execute(sql, [channel.id.to_string(), rows::to_json(channel)?]).map(drop)
    }

    /// Deletes a channel with its routes, deliveries and prompts.
    pub fn delete_channel(self, id: ChannelId) -> Result<()> {
        self.execute("DELETE FROM channels WHERE id = ?", [id.to_string()]).map(drop)
    }

    /// Returns the routes of all channels, oldest first.
    pub fn routes(self) -> Result<Vec<Route>> {
        self.query_documents("SELECT body FROM routes ORDER BY sequence", [])
    }

    /// Returns the route with this id, if it exists.
    pub fn route(self, id: RouteId) -> Result<Option<Route>> {
        Ok(self.query_documents("SELECT body FROM routes WHERE id = ?", [id.to_string()])?.pop())
    }

    /// Inserts or updates a route.
    pub fn save_route(self, route: &Route) -> Result<()> {
        let sql = "INSERT INTO routes (id, channel_id, body) VALUES (?1, ?2, ?3)
            ON CONFLICT (id) DO UPDATE SET body = ?3";
        let values = [route.id.to_string(), route.channel_id.to_string(), rows::to_json(route)?];
        self.execute(sql, values).map(drop)
    }

    /// Deletes a route with its deliveries.
    pub fn delete_route(self, id: RouteId) -> Result<()> {
        self.execute("DELETE FROM routes WHERE id = ?", [id.to_string()]).map(drop)
    }

    /// Returns a channel's prompts, in no particular order.
    pub fn prompts(self, channel: ChannelId) -> Result<Vec<Prompt>> {
        self.query_documents("SELECT body FROM prompts WHERE channel_id = ?", [channel.to_string()])
    }

    /// Inserts a prompt, or replaces the one with its id.
    pub fn save_prompt(self, prompt: &Prompt) -> Result<()> {
        let values = [prompt.id.to_string(), prompt.channel_id.to_string(), rows::to_json(prompt)?];
        self.execute("REPLACE INTO prompts VALUES (?, ?, ?)", values).map(drop)
    }

    /// Deletes a prompt, after which its buttons answer nothing.
    pub fn delete_prompt(self, id: PromptId) -> Result<()> {
        self.execute("DELETE FROM prompts WHERE id = ?", [id.to_string()]).map(drop)
    }
}
