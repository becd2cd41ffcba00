// Generated from the OpenAPI document. To update it, run: UPDATE=1 scripts/test

import type { Complete } from "./operations";

export type Access = Complete<components["schemas"]["Access"]>;
export type AccountSettings = Complete<components["schemas"]["AccountSettings"]>;
export type AccountStatus = Complete<components["schemas"]["AccountStatus"]>;
export type AckRequest = Complete<components["schemas"]["AckRequest"]>;
export type AckResponse = Complete<components["schemas"]["AckResponse"]>;
export type ActivationTarget = Complete<components["schemas"]["ActivationTarget"]>;
export type Addressee = Complete<components["schemas"]["Addressee"]>;
export type AddresseeWarning = Complete<components["schemas"]["AddresseeWarning"]>;
export type AgentConnection = Complete<components["schemas"]["AgentConnection"]>;
export type AgentConnectionPlan = Complete<components["schemas"]["AgentConnectionPlan"]>;
export type AgentDetails = Complete<components["schemas"]["AgentDetails"]>;
export type AgentId = Complete<components["schemas"]["AgentId"]>;
export type AgentList = Complete<components["schemas"]["AgentList"]>;
export type AgentRow = Complete<components["schemas"]["AgentRow"]>;
export type AgentState = Complete<components["schemas"]["AgentState"]>;
export type AgentView = Complete<components["schemas"]["AgentView"]>;
export type Answer = Complete<components["schemas"]["Answer"]>;
export type AppendSummary = Complete<components["schemas"]["AppendSummary"]>;
export type ArcEventResult = Complete<components["schemas"]["ArcEventResult"]>;
export type Attempt = Complete<components["schemas"]["Attempt"]>;
export type Audience = Complete<components["schemas"]["Audience"]>;
export type BindingKind = Complete<components["schemas"]["BindingKind"]>;
export type Card = Complete<components["schemas"]["Card"]>;
export type Change = Complete<components["schemas"]["Change"]>;
export type ChangedCount = Complete<components["schemas"]["ChangedCount"]>;
export type Channel = Complete<components["schemas"]["Channel"]>;
export type ChannelId = Complete<components["schemas"]["ChannelId"]>;
export type ChannelKind = Complete<components["schemas"]["ChannelKind"]>;
export type ChannelRequest = Complete<components["schemas"]["ChannelRequest"]>;
export type ChannelTraits = Complete<components["schemas"]["ChannelTraits"]>;
export type ChannelView = Complete<components["schemas"]["ChannelView"]>;
export type Check = Complete<components["schemas"]["Check"]>;
export type Choice = Complete<components["schemas"]["Choice"]>;
export type CleanupMode = Complete<components["schemas"]["CleanupMode"]>;
export type CleanupPolicy = Complete<components["schemas"]["CleanupPolicy"]>;
export type CustomType = Complete<components["schemas"]["CustomType"]>;
export type Decision = Complete<components["schemas"]["Decision"]>;
export type Delivery = Complete<components["schemas"]["Delivery"]>;
export type DeliveryErrorCode = Complete<components["schemas"]["DeliveryErrorCode"]>;
export type DeliveryId = Complete<components["schemas"]["DeliveryId"]>;
export type DeliveryState = Complete<components["schemas"]["DeliveryState"]>;
export type Detail = Complete<components["schemas"]["Detail"]>;
export type DetailFormat = Complete<components["schemas"]["DetailFormat"]>;
export type Draft = Complete<components["schemas"]["Draft"]>;
export type EnsuredHost = Complete<components["schemas"]["EnsuredHost"]>;
export type EnsuredStream = Complete<components["schemas"]["EnsuredStream"]>;
export type EnsuredSubscription = Complete<components["schemas"]["EnsuredSubscription"]>;
export type Entry = Complete<components["schemas"]["Entry"]>;
export type ErrorBody = Complete<components["schemas"]["ErrorBody"]>;
export type ErrorCode = Complete<components["schemas"]["ErrorCode"]>;
export type EventDraft = Complete<components["schemas"]["EventDraft"]>;
export type Explanation = Complete<components["schemas"]["Explanation"]>;
export type FailureStreak = Complete<components["schemas"]["FailureStreak"]>;
export type FarEnd = Complete<components["schemas"]["FarEnd"]>;
export type FieldRequirement = Complete<components["schemas"]["FieldRequirement"]>;
export type FieldSchema = Complete<components["schemas"]["FieldSchema"]>;
export type FileChange = Complete<components["schemas"]["FileChange"]>;
export type FollowRequest = Complete<components["schemas"]["FollowRequest"]>;
export type FollowResponse = Complete<components["schemas"]["FollowResponse"]>;
export type FormField = Complete<components["schemas"]["FormField"]>;
export type Grouping = Complete<components["schemas"]["Grouping"]>;
export type Health = Complete<components["schemas"]["Health"]>;
export type HistoryNames = Complete<components["schemas"]["HistoryNames"]>;
export type Host = Complete<components["schemas"]["Host"]>;
export type HostDraft = Complete<components["schemas"]["HostDraft"]>;
export type HostList = Complete<components["schemas"]["HostList"]>;
export type HostSchema = Complete<components["schemas"]["HostSchema"]>;
export type ImportedSound = Complete<components["schemas"]["ImportedSound"]>;
export type Inbox = Complete<components["schemas"]["Inbox"]>;
export type InputType = Complete<components["schemas"]["InputType"]>;
export type ItemCounts = Complete<components["schemas"]["ItemCounts"]>;
export type Jump = Complete<components["schemas"]["Jump"]>;
export type JumpReach = Complete<components["schemas"]["JumpReach"]>;
export type JumpRequest = Complete<components["schemas"]["JumpRequest"]>;
export type Link = Complete<components["schemas"]["Link"]>;
export type LinkKind = Complete<components["schemas"]["LinkKind"]>;
export type LinkName = Complete<components["schemas"]["LinkName"]>;
export type LinkState = Complete<components["schemas"]["LinkState"]>;
export type LinkStatus = Complete<components["schemas"]["LinkStatus"]>;
export type LinkView = Complete<components["schemas"]["LinkView"]>;
export type Liveness = Complete<components["schemas"]["Liveness"]>;
export type LivenessResponse = Complete<components["schemas"]["LivenessResponse"]>;
export type MessageRequest = Complete<components["schemas"]["MessageRequest"]>;
export type MessageResponse = Complete<components["schemas"]["MessageResponse"]>;
export type Notification = Complete<components["schemas"]["Notification"]>;
export type NotificationId = Complete<components["schemas"]["NotificationId"]>;
export type NotificationType = Complete<components["schemas"]["NotificationType"]>;
export type OkResponse = Complete<components["schemas"]["OkResponse"]>;
export type OldHistoryCount = Complete<components["schemas"]["OldHistoryCount"]>;
export type OutOfReachMachine = Complete<components["schemas"]["OutOfReachMachine"]>;
export type Outcome = Complete<components["schemas"]["Outcome"]>;
export type Overview = Complete<components["schemas"]["Overview"]>;
export type Pace = Complete<components["schemas"]["Pace"]>;
export type PaceBand = Complete<components["schemas"]["PaceBand"]>;
export type Pairing = Complete<components["schemas"]["Pairing"]>;
export type Pause = Complete<components["schemas"]["Pause"]>;
export type PauseReason = Complete<components["schemas"]["PauseReason"]>;
export type PauseRequest = Complete<components["schemas"]["PauseRequest"]>;
export type PlannedHost = Complete<components["schemas"]["PlannedHost"]>;
export type PlannedStream = Complete<components["schemas"]["PlannedStream"]>;
export type PlannedSubscription = Complete<components["schemas"]["PlannedSubscription"]>;
export type Priority = Complete<components["schemas"]["Priority"]>;
export type Provider = Complete<components["schemas"]["Provider"]>;
export type Question = Complete<components["schemas"]["Question"]>;
export type QuestionContent = Complete<components["schemas"]["QuestionContent"]>;
export type QuestionDraft = Complete<components["schemas"]["QuestionDraft"]>;
export type QuestionId = Complete<components["schemas"]["QuestionId"]>;
export type QuestionKind = Complete<components["schemas"]["QuestionKind"]>;
export type QuestionResponse = Complete<components["schemas"]["QuestionResponse"]>;
export type QuestionStatus = Complete<components["schemas"]["QuestionStatus"]>;
export type QuietHoursSettings = Complete<components["schemas"]["QuietHoursSettings"]>;
export type Quota = Complete<components["schemas"]["Quota"]>;
export type QuotaAccount = Complete<components["schemas"]["QuotaAccount"]>;
export type QuotaLevel = Complete<components["schemas"]["QuotaLevel"]>;
export type QuotaSettings = Complete<components["schemas"]["QuotaSettings"]>;
export type QuotaWindow = Complete<components["schemas"]["QuotaWindow"]>;
export type ReadRequest = Complete<components["schemas"]["ReadRequest"]>;
export type ReadResponse = Complete<components["schemas"]["ReadResponse"]>;
export type Receipt = Complete<components["schemas"]["Receipt"]>;
export type RecordStatus = Complete<components["schemas"]["RecordStatus"]>;
export type RecordView = Complete<components["schemas"]["RecordView"]>;
export type Registration = Complete<components["schemas"]["Registration"]>;
export type RegistrationResult = Complete<components["schemas"]["RegistrationResult"]>;
export type RemovedResponse = Complete<components["schemas"]["RemovedResponse"]>;
export type ReplayReport = Complete<components["schemas"]["ReplayReport"]>;
export type Reply = Complete<components["schemas"]["Reply"]>;
export type ResolvedAddressee = Complete<components["schemas"]["ResolvedAddressee"]>;
export type ResumedTargets = Complete<components["schemas"]["ResumedTargets"]>;
export type Route = Complete<components["schemas"]["Route"]>;
export type RouteId = Complete<components["schemas"]["RouteId"]>;
export type RouteRequest = Complete<components["schemas"]["RouteRequest"]>;
export type RuntimeKind = Complete<components["schemas"]["RuntimeKind"]>;
export type ScanProgress = Complete<components["schemas"]["ScanProgress"]>;
export type Scope = Complete<components["schemas"]["Scope"]>;
export type Settings = Complete<components["schemas"]["Settings"]>;
export type SettingsRequest = Complete<components["schemas"]["SettingsRequest"]>;
export type SignInLink = Complete<components["schemas"]["SignInLink"]>;
export type SignInRequest = Complete<components["schemas"]["SignInRequest"]>;
export type SignInResponse = Complete<components["schemas"]["SignInResponse"]>;
export type SoundSettings = Complete<components["schemas"]["SoundSettings"]>;
export type Source = Complete<components["schemas"]["Source"]>;
export type SourceStatus = Complete<components["schemas"]["SourceStatus"]>;
export type StartPolicy = Complete<components["schemas"]["StartPolicy"]>;
export type StartPosition = Complete<components["schemas"]["StartPosition"]>;
export type Status = Complete<components["schemas"]["Status"]>;
export type StatusChange = Complete<components["schemas"]["StatusChange"]>;
export type StatusResponse = Complete<components["schemas"]["StatusResponse"]>;
export type Stream = Complete<components["schemas"]["Stream"]>;
export type StreamChangeRequest = Complete<components["schemas"]["StreamChangeRequest"]>;
export type StreamDraft = Complete<components["schemas"]["StreamDraft"]>;
export type StreamList = Complete<components["schemas"]["StreamList"]>;
export type StreamSchema = Complete<components["schemas"]["StreamSchema"]>;
export type SubscribeResponse = Complete<components["schemas"]["SubscribeResponse"]>;
export type Subscription = Complete<components["schemas"]["Subscription"]>;
export type SubscriptionDraft = Complete<components["schemas"]["SubscriptionDraft"]>;
export type SubscriptionLag = Complete<components["schemas"]["SubscriptionLag"]>;
export type SubscriptionList = Complete<components["schemas"]["SubscriptionList"]>;
export type Summary = Complete<components["schemas"]["Summary"]>;
export type TargetList = Complete<components["schemas"]["TargetList"]>;
export type Template = Complete<components["schemas"]["Template"]>;
export type TemplateList = Complete<components["schemas"]["TemplateList"]>;
export type TemplatePlan = Complete<components["schemas"]["TemplatePlan"]>;
export type TestResult = Complete<components["schemas"]["TestResult"]>;
export type Timer = Complete<components["schemas"]["Timer"]>;
export type TimerDraft = Complete<components["schemas"]["TimerDraft"]>;
export type TimerList = Complete<components["schemas"]["TimerList"]>;
export type TimerMode = Complete<components["schemas"]["TimerMode"]>;
export type TimerStatus = Complete<components["schemas"]["TimerStatus"]>;
export type Timestamp = Complete<components["schemas"]["Timestamp"]>;
export type TmuxLocation = Complete<components["schemas"]["TmuxLocation"]>;
export type TokenRates = Complete<components["schemas"]["TokenRates"]>;
export type TypeStyle = Complete<components["schemas"]["TypeStyle"]>;
export type UnfollowResponse = Complete<components["schemas"]["UnfollowResponse"]>;
export type UsageReport = Complete<components["schemas"]["UsageReport"]>;
export type UsageRow = Complete<components["schemas"]["UsageRow"]>;
export type UsageTotals = Complete<components["schemas"]["UsageTotals"]>;
export type ValueType = Complete<components["schemas"]["ValueType"]>;
export type Verdict = Complete<components["schemas"]["Verdict"]>;
export type Visibility = Complete<components["schemas"]["Visibility"]>;
export type WebhookRequest = Complete<components["schemas"]["WebhookRequest"]>;

export interface paths {
    "/health": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Check that a broker is listening. This route needs no token. */
        get: operations["liveness"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/ui/session": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Exchange a sign-in link's code for a session's token. This route needs no token. */
        post: operations["redeem"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agents": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List agents, oldest first. */
        get: operations["list_agents"];
        put?: never;
        /** Register an agent. Registering the same agent again changes nothing. */
        post: operations["register"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agents/current": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Find the agent that the calling session is registered as. */
        get: operations["current"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agents/gc": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Delete expired agents and history now. The broker otherwise does this once an hour. */
        post: operations["gc"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agents/inbox/ack": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Acknowledge entries, so that later reads leave them out. */
        post: operations["ack_entries"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agents/inbox/read": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Read an agent's inbox, oldest entry first. Reading does not acknowledge the entries. */
        post: operations["read_inbox"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agents/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read an agent, with its inbox, its subscriptions and the ways to wake it. */
        get: operations["show"];
        put?: never;
        post?: never;
        /** Delete an agent, and withdraw the questions that it waits on. */
        delete: operations["remove"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agents/{id}/messages": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Put a message in an agent's inbox. */
        post: operations["send_message"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agents/{id}/resume": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Put an agent's offline targets back in use. A request from the operator also resumes the agent's
         *     paused wake-ups.
         */
        post: operations["resume_targets"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agents/{id}/targets": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List an agent's targets, which are the ways to wake it. */
        get: operations["list_targets"];
        put?: never;
        /** Give an agent a webhook, which is called to wake it. Needs the operator. */
        post: operations["add_webhook"];
        /** Remove one of an agent's targets, or all of them if `targetId` is absent. */
        delete: operations["remove_targets"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/channel-kinds": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the kinds of channel, each with the fields of its form. Needs the operator. */
        get: operations["kinds"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/channels": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the channels, with their routes and health. Needs the operator. */
        get: operations["list_channels"];
        put?: never;
        /** Add a channel, and optionally its first route. Needs the operator. */
        post: operations["add_channel"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/channels/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read a channel, by its name or id. Needs the operator. */
        get: operations["get_channel"];
        put?: never;
        post?: never;
        /** Remove a channel, with its secrets, routes and deliveries. Needs the operator. */
        delete: operations["remove_channel"];
        options?: never;
        head?: never;
        /**
         * Change a channel. Null removes a setting or a secret, and a blank secret keeps its value. Needs
         *     the operator.
         */
        patch: operations["change_channel"];
        trace?: never;
    };
    "/v1/channels/{id}/pair": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Begin pairing a phone. The channel's `pairedAt` changes when the phone is paired. Needs the
         *     operator.
         */
        post: operations["pair"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/channels/{id}/test": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Send a test message, even if the channel is turned off. Needs the operator. */
        post: operations["test"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/connections": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List the supported coding agents, and whether each is installed and connected. Needs the
         *     operator.
         */
        get: operations["connections"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/connections/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Connect a coding agent, by adding hooks to its settings. Needs the operator. */
        post: operations["connect"];
        /** Disconnect a coding agent, by removing AgentNotify from its settings. Needs the operator. */
        delete: operations["disconnect"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/diagnostics": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Report the health of the broker's parts. */
        get: operations["diagnostics"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/doctor": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Run all of `agentnotify doctor`'s checks. Needs the operator. */
        get: operations["doctor"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/events": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Submit an event in the ARC 0.2 format, which opens, updates or closes a notification. */
        post: operations["event"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/follow": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the templates of what can be followed. */
        get: operations["list_templates"];
        put?: never;
        /**
         * Follow something: create the host, streams and subscriptions that its template needs. Repeating
         *     the request changes nothing.
         */
        post: operations["follow"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/follow/preview": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Show what following would create, without creating anything. */
        post: operations["preview_follow"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/follow/remove": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Remove the subscriptions that the same request to `/v1/follow` would create. */
        post: operations["unfollow"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/handover": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Ask the daemon to stop its broker, so that the tray app can run one. Needs the operator. */
        post: operations["handover"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/health": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Describe the running broker. */
        get: operations["health"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/history/names": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the projects and agents by which the history can be filtered. Needs the operator. */
        get: operations["names"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/history/old": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Count the notifications that would be deleted now if `historyRetentionDays` were `days`. Needs
         *     the operator.
         */
        get: operations["old"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/hooks": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Receive a report from `agentnotify hook`, of up to 1 MiB. Only that command needs to know the
         *     body's format.
         */
        post: operations["report"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/hosts": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List hosts, oldest first. */
        get: operations["list_hosts"];
        put?: never;
        /** Add a host, or change the existing host that has this type and key. */
        post: operations["add_host"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/hosts/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read a host. */
        get: operations["show_host"];
        put?: never;
        post?: never;
        /** Remove a host that has no sources, and its token. Needs the operator. */
        delete: operations["remove_host"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/hosts/{id}/schema": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Describe a host's settings, kinds of stream and templates. The id may also be a provider's name. */
        get: operations["host_schema"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/interactions": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List questions, newest first. */
        get: operations["list_interactions"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/interactions/request": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Ask a question. If a pending question has the same key and text, that one is returned. */
        post: operations["request"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/interactions/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read one question. */
        get: operations["get_interaction"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/interactions/{id}/cancel": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Withdraw a question. */
        post: operations["cancel"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/interactions/{id}/respond": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Answer a question. A question that a hook asked needs the operator. */
        post: operations["respond"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/interactions/{id}/wait": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Wait until a question is answered, expired or withdrawn. */
        get: operations["wait"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/jump": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Bring a terminal to the front: a notification's, an agent's, or else that of the longest wait. */
        post: operations["jump"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/links": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the links, each with its state. Needs the operator. */
        get: operations["list_links"];
        put?: never;
        /** Add a link, and start it. Needs the operator. */
        post: operations["add_link"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/links/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** Stop a link, and remove it and its agents. Needs the operator. */
        delete: operations["remove_link"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/links/{id}/retry": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Make a link that is down try to connect now. Needs the operator. */
        post: operations["retry_link"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/logs": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read the end of the log. Needs the operator. */
        get: operations["logs"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/notifications": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List notifications, newest first. */
        get: operations["list"];
        put?: never;
        /** Store a notification. If an active one has the same `key`, that one is overwritten. */
        post: operations["create"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/notifications/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read one notification. */
        get: operations["get"];
        put?: never;
        post?: never;
        /** Delete a notification and its questions. Needs the operator. */
        delete: operations["delete"];
        options?: never;
        head?: never;
        /** Resolve, dismiss or reopen a notification. */
        patch: operations["change_status"];
        trace?: never;
    };
    "/v1/notifications/{id}/dismiss": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Dismiss a notification. */
        post: operations["dismiss"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/notifications/{id}/why": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Explain what each output (toast, sound, channel or jump) did with a notification, and why. */
        get: operations["why"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/open": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Show the popover. */
        post: operations["open"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/openapi.json": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read this OpenAPI document. */
        get: operations["openapi"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/outbox": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List deliveries, with their attempts. Needs the operator. */
        get: operations["deliveries"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/outbox/{id}/retry": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Retry a delivery that was given up, or send a waiting one now. Needs the operator. */
        post: operations["retry"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/overview": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read the active notifications, in the sections that the popover shows. */
        get: operations["overview"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/pause": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Pause toasts for a number of seconds, or until they are resumed. Needs the operator. */
        post: operations["pause"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/presence": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Report that the user has just used the list, and so is not away. Needs the operator. */
        post: operations["presence"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/quota": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read how much of each account's quota is left, as of the last reading. */
        get: operations["read_quota"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/quota/readings": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Receive a quota reading from `agentnotify hook claude statusline`, of up to 16 KiB. Only that
         *     command needs to know the body's format.
         */
        post: operations["take_reading"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/quota/refresh": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Refresh quota: read the agents' folders, and ask each agent's CLI whose reading is due. Each CLI
         *     may take 20 s.
         */
        post: operations["refresh"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/records": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List records, newest first. */
        get: operations["list_records"];
        put?: never;
        post?: never;
        /** Delete every notification, or only those that are done. Needs the operator. */
        delete: operations["clear"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/records/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read one record. */
        get: operations["get_record"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/replay": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Submit records from the offline queue, up to 4 MiB at a time. */
        post: operations["replay"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/resume": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** End a pause. Needs the operator. */
        post: operations["resume"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/routes": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the routes to channels. Needs the operator. */
        get: operations["list_routes"];
        put?: never;
        /** Add a route to the channel that `providerId` names. Needs the operator. */
        post: operations["add_route"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/routes/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** Remove a route, with its deliveries. Needs the operator. */
        delete: operations["remove_route"];
        options?: never;
        head?: never;
        /** Change a route. Null removes a filter. Needs the operator. */
        patch: operations["change_route"];
        trace?: never;
    };
    "/v1/secrets": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Report how well the stored secrets are protected. Needs the operator. */
        get: operations["protection"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/sessions": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** Sign every browser out, and invalidate the unused links. Needs the operator. */
        delete: operations["close_all"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/sessions/link": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Create a link that signs one browser in. It works once, within five minutes. Needs the operator. */
        post: operations["link"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/settings": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read the current settings. Needs the operator. */
        get: operations["read"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        /**
         * Change settings. If any value is invalid, nothing changes. Null restores a default. Needs the
         *     operator.
         */
        patch: operations["change"];
        trace?: never;
    };
    "/v1/settings/token": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Replace the agents' token. Needs the operator. */
        post: operations["rotate_token"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/sounds": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the sounds. Needs the operator. */
        get: operations["sounds"];
        put?: never;
        /** Import a WAV or MP3 file of up to 10 MB. Needs the operator. */
        post: operations["import_sound"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/sounds/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Download a sound as WAV, at the configured volume. Needs the operator. */
        get: operations["sound"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/sounds/{id}/play": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Play a sound on the broker's machine. Needs the operator. */
        post: operations["play_sound"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/sources": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List streams, oldest first. */
        get: operations["list_sources"];
        put?: never;
        /** Add a stream, or return the existing stream that has this host, kind and key. */
        post: operations["add_source"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/sources/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read a stream. */
        get: operations["show_source"];
        put?: never;
        post?: never;
        /** Remove a stream and its events. */
        delete: operations["remove_source"];
        options?: never;
        head?: never;
        /** Change a stream's settings. Null removes a setting. */
        patch: operations["update_source"];
        trace?: never;
    };
    "/v1/sources/{id}/events": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Append an event to a local stream, which is one that no provider feeds. */
        post: operations["append_event"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/sources/{id}/pause": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Pause a stream. When it is resumed, it continues from the same position. */
        post: operations["pause_source"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/sources/{id}/poll": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Poll a stream now, and reply when the poll has finished. */
        post: operations["poll_source"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/sources/{id}/resume": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Resume a stream. */
        post: operations["resume_source"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/sources/{id}/schema": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Describe a stream's settings and events. */
        get: operations["source_schema"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/status": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Count the notifications that are waiting, and report the quota that is left. */
        get: operations["summary"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/stream": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Receive every change as a server-sent event, for as long as the token is valid. */
        get: operations["changes"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/subscriptions": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List subscriptions, oldest first. */
        get: operations["list_subscriptions"];
        put?: never;
        /**
         * Subscribe an agent to a stream. If the request names a `shortcut`, the reply lists
         *     `subscriptions`.
         */
        post: operations["subscribe"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/subscriptions/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read a subscription. */
        get: operations["show_subscription"];
        put?: never;
        post?: never;
        /** Remove a subscription. The entries that it has delivered stay in the agent's inbox. */
        delete: operations["remove_subscription"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/subscriptions/{id}/lag": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Report a subscription's position in its stream. The lag is always 0, because an event is
         *     delivered when it is stored.
         */
        get: operations["subscription_lag"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/subscriptions/{id}/reset": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Deliver a subscription's events again, from another start position. */
        post: operations["reset_subscription"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/timers": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List timers, oldest first. */
        get: operations["list_timers"];
        put?: never;
        /** Set a timer. */
        post: operations["add_timer"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/timers/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** Remove a timer. */
        delete: operations["remove_timer"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/timers/{id}/pause": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Pause a timer. */
        post: operations["pause_timer"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/timers/{id}/resume": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Resume a timer. */
        post: operations["resume_timer"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/usage": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Sum the tokens in the agents' logs, after reading what is new in the logs. */
        get: operations["report_usage"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/usage/progress": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Report the progress of the current scan of the logs. */
        get: operations["progress"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
}
export type webhooks = Record<string, never>;
export interface components {
    schemas: {
        /**
         * @description Whether a subscription's events reach its agent.
         * @enum {string}
         */
        Access: "checking" | "waiting" | "unanswered" | "denied" | "allowed";
        /** @description Naming a folder here also adds it, if it is not found by itself. */
        AccountSettings: {
            hidden: boolean;
            id: string;
            inTray: boolean;
            label?: string | null;
        };
        /** @enum {string} */
        AccountStatus: "known" | "unknown" | "notInstalled" | "signedOut" | "expired" | "noLimits" | "blocked";
        /** @description With exactly one of the last three. */
        AckRequest: components["schemas"]["Addressee"] & {
            /** @default false */
            all?: boolean;
            /** @default null */
            entry?: string | null;
            /** @default null */
            through?: string | null;
        };
        AckResponse: components["schemas"]["ResolvedAddressee"] & {
            /** Format: int64 */
            acked: number;
        };
        /** @description A terminal that can be typed into, or a webhook. */
        ActivationTarget: {
            agentId: components["schemas"]["AgentId"];
            /** @description `terminal` or `webhook`. */
            kind: string;
            /** Format: int64 */
            minUnackedItems: number;
            mode?: string | null;
            /** Format: int64 */
            notifyLeaseMs: number;
            status: components["schemas"]["Liveness"];
            targetId: string;
            terminalIdentity?: string | null;
            /** @description Only the operator sees it, since it may hold a secret. */
            url?: string | null;
        };
        /** @description Whose inbox a request is about: the named agent's, or else the calling session's. */
        Addressee: {
            /** @default null */
            agentId?: components["schemas"]["AgentId"] | null;
            /** @description The calling session, as the CLI reads it from its environment. */
            caller?: Record<string, unknown> | null;
            /**
             * @description The command's input is a terminal, as it is when a person types the command.
             * @default false
             */
            interactive?: boolean;
        };
        AddresseeWarning: {
            /** @description `cross_session_agent`, `not_notify_capable` or `plain_shell`. */
            code: string;
            currentAgentId?: components["schemas"]["AgentId"] | null;
            message: string;
            requestedAgentId?: components["schemas"]["AgentId"] | null;
        };
        /**
         * @description A supported coding agent, and whether it is connected, which means that its settings run
         *     AgentNotify's hooks.
         */
        AgentConnection: {
            /** @description Whether the coding agent's settings hold AgentNotify's hooks. */
            connected: boolean;
            /** @description The name that `agentnotify install` takes, such as `claude`. */
            id: string;
            /** @description The product's name, such as `Claude Code`. */
            name: string;
            /** @description Whether the coding agent is installed on this machine. */
            present: boolean;
            /** @description What is wrong with the connection, other than that there is none. */
            problems: components["schemas"]["Check"][];
            /** @description Whether connecting it again would fix one of its problems. */
            repairable: boolean;
        };
        /** @description What connecting or disconnecting a coding agent changes. */
        AgentConnectionPlan: {
            /** @description One item for each file that changes. Empty if there is nothing to do. */
            changes: components["schemas"]["FileChange"][];
            /** @description The steps that are left for the user. */
            notes: string[];
        };
        /** @description An agent, with everything that belongs to it. */
        AgentDetails: {
            /** @description The state of the agent's wake-ups: one item, or none if there is nothing to report. */
            activationDispatchStates: Record<string, unknown>[];
            /** @description The ways to wake the agent. */
            activationTargets: components["schemas"]["ActivationTarget"][];
            /** @description The agent, as it is listed. */
            agent: components["schemas"]["AgentView"];
            /** @description The ids of the agent's inbox and of the agent. */
            inbox: Record<string, unknown>;
            /** @description How many entries the inbox holds. */
            itemCounts: components["schemas"]["ItemCounts"];
            /** @description What the agent follows. */
            subscriptions: components["schemas"]["Subscription"][];
        };
        /** @description `agt_copper-fox`, or a name that was chosen. */
        AgentId: string;
        AgentList: {
            agents: components["schemas"]["AgentView"][];
            currentAgentId?: components["schemas"]["AgentId"] | null;
            /** @description Present, and true, when the limit left some out. */
            hasMore?: boolean;
        };
        /** @description One line of the person's list of agents. */
        AgentRow: {
            agentId: components["schemas"]["AgentId"];
            branch?: string | null;
            canJump?: boolean;
            cwd?: string | null;
            /** @description The machine that it runs on, unless that is this one. */
            host?: string | null;
            lastKnownState?: components["schemas"]["AgentState"] | null;
            /** @description Such as `Claude Code`. */
            name: string;
            project?: string | null;
            since: components["schemas"]["Timestamp"];
            state: components["schemas"]["AgentState"];
        };
        /** @enum {string} */
        AgentState: "waiting" | "failed" | "unknown" | "working" | "finished" | "idle";
        AgentView: {
            activeTargetCount: number;
            agentId: components["schemas"]["AgentId"];
            bindingKind: components["schemas"]["BindingKind"];
            branch?: string | null;
            /** @description The machine that it runs on, unless that is this one. */
            host?: string | null;
            isCurrent: boolean;
            itemCounts: components["schemas"]["ItemCounts"];
            lastKnownState?: components["schemas"]["AgentState"] | null;
            /** @description The project that it worked in when it ended. */
            lastProject?: string | null;
            lastSeenAt: components["schemas"]["Timestamp"];
            matchesCurrentRuntime: boolean;
            matchesCurrentTerminal: boolean;
            /** @description It has a target through which it could be woken. */
            notifyCapable: boolean;
            offlineSince?: components["schemas"]["Timestamp"] | null;
            offlineTargetCount: number;
            project?: string | null;
            runtimeKind: components["schemas"]["RuntimeKind"];
            /** Format: int32 */
            runtimePid?: number | null;
            runtimeSessionId?: string | null;
            state?: components["schemas"]["AgentState"] | null;
            status: components["schemas"]["Liveness"];
            terminalIdentity?: string | null;
            /** @description It was woken too often without a word from a person. */
            wakeUpsPaused?: boolean;
        };
        /** @description An answer, with the proof that its sender saw this very question. */
        Answer: components["schemas"]["Reply"] & {
            device_id?: string | null;
            nonce: string;
            request_digest: string;
            /** @description Sending the same one again is harmless. */
            response_id: string;
            /** @description `unknown` when absent. */
            source?: string;
        };
        AppendSummary: {
            /** Format: int64 */
            appended: number;
            /** Format: int64 */
            deduped: number;
            /** Format: int64 */
            lastOffset: number;
        };
        /** @description The result of submitting an event in the ARC format. */
        ArcEventResult: {
            interaction?: components["schemas"]["Question"] | null;
            /** @description The notification that the event created or concerned. */
            notification: components["schemas"]["Notification"];
        };
        Attempt: {
            errorCode?: components["schemas"]["DeliveryErrorCode"] | null;
            finishedAt: components["schemas"]["Timestamp"];
            /** Format: int32 */
            number: number;
            startedAt: components["schemas"]["Timestamp"];
            /** Format: int32 */
            statusCode?: number | null;
            success: boolean;
        };
        /** @description What a module knows about who may read a stream. */
        Audience: {
            /** @description The present name of that thing, as the person is shown it. */
            name: string;
            /** @description The git remotes, as `host/path`, whose checkouts may read the stream unasked. */
            remotes: string[];
            /** @description The provider's id for the thing that the stream is about. A rename does not change it. */
            resourceId: string;
            visibility: components["schemas"]["Visibility"];
        };
        /** @enum {string} */
        BindingKind: "session_bound" | "detached";
        /** @description A notification, with the question that it shows. */
        Card: {
            /** @description The notification as it is now. */
            notification: components["schemas"]["Notification"];
        };
        /** @description One event of the change feed and of `/v1/stream`. */
        Change: (components["schemas"]["Card"] & {
            /** @enum {string} */
            event: "notification.created";
        }) | (components["schemas"]["Card"] & {
            /** @enum {string} */
            event: "notification.updated";
        }) | {
            /** @enum {string} */
            event: "notification.replayed";
            /** @description The notification as it is now. */
            notification: components["schemas"]["Notification"];
        } | {
            /** @enum {string} */
            event: "interaction.changed";
            /** @description The question as it is now. */
            interaction: components["schemas"]["Question"];
        } | {
            /** @description The agent that changed. */
            agentId: components["schemas"]["AgentId"];
            /** @enum {string} */
            event: "agent.changed";
        } | {
            /** @enum {string} */
            event: "jump.made";
            /** @description How close the jump got to the terminal. */
            jump: components["schemas"]["Jump"];
            /** @description The active notifications that were sent from that terminal. */
            notificationIds: components["schemas"]["NotificationId"][];
        } | {
            /** @description The agent that owns the inbox. */
            agentId: components["schemas"]["AgentId"];
            /** @enum {string} */
            event: "inbox.changed";
        } | {
            /** @enum {string} */
            event: "host.changed";
            /** @description The host that changed. */
            hostId: string;
        } | {
            /** @enum {string} */
            event: "follow.changed";
        } | {
            /** @enum {string} */
            event: "link.changed";
            /** @description The link that changed. */
            name: components["schemas"]["LinkName"];
        } | {
            /** @enum {string} */
            event: "reach.changed";
        } | {
            /**
             * Format: int64
             * @description How many notifications were deleted.
             */
            count: number;
            /** @enum {string} */
            event: "history.pruned";
        } | {
            /** @enum {string} */
            event: "settings.changed";
            pause?: components["schemas"]["Pause"] | null;
        } | {
            /** @enum {string} */
            event: "channels.changed";
        } | {
            /** @enum {string} */
            event: "outbox.changed";
            /** @description The channel concerned. */
            providerId: components["schemas"]["ChannelId"];
        } | {
            /** @enum {string} */
            event: "quota.changed";
        } | {
            /** @enum {string} */
            event: "reset";
        };
        ChangedCount: {
            /** Format: int64 */
            count: number;
        };
        Channel: {
            config: Record<string, unknown>;
            enabled: boolean;
            id: components["schemas"]["ChannelId"];
            kind: string;
            name: string;
            pairedAt?: components["schemas"]["Timestamp"] | null;
            /** @description The names of those that are set. Their values cannot be read back. */
            secrets: string[];
            traits: components["schemas"]["ChannelTraits"];
        };
        /** @description It is written as 32 lowercase hex digits. */
        ChannelId: string;
        ChannelKind: {
            billed: boolean;
            fields: components["schemas"]["FormField"][];
            id: string;
            name: string;
            /** @description It can be paired with a phone, and carry answers. */
            pairs: boolean;
            summary: string;
        };
        /** @description A new channel, or changes to a channel. An absent field keeps its value. */
        ChannelRequest: {
            /** @description The kind's settings. Null removes a setting. */
            config?: {
                [key: string]: unknown;
            } | null;
            /** @description Whether notifications are sent to the channel. */
            enabled?: boolean | null;
            /** @description One of the ids from `/v1/channel-kinds`. A new channel needs it. */
            kind?: string | null;
            /** @description The name that the user sees. */
            name?: string | null;
            route?: components["schemas"]["RouteRequest"] | null;
            /** @description The kind's secrets. Null removes a secret, and a blank one keeps its value. */
            secrets?: {
                [key: string]: string | null;
            } | null;
        };
        /** @description What follows from a channel's kind and settings. */
        ChannelTraits: {
            /** @description It carries questions out and answers back. */
            answers: boolean;
            /** @description Each message costs money, so none is sent again on a guess. */
            billed: boolean;
            /** @description It is set to carry answers but does not, because strangers could read and answer too. */
            exposed?: boolean;
            minimumPriority?: components["schemas"]["Priority"] | null;
            /** @description It has no recipient until a phone is paired. */
            needsPairing: boolean;
        };
        ChannelView: components["schemas"]["Channel"] & {
            health: components["schemas"]["Check"];
            routes: components["schemas"]["Route"][];
        };
        /** @description The result of checking one part of AgentNotify, which is one line of `agentnotify doctor`. */
        Check: {
            /** @description What the check found. */
            detail: string;
            /** @description The part that was checked, such as `port`. */
            name: string;
            /** @description What the user can do about a problem. Null if there is no problem. */
            remedy?: string | null;
            /** @description Whether the part works. */
            verdict: components["schemas"]["Verdict"];
        };
        Choice: {
            detail?: string | null;
            id: string;
            label: string;
        };
        /** @enum {string} */
        CleanupMode: "manual" | "at" | "on_terminal" | "on_terminal_or_at";
        CleanupPolicy: {
            at?: components["schemas"]["Timestamp"] | null;
            /** Format: int64 */
            gracePeriodSecs?: number | null;
            mode?: components["schemas"]["CleanupMode"];
        };
        CustomType: {
            accentColor: string;
            defaultPriority: components["schemas"]["Priority"];
            displayName: string;
            /** Format: int32 */
            durationSeconds: number;
            enabled: boolean;
            id: components["schemas"]["NotificationType"];
        };
        Decision: {
            at: components["schemas"]["Timestamp"];
            outcome: components["schemas"]["Outcome"];
            reason: string;
            /** @description Such as `toast`, `sound` or `jump`. */
            surface: string;
        };
        Delivery: {
            /** @description The latest ones, oldest first. */
            attempts: components["schemas"]["Attempt"][];
            createdAt: components["schemas"]["Timestamp"];
            /** @description Nothing is tried before this. */
            dueAt: components["schemas"]["Timestamp"];
            id: components["schemas"]["DeliveryId"];
            notificationId: components["schemas"]["NotificationId"];
            onlyWhenAway: boolean;
            providerId: components["schemas"]["ChannelId"];
            questionId?: components["schemas"]["QuestionId"] | null;
            routeId: components["schemas"]["RouteId"];
            state: components["schemas"]["DeliveryState"];
            title: string;
            trouble?: components["schemas"]["FailureStreak"] | null;
            updatedAt: components["schemas"]["Timestamp"];
        };
        /** @enum {string} */
        DeliveryErrorCode: "network_error" | "timeout" | "tls_error" | "proxy_error" | "address_refused" | "private_address" | "redirected" | "unauthorized" | "passwords_disabled" | "protocol_unsupported" | "not_found" | "rejected" | "rate_limited" | "provider_error" | "bad_acknowledgement" | "receiver_conflict" | "configuration_invalid" | "provider_disabled" | "provider_secrets_unreadable" | "interrupted";
        /** @description It is written as 32 lowercase hex digits. */
        DeliveryId: string;
        /** @enum {string} */
        DeliveryState: "pending" | "processing" | "retry" | "delivered" | "cancelled" | "dead_letter";
        /** @description All of what is to be approved: a command, a diff or a plan. */
        Detail: {
            format: components["schemas"]["DetailFormat"];
            text: string;
        };
        /** @enum {string} */
        DetailFormat: "code" | "diff" | "prose";
        /** @description What a sender says; the broker adds the id, the status and the times. */
        Draft: {
            /** @description `unknown` when absent. */
            agent?: string | null;
            agentInstance?: string | null;
            cwd?: string | null;
            /** @description An active notification with this key is overwritten instead of a new one being made. */
            key?: string | null;
            message: string;
            metadata?: Record<string, unknown> | null;
            /** Format: int64 */
            pid?: number | null;
            priority?: components["schemas"]["Priority"] | null;
            project?: string | null;
            title: string;
            type?: components["schemas"]["NotificationType"] | null;
        };
        EnsuredHost: {
            created: boolean;
            hostId?: string | null;
        };
        EnsuredStream: {
            created: boolean;
            sourceId?: string | null;
            streamKind: string;
        };
        EnsuredSubscription: {
            created: boolean;
            subscriptionId?: string | null;
        };
        Entry: {
            ackedAt?: components["schemas"]["Timestamp"] | null;
            entryId: string;
            eventVariant: string;
            /** @description The same in every inbox that got this event. */
            itemId: string;
            kind: string;
            metadata: Record<string, unknown>;
            occurredAt: components["schemas"]["Timestamp"];
            /** @description It comes from a private source, so no other agent can read it. */
            private?: boolean;
            providerRawPayload?: unknown;
            rawPayload?: unknown;
            /**
             * Format: int64
             * @description The order of arrival.
             */
            sequence: number;
            sourceId?: string | null;
            sourceNativeId: string;
            subscriptionIds: string[];
            summary: string;
            /** @description Someone other than the person wrote its text. */
            untrusted: boolean;
        };
        /** @description The body of an error reply. */
        ErrorBody: {
            /** @description The kind of error, for programs to branch on. */
            code: components["schemas"]["ErrorCode"];
            /** @description A message for people. Its wording may change. */
            error: string;
        };
        /**
         * @description The kind of an error. Each has its own HTTP status.
         * @enum {string}
         */
        ErrorCode: "invalid" | "unauthorized" | "forbidden" | "notFound" | "methodNotAllowed" | "timeout" | "conflict" | "tooLarge" | "rateLimited" | "internal";
        EventDraft: {
            eventVariant: string;
            /** @description The tracked resource that ends with it. */
            finishes?: string | null;
            metadata?: Record<string, unknown>;
            nativeId: string;
            occurredAt?: components["schemas"]["Timestamp"] | null;
            payload?: unknown;
        };
        /** @description A notification's decisions, oldest first. */
        Explanation: {
            decisions: components["schemas"]["Decision"][];
        };
        FailureStreak: {
            /** Format: int32 */
            failures: number;
            /** @description It is the channel that fails, so its later deliveries wait behind this one. */
            holdsLine: boolean;
            /** @description The provider named the time of the next attempt. */
            isToldToWait: boolean;
            /** @description The last one, in words. */
            reason: string;
            since: components["schemas"]["Timestamp"];
        };
        /** @description What the other machine says of itself. */
        FarEnd: {
            host: string;
            /** Format: int32 */
            protocol: number;
            system: string;
            version: string;
        };
        /** @enum {string} */
        FieldRequirement: "required" | "paired" | "optional" | "advanced";
        /** @description A template's argument, or a setting. */
        FieldSchema: {
            name: string;
            required: boolean;
            type: components["schemas"]["ValueType"];
        };
        /** @description A change to one of a coding agent's settings files. */
        FileChange: {
            /** @description What happens to the file, in a few words. */
            description: string;
            /** @description The changed lines, as a diff. */
            diff: string;
            /** @description The file's path on the broker's machine. */
            path: string;
        };
        FollowRequest: components["schemas"]["Addressee"] & components["schemas"]["StartPosition"] & {
            /**
             * @description Lets the agent read it even if it is private. Needs the operator.
             * @default false
             */
            allow?: boolean;
            args?: Record<string, unknown>;
            /** @description Settings of the host and of the streams. */
            config?: Record<string, unknown>;
            /** @default null */
            configRef?: string | null;
            /**
             * @description For the person, as notifications. Needs the operator.
             * @default false
             */
            me?: boolean;
            /**
             * @description The provider, the template, and the words that its module parses.
             * @default []
             */
            words?: string[];
        };
        /** @description In a preview, what would be created has no id. */
        FollowResponse: components["schemas"]["ResolvedAddressee"] & {
            access?: components["schemas"]["Access"] | null;
            host: components["schemas"]["EnsuredHost"];
            /** @description Why they do not, and what happens next. */
            notice?: string | null;
            plan?: components["schemas"]["TemplatePlan"] | null;
            streams: components["schemas"]["EnsuredStream"][];
            subscriptions: components["schemas"]["EnsuredSubscription"][];
            templateId: string;
        };
        FormField: {
            /** @description What a choice or a list is limited to. */
            choices: string[];
            /** @description As it would be typed. */
            default?: string | null;
            help: string;
            input: components["schemas"]["InputType"];
            label: string;
            name: string;
            need: components["schemas"]["FieldRequirement"];
            /** @description It belongs in `secrets`, not in `config`. */
            secret: boolean;
        };
        /** @enum {string} */
        Grouping: "day" | "model" | "project" | "session" | "account";
        /** @description A description of the running broker. */
        Health: {
            /**
             * Format: int64
             * @description The number of notifications that are neither resolved nor dismissed.
             */
            activeCount: number;
            /** @description Always `v1`. */
            apiVersion: string;
            /** @description Whether the broker shows notifications in a tray or as toasts. */
            hasDesktop?: boolean;
            /**
             * Format: int32
             * @description The id of the broker's process.
             */
            pid: number;
            /** @description The current time by the broker's clock. */
            serverTimeUtc: components["schemas"]["Timestamp"];
            /** @description Always `ok`. */
            status: string;
            /**
             * Format: int64
             * @description How long the broker has been running.
             */
            uptimeSeconds: number;
            /** @description The broker's version, such as `1.2.0`. */
            version: string;
        };
        /** @description The names by which the history can be filtered. */
        HistoryNames: {
            /** @description The names of the agents that have sent notifications. */
            agents: string[];
            /** @description The projects, and the folders of notifications that name none. */
            places: string[];
        };
        Host: {
            config: Record<string, unknown>;
            /** @description Another name by which `follow --config-ref` finds it. */
            configRef?: string | null;
            createdAt: components["schemas"]["Timestamp"];
            hostId: string;
            /** @description It names the credential, as in `auth:github-default`. */
            hostKey: string;
            hostType: string;
            /** @description The names of those that are stored. */
            secrets: string[];
        };
        /** @description It has no `Debug`, since it may hold a token. */
        HostDraft: {
            /** @description Needs the operator, as `secrets` does. A null removes a setting. */
            config?: Record<string, unknown>;
            configRef?: string | null;
            hostKey: string;
            hostType: string;
            secrets?: {
                [key: string]: string;
            };
        };
        /** @description One page of hosts. */
        HostList: {
            /** @description Present, and true, if `limit` left some out. */
            hasMore?: boolean;
            /** @description The hosts, oldest first. */
            hosts: components["schemas"]["Host"][];
        };
        HostSchema: {
            /** @description Setting any of these is the operator's act. */
            configFields: components["schemas"]["FieldSchema"][];
            /** @description The key of the host that `follow` uses unless told otherwise. */
            defaultKey: string;
            hostType: string;
            /** @description Its provider charges for use, so only the operator may start that. */
            isBilled: boolean;
            streams: components["schemas"]["StreamSchema"][];
            templates: components["schemas"]["Template"][];
        };
        /** @description A sound that was added to the library. */
        ImportedSound: {
            /** @description The name under which the sound is stored, which may differ from the file's. */
            name: string;
        };
        Inbox: {
            agentId: components["schemas"]["AgentId"];
            inboxId: string;
        };
        /** @enum {string} */
        InputType: "text" | "lines" | "flag" | "number" | "choice" | "list" | "json" | "secret_names";
        ItemCounts: {
            /** Format: int64 */
            acked: number;
            /** Format: int64 */
            total: number;
            /** Format: int64 */
            unacked: number;
        };
        /** @description How far a jump got. */
        Jump: {
            /** @description A sentence for the person: where they are now, or what was in the way. */
            detail: string;
            /** @description A window came to the front. A pane can be selected without that. */
            raised: boolean;
            reached: components["schemas"]["JumpReach"];
        };
        /** @enum {string} */
        JumpReach: "nothing" | "window" | "pane";
        /**
         * @description A request to bring a terminal to the front. With neither field, it is the terminal of the
         *     longest wait.
         */
        JumpRequest: {
            agentId?: components["schemas"]["AgentId"] | null;
            /** @description The id of a notification that was sent from the terminal. */
            id?: string | null;
        };
        Link: {
            /** @description Its agents may `follow`, which uses this machine's credentials. */
            allowFollow?: boolean;
            /** @description For the kind `command`, all of it. For the others, at most the path of their program. */
            command?: string[];
            kind: components["schemas"]["LinkKind"];
            name: components["schemas"]["LinkName"];
            /** @description The ssh host, the container or the distribution. */
            target?: string | null;
        };
        /** @enum {string} */
        LinkKind: "ssh" | "docker" | "wsl" | "command";
        /** @description What the person calls a machine. */
        LinkName: string;
        /** @enum {string} */
        LinkState: "connecting" | "up" | "silent" | "down" | "missing";
        LinkStatus: {
            farEnd?: components["schemas"]["FarEnd"] | null;
            /** @description Why it is not up. */
            problem?: string | null;
            remedy?: string | null;
            since: components["schemas"]["Timestamp"];
            /**
             * @description `silent`: it is connected, but has not answered the last ping. `missing`: the machine
             *     answers, but has no `agentnotify`.
             */
            state: components["schemas"]["LinkState"];
        };
        LinkView: components["schemas"]["Link"] & components["schemas"]["LinkStatus"] & {
            /**
             * Format: int64
             * @description Its live agents.
             */
            agents: number;
        };
        /** @enum {string} */
        Liveness: "active" | "offline";
        /** @description The reply of a broker that is listening. */
        LivenessResponse: {
            /** @description Always `ok`. */
            status: string;
        };
        MessageRequest: {
            caller?: Record<string, unknown> | null;
            message: string;
            /** @description The caller's agent when absent. */
            sender?: string | null;
        };
        MessageResponse: {
            /** @description It has a target, through which it will be woken. */
            activated: boolean;
            /** @description It is in a turn, at whose end its hook tells it of this. */
            atTurnEnd: boolean;
            inboxId: string;
            itemId: string;
        };
        /** @description One thing that an agent told the person. */
        Notification: {
            agent: string;
            agentId?: components["schemas"]["AgentId"] | null;
            agentInstance?: string | null;
            branch?: string | null;
            /** @description Its sender's terminal is on record. */
            canJump?: boolean;
            createdAt: components["schemas"]["Timestamp"];
            cwd?: string | null;
            /** @description The machine that it came from, unless that is this one. */
            host?: string | null;
            id: components["schemas"]["NotificationId"];
            key?: string | null;
            message: string;
            metadata?: Record<string, unknown> | null;
            /** Format: int64 */
            pid?: number | null;
            priority: components["schemas"]["Priority"];
            project?: string | null;
            resolvedAt?: components["schemas"]["Timestamp"] | null;
            scope?: components["schemas"]["Scope"];
            source?: components["schemas"]["Source"];
            status: components["schemas"]["Status"];
            title: string;
            type: components["schemas"]["NotificationType"];
            updatedAt: components["schemas"]["Timestamp"];
        };
        /** @description Identifies a notification. It is written as 32 lowercase hex digits. */
        NotificationId: string;
        /**
         * @description What a notification is about: a built-in id such as `input_required`, or any other.
         * @example input_required
         */
        NotificationType: string;
        /** @description The reply to a request that has nothing to return. */
        OkResponse: {
            /** @description Always true. */
            ok: boolean;
        };
        /** @description How much history a retention period would delete. */
        OldHistoryCount: {
            /**
             * Format: int64
             * @description The number of closed notifications that are older than the period.
             */
            count: number;
        };
        /**
         * @description A machine of whose agents nothing is known: its link is not up, or the SSH session through
         *     which they reported has ended.
         */
        OutOfReachMachine: {
            /** @description It has a forwarded socket and no link, so only the person can reconnect it. */
            isForwarded?: boolean;
            name: components["schemas"]["LinkName"];
            /** @description When the link was last up, or first tried. */
            since: components["schemas"]["Timestamp"];
            state: components["schemas"]["LinkState"];
        };
        /** @enum {string} */
        Outcome: "shown" | "held" | "skipped" | "failed" | "done";
        /** @description The active notifications, arranged as the popover and the tray menu show them. */
        Overview: {
            /** @description The agents that report through hooks. Waiting agents come first. */
            agents: components["schemas"]["AgentRow"][];
            /** @description True until a notification is stored, other than one with the key `welcome`. */
            firstRun: boolean;
            /** @description The listed notifications whose machine is out of reach. */
            outOfReachIds?: components["schemas"]["NotificationId"][];
            /** @description The pending questions of the listed notifications. */
            questions: components["schemas"]["Question"][];
            /** @description The other active notifications, newest first. */
            recent: components["schemas"]["Notification"][];
            /** @description The label and colour of each type that occurs in the two lists. */
            styles: {
                [key: string]: components["schemas"]["TypeStyle"];
            };
            /** @description The counts of all active notifications, whatever the search and the limit. */
            summary: components["schemas"]["Summary"];
            /** @description The notifications that need the user's attention, longest wait first. */
            waiting: components["schemas"]["Notification"][];
        };
        Pace: {
            band: components["schemas"]["PaceBand"];
            emptyAt?: components["schemas"]["Timestamp"] | null;
            /**
             * Format: double
             * @description What even use would have taken by the time of the reading.
             */
            expectedPercent: number;
        };
        /**
         * @description Ahead is using it faster than evenly.
         * @enum {string}
         */
        PaceBand: "farBehind" | "behind" | "slightlyBehind" | "onPace" | "slightlyAhead" | "ahead" | "farAhead";
        /** @description How a phone joins a channel. It is shown once. */
        Pairing: {
            expiresAt?: components["schemas"]["Timestamp"] | null;
            link: string;
            /** @description The link as a QR code: rows of `0` and `1`, without a margin. */
            qr: string[];
            steps: string[];
        };
        /** @description A time without toasts. Notifications are still stored and listed. */
        Pause: {
            reason: components["schemas"]["PauseReason"];
            until?: components["schemas"]["Timestamp"] | null;
        };
        /** @enum {string} */
        PauseReason: "requested" | "quietHours";
        /** @description A request to pause toasts. */
        PauseRequest: {
            /**
             * Format: int64
             * @description The length of the pause. Absent for a pause that lasts until it is ended.
             */
            seconds?: number | null;
        };
        PlannedHost: {
            hostKey: string;
            hostType: string;
        };
        PlannedStream: {
            streamKey: string;
            streamKind: string;
        };
        PlannedSubscription: {
            cleanupPolicy: components["schemas"]["CleanupPolicy"];
            /** @description Null matches everything. */
            filter: unknown;
            /** @description The kind of one of the plan's streams. */
            streamRef: string;
            trackedResourceRef?: string | null;
        };
        /** @enum {string} */
        Priority: "low" | "normal" | "high" | "critical";
        /**
         * @description A coding agent whose logs are read. The first two also tell their quota.
         * @enum {string}
         */
        Provider: "claude" | "codex" | "gemini";
        Question: components["schemas"]["QuestionContent"] & {
            agent: string;
            agent_instance?: string | null;
            answered_at?: components["schemas"]["Timestamp"] | null;
            created_at: components["schemas"]["Timestamp"];
            expires_at: components["schemas"]["Timestamp"];
            id: components["schemas"]["QuestionId"];
            key?: string | null;
            native_request_id?: string | null;
            /** @description An answer would reach nobody unless someone holds it. */
            needs_holder?: boolean;
            /** @description Null for a hook's question, unless the operator asks. */
            nonce?: string | null;
            notification_id: components["schemas"]["NotificationId"];
            project?: string | null;
            releases_at?: components["schemas"]["Timestamp"] | null;
            request_digest: string;
            response?: components["schemas"]["QuestionResponse"] | null;
            scope: components["schemas"]["Scope"];
            session_id?: string | null;
            status: components["schemas"]["QuestionStatus"];
            turn_id?: string | null;
            updated_at: components["schemas"]["Timestamp"];
            /** @description Its agent shows no prompt of its own while this is pending. */
            withholds_prompt?: boolean;
        };
        /** @description What is asked. */
        QuestionContent: {
            /**
             * @description Text may be given in place of a choice.
             * @default false
             */
            accepts_text?: boolean;
            /** @default [] */
            choices?: components["schemas"]["Choice"][];
            /** @default null */
            detail?: components["schemas"]["Detail"] | null;
            /** @default permission */
            kind?: components["schemas"]["QuestionKind"];
            /**
             * @description Several choices may be given together.
             * @default false
             */
            multiple?: boolean;
            /** @default  */
            prompt: string;
            /** @default 0 */
            text_max_length?: number;
        };
        QuestionDraft: components["schemas"]["QuestionContent"] & {
            agent?: string | null;
            agent_instance?: string | null;
            key?: string | null;
            native_request_id?: string | null;
            /** @description Its asker will wait with `hold`. If nobody does for ten seconds, it is withdrawn. */
            needs_holder?: boolean | null;
            project?: string | null;
            session_id?: string | null;
            /**
             * Format: int64
             * @description Clamped to 30–3600; 600 when absent.
             */
            ttl_seconds?: number | null;
            turn_id?: string | null;
        };
        /**
         * @description Identifies a question, which the API calls an interaction.
         *     It is written as 32 lowercase hex digits.
         */
        QuestionId: string;
        /** @enum {string} */
        QuestionKind: "permission" | "single_choice" | "text";
        QuestionResponse: {
            /** @description Several are joined by commas, where the question takes several. */
            choice_id?: string | null;
            created_at: components["schemas"]["Timestamp"];
            device_id?: string | null;
            /** @description Why a permission was denied. */
            reason?: string | null;
            response_id: string;
            source: string;
            text?: string | null;
        };
        /** @enum {string} */
        QuestionStatus: "pending" | "answered" | "expired" | "cancelled" | "superseded";
        /** @description In local `HH:MM`. */
        QuietHoursSettings: {
            /** @description False turns them off, and keeps the times. */
            enabled: boolean;
            end: string;
            start: string;
        };
        Quota: {
            accounts: components["schemas"]["QuotaAccount"][];
            enabled: boolean;
        };
        QuotaAccount: {
            /** @description What is amiss and what to do about it, as sentences. */
            advice?: string | null;
            email?: string | null;
            /** @description Null for the usual one. */
            folder?: string | null;
            hidden: boolean;
            /** @description `claude`, `claude:FOLDER`, or either after `MACHINE/`. */
            id: string;
            inTray: boolean;
            /** @description Null for this one. */
            machine?: string | null;
            /** @description The person's label, or else one such as `Claude work`. */
            name: string;
            /** @description Such as credits and spending caps. */
            notes: string[];
            plan?: string | null;
            provider: components["schemas"]["Provider"];
            standing: components["schemas"]["AccountStatus"];
            windows: components["schemas"]["QuotaWindow"][];
        };
        /**
         * @description By the thresholds for alerts: past the first, and past the last.
         * @enum {string}
         */
        QuotaLevel: "ample" | "low" | "critical";
        QuotaSettings: {
            quotaAccounts: components["schemas"]["AccountSettings"][];
            /** @description Percentages left, highest first. */
            quotaAlertPercents: number[];
            quotaEnabled: boolean;
            /** @description Whether the agents' CLIs are run to ask for it. */
            quotaPolling: boolean;
            /** Format: int32 */
            quotaRefreshMinutes: number;
            /** @description By model, in place of the prices that come with the program. */
            usagePrices: {
                [key: string]: components["schemas"]["TokenRates"];
            };
        };
        QuotaWindow: {
            /**
             * Format: int32
             * @description Null once it has reset, until the next reading.
             */
            leftPercent?: number | null;
            level: components["schemas"]["QuotaLevel"];
            /** Format: int32 */
            minutes: number;
            /** @description Such as `5-hour` or `Weekly Opus`. */
            name: string;
            pace?: components["schemas"]["Pace"] | null;
            /** @description When the provider gave the figure. */
            readAt: components["schemas"]["Timestamp"];
            resetsAt?: components["schemas"]["Timestamp"] | null;
            /** @description The model that it is limited to. */
            scope?: string | null;
            stale: boolean;
        };
        ReadRequest: components["schemas"]["Addressee"] & {
            /** @default null */
            afterEntry?: string | null;
            /**
             * Format: int64
             * @description For one who reads on, since an entry may be gone by then.
             * @default null
             */
            afterSequence?: number | null;
            /** @default false */
            full?: boolean;
            /** @default false */
            includeAcked?: boolean;
            /**
             * Format: int64
             * @description 1 to 500; 100 when absent.
             * @default null
             */
            limit?: number | null;
            /**
             * Format: int64
             * @description How long to wait for an entry, up to 300,000.
             * @default 0
             */
            waitMs?: number;
        };
        ReadResponse: components["schemas"]["ResolvedAddressee"] & {
            entries: components["schemas"]["Entry"][];
            /** @description Present, and true, when the limit left some out. */
            hasMore?: boolean;
            notice?: string | null;
        };
        Receipt: {
            agentId?: components["schemas"]["AgentId"] | null;
            /** @description The event made or changed a notification. */
            alerted: boolean;
            /** @description The broker can show that on a desktop. */
            hasDesktop: boolean;
            interaction?: components["schemas"]["Question"] | null;
            /** @description The turn is to go on, with these words. */
            wakeUp?: string | null;
            /** @description The broker has missed reports, and did nothing. It wants this one again with a catch-up. */
            wantsCatchUp?: boolean;
        };
        /** @enum {string} */
        RecordStatus: "pending" | "done";
        RecordView: {
            agent: string;
            body: string;
            cwd: string;
            event: string;
            host: string;
            /** @description The sender's, or else the notification's. */
            id: string;
            notificationId: components["schemas"]["NotificationId"];
            source: components["schemas"]["Source"];
            status: components["schemas"]["RecordStatus"];
            time: components["schemas"]["Timestamp"];
            title: string;
            tmux: components["schemas"]["TmuxLocation"];
        };
        Registration: {
            /** @default null */
            agentId?: components["schemas"]["AgentId"] | null;
            /** @description The session to bind, as the CLI reads it from its environment. */
            caller?: Record<string, unknown> | null;
            /** @default false */
            detached?: boolean;
            /** @default false */
            forceRebind?: boolean;
            /**
             * Format: int64
             * @default null
             */
            minUnackedItems?: number | null;
            /**
             * Format: int64
             * @default null
             */
            notifyLeaseMs?: number | null;
            /** @default null */
            webhookActivationMode?: string | null;
            /**
             * @description Needs the operator.
             * @default null
             */
            webhookUrl?: string | null;
        };
        RegistrationResult: {
            /** @description `terminal`, `webhook` or `none`. */
            activationChannel: string;
            agent: components["schemas"]["AgentView"];
            inbox: components["schemas"]["Inbox"];
            terminalTarget?: components["schemas"]["ActivationTarget"] | null;
            webhookTarget?: components["schemas"]["ActivationTarget"] | null;
        };
        /** @description The reply to a successful removal. */
        RemovedResponse: {
            /** @description Always true. */
            removed: boolean;
        };
        /** @description The result of submitting a batch of records from the offline queue. */
        ReplayReport: {
            /**
             * Format: int64
             * @description The number of records that the broker had not received before.
             */
            delivered: number;
            /** @description The positions in the batch of the records that can never be accepted. */
            refused: number[];
        };
        /** @description Exactly one of `choice_id` and `text`. */
        Reply: {
            choice_id?: string | null;
            /** @description The person's own words beside the choice `deny`, or beside several choices that accept text. */
            reason?: string | null;
            text?: string | null;
        };
        /** @description Which agent that turned out to be. */
        ResolvedAddressee: {
            /** @default null */
            agentId?: components["schemas"]["AgentId"] | null;
            /** @default false */
            autoRegistered?: boolean;
            /** @default [] */
            warnings?: components["schemas"]["AddresseeWarning"][];
        };
        /** @description The ways to wake an agent, after they were put back in use. */
        ResumedTargets: {
            /** @description The agent that was resumed. */
            agentId: components["schemas"]["AgentId"];
            /** @description All of its targets. */
            targets: components["schemas"]["ActivationTarget"][];
        };
        /** @description Which notifications go to a channel, when, and with how much of their text. */
        Route: {
            agent?: string | null;
            /**
             * Format: int32
             * @description A delivery goes out only if its notification is still open after this long.
             */
            delaySeconds: number;
            enabled: boolean;
            id: components["schemas"]["RouteId"];
            /** @description Without it the message stays on this machine, and so does any question. */
            includeMessage: boolean;
            minimumPriority: components["schemas"]["Priority"];
            name: string;
            /** @description A delivery waits while the person is at the desk. */
            onlyWhenAway: boolean;
            project?: string | null;
            providerId: components["schemas"]["ChannelId"];
            typeId?: components["schemas"]["NotificationType"] | null;
        };
        /** @description It is written as 32 lowercase hex digits. */
        RouteId: string;
        /** @description A new route to a channel, or changes to a route. An absent field keeps its value. */
        RouteRequest: {
            /** @description Send only notifications of this agent. Null removes the filter. */
            agent?: string | null;
            /**
             * Format: int32
             * @description How long a notification must stay open before it is sent.
             */
            delaySeconds?: number | null;
            /** @description Whether the route is in use. */
            enabled?: boolean | null;
            /** @description Whether the message and any question are sent, besides the title. */
            includeMessage?: boolean | null;
            minimumPriority?: components["schemas"]["Priority"] | null;
            /** @description The name that the user sees. */
            name?: string | null;
            /** @description Whether a delivery waits until the user is away. */
            onlyWhenAway?: boolean | null;
            /** @description Send only notifications of this project. Null removes the filter. */
            project?: string | null;
            /** @description The channel's name or id. A new route needs it, and it cannot be changed. */
            providerId?: string | null;
            typeId?: components["schemas"]["NotificationType"] | null;
        };
        /** @enum {string} */
        RuntimeKind: "claude_code" | "codex" | "gemini" | "cursor" | "copilot" | "opencode" | "unknown";
        /** @description Both are zero unless a scan is under way. */
        ScanProgress: {
            /** Format: int64 */
            readBytes: number;
            /** Format: int64 */
            totalBytes: number;
        };
        /**
         * @description Who made a notification or a question. A key means nothing outside its scope.
         * @enum {string}
         */
        Scope: "api" | "hook";
        /** @description Every setting's value in force, under its key in `config.json`. The token is not among them. */
        Settings: components["schemas"]["SoundSettings"] & components["schemas"]["QuotaSettings"] & {
            /** Format: int64 */
            awayAfterSeconds: number;
            customNotificationTypes: components["schemas"]["CustomType"][];
            /**
             * Format: int64
             * @description Zero keeps the history for ever.
             */
            historyRetentionDays: number;
            hotkey?: string | null;
            inboxAddr?: string | null;
            launchAtStartup: boolean;
            maxMetadataBytes: number;
            maxRequestBodyBytes: number;
            maxVisibleToasts: number;
            pauseNotifications: boolean;
            /** Format: int32 */
            port: number;
            quietHours?: components["schemas"]["QuietHoursSettings"] | null;
            quietWhileLooking: boolean;
            /** Format: int32 */
            rateLimitPerSecond: number;
            toastDurations: {
                [key: string]: number;
            };
            /** Format: int64 */
            withholdPromptSeconds: number;
        };
        /** @description New values by setting. A key may name one entry of a setting, as `toastDurations.info` does. */
        SettingsRequest: {
            [key: string]: unknown;
        };
        /** @description A link that signs one browser in. */
        SignInLink: {
            /** @description The address of the UI, with a one-time code after `#signin=`. */
            url: string;
        };
        /** @description A browser's request for a session. */
        SignInRequest: {
            /** @description The part of the link after `#signin=`. */
            code: string;
        };
        /** @description A browser's new session. */
        SignInResponse: {
            /** @description A bearer token that acts as the operator for 30 days. */
            token: string;
        };
        SoundSettings: {
            defaultSoundFile?: string | null;
            /** @description It stops only sounds. */
            doNotDisturb: boolean;
            playCriticalSoundsDuringDoNotDisturb: boolean;
            /** Format: double */
            soundVolume: number;
            soundsEnabled: boolean;
            typeSoundFiles: {
                [key: string]: string;
            };
        };
        /**
         * @description How a notification arrived: directly, from another machine, or (`fallback`) through the offline queue.
         * @enum {string}
         */
        Source: "local" | "remote" | "fallback";
        /** @enum {string} */
        SourceStatus: "active" | "paused" | "error";
        /** @enum {string} */
        StartPolicy: "latest" | "earliest" | "at_offset" | "at_time";
        /** @description Which of the events that a stream already has are delivered. */
        StartPosition: {
            /**
             * Format: int64
             * @default null
             */
            startOffset?: number | null;
            /** @default latest */
            startPolicy?: components["schemas"]["StartPolicy"];
            /** @default null */
            startTime?: components["schemas"]["Timestamp"] | null;
        };
        /** @enum {string} */
        Status: "active" | "dismissed" | "resolved";
        /** @description A request to resolve, dismiss or reopen a notification. */
        StatusChange: {
            /** @description The new status. `active` reopens the notification. */
            status: components["schemas"]["Status"];
        };
        /** @description The body of `/v1/status`. */
        StatusResponse: components["schemas"]["Summary"] & {
            /** @description The accounts that have windows. Absent when none has. */
            quota?: components["schemas"]["QuotaAccount"][];
        };
        /** @description One feed of a host, shared by its subscriptions. The API calls it a source. */
        Stream: {
            /** @description Who may read it, as of its last poll. */
            audience?: components["schemas"]["Audience"];
            config: Record<string, unknown>;
            createdAt: components["schemas"]["Timestamp"];
            hostId: string;
            idleSince?: components["schemas"]["Timestamp"] | null;
            /** @description It was paused for that, and resumes with the next subscriber. */
            isDormant: boolean;
            isLocal: boolean;
            /**
             * Format: int64
             * @description That of its newest event. The first has 1. To agents it is 0 unless the stream is public.
             */
            lastOffset: number;
            lastPolledAt?: components["schemas"]["Timestamp"] | null;
            /** @description Why its last poll failed. */
            problem?: string | null;
            /**
             * Format: int64
             * @description The events up to this offset are those of a private resource that had the same name.
             */
            sealedThrough?: number;
            sourceId: string;
            sourceType: string;
            status: components["schemas"]["SourceStatus"];
            streamKey: string;
            streamKind: string;
        };
        /** @description Changes to a stream's settings. */
        StreamChangeRequest: {
            /** @description The settings to change. Null removes a setting. */
            config: {
                [key: string]: unknown;
            };
        };
        StreamDraft: {
            config?: Record<string, unknown>;
            /** @description Its id or its key. */
            host: string;
            streamKey: string;
            streamKind: string;
        };
        /** @description One page of streams. */
        StreamList: {
            /** @description Present, and true, if `limit` left some out. */
            hasMore?: boolean;
            /** @description The streams, oldest first. */
            sources: components["schemas"]["Stream"][];
        };
        StreamSchema: {
            configFields: components["schemas"]["FieldSchema"][];
            eventVariantExamples: string[];
            /** @description Its events come from `source event`, not from a provider. */
            isLocal: boolean;
            metadataFields: string[];
            payloadExamples: unknown[];
            sourceType: string;
            streamKind: string;
        };
        /** @description One subscription, or the several that a shortcut expands into. */
        SubscribeResponse: components["schemas"]["Subscription"] | {
            subscriptions: components["schemas"]["Subscription"][];
        };
        Subscription: components["schemas"]["StartPosition"] & {
            /** @description Whether its events reach its agent. The broker works this out for each reply. */
            access?: components["schemas"]["Access"];
            agentId?: components["schemas"]["AgentId"] | null;
            /** @description The person made it with `follow --allow`, and so is not asked about it. */
            approved?: boolean;
            cleanupPolicy: components["schemas"]["CleanupPolicy"];
            createdAt: components["schemas"]["Timestamp"];
            filter: unknown;
            retiresAt?: components["schemas"]["Timestamp"] | null;
            sourceId: string;
            subscriptionId: string;
            trackedResourceRef?: string | null;
        };
        SubscriptionDraft: components["schemas"]["Addressee"] & components["schemas"]["StartPosition"] & {
            /** @default null */
            cleanupPolicy?: components["schemas"]["CleanupPolicy"] | null;
            filter?: unknown;
            /**
             * @description A template of the stream's module, in place of the filter, the ref and the cleanup.
             * @default null
             */
            shortcut?: string | null;
            shortcutArgs?: Record<string, unknown>;
            /** @default  */
            sourceId?: string;
            /** @default null */
            trackedResourceRef?: string | null;
        };
        /** @description A subscription's position in its stream. */
        SubscriptionLag: {
            /**
             * Format: int64
             * @description How many stored events have not been delivered.
             */
            lag: number;
            /**
             * Format: int64
             * @description The offset of the stream's newest event.
             */
            lastOffset: number;
            /**
             * Format: int64
             * @description The offset of the next event that the subscription will deliver.
             */
            nextOffset: number;
            /** @description The stream that it reads. */
            sourceId: string;
            /** @description The subscription that was asked about. */
            subscriptionId: string;
        };
        /** @description One page of subscriptions. */
        SubscriptionList: {
            /** @description Present, and true, if `limit` left some out. */
            hasMore?: boolean;
            /** @description The subscriptions, oldest first. */
            subscriptions: components["schemas"]["Subscription"][];
        };
        /** @description The counts and warnings that the tray icon and a status line show. */
        Summary: {
            /**
             * Format: int64
             * @description The number of all active notifications, including those that are waiting.
             */
            active: number;
            /** @description The machines whose connection is down. Their agents may be waiting without being counted. */
            outOfReach?: components["schemas"]["OutOfReachMachine"][];
            pause?: components["schemas"]["Pause"] | null;
            /**
             * @description Whether this machine's agents report to another broker, through a link or a forwarded
             *     socket.
             */
            reportsElsewhere?: boolean;
            /**
             * Format: int64
             * @description The number of active notifications whose type needs the user's attention.
             */
            waiting: number;
        };
        /** @description The ways to wake an agent. */
        TargetList: {
            /** @description The webhook comes first, and replaces the terminal while it is active. */
            targets: components["schemas"]["ActivationTarget"][];
        };
        Template: {
            arguments: components["schemas"]["FieldSchema"][];
            description: string;
            label: string;
            /** @description Such as `github.pr`, which `follow github pr` names. */
            templateId: string;
            /** @description Its words, such as `github pr OWNER/REPO NUMBER [--with-ci]`. */
            usage: string;
        };
        /** @description One page of templates. */
        TemplateList: {
            /** @description Present, and true, if `limit` left some out. */
            hasMore?: boolean;
            /** @description What can be followed, in the order of the providers. */
            templates: components["schemas"]["Template"][];
        };
        TemplatePlan: {
            host: components["schemas"]["PlannedHost"];
            streams: components["schemas"]["PlannedStream"][];
            subscriptions: components["schemas"]["PlannedSubscription"][];
        };
        TestResult: {
            /** @description For people. */
            detail: string;
            errorCode?: components["schemas"]["DeliveryErrorCode"] | null;
            /** Format: int32 */
            statusCode?: number | null;
            success: boolean;
        };
        Timer: {
            agentId?: components["schemas"]["AgentId"] | null;
            at?: components["schemas"]["Timestamp"] | null;
            cronExpr?: string | null;
            host?: components["schemas"]["LinkName"] | null;
            /** Format: int64 */
            intervalMs?: number | null;
            /** @description Its own agent or the person set it. */
            isTrusted: boolean;
            lastFiredAt?: components["schemas"]["Timestamp"] | null;
            message: string;
            mode: components["schemas"]["TimerMode"];
            nextFireAt?: components["schemas"]["Timestamp"] | null;
            scheduleId: string;
            sender: string;
            status: components["schemas"]["TimerStatus"];
            /** @description Null for a system whose zone has no name. */
            timezone?: string | null;
        };
        /** @description With exactly one of `at`, `every` and `cron`. */
        TimerDraft: components["schemas"]["Addressee"] & {
            /** @default null */
            at?: components["schemas"]["Timestamp"] | null;
            /** @default null */
            cron?: string | null;
            /**
             * @description Such as `90s` or `1h30m`.
             * @default null
             */
            every?: string | null;
            /**
             * @description It is a reminder for the person, whoever sets it.
             * @default false
             */
            me?: boolean;
            /** @default  */
            message?: string;
            /** @default null */
            sender?: string | null;
            /** @default null */
            timezone?: string | null;
        };
        /** @description One page of timers. */
        TimerList: {
            /** @description Present, and true, if `limit` left some out. */
            hasMore?: boolean;
            /** @description The timers, oldest first. */
            timers: components["schemas"]["Timer"][];
        };
        /** @enum {string} */
        TimerMode: "at" | "every" | "cron";
        /** @enum {string} */
        TimerStatus: "active" | "paused" | "fired";
        /**
         * Format: date-time
         * @description An instant with microsecond precision, written as ISO 8601 with the offset `+00:00`.
         */
        Timestamp: string;
        /** @description Empty outside tmux. */
        TmuxLocation: {
            /** @default  */
            pane?: string;
            /** @default  */
            session?: string;
            /** @default  */
            window?: string;
        };
        /** @description Dollars for a million tokens. */
        TokenRates: {
            /** Format: double */
            cacheRead?: number | null;
            /** Format: double */
            cacheWrite?: number | null;
            /** Format: double */
            cacheWrite1h?: number | null;
            /** Format: double */
            input: number;
            /** Format: double */
            output: number;
        };
        /** @description How the UI shows one type of notification. */
        TypeStyle: {
            /**
             * @description The colour of a custom type, as `#RRGGBB`. Null for a built-in type, whose colour comes from
             *     the theme.
             */
            accentColor?: string | null;
            /** @description The type's name for people, such as `Needs input`. */
            label: string;
        };
        /** @description The result of unfollowing. */
        UnfollowResponse: {
            agentId?: components["schemas"]["AgentId"] | null;
            /**
             * Format: int64
             * @description How many subscriptions were removed.
             */
            removed: number;
        };
        UsageReport: {
            by: components["schemas"]["Grouping"];
            /** @description The day on which the built-in prices were taken. */
            pricesDate: string;
            /** @description Days in order; anything else by its tokens, most first. */
            rows: components["schemas"]["UsageRow"][];
            /**
             * Format: int64
             * @description Lines of the logs that could not be read.
             */
            skippedLines: number;
            timezone: string;
            totals: components["schemas"]["UsageTotals"];
            /** @description The models whose tokens are in no cost. */
            unpricedModels: string[];
            /**
             * Format: int64
             * @description Logs that could not be opened, or not be read to their end.
             */
            unreadableLogs: number;
        };
        UsageRow: components["schemas"]["UsageTotals"] & {
            /** @description `totalTokens`, by agent. */
            agents: {
                [key: string]: number;
            };
            /** @description The day, model, project folder, session id or account id. */
            key: string;
            /** @description A session's. */
            project?: string | null;
            /** @description It includes a fork whose parent's log is missing, so may count the parent's tokens too. */
            uncertain: boolean;
        };
        UsageTotals: {
            /** Format: int64 */
            cacheCreationTokens: number;
            /** Format: int64 */
            cacheReadTokens: number;
            /**
             * Format: double
             * @description At API list prices. Null if none of the tokens has a price.
             */
            costUsd?: number | null;
            /**
             * Format: int64
             * @description Those that were neither read from the cache nor written to it.
             */
            inputTokens: number;
            /** Format: int64 */
            outputTokens: number;
            /** Format: int64 */
            totalTokens: number;
            /** Format: int64 */
            unpricedTokens: number;
        };
        /** @enum {string} */
        ValueType: "string" | "number" | "boolean" | "list";
        /**
         * @description The outcome of a check.
         * @enum {string}
         */
        Verdict: "ok" | "warning" | "failed";
        /**
         * @description Whether what a stream carries can be read without its host's credential.
         * @enum {string}
         */
        Visibility: "unknown" | "public" | "private";
        /** @description A webhook through which to wake an agent. */
        WebhookRequest: {
            /** @description `activation_only`, the default, or `activation_with_items`. */
            mode?: string | null;
            /** @description The URL to call. */
            url: string;
        };
    };
    responses: never;
    parameters: never;
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type $defs = Record<string, never>;
export interface operations {
    liveness: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description A broker is listening */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "status": "ok"
                     *     }
                     */
                    "application/json": components["schemas"]["LivenessResponse"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    redeem: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["SignInRequest"];
            };
        };
        responses: {
            /** @description The session */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SignInResponse"];
                };
            };
            /** @description The link was used, or is too old */
            401: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    list_agents: {
        parameters: {
            query?: {
                /** @description The calling session's identity, as JSON */
                caller?: string;
                /** @description Page size, 1 to 500; 100 when absent */
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The agents */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AgentList"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    register: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Registration"];
            };
        };
        responses: {
            /** @description The agent */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["RegistrationResult"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    current: {
        parameters: {
            query: {
                /** @description The calling session's identity, as JSON */
                caller: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The agent */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AgentView"];
                };
            };
            /** @description No agent is registered for this session */
            409: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    gc: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The clean-up has finished */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["OkResponse"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    ack_entries: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["AckRequest"];
            };
        };
        responses: {
            /** @description How many entries were acknowledged */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AckResponse"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    read_inbox: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["ReadRequest"];
            };
        };
        responses: {
            /** @description The entries */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ReadResponse"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    show: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The agent */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AgentDetails"];
                };
            };
            /** @description Nothing has this id */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    remove: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The agent was deleted */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    /**
                     * @example {
                     *       "removed": true
                     *     }
                     */
                    "application/json": components["schemas"]["RemovedResponse"];
                };
            };
            /** @description Nothing has this id */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    send_message: {
        parameters: {
            query?: never;
            header?: {
                /** @description A repeat with the same key has no further effect */
                "Idempotency-Key"?: string | null;
            };
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["MessageRequest"];
            };
        };
        responses: {
            /** @description Where the message is, and how the agent will learn of it */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["MessageResponse"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    resume_targets: {
        parameters: {
            query?: {
                targetId?: string;
            };
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The agent's targets */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ResumedTargets"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    list_targets: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The targets */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TargetList"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    add_webhook: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["WebhookRequest"];
            };
        };
        responses: {
            /** @description The agent's active target */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ActivationTarget"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    remove_targets: {
        parameters: {
            query?: {
                targetId?: string;
            };
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The targets were removed */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["RemovedResponse"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    kinds: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The kinds */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ChannelKind"][];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    list_channels: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The channels, oldest first */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ChannelView"][];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    add_channel: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["ChannelRequest"];
            };
        };
        responses: {
            /** @description The channel */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ChannelView"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    get_channel: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The channel */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ChannelView"];
                };
            };
            /** @description Nothing has this id */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    remove_channel: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The channel that was removed */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Channel"];
                };
            };
            /** @description Nothing has this id */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    change_channel: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["ChannelRequest"];
            };
        };
        responses: {
            /** @description The channel */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ChannelView"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    pair: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description What to do on the phone */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Pairing"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    test: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The provider's verdict */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TestResult"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The test could not be sent */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    connections: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The coding agents */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AgentConnection"][];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    connect: {
        parameters: {
            query?: {
                /** @description Only say what would change */
                dryRun?: boolean;
            };
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The changes to its files */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AgentConnectionPlan"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    disconnect: {
        parameters: {
            query?: {
                /** @description Only say what would change */
                dryRun?: boolean;
            };
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The changes to its files */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AgentConnectionPlan"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    diagnostics: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description A check for each part */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Check"][];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    doctor: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The checks */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Check"][];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    event: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                /**
                 * @example {
                 *       "arc_version": "0.2",
                 *       "event_id": "e1",
                 *       "event_type": "request.created",
                 *       "occurred_at": "2026-05-26T12:00:00Z",
                 *       "sender": {
                 *         "id": "deploy-bot"
                 *       },
                 *       "request": {
                 *         "key": "release",
                 *         "kind": "completion",
                 *         "message": "2.4 is live"
                 *       }
                 *     }
                 */
                "application/json": Record<string, unknown>;
            };
        };
        responses: {
            /** @description The event concerned an existing notification */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ArcEventResult"];
                };
            };
            /** @description The event created a notification */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ArcEventResult"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    list_templates: {
        parameters: {
            query?: {
                /** @description Page size, 1 to 500; 100 when absent */
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The templates */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TemplateList"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    follow: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["FollowRequest"];
            };
        };
        responses: {
            /** @description What was created or already existed */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["FollowResponse"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    preview_follow: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["FollowRequest"];
            };
        };
        responses: {
            /** @description What would be created */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["FollowResponse"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    unfollow: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["FollowRequest"];
            };
        };
        responses: {
            /** @description How many subscriptions were removed */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["UnfollowResponse"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    handover: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The daemon's broker is stopping */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    health: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The broker's version, process and uptime */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Health"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    names: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The 500 latest projects and the 500 latest agents */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["HistoryNames"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    old: {
        parameters: {
            query: {
                days: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The count */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["OldHistoryCount"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    report: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": Record<string, unknown>;
            };
        };
        responses: {
            /** @description What the broker did with the report */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Receipt"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    list_hosts: {
        parameters: {
            query?: {
                /** @description Page size, 1 to 500; 100 when absent */
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The hosts */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["HostList"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    add_host: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["HostDraft"];
            };
        };
        responses: {
            /** @description The host */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Host"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    show_host: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The host */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Host"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    remove_host: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The host was removed */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["RemovedResponse"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    host_schema: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The description */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["HostSchema"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    list_interactions: {
        parameters: {
            query?: {
                /** @description Overrides `status` */
                pending?: boolean;
                status?: components["schemas"]["QuestionStatus"];
                agent?: string;
                project?: string;
                session?: string;
                /** @description A prefix of the question's or its notification's id */
                idPrefix?: string;
                /** @description Page size, 1 to 500; 100 when absent */
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The matching questions */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Question"][];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    request: {
        parameters: {
            query?: never;
            header?: {
                /** @description A repeat with the same key has no further effect */
                "Idempotency-Key"?: string | null;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["QuestionDraft"];
            };
        };
        responses: {
            /** @description The question that was already pending */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Question"];
                };
            };
            /** @description A new question */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Question"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    get_interaction: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The question */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Question"];
                };
            };
            /** @description Nothing has this id */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    cancel: {
        parameters: {
            query?: {
                /** @description Do nothing if another caller waits on it with `hold` */
                unlessHeld?: boolean;
            };
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The question, now cancelled unless it was closed before */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Question"];
                };
            };
            /** @description Nothing has this id */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    respond: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Answer"];
            };
        };
        responses: {
            /** @description The answered question */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Question"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    wait: {
        parameters: {
            query?: {
                /** @description Seconds, 1 to 300, or to 3600 with `hold`; 60 when absent */
                timeout?: number;
                /** @description Withdraw the question if this connection closes first */
                hold?: boolean;
            };
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The question, which is still pending if the timeout passed */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Question"];
                };
            };
            /** @description Nothing has this id */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    jump: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["JumpRequest"] | null;
            };
        };
        responses: {
            /** @description How close the jump got to the terminal */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Jump"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    list_links: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The links, sorted by name */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["LinkView"][];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    add_link: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Link"];
            };
        };
        responses: {
            /** @description The link, which is now connecting */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["LinkView"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    remove_link: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The link's name */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The link was removed */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    retry_link: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The link's name */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The link */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["LinkView"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    logs: {
        parameters: {
            query?: {
                /** @description Lines: 1 to 500; 100 when absent */
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The lines, oldest first */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": string[];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    list: {
        parameters: {
            query?: {
                /** @description Only active notifications; overrides `status` */
                unresolved?: boolean;
                type?: string;
                status?: components["schemas"]["Status"];
                project?: string;
                agent?: string;
                /** @description The project, or else the folder's name, in any letter case */
                place?: string;
                /** @description The agent, in any letter case */
                agentName?: string;
                key?: string;
                idPrefix?: string;
                /** @description Words that must all occur */
                q?: string;
                /** @description The last id of the previous page */
                before?: string;
                /** @description Page size, 1 to 500; 100 when absent */
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The matching notifications */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Notification"][];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    create: {
        parameters: {
            query?: never;
            header?: {
                /** @description A repeat with the same key has no further effect */
                "Idempotency-Key"?: string | null;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Draft"];
            };
        };
        responses: {
            /** @description The notification, which is now on the disk */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Notification"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    get: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The notification */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Notification"];
                };
            };
            /** @description Nothing has this id */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    delete: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The notification was deleted */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    change_status: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["StatusChange"];
            };
        };
        responses: {
            /** @description The notification */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Notification"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    dismiss: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The notification */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Notification"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    why: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The id, or a prefix of it */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The decisions */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Explanation"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    open: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The popover is opening */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description The broker has no window */
            409: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    openapi: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description An OpenAPI 3.1 document */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": Record<string, unknown>;
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    deliveries: {
        parameters: {
            query?: {
                state?: components["schemas"]["DeliveryState"];
                /** @description The channel's name or id */
                channel?: string;
                /** @description Page size, 1 to 500; 100 when absent */
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The deliveries, newest first */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Delivery"][];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    retry: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The delivery, which is pending again */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Delivery"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    overview: {
        parameters: {
            query?: {
                /** @description Words that must all occur */
                q?: string;
                /** @description Size of each section, 1 to 500; 100 when absent */
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The sections */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Overview"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    pause: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["PauseRequest"] | null;
            };
        };
        responses: {
            /** @description The summary, with the new pause */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Summary"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    presence: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The input was recorded */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    read_quota: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The accounts */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Quota"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    take_reading: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": Record<string, unknown>;
            };
        };
        responses: {
            /** @description The reading was recorded */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    refresh: {
        parameters: {
            query?: {
                /** @description Also ask the CLIs that are not due, unless they are backing off or were asked in the last minute */
                now?: boolean;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The accounts */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Quota"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    list_records: {
        parameters: {
            query?: {
                status?: components["schemas"]["RecordStatus"];
                /** @description The last `notificationId` of the previous page */
                before?: string;
                /** @description Page size, 1 to 500; 100 when absent */
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The matching records */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["RecordView"][];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    clear: {
        parameters: {
            query: {
                /** @description `all` or `done` */
                which: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description How many notifications were deleted */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ChangedCount"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    get_record: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The record's or its notification's id, or a prefix */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The record */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["RecordView"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    replay: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": Record<string, unknown>[];
            };
        };
        responses: {
            /** @description How many records were new, and which were refused */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ReplayReport"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    resume: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The summary. Quiet hours may still pause toasts */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Summary"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    list_routes: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The routes, oldest first */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Route"][];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    add_route: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                /**
                 * @example {
                 *       "providerId": "phone",
                 *       "minimumPriority": "high"
                 *     }
                 */
                "application/json": components["schemas"]["RouteRequest"];
            };
        };
        responses: {
            /** @description The route */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Route"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    remove_route: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The route that was removed */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Route"];
                };
            };
            /** @description Nothing has this id */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    change_route: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                /**
                 * @example {
                 *       "onlyWhenAway": true,
                 *       "project": null
                 *     }
                 */
                "application/json": components["schemas"]["RouteRequest"];
            };
        };
        responses: {
            /** @description The route */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Route"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    protection: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The same check as in `agentnotify doctor` */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Check"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    close_all: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Every browser is signed out */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    link: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The link */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SignInLink"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    read: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The settings */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Settings"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    change: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                /**
                 * @example {
                 *       "maxVisibleToasts": 3,
                 *       "toastDurations.info": null
                 *     }
                 */
                "application/json": components["schemas"]["SettingsRequest"];
            };
        };
        responses: {
            /** @description The settings */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Settings"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    rotate_token: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The old token no longer works */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description The token comes from the environment */
            409: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    sounds: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The sounds' names */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": string[];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    import_sound: {
        parameters: {
            query: {
                /** @description The file's name */
                name: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/octet-stream": unknown;
            };
        };
        responses: {
            /** @description The sound was stored */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ImportedSound"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    sound: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The sound */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "audio/wav": unknown;
                };
            };
            /** @description The sound is missing or cannot be decoded */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    play_sound: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The sound has been played */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description The sound could not be played */
            409: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    list_sources: {
        parameters: {
            query?: {
                /** @description Page size, 1 to 500; 100 when absent */
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The streams */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["StreamList"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    add_source: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["StreamDraft"];
            };
        };
        responses: {
            /** @description The stream */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Stream"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    show_source: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The stream */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Stream"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    remove_source: {
        parameters: {
            query?: {
                withSubscriptions?: boolean;
            };
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The stream was removed */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["RemovedResponse"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    update_source: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                /**
                 * @example {
                 *       "config": {}
                 *     }
                 */
                "application/json": components["schemas"]["StreamChangeRequest"];
            };
        };
        responses: {
            /** @description The stream */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Stream"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    append_event: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["EventDraft"];
            };
        };
        responses: {
            /** @description What was added */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AppendSummary"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    pause_source: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The stream */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Stream"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    poll_source: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description What the poll added */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AppendSummary"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    resume_source: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The stream */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Stream"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    source_schema: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The description */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["StreamSchema"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    summary: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The counts */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["StatusResponse"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    changes: {
        parameters: {
            query?: never;
            header?: {
                /** @description Resume after this event. If it is too old, the first event is `reset` */
                "Last-Event-ID"?: string | null;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description One event for each change */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "text/event-stream": components["schemas"]["Change"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    list_subscriptions: {
        parameters: {
            query?: {
                agentId?: string;
                sourceId?: string;
                /** @description Page size, 1 to 500; 100 when absent */
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The subscriptions */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SubscriptionList"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    subscribe: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["SubscriptionDraft"];
            };
        };
        responses: {
            /** @description The subscription, or several for a shortcut */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SubscribeResponse"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    show_subscription: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The subscription */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Subscription"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    remove_subscription: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The subscription was removed */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["RemovedResponse"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    subscription_lag: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The position */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SubscriptionLag"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    reset_subscription: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["StartPosition"];
            };
        };
        responses: {
            /** @description The subscription */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Subscription"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    list_timers: {
        parameters: {
            query?: {
                agentId?: string;
                /** @description Page size, 1 to 500; 100 when absent */
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The timers */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TimerList"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    add_timer: {
        parameters: {
            query?: never;
            header?: {
                /** @description A repeat with the same key has no further effect */
                "Idempotency-Key"?: string | null;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["TimerDraft"];
            };
        };
        responses: {
            /** @description The timer */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Timer"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    remove_timer: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The timer was removed */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["RemovedResponse"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    pause_timer: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The timer */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Timer"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    resume_timer: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The timer */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Timer"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    report_usage: {
        parameters: {
            query?: {
                /** @description `day` when absent */
                by?: components["schemas"]["Grouping"];
                /** @description The first day: `2026-05-26`, or `7d` for the last seven */
                since?: string;
                /** @description The last day */
                until?: string;
                /** @description An IANA name; the system's when absent */
                timezone?: string;
                /** @description Reply with CSV */
                csv?: boolean;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The sums */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["UsageReport"];
                    "text/csv": string;
                };
            };
            /** @description A parameter is invalid */
            400: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    progress: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The bytes read so far, and in all */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ScanProgress"];
                };
            };
            /** @description The broker failed; its log has the cause */
            500: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description The request was refused */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
}
