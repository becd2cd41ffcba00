//! Calls about the settings, the agents' token, sounds, and signing a browser in.

use http::Method;
use serde_json::{Value, json};

use super::Result;
use crate::{Client, Request};

const SETTINGS: &str = "/v1/settings";
const SOUNDS: &str = "/v1/sounds";

impl Client {
    /// Returns the settings in force, under the keys of config.json.
    pub fn settings(&self) -> Result<Value> {
        self.fetch_settings(&Request::get(SETTINGS))
    }

    /// Changes the settings that `changes` names, and returns all the settings.
    pub fn change_settings(&self, changes: &Value) -> Result<Value> {
        self.fetch_settings(&Request::new(Method::PATCH, SETTINGS).json(changes))
    }

    /// Replaces the agents' token. The old token stops working at once.
    pub fn rotate_token(&self) -> Result<Value> {
        self.fetch_settings(&Request::post("/v1/settings/token"))
    }

    /// Lists the names of the sounds that can be played.
    pub fn list_sounds(&self) -> Result<Vec<String>> {
        self.fetch(&Request::get(SOUNDS))
    }

    /// Uploads a WAV or MP3 file. The reply's `name` is the name that the broker gave the sound.
    pub fn import_sound(&self, file_name: Option<&str>, content: Vec<u8>) -> Result<Value> {
        self.fetch(&Request::post(SOUNDS).query("name", file_name).bytes(content))
    }

    /// Plays a sound on the broker's machine.
    pub fn play_sound(&self, name: &str) -> Result<()> {
        self.send(&Request::post(SOUNDS).segment(name).segment("play"))
    }

    /// Creates a link that signs one browser in. The reply has it under `url`.
    pub fn create_sign_in_link(&self) -> Result<Value> {
        self.fetch(&Request::post("/v1/sessions/link"))
    }

    /// Sends a request about settings. A reply without a JSON body counts as an empty object.
    fn fetch_settings(&self, request: &Request) -> Result<Value> {
        Ok(self.call(request)?.json().unwrap_or(json!({})))
    }
}
