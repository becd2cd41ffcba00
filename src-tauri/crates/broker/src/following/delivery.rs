//! From a stream to its subscribers. An event is delivered in the transaction that stores it, so no
//! subscription ever lags.

use std::collections::BTreeMap;
use std::time::Duration;

use agentnotify_model::agent::AgentId;
use agentnotify_model::api::Change;
use agentnotify_model::follow::{
    AppendSummary, Recap, StartPolicy, Stream, StreamEvent, Subscription,
};
use agentnotify_model::inbox::{self, Entry, SOURCE_FAILED_VARIANT};
use agentnotify_model::text::shorten;
use agentnotify_model::{Draft, MINUTE, NotificationType, limits, tagged_id};

use super::filter::{Filter, FilterInput};
use crate::attention::notifications::Sender;
use crate::{Result, Transaction};

type Subscriber = (Subscription, Filter);

impl Transaction<'_> {
    /// The caller saves the stream.
    pub(super) fn append_and_deliver(
        &mut self,
        stream: &mut Stream,
        events: Vec<StreamEvent>,
        recaps: &[Recap],
    ) -> Result<AppendSummary> {
        self.retire_subscriptions()?;
        let (subscribers, mut result) =
            (self.load_subscribers(stream, events.len())?, AppendSummary::default());
        let mut endings = Vec::new();
        for event in events {
            let offset = stream.last_offset + 1;
            let is_new = self.db.append_event(&stream.source_id, offset, &event, self.now)?;
            if is_new {
                (stream.last_offset, result.appended) = (offset, result.appended + 1);
            } else {
                result.deduped += 1;
            }
            let recaps = Vec::from_iter(recaps.iter().filter(|it| it.native_id == event.native_id));
            let recipients = subscribers.iter().filter(|(it, _)| {
                let is_news = is_new
                    && it.start.includes(offset, event.occurred_at)
                    && !predates_subscription(it, stream, &event, !recaps.is_empty());
                is_news || recaps.iter().any(|recap| needs_recap(it, recap))
            });
            self.deliver_event(stream, &event, recipients)?;
            let Some(resource) = event.finishes.clone() else { continue };
            // Whoever has followed it since it ended is told too. An inbox takes an item only once.
            let is_late = |(it, _): &&Subscriber| {
                !is_new
                    && it.tracked_resource_ref.as_ref() == Some(&resource)
                    && may_have_subscribed_after(it, stream, &event)
            };
            self.deliver_event(stream, &event, subscribers.iter().filter(is_late))?;
            endings.push(resource);
        }
        endings
            .iter()
            .try_for_each(|resource| self.finish_tracked_resource(&stream.host_id, resource))?;
        Ok(AppendSummary { last_offset: stream.last_offset, ..result })
    }

    pub(super) fn replay_stored_events(
        &mut self,
        stream: &Stream,
        subscription: &Subscription,
    ) -> Result<()> {
        const PAGE_SIZE: u32 = 500;
        if subscription.start.start_policy == StartPolicy::Latest {
            return Ok(());
        }
        let subscriber = (subscription.clone(), Filter::parse(&subscription.filter)?);
        let mut after = subscription.start.start_offset.map_or(0, |first| first - 1);
        if subscription.agent_id.is_some() {
            after = after.max(stream.sealed_through);
        }
        loop {
            let page = self.db.events_after(&stream.source_id, after, PAGE_SIZE)?;
            let Some((last, _)) = page.last() else { return Ok(()) };
            after = *last;
            for (_, event) in page
                .iter()
                .filter(|(offset, event)| subscription.start.includes(*offset, event.occurred_at))
            {
                self.deliver_event(stream, event, [&subscriber].into_iter())?;
            }
        }
    }

    /// Each hears of one problem once, for as long as its inbox holds that entry.
    pub(super) fn notify_subscribers_of_error(
        &mut self,
        stream: &Stream,
        problem: &str,
    ) -> Result<()> {
        let Stream { source_id, stream_kind, stream_key, .. } = stream;
        let text = format!(
            "The source {source_id} ({stream_kind} of {stream_key}) is in error: {problem}."
        );
        let entry = Entry::from_text(
            tagged_id("itm", &text),
            SOURCE_FAILED_VARIANT,
            "agentnotify",
            &text,
            self.now,
        );
        let subscriptions = self.db.subscriptions_to(source_id)?;
        for agent in subscriptions.iter().filter_map(|subscription| subscription.agent_id.as_ref())
        {
            self.deliver_entry(agent, entry.clone())?;
        }
        if stream.problem.as_deref() != Some(problem)
            && subscriptions.iter().any(|it| it.agent_id.is_none())
        {
            let title = inbox::summarize(&format!("Cannot follow {stream_key}"));
            self.notify_user_about_stream(
                stream,
                Draft {
                    title,
                    message: text,
                    kind: Some(NotificationType::WARNING),
                    ..Draft::default()
                },
            )?;
        }
        Ok(())
    }

    fn load_subscribers(&self, stream: &Stream, events: usize) -> Result<Vec<Subscriber>> {
        let subscriptions =
            if events == 0 { Vec::new() } else { self.db.subscriptions_to(&stream.source_id)? };
        let with_filter = |subscription: Subscription| {
            let filter = Filter::parse(&subscription.filter)?;
            Ok((subscription, filter))
        };
        subscriptions.into_iter().map(with_filter).collect()
    }

    fn deliver_event<'a>(
        &mut self,
        stream: &Stream,
        event: &StreamEvent,
        subscribers: impl Iterator<Item = &'a Subscriber>,
    ) -> Result<()> {
        let subject = FilterInput {
            metadata: &event.metadata,
            payload: &event.payload,
            event_variant: &event.variant,
            source_type: &stream.source_type,
            source_key: &stream.stream_key,
        };
        let mut inboxes = BTreeMap::<Option<&AgentId>, Vec<String>>::new();
        for (subscription, _) in subscribers.filter(|(_, filter)| filter.matches(&subject)) {
            inboxes
                .entry(subscription.agent_id.as_ref())
                .or_default()
                .push(subscription.subscription_id.clone());
        }
        let item_id = tagged_id(
            "itm",
            &format!("{}\n{}\n{}", stream.source_id, event.variant, event.native_id),
        );
        for (agent, subscription_ids) in inboxes {
            let entry = || {
                Entry::from_event(item_id.clone(), Some(stream.source_id.clone()), event.clone())
            };
            match agent {
                Some(agent) => {
                    self.deliver_or_hold(stream, agent, Entry { subscription_ids, ..entry() })?
                }
                None => self.notify_user_about_stream(stream, notification_for_event(event))?,
            }
        }
        Ok(())
    }

    fn notify_user_about_stream(&mut self, stream: &Stream, draft: Draft) -> Result<()> {
        let project = Some(shorten(&stream.stream_key, limits::PROJECT).into_owned());
        let agent = Some(self.known_host(&stream.host_id)?.host_type);
        self.notify(Draft { project, agent, ..draft }, &Sender::default()).map(drop)
    }

    /// Retires what was waiting for this, on all of the host's streams.
    fn finish_tracked_resource(&mut self, host: &str, resource: &str) -> Result<()> {
        for stream in self.db.streams(Some(host))? {
            for mut subscription in self.db.subscriptions_to(&stream.source_id)? {
                let policy = subscription.cleanup_policy;
                if policy.ends_with_resource()
                    && subscription.tracked_resource_ref.as_deref() == Some(resource)
                {
                    let end = self.now + Duration::from_secs(policy.grace_period_secs.unwrap_or(0));
                    subscription.retires_at =
                        subscription.retires_at.into_iter().chain([end]).min();
                    self.db.save_subscription(&subscription)?;
                    self.push_change_once(Change::Following);
                }
            }
        }
        self.retire_subscriptions().map(drop)
    }
}

/// Tells whether a recap is for this subscription. The other start policies replay by themselves.
fn needs_recap(subscription: &Subscription, recap: &Recap) -> bool {
    subscription.start.start_policy == StartPolicy::Latest
        && subscription.tracked_resource_ref.as_ref() == Some(&recap.resource)
        && recap.subscribed_after < Some(subscription.created_at)
        && subscription.created_at <= recap.subscribed_through
}

/// A provider's feed can be hours late, and its times are in whole seconds.
fn predates_subscription(
    subscription: &Subscription,
    stream: &Stream,
    event: &StreamEvent,
    is_recap: bool,
) -> bool {
    let wants_only_news = subscription.start.start_policy == StartPolicy::Latest
        && (subscription.tracked_resource_ref.is_some() || is_recap);
    wants_only_news
        && !stream.is_local
        && event.finishes.is_none()
        && event.occurred_at + Duration::from_secs(1) <= subscription.created_at
}

/// A provider's clock may be ahead of ours, and a producer's repeat need not bear the first time.
fn may_have_subscribed_after(
    subscription: &Subscription,
    stream: &Stream,
    event: &StreamEvent,
) -> bool {
    stream.is_local || event.occurred_at < subscription.created_at + MINUTE
}

fn notification_for_event(event: &StreamEvent) -> Draft {
    let field = |names: &[&str]| {
        names
            .iter()
            .find_map(|name| event.metadata.get(*name)?.as_str().filter(|text| !text.is_empty()))
    };
    let text = field(&["body", "text"]).map(|text| shorten(text, limits::MESSAGE / 2));
    let parts = Vec::from_iter(text.as_deref().into_iter().chain(field(&["url", "htmlUrl"])));
    let message = if parts.is_empty() { event.summary.clone() } else { parts.join("\n") };
    Draft {
        title: event.summary.clone(),
        message: shorten(&message, limits::MESSAGE).into_owned(),
        ..Draft::default()
    }
}
