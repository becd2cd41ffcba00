//! Cutting a list at a request's `limit`, and saying so in the reply.

use agentnotify_model::api::HAS_MORE_HEADER;
use axum::Json;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde_json::{Value, json};

use crate::extract::QueryParams;

/// The start of a list. As a reply it is a bare array, with a header if more was left out.
pub struct Page<T> {
    items: Vec<T>,
    has_more: bool,
}

impl<T: Serialize> Page<T> {
    /// Cuts `items` at the request's limit. A query must fetch one more than that.
    pub fn new(mut items: Vec<T>, params: &QueryParams) -> Self {
        let has_more = items.len() > params.limit();
        items.truncate(params.limit());
        Self { items, has_more }
    }

    /// Makes the reply an object, with the items under `name` and `hasMore` if more was left out.
    pub fn into_object(self, name: &str) -> Json<Value> {
        let mut reply = json!({name: self.items});
        if self.has_more {
            reply["hasMore"] = json!(true);
        }
        Json(reply)
    }
}

impl<T: Serialize> IntoResponse for Page<T> {
    fn into_response(self) -> Response {
        let header = self.has_more.then_some([(HAS_MORE_HEADER, "true")]);
        (header, Json(self.items)).into_response()
    }
}
