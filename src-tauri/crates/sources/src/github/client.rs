//! Reading GitHub's REST API: conditional requests, redirects, pages and refusals.

mod cache;

use agentnotify_model::MINUTE;
use agentnotify_model::secret::Secret;
use agentnotify_net::{Reply, Url};
use serde_json::Value;

use self::cache::Cache;
use super::{DEFAULT_URL, token};
use crate::SourceContext;
use crate::event::JsonExt;
use crate::http::{self, BaseUrl, ProviderError, header};

const MAX_REDIRECTS: usize = 5;
const PAGE_SIZE: usize = 100;
/// GitHub ends a conversation at 2,500 comments.
const MAX_PAGES: usize = 30;

pub type Query<'a> = &'a [(&'a str, &'a str)];

/// One host's. Its methods take `&mut self`, so requests go one at a time, as GitHub asks.
pub struct Client<'a> {
    pub context: &'a dyn SourceContext,
    /// None until it is looked for, and again after a refusal, which a new one may cure.
    token: Option<Option<Secret>>,
    cache: Cache,
    /// In a row.
    rate_limit_streak: u32,
}

struct Page {
    url: Url,
    json: Value,
    next: Option<Url>,
}

impl<'a> Client<'a> {
    pub fn new(station: &'a dyn SourceContext) -> Self {
        Self { context: station, token: None, cache: Cache::default(), rate_limit_streak: 0 }
    }

    /// None if GitHub has no such thing.
    pub async fn get_object(&mut self, path: &str) -> Result<Option<Value>, ProviderError> {
        let api = self.base_url()?;
        Ok(self.get_page(&api, api.url(path, &[])).await?.map(|page| page.json))
    }

    /// The items of all pages. None if GitHub has no such list.
    pub async fn get_list(
        &mut self,
        path: &str,
        query: Query<'_>,
    ) -> Result<Option<Vec<Value>>, ProviderError> {
        self.get_list_until(path, query, "", |_| false).await
    }

    /// Reads no further than a page that ends with an item that `is_last`. A page has its items at
    /// the JSON `pointer`.
    pub async fn get_list_until(
        &mut self,
        path: &str,
        query: Query<'_>,
        pointer: &str,
        is_last: impl Fn(&Value) -> bool,
    ) -> Result<Option<Vec<Value>>, ProviderError> {
        let api = self.base_url()?;
        let mut url = api.url(path, &[query, &[("per_page", &PAGE_SIZE.to_string())]].concat());
        let mut all = Vec::new();
        for _ in 0..MAX_PAGES {
            let Some(mut page) = self.get_page(&api, url).await? else { return Ok(None) };
            let items = page.json.pointer_mut(pointer).and_then(Value::as_array_mut);
            let items = items.ok_or_else(unreadable_reply)?;
            if items.len() == PAGE_SIZE && page.next.is_none() {
                // It stays the same when the list grows, so a 304 would hide the next page.
                self.cache.remove_etag(&page.url);
            }
            all.append(items);
            match page.next {
                Some(next) if !all.last().is_some_and(&is_last) => url = next,
                _ => break,
            }
        }
        Ok(Some(all))
    }

    /// Tells whether something that GitHub calls public can be read without a token. An Enterprise
    /// server in private mode shows even its public repositories only to its own users.
    pub async fn is_readable_without_token(&mut self, path: &str) -> Result<bool, ProviderError> {
        let api = self.base_url()?;
        if DEFAULT_URL.parse().is_ok_and(|github| api.shares_origin(&github)) {
            return Ok(true);
        }
        let reply =
            self.context.network().send(http::get_request(api.url(path, &[])), api.reach).await;
        let reply = reply.map_err(|error| ProviderError::from_network("GitHub", error))?;
        let is_limited =
            http::rate_limit_delay(&reply, "x-ratelimit", self.context.now()).is_some();
        match reply.status {
            // A proxy in front of the server may answer with a page to sign in on.
            200 => Ok(reply.json()["id"].is_u64()),
            status if is_limited || status == 429 || status >= 500 => {
                Err(ProviderError::transient(format!("GitHub answered with status {status}")))
            }
            _ => Ok(false),
        }
    }

    /// Returns where this host's requests go.
    pub fn base_url(&self) -> Result<BaseUrl, ProviderError> {
        Ok(BaseUrl::from_config(&self.context.host().config, DEFAULT_URL)?)
    }

    async fn get_page(
        &mut self,
        api: &BaseUrl,
        mut url: Url,
    ) -> Result<Option<Page>, ProviderError> {
        for _ in 0..=MAX_REDIRECTS {
            if !api.shares_origin(&url) {
                return Err(ProviderError::permanent(
                    "GitHub pointed to another server, which is not followed; check the host's \
                     baseUrl",
                ));
            }
            if let Some(reply) = self.cache.get_fresh(&url) {
                return parse_page(reply, &url).map(Some);
            }
            let reply = self.send(api, &url).await?;
            match reply.status {
                200 | 304 => {
                    self.rate_limit_streak = 0;
                    let page = self.cache.update(&url, reply).ok_or_else(unreadable_reply);
                    let page = page.and_then(|reply| parse_page(reply, &url));
                    return page.map(Some).inspect_err(|_| self.cache.remove(&url));
                }
                301 | 302 | 307 | 308 => {
                    let location =
                        header::<String>(&reply, "location").ok_or_else(unreadable_reply)?;
                    url = url.join(&location).map_err(|_| unreadable_reply())?;
                }
                404 | 410 => {
                    // The person may sign in to `gh` on hearing of it.
                    self.token.take_if(|token| token.is_none());
                    return Ok(None);
                }
                _ => return Err(self.handle_error_reply(&reply)),
            }
        }
        Err(ProviderError::transient(format!("GitHub redirected more than {MAX_REDIRECTS} times")))
    }

    async fn send(&mut self, api: &BaseUrl, url: &Url) -> Result<Reply, ProviderError> {
        let mut request = http::get_request(url.clone())
            .header("Accept", "application/vnd.github+json")?
            .header("X-GitHub-Api-Version", "2022-11-28")?;
        if let Some(etag) = self.cache.etag(url) {
            request = request.header("If-None-Match", &etag)?;
        }
        if self.token.is_none() {
            self.token = Some(match self.context.token().await? {
                None => token::from_env_or_gh(api.clone()).await,
                stored => stored,
            });
        }
        if let Some(Some(token)) = &self.token {
            request = http::authorize(request, token)?;
        }
        let reply = self.context.network().send(request, api.reach).await;
        reply.map_err(|error| ProviderError::from_network("GitHub", error))
    }

    fn handle_error_reply(&mut self, reply: &Reply) -> ProviderError {
        const REMEDY: &str = "give the host a valid one with `host add --secret token`";
        let (status, token) = (reply.status, self.token.take().flatten());
        let words = http::sanitize_message(reply.json()["message"].text(), token.as_ref());
        let asked = http::rate_limit_delay(reply, "x-ratelimit", self.context.now());
        let is_limit = status == 429 || asked.is_some() || words.contains("rate limit");
        match status {
            403 | 429 if is_limit => {
                let wait = asked.unwrap_or(MINUTE * 2_u32.saturating_pow(self.rate_limit_streak));
                self.rate_limit_streak += 1;
                let hint = if token.is_none() { "; a token would raise it" } else { "" };
                ProviderError::rate_limited(format!("GitHub's rate limit is reached{hint}"), wait)
            }
            401 if token.is_none() => {
                ProviderError::permanent(format!("GitHub wants a token; {REMEDY}"))
            }
            401 => ProviderError::permanent(format!(
                "GitHub refused the token, which may be revoked or expired; {REMEDY}"
            )),
            403 | 451 => ProviderError::permanent(format!(
                "GitHub denied access ({words}); check that the token may read the repository's \
                 issues, pull requests and actions"
            )),
            _ => ProviderError::transient(format!("GitHub answered with status {status}")),
        }
    }
}

fn parse_page(reply: &Reply, url: &Url) -> Result<Page, ProviderError> {
    let links = header::<String>(reply, "link").unwrap_or_default();
    let next = links.split('<').find_map(|link| {
        let (target, parameters) = link.split_once('>')?;
        url.join(target).ok().filter(|_| parameters.contains(r#"rel="next""#))
    });
    let json = serde_json::from_slice(&reply.body).map_err(|_| unreadable_reply())?;
    Ok(Page { url: url.clone(), json, next })
}

fn unreadable_reply() -> ProviderError {
    ProviderError::transient("GitHub's reply could not be read")
}
