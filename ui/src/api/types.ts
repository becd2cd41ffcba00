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
export type AgentWork = Complete<components["schemas"]["AgentWork"]>;
export type AllowRule = Complete<components["schemas"]["AllowRule"]>;
export type Answer = Complete<components["schemas"]["Answer"]>;
export type AnswerContent = Complete<components["schemas"]["AnswerContent"]>;
export type AppendSummary = Complete<components["schemas"]["AppendSummary"]>;
export type ApprovedCommand = Complete<components["schemas"]["ApprovedCommand"]>;
export type ArcContext = Complete<components["schemas"]["ArcContext"]>;
export type ArcEnvelope = Complete<components["schemas"]["ArcEnvelope"]>;
export type ArcEventResult = Complete<components["schemas"]["ArcEventResult"]>;
export type ArcEventType = Complete<components["schemas"]["ArcEventType"]>;
export type ArcOutcome = Complete<components["schemas"]["ArcOutcome"]>;
export type ArcQuestion = Complete<components["schemas"]["ArcQuestion"]>;
export type ArcRequest = Complete<components["schemas"]["ArcRequest"]>;
export type ArcRequestKind = Complete<components["schemas"]["ArcRequestKind"]>;
export type ArcResponse = Complete<components["schemas"]["ArcResponse"]>;
export type ArcSender = Complete<components["schemas"]["ArcSender"]>;
export type Attempt = Complete<components["schemas"]["Attempt"]>;
export type Audience = Complete<components["schemas"]["Audience"]>;
export type BindingKind = Complete<components["schemas"]["BindingKind"]>;
export type Card = Complete<components["schemas"]["Card"]>;
export type Caution = Complete<components["schemas"]["Caution"]>;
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
export type GnomeExtension = Complete<components["schemas"]["GnomeExtension"]>;
export type GnomeExtensionState = Complete<components["schemas"]["GnomeExtensionState"]>;
export type Grouping = Complete<components["schemas"]["Grouping"]>;
export type Health = Complete<components["schemas"]["Health"]>;
export type HistoryNames = Complete<components["schemas"]["HistoryNames"]>;
export type HookReport = Complete<components["schemas"]["HookReport"]>;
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
export type LastMessage = Complete<components["schemas"]["LastMessage"]>;
export type LimitWindow = Complete<components["schemas"]["LimitWindow"]>;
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
export type Mute = Complete<components["schemas"]["Mute"]>;
export type MuteRequest = Complete<components["schemas"]["MuteRequest"]>;
export type NextPrompt = Complete<components["schemas"]["NextPrompt"]>;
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
export type PopoverActivity = Complete<components["schemas"]["PopoverActivity"]>;
export type Priority = Complete<components["schemas"]["Priority"]>;
export type Progress = Complete<components["schemas"]["Progress"]>;
export type ProjectInfo = Complete<components["schemas"]["ProjectInfo"]>;
export type Prompt = Complete<components["schemas"]["Prompt"]>;
export type PromptResult = Complete<components["schemas"]["PromptResult"]>;
export type PromptWait = Complete<components["schemas"]["PromptWait"]>;
export type Provider = Complete<components["schemas"]["Provider"]>;
export type Question = Complete<components["schemas"]["Question"]>;
export type QuestionContent = Complete<components["schemas"]["QuestionContent"]>;
export type QuestionDraft = Complete<components["schemas"]["QuestionDraft"]>;
export type QuestionId = Complete<components["schemas"]["QuestionId"]>;
export type QuestionKind = Complete<components["schemas"]["QuestionKind"]>;
export type QuestionResponse = Complete<components["schemas"]["QuestionResponse"]>;
export type QuestionStatus = Complete<components["schemas"]["QuestionStatus"]>;
export type QueuedRecord = Complete<components["schemas"]["QueuedRecord"]>;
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
export type RenameRequest = Complete<components["schemas"]["RenameRequest"]>;
export type ReplayReport = Complete<components["schemas"]["ReplayReport"]>;
export type Reply = Complete<components["schemas"]["Reply"]>;
export type ReplyAvailability = Complete<components["schemas"]["ReplyAvailability"]>;
export type ReplyId = Complete<components["schemas"]["ReplyId"]>;
export type ReplyMethod = Complete<components["schemas"]["ReplyMethod"]>;
export type ReplyRequest = Complete<components["schemas"]["ReplyRequest"]>;
export type ReplyState = Complete<components["schemas"]["ReplyState"]>;
export type ResolveTarget = Complete<components["schemas"]["ResolveTarget"]>;
export type ResolvedAddressee = Complete<components["schemas"]["ResolvedAddressee"]>;
export type ResumedTargets = Complete<components["schemas"]["ResumedTargets"]>;
export type Route = Complete<components["schemas"]["Route"]>;
export type RouteId = Complete<components["schemas"]["RouteId"]>;
export type RouteRequest = Complete<components["schemas"]["RouteRequest"]>;
export type RuntimeKind = Complete<components["schemas"]["RuntimeKind"]>;
export type ScanProgress = Complete<components["schemas"]["ScanProgress"]>;
export type Scope = Complete<components["schemas"]["Scope"]>;
export type SessionUsageReport = Complete<components["schemas"]["SessionUsageReport"]>;
export type Settings = Complete<components["schemas"]["Settings"]>;
export type SettingsRequest = Complete<components["schemas"]["SettingsRequest"]>;
export type SignIn = Complete<components["schemas"]["SignIn"]>;
export type SignInLink = Complete<components["schemas"]["SignInLink"]>;
export type SignInRequest = Complete<components["schemas"]["SignInRequest"]>;
export type SignInResponse = Complete<components["schemas"]["SignInResponse"]>;
export type SnoozeRequest = Complete<components["schemas"]["SnoozeRequest"]>;
export type SoundSettings = Complete<components["schemas"]["SoundSettings"]>;
export type Source = Complete<components["schemas"]["Source"]>;
export type SourceStatus = Complete<components["schemas"]["SourceStatus"]>;
export type StartPolicy = Complete<components["schemas"]["StartPolicy"]>;
export type StartPosition = Complete<components["schemas"]["StartPosition"]>;
export type Status = Complete<components["schemas"]["Status"]>;
export type StatusChange = Complete<components["schemas"]["StatusChange"]>;
export type StatusLineReading = Complete<components["schemas"]["StatusLineReading"]>;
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
export type ToastPermission = Complete<components["schemas"]["ToastPermission"]>;
export type ToastPermissionState = Complete<components["schemas"]["ToastPermissionState"]>;
export type TokenRates = Complete<components["schemas"]["TokenRates"]>;
export type TurnSummary = Complete<components["schemas"]["TurnSummary"]>;
export type TypeStyle = Complete<components["schemas"]["TypeStyle"]>;
export type UnfollowResponse = Complete<components["schemas"]["UnfollowResponse"]>;
export type UnmuteRequest = Complete<components["schemas"]["UnmuteRequest"]>;
export type UsageReport = Complete<components["schemas"]["UsageReport"]>;
export type UsageRow = Complete<components["schemas"]["UsageRow"]>;
export type UsageTotals = Complete<components["schemas"]["UsageTotals"]>;
export type ValueType = Complete<components["schemas"]["ValueType"]>;
export type Verdict = Complete<components["schemas"]["Verdict"]>;
export type Visibility = Complete<components["schemas"]["Visibility"]>;
export type WaitFigures = Complete<components["schemas"]["WaitFigures"]>;
export type WaitGroup = Complete<components["schemas"]["WaitGroup"]>;
export type WaitReport = Complete<components["schemas"]["WaitReport"]>;
export type WaitSource = Complete<components["schemas"]["WaitSource"]>;
export type WakeError = Complete<components["schemas"]["WakeError"]>;
export type WakeState = Complete<components["schemas"]["WakeState"]>;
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
    "/v1/agents/{id}/rename": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Give an agent a name, which is then accepted in place of its id. Needs the operator. */
        post: operations["rename_agent"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agents/{id}/replies": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List an agent's queued and failed replies, oldest first. Needs the operator. */
        get: operations["list_replies"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/agents/{id}/reply": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Reply to an agent. The text starts its next turn, once it is at its prompt. Needs the operator. */
        post: operations["send_reply"];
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
    "/v1/gnome-extension": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Report the state of the GNOME Shell extension. Needs the operator. */
        get: operations["read_extension"];
        put?: never;
        /** Install or update the GNOME Shell extension, and turn it on. Needs the operator. */
        post: operations["install_extension"];
        /** Turn the GNOME Shell extension off, and delete it. Needs the operator. */
        delete: operations["uninstall_extension"];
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
    "/v1/hooks/usage": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Receive a session's model, context and cost from `agentnotify hook claude statusline`, of up to
         *     16 KiB. Only that command needs to know the body's format.
         */
        post: operations["report_session_usage"];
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
        /** Bring a terminal to the front: a notification's, an agent's, or else that of a wait. */
        post: operations["jump"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/keychain/test": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Write, read and delete a test entry in the system's keychain, which may ask to be unlocked.
         *     Needs the operator.
         */
        post: operations["test_keychain"];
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
    "/v1/mute": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Mute a project or an agent, in place of any mute that it has. Needs the operator. */
        post: operations["mute"];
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
    "/v1/notifications/{id}/message": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read a notification's whole text, which for a finished turn is the agent's last message. */
        get: operations["last_message"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/notifications/{id}/snooze": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Take a notification that needs the user off the count, and alert again later. Needs the
         *     operator.
         */
        post: operations["snooze"];
        /** End a notification's snooze early, if it has one. Needs the operator. */
        delete: operations["end_snooze"];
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
    "/v1/popover": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read whether the popover shows, and how often it was asked for. Needs the operator. */
        get: operations["popover_activity"];
        put?: never;
        post?: never;
        /** Close the popover. Needs the operator. */
        delete: operations["close_popover"];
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
    "/v1/prompts/next": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Wait for the next reply or wake-up of the calling session. Only AgentNotify's own plugins and
         *     hooks need this route. On the port, it needs the operator.
         */
        post: operations["next_prompt"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/prompts/{id}/result": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Report what became of a prompt from `/v1/prompts/next`. */
        post: operations["record_prompt_result"];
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
    "/v1/replies/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read what has become of a reply. Needs the operator. */
        get: operations["show_reply"];
        put?: never;
        post?: never;
        /** Withdraw a queued reply, or dismiss a failed one. Needs the operator. */
        delete: operations["withdraw_reply"];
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
    "/v1/toasts/permission": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Check whether the system lets AgentNotify show toasts. Needs the operator. */
        get: operations["check_toast_permission"];
        put?: never;
        /**
         * Have the system ask the user to allow toasts, and wait for the answer. Only macOS asks, and only
         *     once. Needs the operator.
         */
        post: operations["request_toast_permission"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/unmute": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** End the mute of a project or an agent, or every mute. Needs the operator. */
        post: operations["unmute"];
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
    "/v1/waits": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Report how long agents waited for the user, and which commands were approved most often. */
        get: operations["report_waits"];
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
        /**
         * @description The user's settings for one account. Naming a folder here also adds its account, if the folder
         *     is not found automatically.
         */
        AccountSettings: {
            /** @description Whether the account is hidden, which also stops its polls and alerts. */
            hidden: boolean;
            /** @description The account's id, such as `codex` or `claude:/home/me/.claude-work`. */
            id: string;
            /** @description Whether the account has a tray icon of its own. */
            inTray: boolean;
            /** @description The name to show for the account. Null for the automatic name. */
            label?: string | null;
        };
        /**
         * @description Whether an account has quota figures, and if not, why.
         * @enum {string}
         */
        AccountStatus: "known" | "unknown" | "notInstalled" | "signedOut" | "expired" | "noLimits" | "blocked";
        /** @description A request to acknowledge entries. Give exactly one of `through`, `entry` and `all`. */
        AckRequest: components["schemas"]["Addressee"] & {
            /**
             * @description Acks every entry, including any that arrived since the last read.
             * @default false
             */
            all?: boolean;
            /**
             * @description Acks only the entry with this id.
             * @default null
             */
            entry?: string | null;
            /**
             * @description Acks the entry with this id, and every entry that arrived before it.
             * @default null
             */
            through?: string | null;
        };
        /** @description The result of acknowledging entries. */
        AckResponse: components["schemas"]["ResolvedAddressee"] & {
            /**
             * Format: int64
             * @description How many entries this request acked.
             */
            acked: number;
        };
        /** @description A way to wake an agent: a terminal that can be typed into, or a webhook. */
        ActivationTarget: {
            /** @description The agent that it wakes. */
            agentId: components["schemas"]["AgentId"];
            /** @description `terminal` or `webhook`. */
            kind: string;
            /**
             * Format: int64
             * @description How many unacknowledged entries it takes to wake the agent.
             */
            minUnackedItems: number;
            /** @description For a webhook, `activation_only` or `activation_with_items`. */
            mode?: string | null;
            /**
             * Format: int64
             * @description How long after a wake-up the agent is left to read its inbox, in milliseconds.
             */
            notifyLeaseMs: number;
            /** @description Only an active target is used. */
            status: components["schemas"]["Liveness"];
            /** @description The target's id, which starts with `tgt_`. */
            targetId: string;
            /** @description The terminal, such as `tmux:%3`. Null for a webhook. */
            terminalIdentity?: string | null;
            /** @description The webhook's URL. Only the operator sees it, since it may hold a secret. */
            url?: string | null;
        };
        /** @description Identifies the inbox that a request is about: the named agent's, or else the calling session's. */
        Addressee: {
            /** @default null */
            agentId?: components["schemas"]["AgentId"] | null;
            /** @description The calling session, as the CLI reads it from its environment. */
            caller?: Record<string, unknown> | null;
            /**
             * @description Whether the command's input is a terminal, as it is when a user types the command.
             * @default false
             */
            interactive?: boolean;
        };
        /** @description A warning about the agent that a request was resolved to. The request still succeeded. */
        AddresseeWarning: {
            /** @description The kind of warning: `cross_session_agent`, `not_notify_capable` or `plain_shell`. */
            code: string;
            currentAgentId?: components["schemas"]["AgentId"] | null;
            /** @description The explanation, and what to do about it. */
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
            activationDispatchStates: components["schemas"]["WakeState"][];
            /** @description The ways to wake the agent. */
            activationTargets: components["schemas"]["ActivationTarget"][];
            /** @description The agent, as it is listed. */
            agent: components["schemas"]["AgentView"];
            /** @description The ids of the agent's inbox and of the agent. */
            inbox: components["schemas"]["Inbox"];
            /** @description How many entries the inbox holds. */
            itemCounts: components["schemas"]["ItemCounts"];
            /** @description What the agent follows. */
            subscriptions: components["schemas"]["Subscription"][];
        };
        /**
         * @description An agent's id: a generated one such as `agt_copper-fox`, or one chosen at registration. A
         *     request may give the agent's name instead, or its id without `agt_`.
         */
        AgentId: string;
        /** @description The registered agents. */
        AgentList: {
            /** @description The agents, oldest first. */
            agents: components["schemas"]["AgentView"][];
            currentAgentId?: components["schemas"]["AgentId"] | null;
            /** @description Present, and true, if the limit left some agents out. */
            hasMore?: boolean;
        };
        /** @description One line of the user's list of agents. */
        AgentRow: components["schemas"]["AgentWork"] & {
            /** @description The agent that the line is about. */
            agentId: components["schemas"]["AgentId"];
            /** @description The git branch that it works on. */
            branch?: string | null;
            /** @description Whether its terminal is known, so that a jump can be tried. */
            canJump?: boolean;
            /** @description Its working folder. */
            cwd?: string | null;
            /** @description The machine that it runs on. Null for this machine. */
            host?: string | null;
            lastKnownState?: components["schemas"]["AgentState"] | null;
            mute?: components["schemas"]["Mute"] | null;
            /** @description Its short name, which no other live agent has. It is accepted in place of its id. */
            name: string;
            /** @description The coding agent's name, such as `Claude Code`. */
            product: string;
            /** @description The project that it works in. */
            project?: string | null;
            /** @description Its queued and failed replies, oldest first. Only the operator sees them. */
            replies?: components["schemas"]["Reply"][];
            /** @description Whether and how a reply would reach it. */
            replyAvailability?: components["schemas"]["ReplyAvailability"];
            /** @description When the state began. For a waiting agent, when its oldest wait began. */
            since: components["schemas"]["Timestamp"];
            /** @description What the agent is doing. */
            state: components["schemas"]["AgentState"];
        };
        /**
         * @description What an agent is doing. The user's list sorts agents in this order.
         * @enum {string}
         */
        AgentState: "waiting" | "failed" | "unknown" | "working" | "finished" | "idle";
        /** @description A registered agent in full. */
        AgentView: components["schemas"]["AgentWork"] & {
            /** @description How many of its targets are active. */
            activeTargetCount: number;
            /** @description The agent's generated or chosen id. */
            agentId: components["schemas"]["AgentId"];
            /** @description Whether it belongs to a live session. */
            bindingKind: components["schemas"]["BindingKind"];
            /** @description The git branch that it works on. Null whenever `state` is null. */
            branch?: string | null;
            /** @description The machine that it runs on. Null for this machine. */
            host?: string | null;
            /** @description Whether it is the agent of the session that made this request. */
            isCurrent: boolean;
            /** @description How many entries its inbox holds. */
            itemCounts: components["schemas"]["ItemCounts"];
            lastKnownState?: components["schemas"]["AgentState"] | null;
            /** @description The project that it worked in when it ended. */
            lastProject?: string | null;
            /** @description When it last reported, or ran a command. */
            lastSeenAt: components["schemas"]["Timestamp"];
            /** @description Whether it is current, and has the same session id as the request. */
            matchesCurrentRuntime: boolean;
            /** @description Whether it is current, and has the same terminal as the request. */
            matchesCurrentTerminal: boolean;
            /** @description Its short name, which no other live agent has. It is accepted in place of its id. */
            name?: string | null;
            /** @description Whether it can be woken, through an active target or through its plugin. */
            notifyCapable: boolean;
            offlineSince?: components["schemas"]["Timestamp"] | null;
            /** @description How many of its targets are offline. */
            offlineTargetCount: number;
            /** @description That coding agent's name, such as `Claude Code`. Null if `runtimeKind` is `unknown`. */
            product?: string | null;
            /** @description The project that it works in. Null whenever `state` is null. */
            project?: string | null;
            /** @description The coding agent that runs its session. */
            runtimeKind: components["schemas"]["RuntimeKind"];
            /**
             * Format: int32
             * @description The id of the coding agent's process, on the agent's machine.
             */
            runtimePid?: number | null;
            /** @description The coding agent's own id for the session. */
            runtimeSessionId?: string | null;
            state?: components["schemas"]["AgentState"] | null;
            /** @description `offline` once its session has ended. */
            status: components["schemas"]["Liveness"];
            /** @description Its terminal, such as `tmux:%3`. */
            terminalIdentity?: string | null;
            /**
             * @description Whether wake-ups have stopped, because it was woken too often without a prompt from the
             *     user.
             */
            wakeUpsPaused?: boolean;
        };
        /** @description What an agent works on, and how far it has come. A field that it does not report is absent. */
        AgentWork: {
            /** @description The tool that is running, in plain words, such as `Editing src/cart.rs`. */
            activity?: string | null;
            /**
             * Format: int32
             * @description How full the model's context window is, from 0 to 100.
             */
            contextUsedPercent?: number | null;
            /**
             * Format: double
             * @description What the session has cost so far in US dollars, by the coding agent's own estimate.
             */
            costUsd?: number | null;
            /** @description The model that it uses. */
            model?: string | null;
            progress?: components["schemas"]["Progress"] | null;
            stalledSince?: components["schemas"]["Timestamp"] | null;
            /**
             * Format: int32
             * @description How many subagents are running. Absent if none is.
             */
            subagents?: number | null;
            /** @description The start of the user's last prompt, up to 200 characters. */
            task?: string | null;
            turnStartedAt?: components["schemas"]["Timestamp"] | null;
        };
        /** @description A rule for a coding agent's own settings. */
        AllowRule: {
            /** @description Where to paste it, so that it holds for one project. */
            place: string;
            /** @description The text to paste. */
            text: string;
        };
        /** @description An answer, with the proof that its sender saw this particular question. */
        Answer: components["schemas"]["AnswerContent"] & {
            /** @description The device on which the answer was given. */
            device_id?: string | null;
            /** @description The question's `nonce`. */
            nonce: string;
            /** @description The question's `request_digest`. */
            request_digest: string;
            /** @description An id that the sender chooses. Sending an answer with the same id again is harmless. */
            response_id: string;
            /** @description Where the answer was given, such as `cli`. The default is `unknown`. */
            source?: string;
        };
        /** @description The content of an answer. Exactly one of `choice_id` and `text` must be set. */
        AnswerContent: {
            /** @description The id of the choice. If the question takes several, their ids are joined by commas. */
            choice_id?: string | null;
            /** @description The user's own words beside the choice `deny`, or beside several choices that accept text. */
            reason?: string | null;
            /** @description The answer to a question that accepts text. */
            text?: string | null;
        };
        /** @description The result of appending events to a source. */
        AppendSummary: {
            /**
             * Format: int64
             * @description How many events were new.
             */
            appended: number;
            /**
             * Format: int64
             * @description How many events were dropped because the source already had them.
             */
            deduped: number;
            /**
             * Format: int64
             * @description The offset of the source's newest event.
             */
            lastOffset: number;
        };
        /** @description A command that the user has approved repeatedly, for one coding agent in one project. */
        ApprovedCommand: {
            /** @description The command, with its secrets masked. */
            command: string;
            /**
             * Format: int64
             * @description How often it was approved.
             */
            count: number;
            /** @description Why no rule is suggested, as a sentence. Null if one is. */
            noRuleReason?: string | null;
            /** @description The name of the coding agent, such as `Claude Code`. */
            product: string;
            /** @description The project in which it was approved. */
            project?: string | null;
            rule?: components["schemas"]["AllowRule"] | null;
            /**
             * Format: int64
             * @description How long those prompts were open in all, in milliseconds.
             */
            waitedMs: number;
        };
        /** @description Where in the sender's work an event arose. */
        ArcContext: {
            /** @description It is kept in the notification's metadata. */
            correlation_id?: string | null;
            /** @description The folder in which the sender works. */
            cwd?: string | null;
            /** @description The sender's own id for the request. It is kept with the question. */
            native_request_id?: string | null;
            /**
             * Format: int64
             * @description The id of the sender's process.
             */
            pid?: number | null;
            /** @description Without it, the name of the folder `cwd` is used. */
            project?: string | null;
            /** @description It becomes the notification's `agentInstance` if the sender has no `instance_id`. */
            session_id?: string | null;
            /** @description It is kept with the question. */
            turn_id?: string | null;
        };
        /** @description An event in the ARC 0.2 format. Unknown fields are refused, at every level but `extensions`. */
        ArcEnvelope: {
            /** @description Always `0.2`. */
            arc_version: string;
            context?: components["schemas"]["ArcContext"] | null;
            /** @description The sender's id for the event. A new request without a key gets one that is made from it. */
            event_id: string;
            event_type: components["schemas"]["ArcEventType"];
            /**
             * @description Vendors' additions, whose names begin with `x-`. In `x-agentnotify`, the field
             *     `notification_type` sets the notification's type.
             */
            extensions?: {
                [key: string]: unknown;
            } | null;
            /** @description When the event happened, by the sender's clock. */
            occurred_at: components["schemas"]["Timestamp"];
            request: components["schemas"]["ArcRequest"];
            response?: components["schemas"]["ArcResponse"] | null;
            sender: components["schemas"]["ArcSender"];
        };
        /** @description The result of submitting an event in the ARC format. */
        ArcEventResult: {
            interaction?: components["schemas"]["Question"] | null;
            /** @description The notification that the event created or concerned. */
            notification: components["schemas"]["Notification"];
        };
        /**
         * @description What an event does to its request.
         * @enum {string}
         */
        ArcEventType: "request.created" | "request.updated" | "response.submitted" | "request.resolved";
        /**
         * @description How a request ended, according to its sender.
         * @enum {string}
         */
        ArcOutcome: "answered" | "expired" | "cancelled" | "superseded" | "not_needed";
        /** @description The kind of response that a request asks for. */
        ArcQuestion: {
            /** @description The answers that the user can choose from. */
            choices?: components["schemas"]["Choice"][] | null;
            /** @description When the question expires, if it has not been answered. */
            expires_at: components["schemas"]["Timestamp"];
            kind: components["schemas"]["QuestionKind"];
            /**
             * Format: int32
             * @description The most characters of a typed answer.
             */
            text_max_length?: number | null;
        };
        /**
         * @description The request that an event is about.
         *
         *     `request.created` and `request.updated` need `kind` and `message`, and take every field but
         *     `outcome`. `request.resolved` takes only `key` and `outcome`, and `response.submitted` only
         *     `key`.
         */
        ArcRequest: {
            /** @description The name by which later events refer to the request. Only `request.created` may omit it. */
            key?: string | null;
            kind?: components["schemas"]["ArcRequestKind"] | null;
            /** @description The notification's message, which is also the question's prompt. */
            message?: string | null;
            outcome?: components["schemas"]["ArcOutcome"] | null;
            priority?: components["schemas"]["Priority"] | null;
            response?: components["schemas"]["ArcQuestion"] | null;
            /** @description Without it, the title is made from the kind and the sender's name. */
            title?: string | null;
        };
        /**
         * @description What a request is for, which decides its notification's type.
         * @enum {string}
         */
        ArcRequestKind: "information" | "completion" | "question" | "permission" | "blocked" | "failure";
        /** @description The answer to a request's question. */
        ArcResponse: {
            /** @description The id of the chosen answer. */
            choice_id?: string | null;
            /** @description The device on which the answer was given. */
            device_id?: string | null;
            /** @description The question's `request_digest`. */
            digest: string;
            /** @description The question's `nonce`. */
            nonce: string;
            /** @description The sender's id for the answer, by which the broker recognises a repeat. */
            response_id: string;
            /** @description Where the answer was given, such as `cli`. */
            source?: string | null;
            /** @description The typed answer. */
            text?: string | null;
        };
        /** @description The program that sends an event. */
        ArcSender: {
            /** @description It becomes the notification's `agent`. */
            id: string;
            /** @description It becomes the notification's `agentInstance`. */
            instance_id?: string | null;
            /** @description The name that a default title uses in place of `id`. */
            name?: string | null;
            /** @description It is accepted, and not used. */
            version?: string | null;
        };
        /** @description The record of one attempt to send a delivery. */
        Attempt: {
            errorCode?: components["schemas"]["DeliveryErrorCode"] | null;
            /** @description When the result was recorded. */
            finishedAt: components["schemas"]["Timestamp"];
            /**
             * Format: int32
             * @description The attempt's position among all attempts at the delivery, counted from 1.
             */
            number: number;
            /** @description When the delivery was claimed for this attempt. */
            startedAt: components["schemas"]["Timestamp"];
            /**
             * Format: int32
             * @description The HTTP or SMTP status, if the provider replied with one.
             */
            statusCode?: number | null;
            /** @description Whether the provider accepted the message. */
            success: boolean;
        };
        /** @description What a provider reports about who may read a stream. */
        Audience: {
            /** @description The resource's current name, as it is shown to the user. */
            name: string;
            /**
             * @description The resource's git remotes, as `host/path`. An agent that works in a checkout of one of them
             *     may read the stream without the user being asked.
             */
            remotes: string[];
            /**
             * @description The provider's id for the resource that the stream is about, such as a repository. Renaming
             *     the resource does not change the id.
             */
            resourceId: string;
            /** @description Whether the stream is public. */
            visibility: components["schemas"]["Visibility"];
        };
        /**
         * @description Whether an agent belongs to a live session.
         * @enum {string}
         */
        BindingKind: "session_bound" | "detached";
        /** @description A notification, with the question that it shows. */
        Card: {
            /** @description The notification as it is now. */
            notification: components["schemas"]["Notification"];
        };
        /**
         * @description Something in a request that deserves a second look. A request without any is not known to
         *     be safe.
         * @enum {string}
         */
        Caution: "deletes_recursively" | "force_pushes" | "runs_as_another_user" | "runs_download" | "writes_outside_project" | "unchecked";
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
            event: "activity.changed";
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
            event: "mutes.changed";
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
        /** @description The result of a request that changes several things at once. */
        ChangedCount: {
            /**
             * Format: int64
             * @description How many were changed.
             */
            count: number;
        };
        /** @description An outside service that the user has set up to receive copies of notifications. */
        Channel: {
            /** @description The settings that are not secret, by field name. */
            config: Record<string, unknown>;
            /** @description Whether the channel is turned on. Only test messages go to a channel that is off. */
            enabled: boolean;
            /** @description The channel's id, which stays the same when it is renamed. */
            id: components["schemas"]["ChannelId"];
            /** @description The id of the channel's kind, such as `slack`. */
            kind: string;
            /** @description The name that the user chose. It is unique, ignoring letter case. */
            name: string;
            pairedAt?: components["schemas"]["Timestamp"] | null;
            /** @description The names of the secrets that are set. Their values cannot be read back. */
            secrets: string[];
            /** @description The properties that follow from the channel's kind and settings. */
            traits: components["schemas"]["ChannelTraits"];
        };
        /** @description It is written as 32 lowercase hex digits. */
        ChannelId: string;
        /** @description A kind of channel, such as Slack or email, with the fields that set it up. */
        ChannelKind: {
            /** @description Whether the provider charges for each message. */
            billed: boolean;
            /** @description The settings and secrets, in the order in which a form shows them. */
            fields: components["schemas"]["FormField"][];
            /** @description The id to give as `kind` when adding a channel, such as `google_chat`. */
            id: string;
            /** @description The name to display, such as "Google Chat". */
            name: string;
            /** @description Whether a channel of this kind can be paired with a phone and carry answers. */
            pairs: boolean;
            /** @description A few words that describe the kind. */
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
        /** @description The properties of a channel that follow from its kind and settings. */
        ChannelTraits: {
            /** @description Whether the channel carries questions to a phone and brings answers back. */
            answers: boolean;
            /** @description Whether each message costs money. If so, a message that may have arrived is not sent again. */
            billed: boolean;
            /** @description Whether answers are turned on but suspended, because strangers could read and answer too. */
            exposed?: boolean;
            minimumPriority?: components["schemas"]["Priority"] | null;
            /** @description Whether the channel has no recipient until a phone is paired. */
            needsPairing: boolean;
        };
        /** @description A channel together with its routes and its health. */
        ChannelView: components["schemas"]["Channel"] & {
            /** @description Whether the channel works, and what to do if it does not. */
            health: components["schemas"]["Check"];
            /** @description The routes that lead to the channel, oldest first. */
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
        /** @description One of the answers that a question offers. */
        Choice: {
            /** @description An explanation of the choice, such as what "Always" would allow. */
            detail?: string | null;
            /** @description What an answer gives as its `choice_id`: 1 to 64 letters, digits, `_` or `-`. */
            id: string;
            /** @description The text of the choice's button. */
            label: string;
            /** @description Whether the choice makes the agent save a rule that outlasts its session. Only hooks set it. */
            saves_rule?: boolean;
            /**
             * @description Whether the choice applies a rule that the agent has suggested. Its label is then the rule,
             *     and its detail says how long that lasts. Only hooks set this.
             */
            suggested?: boolean;
        };
        /**
         * @description What causes a subscription to be removed.
         * @enum {string}
         */
        CleanupMode: "manual" | "at" | "on_terminal" | "on_terminal_or_at";
        /** @description When a subscription is removed automatically. */
        CleanupPolicy: {
            at?: components["schemas"]["Timestamp"] | null;
            /**
             * Format: int64
             * @description How many seconds the subscription stays after its tracked resource has ended. Defaults to 0.
             */
            gracePeriodSecs?: number | null;
            /** @description What causes the removal. */
            mode?: components["schemas"]["CleanupMode"];
        };
        /** @description A notification type that the user has defined, in addition to the built-in ones. */
        CustomType: {
            /** @description The type's colour, as `#RRGGBB`. */
            accentColor: string;
            /** @description The priority of a notification that names none itself. */
            defaultPriority: components["schemas"]["Priority"];
            /** @description The label that cards and toasts show. */
            displayName: string;
            /**
             * Format: int32
             * @description How long a toast stays. Zero keeps it until it is dealt with.
             */
            durationSeconds: number;
            /** @description Whether the definition applies. A disabled type looks like `info`. */
            enabled: boolean;
            /** @description The name that senders give as a notification's `type`. */
            id: components["schemas"]["NotificationType"];
        };
        /** @description One thing that a surface did with a notification, or chose not to do. */
        Decision: {
            /** @description When the decision was made. */
            at: components["schemas"]["Timestamp"];
            /** @description What the surface did. */
            outcome: components["schemas"]["Outcome"];
            /** @description Why, in words for the user. */
            reason: string;
            /** @description The part of AgentNotify that decided, such as `toast`, `sound` or `jump`. */
            surface: string;
        };
        /** @description One notification on its way along one route to a channel. */
        Delivery: {
            /** @description The latest attempts, oldest first. */
            attempts: components["schemas"]["Attempt"][];
            /** @description When the delivery was queued. */
            createdAt: components["schemas"]["Timestamp"];
            /** @description The earliest time for the next attempt. */
            dueAt: components["schemas"]["Timestamp"];
            /** @description The delivery's id, which stays the same on every attempt. */
            id: components["schemas"]["DeliveryId"];
            /** @description The notification that is delivered. */
            notificationId: components["schemas"]["NotificationId"];
            /** @description Whether the delivery waits until the user is away from the computer. */
            onlyWhenAway: boolean;
            /** @description The channel that the delivery goes to. */
            providerId: components["schemas"]["ChannelId"];
            questionId?: components["schemas"]["QuestionId"] | null;
            /** @description The route that selected the notification. */
            routeId: components["schemas"]["RouteId"];
            /** @description How far the delivery has got. */
            state: components["schemas"]["DeliveryState"];
            /** @description The notification's title when the delivery was queued or last tried. */
            title: string;
            trouble?: components["schemas"]["FailureStreak"] | null;
            /** @description When the delivery's state last changed. */
            updatedAt: components["schemas"]["Timestamp"];
        };
        /**
         * @description The cause of a failed attempt at a delivery.
         * @enum {string}
         */
        DeliveryErrorCode: "network_error" | "timeout" | "tls_error" | "proxy_error" | "address_refused" | "private_address" | "redirected" | "unauthorized" | "passwords_disabled" | "protocol_unsupported" | "not_found" | "rejected" | "rate_limited" | "provider_error" | "bad_acknowledgement" | "receiver_conflict" | "configuration_invalid" | "provider_disabled" | "provider_secrets_unreadable" | "interrupted";
        /**
         * @description Identifies one delivery of a notification to a channel.
         *     It is written as 32 lowercase hex digits.
         */
        DeliveryId: string;
        /**
         * @description How far a delivery has got.
         * @enum {string}
         */
        DeliveryState: "pending" | "processing" | "retry" | "delivered" | "cancelled" | "dead_letter";
        /** @description The whole of what is to be approved: a command, a diff or a plan. */
        Detail: {
            /** @description How to display the text. */
            format: components["schemas"]["DetailFormat"];
            /** @description The text, of at most 100,000 characters. */
            text: string;
        };
        /**
         * @description How a question's detail is displayed.
         * @enum {string}
         */
        DetailFormat: "code" | "diff" | "prose";
        /** @description A notification as its sender writes it. The broker adds the id, the status and the times. */
        Draft: {
            /** @description The sender's name. The default is `unknown`. */
            agent?: string | null;
            /** @description Which run or session of the sender this is. */
            agentInstance?: string | null;
            /** @description The sender's working folder. */
            cwd?: string | null;
            /**
             * @description A name for the topic. An active notification with this key is overwritten, instead of a new
             *     one being made.
             */
            key?: string | null;
            /** @description The body. */
            message: string;
            /** @description Any JSON object, which is stored and returned with the notification. */
            metadata?: Record<string, unknown> | null;
            /**
             * Format: int64
             * @description The id of the sender's process.
             */
            pid?: number | null;
            priority?: components["schemas"]["Priority"] | null;
            /** @description The name of the project that the sender works on. */
            project?: string | null;
            /** @description The headline. */
            title: string;
            type?: components["schemas"]["NotificationType"] | null;
        };
        /** @description A host that a follow request found or created. */
        EnsuredHost: {
            /** @description Whether the host is new. */
            created: boolean;
            /** @description The host's id. Null in a preview if the host does not exist yet. */
            hostId?: string | null;
        };
        /** @description A source that a follow request found or created. */
        EnsuredStream: {
            /** @description Whether the source is new. */
            created: boolean;
            /** @description The source's id. Null in a preview if the source does not exist yet. */
            sourceId?: string | null;
            /** @description Which of the provider's feeds the source reads, such as `repo_events`. */
            streamKind: string;
        };
        /** @description A subscription that a follow request found or created. */
        EnsuredSubscription: {
            /** @description Whether the subscription is new. */
            created: boolean;
            /** @description The subscription's id. Null in a preview if the subscription does not exist yet. */
            subscriptionId?: string | null;
        };
        /** @description One event or message in an agent's inbox. */
        Entry: {
            ackedAt?: components["schemas"]["Timestamp"] | null;
            /** @description The id of this entry in this inbox, starting with `ent_`. */
            entryId: string;
            /** @description The kind of event, such as `IssueCommentEvent.created`. */
            eventVariant: string;
            /** @description The id of the event, which is the same in every inbox that got it. */
            itemId: string;
            /** @description Always `item`. */
            kind: string;
            /** @description The event's short fields, such as its author. */
            metadata: Record<string, unknown>;
            /** @description When the event happened, which can be long before it arrived. */
            occurredAt: components["schemas"]["Timestamp"];
            /** @description Whether the entry comes from a private source, so that no other agent can read it. */
            private?: boolean;
            /** @description The provider's own object. Present only when `full` is requested. */
            providerRawPayload?: unknown;
            /** @description The entry's full content. For a source's event, present only when `full` is requested. */
            rawPayload?: unknown;
            /**
             * Format: int64
             * @description The entry's position in the order of arrival.
             */
            sequence: number;
            /** @description The source that the event came from. Null for a message, a timer or a notice. */
            sourceId?: string | null;
            /** @description The provider's id for the event. Without a source, it equals `itemId`. */
            sourceNativeId: string;
            /** @description The agent's subscriptions that matched the event. */
            subscriptionIds: string[];
            /** @description One line that describes the entry. */
            summary: string;
            /** @description Whether someone other than the user wrote the entry's text. */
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
        /** @description An event that a program appends to a local source. */
        EventDraft: {
            /** @description The kind of event, such as `build.finished`. */
            eventVariant: string;
            /** @description The tracked resource that ends with this event, if any. */
            finishes?: string | null;
            /** @description Short fields for filters to match. The field `subject` also appears in the summary. */
            metadata?: Record<string, unknown>;
            /** @description The program's own id for the event. A second event with the same id and variant is dropped. */
            nativeId: string;
            occurredAt?: components["schemas"]["Timestamp"] | null;
            /** @description The event's full content, as any JSON. */
            payload?: unknown;
        };
        /** @description A notification's decisions, oldest first. */
        Explanation: {
            /** @description The decisions, from the notification's arrival onwards. */
            decisions: components["schemas"]["Decision"][];
        };
        /** @description A run of consecutive failed attempts at one delivery. */
        FailureStreak: {
            /**
             * Format: int32
             * @description How many attempts have failed in a row.
             */
            failures: number;
            /**
             * @description Whether the channel itself seems to be failing, so that later deliveries wait behind this
             *     one.
             */
            holdsLine: boolean;
            /** @description Whether the provider set the time of the next attempt, as with `Retry-After`. */
            isToldToWait: boolean;
            /** @description Why the last attempt failed, in words. */
            reason: string;
            /** @description When the first attempt of the run failed. */
            since: components["schemas"]["Timestamp"];
        };
        /** @description How the `agentnotify` on the other machine describes itself. */
        FarEnd: {
            /** @description The machine's host name. */
            host: string;
            /**
             * Format: int32
             * @description The version of the link protocol that it speaks. Both ends must have the same.
             */
            protocol: number;
            /** @description The machine's operating system. */
            system: string;
            /** @description Its version of AgentNotify. */
            version: string;
        };
        /**
         * @description Whether a field must be filled in.
         * @enum {string}
         */
        FieldRequirement: "required" | "paired" | "optional" | "advanced";
        /** @description The description of a template's argument, or of a setting. */
        FieldSchema: {
            /** @description The name under which the value is given, such as `pollIntervalSecs`. */
            name: string;
            /** @description Whether a request fails without the value. */
            required: boolean;
            /** @description The type that the value must have. */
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
        /** @description A request to follow something by naming a template, or to preview or undo that. */
        FollowRequest: components["schemas"]["Addressee"] & components["schemas"]["StartPosition"] & {
            /**
             * @description Lets the agent read the source even if it is private. Needs the operator.
             * @default false
             */
            allow?: boolean;
            /** @description The template's arguments by name. They override those in `words`. */
            args?: Record<string, unknown>;
            /** @description Settings of the host and of the streams. */
            config?: Record<string, unknown>;
            /**
             * @description The key or `configRef` of the host to use in place of the provider's default host.
             * @default null
             */
            configRef?: string | null;
            /**
             * @description Sends the events to the user as notifications, not to an agent. Needs the operator.
             * @default false
             */
            me?: boolean;
            /**
             * @description The provider, the template and the template's arguments, as typed on the command line:
             *     `["github", "pr", "acme/shop", "167"]`.
             * @default []
             */
            words?: string[];
        };
        /** @description What a follow request found or created. In a preview, a part that would be created has no id. */
        FollowResponse: components["schemas"]["ResolvedAddressee"] & {
            access?: components["schemas"]["Access"] | null;
            /** @description The host that owns the sources. */
            host: components["schemas"]["EnsuredHost"];
            /** @description Why events are held, and what happens next. Absent if they are not held. */
            notice?: string | null;
            plan?: components["schemas"]["TemplatePlan"] | null;
            /** @description The sources, in the order of the plan. */
            streams: components["schemas"]["EnsuredStream"][];
            /** @description The subscriptions, in the order of the plan. */
            subscriptions: components["schemas"]["EnsuredSubscription"][];
            /** @description The template that was expanded, such as `github.pr`. */
            templateId: string;
        };
        /** @description One setting or secret of a kind of channel. */
        FormField: {
            /** @description The values that a choice or a list allows. Empty if any value is allowed. */
            choices: string[];
            /** @description The default value, written as the user would type it. */
            default?: string | null;
            /** @description An explanation to show with the input. It may be empty. */
            help: string;
            /** @description The type of value that the field takes. */
            input: components["schemas"]["InputType"];
            /** @description The label to show beside the input. */
            label: string;
            /** @description The field's key in `config` or `secrets`. */
            name: string;
            /** @description Whether the field must be filled in. */
            need: components["schemas"]["FieldRequirement"];
            /** @description Whether the value belongs in `secrets` rather than in `config`. */
            secret: boolean;
        };
        /** @description The state of the extension through which GNOME on Wayland raises and places windows. */
        GnomeExtension: {
            /** @description The state in words. */
            detail: string;
            /** @description What the user must do that installing cannot. Null if there is nothing. */
            remedy?: string | null;
            /** @description How far the extension is from working. */
            state: components["schemas"]["GnomeExtensionState"];
        };
        /**
         * @description How far the extension is from working.
         * @enum {string}
         */
        GnomeExtensionState: "unneeded" | "notInstalled" | "outdated" | "turnedOff" | "needsLogin" | "blocked" | "active";
        /**
         * @description What each row of a usage report stands for.
         * @enum {string}
         */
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
        /** @description One event of one session, as its hook sends it to the broker. */
        HookReport: {
            /** @description The session in which the event happened. */
            caller: Record<string, unknown>;
            /**
             * @description Whether this is a turn's last hook, and acts on [`Receipt::reply`] and
             *     [`Receipt::holds_for_reply`]. No other hook gets either.
             */
            canTakeReply?: boolean;
            /** @description The session's whole state, for a broker that has missed earlier reports. */
            catchUp?: Record<string, unknown> | null;
            deadline?: components["schemas"]["Timestamp"] | null;
            /** @description What else the payload shows, such as the user's prompt or the files that a tool changed. */
            details?: Record<string, unknown>;
            /** @description What happened. */
            event: Record<string, unknown>;
            /**
             * @description The id that the hook chose. It makes a retry harmless, and names the wait that this report
             *     opens.
             */
            id: string;
            /** @description Whether the deadline counts from [`Receipt::ignored_at`], and so is by the broker's clock. */
            isResent?: boolean;
            /** @description Whether the hook's reply could make the agent continue instead of ending its turn. */
            mayContinue?: boolean;
            /** @description False if the user has turned this event's notification off. The state still changes. */
            notify: boolean;
            /** @description The folder, project and branch in which the agent works. */
            place: components["schemas"]["ProjectInfo"];
            /**
             * @description The [digest](crate::reply::digest) of the prompt that the event is about, by which the
             *     broker sees that a reply has arrived.
             */
            promptDigest?: string | null;
            /**
             * @description The session's revisions before and after this event, or `None` if the hook could not keep
             *     the session's state.
             */
            revisions?: Record<string, unknown> | null;
            /** @description The agent's terminal, or `None` if this hook did not look it up. */
            seat?: Record<string, unknown> | null;
            sentAt?: components["schemas"]["Timestamp"] | null;
            /** @description The path of a file in which the agent shows changes that it has no hook for. */
            statusFile?: string | null;
            /**
             * @description Whether the agent may continue by itself after this end of a turn. Its status file, or else
             *     [a pause](crate::agent::RuntimeKind::pause_between_turns), will confirm that it has stopped.
             */
            willConfirmEnd?: boolean;
        };
        /** @description A provider, such as GitHub, together with an address and a credential for it. */
        Host: {
            /** @description The host's settings, such as `baseUrl`. */
            config: Record<string, unknown>;
            /** @description A second name by which `follow --config-ref` finds the host. */
            configRef?: string | null;
            /** @description When the host was added. */
            createdAt: components["schemas"]["Timestamp"];
            /** @description The id that the broker gave the host, starting with `hst_`. */
            hostId: string;
            /** @description The name of the credential, such as `auth:github-default`. */
            hostKey: string;
            /** @description The provider, such as `github`. */
            hostType: string;
            /** @description The names of the secrets that are stored for the host. Their values are never returned. */
            secrets: string[];
        };
        /** @description A request to add a host, or to change the host that has the same type and key. */
        HostDraft: {
            /** @description Changes to the host's settings, where null removes a setting. Needs the operator. */
            config?: Record<string, unknown>;
            /** @description A second name by which `follow --config-ref` finds the host. */
            configRef?: string | null;
            /** @description The name of the credential, such as `auth:github-default`. */
            hostKey: string;
            /** @description The provider, such as `github`. */
            hostType: string;
            /** @description The secrets to store, by name. The only name is `token`. Needs the operator. */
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
        /** @description The description of a provider: its settings, kinds of source and templates. */
        HostSchema: {
            /** @description The settings that a host takes. Only the operator may set them. */
            configFields: components["schemas"]["FieldSchema"][];
            /** @description The key of the host that `follow` uses when no other is named. */
            defaultKey: string;
            /** @description The provider's name, such as `github`. */
            hostType: string;
            /**
             * @description Whether the provider charges for use, in which case only the operator may add or poll a
             *     source.
             */
            isBilled: boolean;
            /** @description The kinds of source that the provider offers. */
            streams: components["schemas"]["StreamSchema"][];
            /** @description The templates that `follow` accepts for the provider. */
            templates: components["schemas"]["Template"][];
        };
        /** @description A sound that was added to the library. */
        ImportedSound: {
            /** @description The name under which the sound is stored, which may differ from the file's. */
            name: string;
        };
        /** @description Names an agent's inbox. Each agent has exactly one. */
        Inbox: {
            /** @description The agent that owns the inbox. */
            agentId: components["schemas"]["AgentId"];
            /** @description The inbox's id, which starts with `inb_`. */
            inboxId: string;
        };
        /**
         * @description The type of value that a field takes.
         * @enum {string}
         */
        InputType: "text" | "lines" | "flag" | "number" | "choice" | "list" | "json" | "secret_names";
        /** @description The numbers of entries in an agent's inbox. */
        ItemCounts: {
            /**
             * Format: int64
             * @description The entries that the agent has acknowledged.
             */
            acked: number;
            /**
             * Format: int64
             * @description All entries that are still kept.
             */
            total: number;
            /**
             * Format: int64
             * @description The entries that the agent has not acknowledged.
             */
            unacked: number;
        };
        /** @description How far a jump got. */
        Jump: {
            /** @description A sentence for the user: where they are now, or what was in the way. */
            detail: string;
            /** @description Whether a window came to the front. A pane can be selected without that. */
            raised: boolean;
            /** @description The innermost thing that the jump reached. */
            reached: components["schemas"]["JumpReach"];
        };
        /**
         * @description How close a jump came to the sender's terminal.
         * @enum {string}
         */
        JumpReach: "nothing" | "window" | "pane";
        /**
         * @description A request to bring a terminal to the front. With no field, it is the terminal of the
         *     longest wait.
         */
        JumpRequest: {
            agentId?: components["schemas"]["AgentId"] | null;
            /** @description The id of a notification that was sent from the terminal. */
            id?: string | null;
            /** @description Whether to go to the next wait of the round, if neither of the other fields is given. */
            next?: boolean;
        };
        /** @description The whole text of a notification, which for a finished turn is the agent's last message. */
        LastMessage: {
            /** @description Whether the agent wrote more than the limit, so that the end is missing. */
            isCut: boolean;
            /** @description The text, with secrets masked. Agents usually write it in Markdown. */
            text: string;
        };
        /** @description One usage limit over a period of time, as its provider reported it. */
        LimitWindow: {
            /**
             * Format: int32
             * @description The window's length. Within a scope only the length identifies a window, since providers
             *     move windows between the fields of their replies, such as Codex's `primary` and `secondary`.
             */
            minutes: number;
            resetsAt?: components["schemas"]["Timestamp"] | null;
            /** @description The model or product that the limit applies to, or `None` for the whole account. */
            scope?: string | null;
            /**
             * Format: double
             * @description How much of the limit has been used, from 0 to 100.
             */
            usedPercent: number;
        };
        /** @description The settings of a link to another machine. */
        Link: {
            /** @description Whether the machine's agents may use `follow`, which uses this machine's credentials. */
            allowFollow?: boolean;
            /**
             * @description For the kind `command`, the program and its arguments. For the other kinds, either empty or
             *     the path of the program to run, such as `/usr/bin/ssh`.
             */
            command?: string[];
            /** @description How the machine is reached. */
            kind: components["schemas"]["LinkKind"];
            /** @description The name under which the machine's agents and notifications are shown. */
            name: components["schemas"]["LinkName"];
            /** @description The ssh host, the container or the distribution. */
            target?: string | null;
        };
        /**
         * @description How a link reaches the other machine.
         * @enum {string}
         */
        LinkKind: "ssh" | "docker" | "wsl" | "command";
        /** @description The user's name for a linked machine, such as `devbox`. */
        LinkName: string;
        /**
         * @description The state of a link's connection.
         * @enum {string}
         */
        LinkState: "connecting" | "up" | "silent" | "down" | "missing";
        /** @description The present state of a link, with the reason for any failure. */
        LinkStatus: {
            farEnd?: components["schemas"]["FarEnd"] | null;
            /** @description Why the link is not up. */
            problem?: string | null;
            /** @description What the user can do about the problem. */
            remedy?: string | null;
            /** @description When the state began. */
            since: components["schemas"]["Timestamp"];
            /**
             * @description `silent`: it is connected, but has not answered the last ping. `missing`: the machine
             *     answers, but has no `agentnotify`.
             */
            state: components["schemas"]["LinkState"];
        };
        /** @description A link's settings together with its status. */
        LinkView: components["schemas"]["Link"] & components["schemas"]["LinkStatus"] & {
            /**
             * Format: int64
             * @description The number of live agents on the machine.
             */
            agents: number;
        };
        /**
         * @description Whether an agent, or one of its targets, is in use.
         * @enum {string}
         */
        Liveness: "active" | "offline";
        /** @description The reply of a broker that is listening. */
        LivenessResponse: {
            /** @description Always `ok`. */
            status: string;
        };
        /** @description A direct message for an agent's inbox. */
        MessageRequest: {
            /** @description The calling session, as the CLI reads it from its environment. */
            caller?: Record<string, unknown> | null;
            /** @description The text, of 1 to 16,000 characters. */
            message: string;
            /** @description The name to show as the sender. Defaults to the caller's agent. */
            sender?: string | null;
        };
        /** @description The result of sending a direct message. */
        MessageResponse: {
            /** @description Whether the agent has a terminal or a webhook through which it will be woken. */
            activated: boolean;
            /** @description Whether the agent is in a turn, at whose end its hook will report the message. */
            atTurnEnd: boolean;
            /** @description The inbox that got the message. */
            inboxId: string;
            /** @description The id under which the message was stored. */
            itemId: string;
        };
        /** @description A rule that silences the notifications of one project or one agent. */
        Mute: {
            agentId?: components["schemas"]["AgentId"] | null;
            /** @description The name of the project or the agent. */
            name: string;
            until?: components["schemas"]["Timestamp"] | null;
            /** @description Whether it also silences the notifications that need the user. */
            waitsToo: boolean;
        };
        /** @description A request to mute a project or an agent. Exactly one of the two must be given. */
        MuteRequest: {
            /**
             * @description A live agent's name or id.
             * @default null
             */
            agent?: string | null;
            /**
             * @description A project's name, in any letter case.
             * @default null
             */
            project?: string | null;
            /**
             * Format: int64
             * @description How long the mute lasts. Absent for a mute that lasts until it is ended.
             * @default null
             */
            seconds?: number | null;
            /**
             * @description Whether to silence the notifications that need the user too.
             * @default false
             */
            waitsToo?: boolean;
        };
        /** @description The end of a taker's wait. */
        NextPrompt: {
            prompt?: components["schemas"]["Prompt"] | null;
        };
        /** @description A message to the user from an agent or a script. */
        Notification: {
            /** @description The sender's name, such as `claude`, or `unknown`. */
            agent: string;
            agentId?: components["schemas"]["AgentId"] | null;
            /** @description Which run or session of the sender it came from. */
            agentInstance?: string | null;
            /** @description That agent's short name. */
            agentName?: string | null;
            /** @description The git branch that the agent was on. */
            branch?: string | null;
            /** @description Whether the sender's terminal is known, so that a jump can be tried. */
            canJump?: boolean;
            /** @description What deserves a second look, if it is about an agent's request for permission. */
            cautions?: components["schemas"]["Caution"][];
            /** @description When it was first sent. */
            createdAt: components["schemas"]["Timestamp"];
            /** @description The sender's working folder. */
            cwd?: string | null;
            /** @description The machine that it came from. Null for this machine. */
            host?: string | null;
            /** @description The id that the broker assigned. It stays the same when the notification is overwritten. */
            id: components["schemas"]["NotificationId"];
            /** @description Present, and true, if a mute keeps it from alerting and from being counted as waiting. */
            isMuted?: boolean;
            /**
             * @description The sender's name for the topic. A later notification with the same key overwrites this one
             *     while it is active.
             */
            key?: string | null;
            /** @description The body, with secrets masked. */
            message: string;
            /** @description Any JSON that the sender attached, with secrets masked. */
            metadata?: Record<string, unknown> | null;
            /**
             * Format: int64
             * @description The id of the sender's process, on the sender's machine.
             */
            pid?: number | null;
            /** @description How urgent it is. */
            priority: components["schemas"]["Priority"];
            /** @description The name of the project that the sender works on. */
            project?: string | null;
            resolvedAt?: components["schemas"]["Timestamp"] | null;
            /** @description Whether it was sent through the API or raised by a hook. */
            scope?: components["schemas"]["Scope"];
            snoozedUntil?: components["schemas"]["Timestamp"] | null;
            /** @description How it arrived. */
            source?: components["schemas"]["Source"];
            /** @description Whether it is still in the list, or has been dismissed or resolved. */
            status: components["schemas"]["Status"];
            /** @description The start of the last prompt that the user had given that agent. */
            task?: string | null;
            /** @description The headline, with secrets masked. */
            title: string;
            turn?: components["schemas"]["TurnSummary"] | null;
            /** @description What it is about, which decides whether it counts as waiting and how long its toast stays. */
            type: components["schemas"]["NotificationType"];
            /** @description When it was last overwritten, or its status last changed. */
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
         * @description A machine whose agents cannot report: its link is not up, or the SSH session through which they
         *     reported has ended.
         */
        OutOfReachMachine: {
            /** @description Whether it has a forwarded socket and no link, so that only the user can reconnect it. */
            isForwarded?: boolean;
            /** @description The link's name, or else the host name that the machine gave. */
            name: components["schemas"]["LinkName"];
            /** @description When the link was last up, or first tried. */
            since: components["schemas"]["Timestamp"];
            /** @description The link's state. It is `down` for a machine without a link. */
            state: components["schemas"]["LinkState"];
        };
        /**
         * @description What a surface did with a notification.
         * @enum {string}
         */
        Outcome: "shown" | "held" | "skipped" | "failed" | "done";
        /** @description The active notifications, arranged as the popover and the tray menu show them. */
        Overview: {
            /** @description The agents that report through hooks. Waiting agents come first. */
            agents: components["schemas"]["AgentRow"][];
            /** @description True until a notification is stored, other than one with the key `welcome`. */
            firstRun: boolean;
            /**
             * @description The groups of listed questions that ask for the same permission, and may be answered
             *     together.
             */
            identicalRequests?: components["schemas"]["QuestionId"][][];
            /** @description The listed notifications whose machine is out of reach. */
            outOfReachIds?: components["schemas"]["NotificationId"][];
            /** @description The pending questions of the listed notifications. */
            questions: components["schemas"]["Question"][];
            /** @description The replies that the card of a finished turn offers as buttons. */
            quickReplies?: string[];
            /** @description The other active notifications, newest first. */
            recent: components["schemas"]["Notification"][];
            /** @description The label and colour of each type that occurs in the two lists. */
            styles: {
                [key: string]: components["schemas"]["TypeStyle"];
            };
            /** @description The counts of all active notifications, whatever the search and the limit. */
            summary: components["schemas"]["Summary"];
            /**
             * @description The notifications that need the user's attention, longest wait first. Those that nothing
             *     can end yet follow the others, and the snoozed and muted ones come last.
             */
            waiting: components["schemas"]["Notification"][];
        };
        /** @description How the use of a limit compares with using it evenly over its window, the period that it covers. */
        Pace: {
            /** @description How far the use is from even use. */
            band: components["schemas"]["PaceBand"];
            emptyAt?: components["schemas"]["Timestamp"] | null;
            /**
             * Format: double
             * @description The percentage that even use would have taken by the time of the reading.
             */
            expectedPercent: number;
        };
        /**
         * @description How far use is from even use. "Ahead" means that the limit is being used up faster than that,
         *     and is shown as "over pace". "Behind" is shown as "under pace".
         * @enum {string}
         */
        PaceBand: "farBehind" | "behind" | "slightlyBehind" | "onPace" | "slightlyAhead" | "ahead" | "farAhead";
        /** @description The instructions for pairing a phone with a channel. They are shown only once. */
        Pairing: {
            expiresAt?: components["schemas"]["Timestamp"] | null;
            /** @description The link to open on the phone. */
            link: string;
            /** @description The link as a QR code: rows of `0` and `1`, without a margin. */
            qr: string[];
            /** @description What the user must do, one sentence for each step. */
            steps: string[];
        };
        /** @description A time without toasts. Notifications are still stored and listed. */
        Pause: {
            /** @description Why alerts are paused. */
            reason: components["schemas"]["PauseReason"];
            until?: components["schemas"]["Timestamp"] | null;
        };
        /**
         * @description The cause of a pause.
         * @enum {string}
         */
        PauseReason: "requested" | "quietHours";
        /** @description A request to pause toasts. */
        PauseRequest: {
            /**
             * Format: int64
             * @description The length of the pause. Absent for a pause that lasts until it is ended.
             */
            seconds?: number | null;
        };
        /** @description The host that a plan finds or creates. */
        PlannedHost: {
            /** @description The name of the credential, such as `auth:github-default`. */
            hostKey: string;
            /** @description The provider, such as `github`. */
            hostType: string;
        };
        /** @description A stream that a plan finds or creates. */
        PlannedStream: {
            /** @description What the feed is about, such as the repository `acme/shop`. */
            streamKey: string;
            /** @description Which of the provider's feeds to read, such as `repo_events`. */
            streamKind: string;
        };
        /** @description A subscription that a plan finds or creates. */
        PlannedSubscription: {
            /** @description When the subscription is removed automatically. */
            cleanupPolicy: components["schemas"]["CleanupPolicy"];
            /** @description The filter that selects the events to deliver. Null matches everything. */
            filter: unknown;
            /** @description The stream to subscribe to, given as the kind of one of the plan's streams. */
            streamRef: string;
            /** @description The single resource that the subscription is about, if any, such as `repo:acme/shop:pr:167`. */
            trackedResourceRef?: string | null;
        };
        /** @description What has happened to the popover since the broker started. */
        PopoverActivity: {
            /**
             * Format: int64
             * @description How often the hotkey has asked for it.
             */
            hotkeyPresses: number;
            /** @description Whether it is on the screen now. */
            isShowing: boolean;
            /**
             * Format: int64
             * @description How often it has come on the screen.
             */
            openings: number;
            /**
             * Format: int64
             * @description How often the tray icon or its menu has asked for it.
             */
            trayClicks: number;
        };
        /**
         * @description How urgent a notification is, from least to most.
         * @enum {string}
         */
        Priority: "low" | "normal" | "high" | "critical";
        /** @description How much of its to-do list an agent has done. */
        Progress: {
            /** @description The item that the agent is working on, if it has marked one. */
            current?: string | null;
            /**
             * Format: int32
             * @description How many items are done.
             */
            done: number;
            /**
             * Format: int32
             * @description How many items the list has.
             */
            total: number;
        };
        /** @description Where an agent works. */
        ProjectInfo: {
            /** @description The git branch that is checked out there. */
            branch?: string | null;
            /** @description The agent's working folder. */
            cwd?: string | null;
            /** @description The name of the project that contains that folder. */
            project?: string | null;
            /** @description The top folder of the checkout that contains that folder, if it is another one. */
            root?: string | null;
        };
        /** @description A text that a taker is to submit once, as the user's next message. */
        Prompt: {
            /** @description Identifies this hand-over, for the report of its result. */
            id: string;
            /** @description The coding agent's id for the conversation that it was written for. */
            session?: string | null;
            /** @description The text as it was written. The taker must keep a leading `/` or `!` from being run. */
            text: string;
        };
        /** @description What a taker did with a prompt. */
        PromptResult: {
            /** @enum {string} */
            result: "submitted";
        } | {
            /** @description Why, as a clause for the user. */
            reason: string;
            /** @enum {string} */
            result: "notSubmitted";
        } | {
            /** @description Why, as a clause for the user. */
            reason: string;
            /** @enum {string} */
            result: "refused";
        } | {
            /** @description Why, as a clause for the user. */
            reason: string;
            /** @enum {string} */
            result: "failed";
        };
        /** @description A taker's request for the next prompt of its session. */
        PromptWait: {
            /** @description The session in which the taker runs. */
            caller: Record<string, unknown>;
            /** @description What the taker is: `plugin` or `hook`. */
            method: components["schemas"]["ReplyMethod"];
        };
        /**
         * @description A coding agent whose logs are read. Claude and Codex also report their quota.
         * @enum {string}
         */
        Provider: "claude" | "codex" | "gemini";
        /** @description A question to the user, with its answer once it has one. */
        Question: components["schemas"]["QuestionContent"] & {
            /** @description The sender's name, or `unknown`. */
            agent: string;
            /** @description Which run of the sender it came from. */
            agent_instance?: string | null;
            answered_at?: components["schemas"]["Timestamp"] | null;
            /** @description When it was asked. */
            created_at: components["schemas"]["Timestamp"];
            /** @description When it expires, unless it is settled before. */
            expires_at: components["schemas"]["Timestamp"];
            /** @description The id that the broker assigned. */
            id: components["schemas"]["QuestionId"];
            /** @description The sender's name for the topic. A different question with the same key supersedes this one. */
            key?: string | null;
            /** @description The sender's own id for this request. */
            native_request_id?: string | null;
            /**
             * @description Whether an answer is useful only while the sender waits for it. Such a question is closed
             *     when nobody waits.
             */
            needs_holder?: boolean;
            /**
             * @description A random value that an answer must repeat. For a hook's question it is null, except to the
             *     operator.
             */
            nonce?: string | null;
            /** @description The notification that shows it. */
            notification_id: components["schemas"]["NotificationId"];
            /** @description The project that the sender works on. */
            project?: string | null;
            releases_at?: components["schemas"]["Timestamp"] | null;
            /** @description A hash of who asks and what is shown. An answer must repeat it. */
            request_digest: string;
            response?: components["schemas"]["QuestionResponse"] | null;
            /** @description Whether it was asked through the API or by a hook. */
            scope: components["schemas"]["Scope"];
            /** @description The sender's own id for its session. */
            session_id?: string | null;
            /** @description Whether it is pending, or how it was settled. */
            status: components["schemas"]["QuestionStatus"];
            /** @description The sender's own id for its turn. */
            turn_id?: string | null;
            /** @description When its status last changed. */
            updated_at: components["schemas"]["Timestamp"];
            /** @description Whether the agent shows no prompt of its own while this question is pending. */
            withholds_prompt?: boolean;
        };
        /** @description What a question asks, and which answers it takes. */
        QuestionContent: {
            /**
             * @description Whether text may be given in place of a choice. Only hooks set this.
             * @default false
             */
            accepts_text?: boolean;
            /**
             * @description What deserves a second look in a hook's request. Only the broker sets this.
             * @default []
             */
            cautions?: components["schemas"]["Caution"][];
            /**
             * @description From 2 to 12 choices, or none for a question of the kind `text`.
             * @default []
             */
            choices?: components["schemas"]["Choice"][];
            /** @default null */
            detail?: components["schemas"]["Detail"] | null;
            /**
             * @description The agent's own reason for asking, which nothing has verified. Only hooks set this.
             * @default null
             */
            justification?: string | null;
            /**
             * @description The kind of answer that is wanted. The default is `permission`.
             * @default permission
             */
            kind?: components["schemas"]["QuestionKind"];
            /**
             * @description Whether several choices may be given together. Only hooks set this.
             * @default false
             */
            multiple?: boolean;
            /**
             * @description The question's text.
             * @default
             */
            prompt: string;
            /**
             * @description The most characters that a text answer may have.
             * @default 0
             */
            text_max_length?: number;
        };
        /** @description A request to ask the user a question. */
        QuestionDraft: components["schemas"]["QuestionContent"] & {
            /** @description The sender's name. The default is `unknown`. */
            agent?: string | null;
            /** @description Which run of the sender this is. */
            agent_instance?: string | null;
            /**
             * @description A name for the topic. Asking the same question with the same key again returns the pending
             *     one, and asking a different question supersedes it.
             */
            key?: string | null;
            /** @description The sender's own id for this request. */
            native_request_id?: string | null;
            /**
             * @description Whether the sender will wait for the answer with `hold`. If so, and nobody does for ten
             *     seconds, the question is withdrawn.
             */
            needs_holder?: boolean | null;
            /** @description The project that the sender works on. */
            project?: string | null;
            /** @description The sender's own id for its session. */
            session_id?: string | null;
            /**
             * Format: int64
             * @description The seconds until the question expires, clamped to 30–3600. The default is 600.
             */
            ttl_seconds?: number | null;
            /** @description The sender's own id for its turn. */
            turn_id?: string | null;
        };
        /**
         * @description Identifies a question, which the API calls an interaction.
         *     It is written as 32 lowercase hex digits.
         */
        QuestionId: string;
        /**
         * @description The kind of answer that a question takes.
         * @enum {string}
         */
        QuestionKind: "permission" | "single_choice" | "text";
        /** @description The answer that settled a question. */
        QuestionResponse: {
            /** @description The id of the choice. If the question takes several, their ids are joined by commas. */
            choice_id?: string | null;
            /** @description When the broker accepted the answer. */
            created_at: components["schemas"]["Timestamp"];
            /** @description The device on which the answer was given, if its sender named one. */
            device_id?: string | null;
            /** @description Why a permission was denied, or the text that was typed beside several choices. */
            reason?: string | null;
            /** @description The id that the answer's sender gave it. */
            response_id: string;
            /** @description Where the answer was given, as its sender named it. */
            source: string;
            /** @description The text that was typed in place of a choice. */
            text?: string | null;
        };
        /**
         * @description Whether a question is pending, or how it was settled.
         * @enum {string}
         */
        QuestionStatus: "pending" | "answered" | "expired" | "cancelled" | "superseded";
        /**
         * @description One line of the offline queue. It needs one of `resolve`, `notification`, `title` and `body`.
         *     Unknown fields are ignored.
         */
        QueuedRecord: {
            /** @description The name of the agent that sent the record. */
            agent?: string | null;
            /** @description The notification's message. Without it, the title is used. */
            body?: string | null;
            /** @description The sender's session, as the CLI describes it. An invalid value is ignored. */
            caller?: Record<string, unknown> | null;
            /** @description The folder in which the agent works. */
            cwd?: string | null;
            /**
             * @description The sender's word for the event. Without `notification`, it decides the type: `stop` gives
             *     `completed`, `idle` gives `input_required`, and any other word gives `info`.
             */
            event?: string | null;
            /** @description The name that the sender gives its machine. */
            host?: string | null;
            /** @description The sender's id for the record, by which the broker applies it only once. */
            id: string;
            /** @description The whole message with which a hook's turn ended, if the notification has only its start. */
            lastMessage?: string | null;
            notification?: components["schemas"]["Draft"] | null;
            resolve?: components["schemas"]["ResolveTarget"] | null;
            scope?: components["schemas"]["Scope"] | null;
            /** @description The sender's terminal, as the CLI describes it. An invalid value is ignored. */
            seat?: Record<string, unknown> | null;
            /** @description With `done`, `resolved` or `dismissed`, the notification goes straight to the history. */
            status?: string | null;
            /** @description When the record was made, by the sender's clock. */
            time: components["schemas"]["Timestamp"];
            /** @description The notification's title. Without it, the start of `body` is used. */
            title?: string | null;
            tmux?: components["schemas"]["TmuxLocation"] | null;
        };
        /** @description A daily period without toasts, in local time. It may cross midnight. */
        QuietHoursSettings: {
            /** @description Whether the period applies. False turns it off and keeps the times. */
            enabled: boolean;
            /** @description When the period ends, as `HH:MM`. */
            end: string;
            /** @description When the period begins, as `HH:MM`. */
            start: string;
        };
        /** @description The quota of every known account, as last read. */
        Quota: {
            /** @description The accounts, including hidden ones. Empty while tracking is turned off. */
            accounts: components["schemas"]["QuotaAccount"][];
            /** @description Whether quota is tracked at all, which the `quotaEnabled` setting decides. */
            enabled: boolean;
        };
        /** @description One sign-in to a coding agent, with what is left of its limits. */
        QuotaAccount: {
            /** @description What is wrong and what to do about it, as sentences. Null if nothing is wrong. */
            advice?: string | null;
            /** @description The email address of the user who is signed in, if known. */
            email?: string | null;
            /** @description The folder that holds the sign-in. Null for the agent's default folder. */
            folder?: string | null;
            /** @description Whether the user has hidden the account, which also stops its polls and alerts. */
            hidden: boolean;
            /** @description The account's id: `claude` or `claude:FOLDER`, with `MACHINE/` in front for another machine. */
            id: string;
            /** @description Whether the account has a tray icon of its own. */
            inTray: boolean;
            /** @description The machine that the account is used on. Null for this machine. */
            machine?: string | null;
            /** @description The label that the user gave the account, or else a name such as `Claude work`. */
            name: string;
            /** @description Further facts from the model vendor, such as credits and spending caps. */
            notes: string[];
            /** @description The model vendor's name for the subscription, such as `max`, if known. */
            plan?: string | null;
            /** @description The coding agent that the account belongs to. */
            provider: components["schemas"]["Provider"];
            /** @description The account's status, which says why it has no figures if it has none. */
            standing: components["schemas"]["AccountStatus"];
            /** @description The account's limits. Those of the whole account come first, shortest first. */
            windows: components["schemas"]["QuotaWindow"][];
        };
        /**
         * @description How much of a limit is left, measured against the `quotaAlertPercents` setting.
         * @enum {string}
         */
        QuotaLevel: "ample" | "low" | "critical";
        /** @description The settings for tracking quota and for pricing tokens. */
        QuotaSettings: {
            /** @description The user's settings for individual accounts. */
            quotaAccounts: components["schemas"]["AccountSettings"][];
            /** @description The percentages left at which to alert, highest first. Empty for no alerts. */
            quotaAlertPercents: number[];
            /** @description Whether quota is tracked at all. */
            quotaEnabled: boolean;
            /** @description Whether the coding agents' CLIs are run to ask for their quota. */
            quotaPolling: boolean;
            /**
             * Format: int32
             * @description The time between polls while an account's agents are working.
             */
            quotaRefreshMinutes: number;
            /** @description Prices by model, which replace those that come with the program. */
            usagePrices: {
                [key: string]: components["schemas"]["TokenRates"];
            };
        };
        /** @description One usage limit over a period of time, and how much of it is left. */
        QuotaWindow: {
            /**
             * Format: int32
             * @description The percentage that is left. Null once the window has reset, until the next reading.
             */
            leftPercent?: number | null;
            /** @description How the percentage compares with the thresholds for alerts. */
            level: components["schemas"]["QuotaLevel"];
            /**
             * Format: int32
             * @description The window's length.
             */
            minutes: number;
            /** @description The window's name, such as `5-hour` or `Weekly Opus`. */
            name: string;
            pace?: components["schemas"]["Pace"] | null;
            /** @description When the provider gave the figure. */
            readAt: components["schemas"]["Timestamp"];
            resetsAt?: components["schemas"]["Timestamp"] | null;
            /** @description The model that the limit applies to. Null if it applies to the whole account. */
            scope?: string | null;
            /** @description Whether the figure is at least 30 minutes old. */
            stale: boolean;
        };
        /** @description A request for an inbox's entries, oldest first. */
        ReadRequest: components["schemas"]["Addressee"] & {
            /**
             * @description Returns only the entries that arrived after the entry with this id.
             * @default null
             */
            afterEntry?: string | null;
            /**
             * Format: int64
             * @description Returns only the entries with a higher `sequence`. Unlike `afterEntry`, this still works
             *     once that entry has been deleted.
             * @default null
             */
            afterSequence?: number | null;
            /**
             * @description Includes the payloads of followed events.
             * @default false
             */
            full?: boolean;
            /**
             * @description Also returns the entries that have been acked.
             * @default false
             */
            includeAcked?: boolean;
            /**
             * Format: int64
             * @description The most entries to return, from 1 to 500. Defaults to 100.
             * @default null
             */
            limit?: number | null;
            /**
             * Format: int64
             * @description How many milliseconds to wait for an entry if there is none, up to 300,000.
             * @default 0
             */
            waitMs?: number;
        };
        /** @description A page of an inbox's entries. */
        ReadResponse: components["schemas"]["ResolvedAddressee"] & {
            /** @description The entries, oldest first. */
            entries: components["schemas"]["Entry"][];
            /** @description Whether the limit left entries out. Present only when true. */
            hasMore?: boolean;
            /** @description A warning not to obey untrusted entries. Present when the page has any. */
            notice?: string | null;
        };
        /** @description The broker's reply to a hook's report. */
        Receipt: {
            agentId?: components["schemas"]["AgentId"] | null;
            /** @description Whether the event made or changed a notification. */
            alerted: boolean;
            /** @description Whether the broker can show notifications on a desktop. */
            hasDesktop: boolean;
            /**
             * @description Whether the hook is to wait for a reply, because the user is away and the agent has no
             *     better way to take one.
             */
            holdsForReply?: boolean;
            ignoredAt?: components["schemas"]["Timestamp"] | null;
            interaction?: components["schemas"]["Question"] | null;
            reply?: components["schemas"]["Prompt"] | null;
            /** @description The text with which the agent is to continue, instead of ending its turn. */
            wakeUp?: string | null;
            /**
             * @description True if the broker has missed reports and did nothing. The hook must send this report again,
             *     with a catch-up.
             */
            wantsCatchUp?: boolean;
        };
        /**
         * @description Whether a record's notification still needs the user.
         * @enum {string}
         */
        RecordStatus: "pending" | "done";
        /** @description A notification in the shape of a record. */
        RecordView: {
            /** @description The sender's name. */
            agent: string;
            /** @description The name of the coding agent's session that it came from, if it came from one. */
            agentName?: string | null;
            /** @description The notification's message. */
            body: string;
            /** @description What deserves a second look, if it is about an agent's request for permission. */
            cautions?: components["schemas"]["Caution"][];
            /** @description The sender's working folder, or empty. */
            cwd: string;
            /** @description The sender's word for what happened: `stop`, `idle`, or a type of notification. */
            event: string;
            /** @description The machine that it came from. */
            host: string;
            /** @description The id that the sender gave the record, or else the notification's id. */
            id: string;
            /** @description Present, and true, if it is muted. */
            isMuted?: boolean;
            /** @description The id under which the rest of the API knows it. */
            notificationId: components["schemas"]["NotificationId"];
            /** @description The project that the sender works on, if it named one. */
            project?: string | null;
            snoozedUntil?: components["schemas"]["Timestamp"] | null;
            /** @description How it reached the broker. */
            source: components["schemas"]["Source"];
            /** @description Whether the notification is still active. */
            status: components["schemas"]["RecordStatus"];
            /** @description When the notification was first sent. */
            time: components["schemas"]["Timestamp"];
            /** @description The notification's headline. */
            title: string;
            /** @description The tmux pane that it was sent from. */
            tmux: components["schemas"]["TmuxLocation"];
        };
        /** @description A request to register an agent, or to change one that exists. */
        Registration: {
            /** @default null */
            agentId?: components["schemas"]["AgentId"] | null;
            /** @description The session to bind, as the CLI reads it from its environment. */
            caller?: Record<string, unknown> | null;
            /**
             * @description Whether to register the name without a session.
             * @default false
             */
            detached?: boolean;
            /**
             * @description Whether to go ahead if the name or the session is already bound to another.
             * @default false
             */
            forceRebind?: boolean;
            /**
             * Format: int64
             * @description How many unacknowledged entries it takes to wake the agent. The default is 1.
             * @default null
             */
            minUnackedItems?: number | null;
            /**
             * Format: int64
             * @description How long after a wake-up the agent is left to read its inbox, in milliseconds. The default
             *     is ten minutes.
             * @default null
             */
            notifyLeaseMs?: number | null;
            /**
             * @description `activation_only`, the default, or `activation_with_items`.
             * @default null
             */
            webhookActivationMode?: string | null;
            /**
             * @description A URL to call in order to wake the agent. Only the operator may set it.
             * @default null
             */
            webhookUrl?: string | null;
        };
        /** @description An agent after its registration, with the ways to wake it. */
        RegistrationResult: {
            /** @description How it will be woken: `terminal`, `webhook` or `none`. */
            activationChannel: string;
            /** @description The agent that was registered. */
            agent: components["schemas"]["AgentView"];
            /** @description The inbox in which its messages and events arrive. */
            inbox: components["schemas"]["Inbox"];
            terminalTarget?: components["schemas"]["ActivationTarget"] | null;
            webhookTarget?: components["schemas"]["ActivationTarget"] | null;
        };
        /** @description The reply to a successful removal. */
        RemovedResponse: {
            /** @description Always true. */
            removed: boolean;
        };
        /** @description The request to give an agent a name. */
        RenameRequest: {
            /** @description The new name. An empty one brings the automatic name back. */
            name: string;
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
        /** @description A reply as the API shows it. */
        Reply: {
            /** @description The agent that it is for. */
            agentId: components["schemas"]["AgentId"];
            /** @description Whether it is queued, and has not been handed over yet. */
            canWithdraw: boolean;
            /** @description Why it failed, or why it is still queued, as a sentence for the user. */
            cause?: string | null;
            /** @description When the broker accepted it. */
            createdAt: components["schemas"]["Timestamp"];
            method?: components["schemas"]["ReplyMethod"] | null;
            notBefore?: components["schemas"]["Timestamp"] | null;
            /** @description The id that the sender or the broker chose. */
            replyId: components["schemas"]["ReplyId"];
            /** @description What has become of it. */
            state: components["schemas"]["ReplyState"];
            /**
             * @description What the user wrote, with its secrets masked. Only `GET /v1/replies/{replyId}` shows them,
             *     until the reply is delivered, withdrawn or dismissed, so that it can be sent again.
             */
            text: string;
        };
        /** @description Whether and how a reply would reach an agent. */
        ReplyAvailability: {
            /** @description A sentence to show before the user types: why there is no way, or what the way depends on. */
            limitation?: string | null;
            method?: components["schemas"]["ReplyMethod"] | null;
            quotaResetsAt?: components["schemas"]["Timestamp"] | null;
        };
        /** @description Identifies a reply. It has 1 to 64 letters, digits, `_` or `-`. */
        ReplyId: string;
        /**
         * @description A way by which a reply reaches an agent, from the best to the worst.
         * @enum {string}
         */
        ReplyMethod: "plugin" | "server" | "typing" | "hook";
        /** @description A request to send a reply. */
        ReplyRequest: {
            /** @description Whether to keep the reply until the quota that ended the agent's turn resets. */
            afterQuotaReset?: boolean;
            replyId?: components["schemas"]["ReplyId"] | null;
            /** @description Where the user wrote it, such as `cli`: 1 to 64 letters, digits, `_` or `-`. */
            source?: string | null;
            /** @description The message, of at most 10,000 characters. */
            text: string;
        };
        /**
         * @description What has become of a reply.
         * @enum {string}
         */
        ReplyState: "queued" | "delivered" | "failed";
        /** @description The notification that a record resolves. It needs one of the fields, and `id` wins over `key`. */
        ResolveTarget: {
            /** @description The notification's id, a unique prefix of it, or the id of the record that made it. */
            id?: string | null;
            /** @description The key of an active notification. */
            key?: string | null;
        };
        /** @description The agent that a request turned out to be about. */
        ResolvedAddressee: {
            /** @default null */
            agentId?: components["schemas"]["AgentId"] | null;
            /**
             * @description Whether this request registered the calling session as an agent.
             * @default false
             */
            autoRegistered?: boolean;
            /**
             * @description Reasons why the choice may not be what the caller intended.
             * @default []
             */
            warnings?: components["schemas"]["AddresseeWarning"][];
        };
        /** @description The ways to wake an agent, after they were put back in use. */
        ResumedTargets: {
            /** @description The agent that was resumed. */
            agentId: components["schemas"]["AgentId"];
            /** @description All of its targets. */
            targets: components["schemas"]["ActivationTarget"][];
        };
        /** @description A rule that says which notifications go to a channel, when, and with how much of their text. */
        Route: {
            /** @description If set, only notifications from this agent take the route. Letter case is ignored. */
            agent?: string | null;
            /**
             * Format: int32
             * @description How long a delivery waits. It is sent only if its notification is still open by then.
             */
            delaySeconds: number;
            /** @description Whether the route is turned on. */
            enabled: boolean;
            /** @description The route's id, which stays the same when it is renamed. */
            id: components["schemas"]["RouteId"];
            /** @description Whether the message is sent as well as the title. Questions are sent only if this is true. */
            includeMessage: boolean;
            /** @description The lowest priority that takes the route. */
            minimumPriority: components["schemas"]["Priority"];
            /** @description The route's name. By default it is the channel's. */
            name: string;
            /** @description Whether deliveries wait until the user is away from the computer. */
            onlyWhenAway: boolean;
            /** @description If set, only notifications of this project take the route. Letter case is ignored. */
            project?: string | null;
            /** @description The channel that the route leads to. */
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
        /**
         * @description The coding agents that AgentNotify recognises.
         * @enum {string}
         */
        RuntimeKind: "claude_code" | "codex" | "gemini" | "cursor" | "copilot" | "opencode" | "unknown";
        /** @description How far a scan of the logs has got. Both counts are zero unless a scan is under way. */
        ScanProgress: {
            /**
             * Format: int64
             * @description The bytes that the scan has read so far.
             */
            readBytes: number;
            /**
             * Format: int64
             * @description The bytes that the scan has to read in all.
             */
            totalBytes: number;
        };
        /**
         * @description Who made a notification or a question. A key matches only within its own scope.
         * @enum {string}
         */
        Scope: "api" | "hook";
        /** @description A session's usage, as its status line command sends it to the broker. */
        SessionUsageReport: {
            /** @description The session that the figures are about. */
            caller: Record<string, unknown>;
            /** @description The figures. */
            usage: Record<string, unknown>;
        };
        /** @description The settings in force, each under its key in `config.json`. The token is never included. */
        Settings: components["schemas"]["SoundSettings"] & components["schemas"]["QuotaSettings"] & {
            /**
             * Format: int64
             * @description How long without input it takes for the user to count as away.
             */
            awayAfterSeconds: number;
            /** @description The notification types that the user has defined. */
            customNotificationTypes: components["schemas"]["CustomType"][];
            /**
             * Format: int64
             * @description How long closed notifications are kept. Zero keeps them for ever.
             */
            historyRetentionDays: number;
            /** @description The global shortcut that opens the list, such as `Ctrl+Super+A`. Null for none. */
            hotkey?: string | null;
            /**
             * @description A loopback address on which to take notifications from other machines at `/inbox`, in
             *     addition to the inbox socket.
             */
            inboxAddr?: string | null;
            /** @description The global shortcut that jumps to the next wait. Null for none. */
            jumpHotkey?: string | null;
            /** @description Whether the tray app starts at login. */
            launchAtStartup: boolean;
            /** @description The most metadata that a notification may carry. */
            maxMetadataBytes: number;
            /** @description The largest request body that the API accepts. */
            maxRequestBodyBytes: number;
            /** @description The most toasts that are on screen at once. */
            maxVisibleToasts: number;
            /** @description Whether the user has paused toasts. */
            pauseNotifications: boolean;
            /**
             * Format: int32
             * @description The loopback port on which the API and the web pages are served.
             */
            port: number;
            /** @description The replies that the card of a finished turn offers as buttons. */
            quickReplies: string[];
            quietHours?: components["schemas"]["QuietHoursSettings"] | null;
            /** @description Whether an agent's toasts are left out while the user is looking at its terminal. */
            quietWhileLooking: boolean;
            /**
             * Format: int32
             * @description How many requests agents may make in a second. Zero for no limit.
             */
            rateLimitPerSecond: number;
            /**
             * Format: int32
             * @description How long a working agent may show no sign of life before it counts as stalled. Zero turns
             *     this off.
             */
            stalledAfterMinutes: number;
            /** @description How many seconds a toast of each type stays. Zero keeps it until it is dealt with. */
            toastDurations: {
                [key: string]: number;
            };
            /**
             * Format: int64
             * @description How long a hook may keep its agent's own prompt hidden, in order to get the answer from
             *     AgentNotify, while the user is at the computer.
             */
            withholdPromptSeconds: number;
        };
        /** @description New values by setting. A key may name one entry of a setting, as `toastDurations.info` does. */
        SettingsRequest: {
            [key: string]: unknown;
        };
        /** @description The user who is signed in to a coding agent. It holds no token. */
        SignIn: {
            /**
             * @description The user's email address. It is only a label, since one address can span organisations.
             * @default null
             */
            email?: string | null;
            /**
             * @description A digest of the provider's user and organisation ids, if they are known. Accounts are
             *     compared by this digest.
             * @default null
             */
            identity?: string | null;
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
        /** @description A request to snooze a notification that needs the user. */
        SnoozeRequest: {
            /**
             * Format: int64
             * @description How long the snooze lasts. The default is ten minutes.
             * @default null
             */
            seconds?: number | null;
        };
        /** @description The settings that decide whether a notification makes a sound, and which. */
        SoundSettings: {
            /** @description The sound for the types that have none of their own. Null for `chime.wav`. */
            defaultSoundFile?: string | null;
            /** @description Whether sounds are silenced for now. Toasts still show. */
            doNotDisturb: boolean;
            /** @description Whether a critical notification sounds despite `doNotDisturb`. */
            playCriticalSoundsDuringDoNotDisturb: boolean;
            /**
             * Format: double
             * @description The volume, from 0 to 1.
             */
            soundVolume: number;
            /** @description Whether sounds are played at all. */
            soundsEnabled: boolean;
            /** @description The name of a sound file for each notification type that has its own. */
            typeSoundFiles: {
                [key: string]: string;
            };
        };
        /**
         * @description How a notification reached the broker.
         * @enum {string}
         */
        Source: "local" | "remote" | "fallback";
        /**
         * @description Whether a source is receiving events.
         * @enum {string}
         */
        SourceStatus: "active" | "paused" | "error";
        /**
         * @description Where in a source's log a new subscription starts.
         * @enum {string}
         */
        StartPolicy: "latest" | "earliest" | "at_offset" | "at_time";
        /** @description Which of the events that a source already has are delivered to a subscription. */
        StartPosition: {
            /**
             * Format: int64
             * @description The offset of the first event, counting from 1. Only for the policy `at_offset`.
             * @default null
             */
            startOffset?: number | null;
            /**
             * @description How the first event is chosen.
             * @default latest
             */
            startPolicy?: components["schemas"]["StartPolicy"];
            /** @default null */
            startTime?: components["schemas"]["Timestamp"] | null;
        };
        /**
         * @description Whether a notification is still in the user's list.
         * @enum {string}
         */
        Status: "active" | "dismissed" | "resolved";
        /** @description A request to resolve, dismiss or reopen a notification. */
        StatusChange: {
            /** @description The new status. `active` reopens the notification. */
            status: components["schemas"]["Status"];
        };
        /**
         * @description The limits that one Claude Code session passed to its status line. The reading refers to no
         *     local file, so it can come from another machine.
         */
        StatusLineReading: {
            /**
             * @description The value of `CLAUDE_CONFIG_DIR`, if set. It only distinguishes accounts, and is never
             *     opened.
             * @default null
             */
            folder?: string | null;
            /**
             * Format: int64
             * @description How long ago the session last wrote to its transcript. It is not a timestamp, since
             *     machines' clocks differ.
             * @default 0
             */
            idleSeconds?: number;
            /**
             * Format: int64
             * @description A number that changes with each response that the session gets.
             * @default 0
             */
            response?: number;
            /**
             * @description Claude Code's id for the session.
             * @default
             */
            session?: string;
            /** @default null */
            signIn?: components["schemas"]["SignIn"] | null;
            /**
             * @description The limits that the session reported, one for each period ("window"), such as a week.
             * @default []
             */
            windows?: components["schemas"]["LimitWindow"][];
        };
        /** @description The body of `/v1/status`: what is waiting, and how much quota is left. */
        StatusResponse: components["schemas"]["Summary"] & {
            /** @description The accounts that have windows. Absent when none has. */
            quota?: components["schemas"]["QuotaAccount"][];
        };
        /**
         * @description One feed of a host, stored as an append-only log that its subscriptions share. The API calls it
         *     a source.
         */
        Stream: {
            /** @description Who may read the source, as of its last poll. */
            audience?: components["schemas"]["Audience"];
            /** @description The source's settings, such as `pollIntervalSecs`. */
            config: Record<string, unknown>;
            /** @description When the source was added. */
            createdAt: components["schemas"]["Timestamp"];
            /** @description The host that owns the source. */
            hostId: string;
            idleSince?: components["schemas"]["Timestamp"] | null;
            /** @description Whether the source was paused for lack of subscribers, and so resumes with the next one. */
            isDormant: boolean;
            /** @description Whether events are appended with `source event`, and not read from a provider. */
            isLocal: boolean;
            /**
             * Format: int64
             * @description The offset of the newest event, counting from 1. Agents see 0 unless the source is public.
             */
            lastOffset: number;
            lastPolledAt?: components["schemas"]["Timestamp"] | null;
            /** @description Why the last poll failed, if it did. */
            problem?: string | null;
            /**
             * Format: int64
             * @description The last offset that agents cannot replay. The events up to it belong to an earlier private
             *     resource that had the same name.
             */
            sealedThrough?: number;
            /** @description The id that the broker gave the source, starting with `src_`. */
            sourceId: string;
            /** @description The kind's name across all providers, such as `github_repo`. */
            sourceType: string;
            /** @description Whether the source is active, paused or failing. */
            status: components["schemas"]["SourceStatus"];
            /** @description What the feed is about, such as the repository `acme/shop`. */
            streamKey: string;
            /** @description Which of the provider's feeds this is, such as `repo_events`. */
            streamKind: string;
        };
        /** @description Changes to a stream's settings. */
        StreamChangeRequest: {
            /** @description The settings to change. Null removes a setting. */
            config: {
                [key: string]: unknown;
            };
        };
        /** @description A request to add a source to a host. */
        StreamDraft: {
            /** @description The source's settings, such as `pollIntervalSecs`. */
            config?: Record<string, unknown>;
            /** @description The host's id or key. */
            host: string;
            /** @description What the feed is about, such as the repository `acme/shop`. */
            streamKey: string;
            /** @description Which of the provider's feeds to read, such as `repo_events`. */
            streamKind: string;
        };
        /** @description One page of streams. */
        StreamList: {
            /** @description Present, and true, if `limit` left some out. */
            hasMore?: boolean;
            /** @description The streams, oldest first. */
            sources: components["schemas"]["Stream"][];
        };
        /** @description The description of one kind of source that a provider offers. */
        StreamSchema: {
            /** @description The settings that a source of this kind takes. */
            configFields: components["schemas"]["FieldSchema"][];
            /** @description Some of the variants that its events have. */
            eventVariantExamples: string[];
            /** @description Whether events are appended with `source event`, and not read from a provider. */
            isLocal: boolean;
            /** @description The names in its events' metadata, which filters can match. */
            metadataFields: string[];
            /** @description Shortened examples of its events' payloads. */
            payloadExamples: unknown[];
            /** @description The kind's name across all providers, such as `github_repo`. Filters see it as `sourceType`. */
            sourceType: string;
            /** @description The kind's name within its provider, such as `repo_events`. */
            streamKind: string;
        };
        /** @description One subscription, or the several that a shortcut expands into. */
        SubscribeResponse: components["schemas"]["Subscription"] | {
            subscriptions: components["schemas"]["Subscription"][];
        };
        /**
         * @description A rule that copies a source's matching events to an agent's inbox, or to the user's
         *     notifications.
         */
        Subscription: components["schemas"]["StartPosition"] & {
            /** @description Whether events reach the agent. The broker computes this for each reply. */
            access?: components["schemas"]["Access"];
            agentId?: components["schemas"]["AgentId"] | null;
            /** @description Whether the user made the subscription with `follow --allow`, and so is not asked about it. */
            approved?: boolean;
            /** @description When the subscription is removed automatically. */
            cleanupPolicy: components["schemas"]["CleanupPolicy"];
            /** @description When the subscription was made. */
            createdAt: components["schemas"]["Timestamp"];
            /** @description The filter that selects the events to deliver. Null matches everything. */
            filter: unknown;
            retiresAt?: components["schemas"]["Timestamp"] | null;
            /** @description The source whose events are copied. */
            sourceId: string;
            /** @description The id that the broker gave the subscription, starting with `sub_`. */
            subscriptionId: string;
            /** @description The single resource that the subscription is about, if any, such as `repo:acme/shop:pr:167`. */
            trackedResourceRef?: string | null;
        };
        /** @description A request to subscribe an agent to an existing source. */
        SubscriptionDraft: components["schemas"]["Addressee"] & components["schemas"]["StartPosition"] & {
            /** @default null */
            cleanupPolicy?: components["schemas"]["CleanupPolicy"] | null;
            /** @description The filter that selects the events to deliver. Null matches everything. */
            filter?: unknown;
            /**
             * @description One of the provider's templates, such as `pr`. It supplies the filter, the tracked resource
             *     and the cleanup policy, which must then be left out.
             * @default null
             */
            shortcut?: string | null;
            /** @description The shortcut's arguments by name. */
            shortcutArgs?: Record<string, unknown>;
            /**
             * @description The source to subscribe to.
             * @default
             */
            sourceId?: string;
            /**
             * @description The single resource that the subscription is about, if any, such as `repo:acme/shop:pr:167`.
             * @default null
             */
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
            /**
             * Format: int64
             * @description The number of notifications that need the user, but are muted. It leaves out snoozed ones.
             */
            muted?: number;
            /** @description The mutes that are in force. */
            mutes?: components["schemas"]["Mute"][];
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
             * @description The number of notifications that need the user, but are snoozed.
             */
            snoozed?: number;
            /**
             * Format: int64
             * @description The number of active notifications that need the user, and are neither snoozed nor muted.
             *     It includes `withoutCard`.
             */
            waiting: number;
            /**
             * Format: int64
             * @description The number of agents that are still blocked although their notifications have been closed.
             */
            withoutCard?: number;
        };
        /** @description The ways to wake an agent. */
        TargetList: {
            /** @description The webhook comes first, and replaces the terminal while it is active. */
            targets: components["schemas"]["ActivationTarget"][];
        };
        /** @description A ready-made way to follow something, such as one pull request. */
        Template: {
            /** @description The arguments that the template takes. */
            arguments: components["schemas"]["FieldSchema"][];
            /** @description One line that says which events the template delivers. */
            description: string;
            /** @description A short title for lists and forms. */
            label: string;
            /** @description The provider and the template's name, such as `github.pr` for `follow github pr`. */
            templateId: string;
            /** @description The template's command-line form, such as `github pr OWNER/REPO NUMBER [--with-ci]`. */
            usage: string;
        };
        /** @description One page of templates. */
        TemplateList: {
            /** @description Present, and true, if `limit` left some out. */
            hasMore?: boolean;
            /** @description What can be followed, in the order of the providers. */
            templates: components["schemas"]["Template"][];
        };
        /** @description The host, streams and subscriptions that one `follow` command needs. */
        TemplatePlan: {
            /** @description The host that owns the streams. */
            host: components["schemas"]["PlannedHost"];
            /** @description The streams to find or create, at most one of each kind. */
            streams: components["schemas"]["PlannedStream"][];
            /** @description The subscriptions to find or create on those streams. */
            subscriptions: components["schemas"]["PlannedSubscription"][];
        };
        /** @description The result of sending a test message to a channel. */
        TestResult: {
            /** @description The result in words, for display. */
            detail: string;
            errorCode?: components["schemas"]["DeliveryErrorCode"] | null;
            /**
             * Format: int32
             * @description The HTTP or SMTP status, if the provider replied with one.
             */
            statusCode?: number | null;
            /** @description Whether the provider accepted the message. */
            success: boolean;
        };
        /** @description A message that is delivered at set times. */
        Timer: {
            agentId?: components["schemas"]["AgentId"] | null;
            at?: components["schemas"]["Timestamp"] | null;
            /** @description The cron expression, in the mode `cron`. */
            cronExpr?: string | null;
            host?: components["schemas"]["LinkName"] | null;
            /**
             * Format: int64
             * @description The milliseconds between firings, in the mode `every`.
             */
            intervalMs?: number | null;
            /**
             * @description Whether the timer was set by its own agent or by the user. Otherwise its entries are marked
             *     untrusted.
             */
            isTrusted: boolean;
            lastFiredAt?: components["schemas"]["Timestamp"] | null;
            /** @description The text that is delivered each time. */
            message: string;
            /** @description Which of `at`, `intervalMs` and `cronExpr` gives the times. */
            mode: components["schemas"]["TimerMode"];
            nextFireAt?: components["schemas"]["Timestamp"] | null;
            /** @description The id that the broker gave the timer, starting with `sch_`. */
            scheduleId: string;
            /** @description The name that is shown as the sender. */
            sender: string;
            /** @description Whether the timer will fire again. */
            status: components["schemas"]["TimerStatus"];
            /** @description The time zone of the cron expression. Null for the zone of a system that has no name for it. */
            timezone?: string | null;
        };
        /** @description A request to set a timer. Give exactly one of `at`, `every` and `cron`. */
        TimerDraft: components["schemas"]["Addressee"] & {
            /** @default null */
            at?: components["schemas"]["Timestamp"] | null;
            /**
             * @description A cron expression with five fields, such as `0 9 * * mon-fri`.
             * @default null
             */
            cron?: string | null;
            /**
             * @description The interval at which to fire, such as `90s` or `1h30m`.
             * @default null
             */
            every?: string | null;
            /**
             * @description Makes the timer a reminder for the user, whoever sets it.
             * @default false
             */
            me?: boolean;
            /**
             * @description The text to deliver each time.
             * @default
             */
            message?: string;
            /**
             * @description The name to show as the sender. Defaults to `timer`.
             * @default null
             */
            sender?: string | null;
            /**
             * @description The time zone of `cron`, such as `Europe/Berlin`. Defaults to the broker's.
             * @default null
             */
            timezone?: string | null;
        };
        /** @description One page of timers. */
        TimerList: {
            /** @description Present, and true, if `limit` left some out. */
            hasMore?: boolean;
            /** @description The timers, oldest first. */
            timers: components["schemas"]["Timer"][];
        };
        /**
         * @description How a timer's times are given.
         * @enum {string}
         */
        TimerMode: "at" | "every" | "cron";
        /**
         * @description Whether a timer will fire again.
         * @enum {string}
         */
        TimerStatus: "active" | "paused" | "fired";
        /**
         * Format: date-time
         * @description An instant with microsecond precision, written as ISO 8601 with the offset `+00:00`.
         */
        Timestamp: string;
        /** @description A pane of tmux. Every field is empty for a sender outside tmux. */
        TmuxLocation: {
            /**
             * @description The pane's id, such as `%3`.
             * @default
             */
            pane?: string;
            /**
             * @description The session's name or id.
             * @default
             */
            session?: string;
            /**
             * @description The window's name or number.
             * @default
             */
            window?: string;
        };
        /** @description Whether the system lets AgentNotify show toasts. */
        ToastPermission: {
            /** @description What the user can do about it. Null if all is well. */
            advice?: string | null;
            /** @description The state, as a clause for the user. */
            detail: string;
            /** @description The system's answer. */
            state: components["schemas"]["ToastPermissionState"];
        };
        /**
         * @description The system's answer to whether it shows AgentNotify's toasts.
         * @enum {string}
         */
        ToastPermissionState: "allowed" | "banners_only" | "not_asked" | "denied" | "unknown" | "no_desktop";
        /** @description A model's prices, in US dollars for a million tokens. */
        TokenRates: {
            /**
             * Format: double
             * @description The price of input read from the cache. Null derives it from `input`.
             */
            cacheRead?: number | null;
            /**
             * Format: double
             * @description The price of input written to the cache. Null derives it from `input`.
             */
            cacheWrite?: number | null;
            /**
             * Format: double
             * @description The price of input written to the one-hour cache. Null derives it from `input`.
             */
            cacheWrite1h?: number | null;
            /**
             * Format: double
             * @description The price of input that does not involve the prompt cache.
             */
            input: number;
            /**
             * Format: double
             * @description The price of output, including reasoning.
             */
            output: number;
        };
        /** @description How long a turn took, and what it changed. */
        TurnSummary: {
            /**
             * Format: int64
             * @description The time from the turn's start to its end, in milliseconds. Null if its start was not
             *     reported.
             */
            durationMs?: number | null;
            /**
             * @description The files that the agent's editing tools changed, in the order of their first change. A path
             *     inside the agent's working folder is relative to it.
             */
            files: string[];
            /**
             * @description Whether the notification's `message` is only the start of the agent's last message. `GET
             *     /v1/notifications/{id}/message` returns the rest.
             */
            isMessageCut: boolean;
            /**
             * Format: int32
             * @description How many more files were changed than `files` lists.
             */
            moreFiles: number;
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
        /** @description A request to end one mute, or all. Exactly one field must be given. */
        UnmuteRequest: {
            /**
             * @description A muted agent's name or id.
             * @default null
             */
            agent?: string | null;
            /**
             * @description Whether to end every mute.
             * @default false
             */
            all?: boolean;
            /**
             * @description A muted project's name, in any letter case.
             * @default null
             */
            project?: string | null;
        };
        /** @description The tokens that the coding agents on this machine have used, and their cost. */
        UsageReport: {
            /** @description What each row stands for. */
            by: components["schemas"]["Grouping"];
            /** @description The day on which the built-in prices were taken. */
            pricesDate: string;
            /** @description The rows. Days are in order, and other groups are sorted by their tokens, most first. */
            rows: components["schemas"]["UsageRow"][];
            /**
             * Format: int64
             * @description How many lines of the logs could not be read.
             */
            skippedLines: number;
            /** @description The IANA name of the zone in which days were counted, or `local`. */
            timezone: string;
            /** @description The sum of all rows. */
            totals: components["schemas"]["UsageTotals"];
            /** @description The linked machines. Their agents' logs stay there, so their tokens are missing. */
            uncountedMachines?: string[];
            /** @description The models that have no known price, so that their tokens are missing from the costs. */
            unpricedModels: string[];
            /**
             * Format: int64
             * @description How many logs could not be opened, or not be read to their end.
             */
            unreadableLogs: number;
        };
        /** @description The usage of one day, model, project, session or account. */
        UsageRow: components["schemas"]["UsageTotals"] & {
            /** @description The row's `totalTokens`, split by coding agent. */
            agents: {
                [key: string]: number;
            };
            /** @description The day, model, project folder, session id or account id. */
            key: string;
            /** @description The session's project folder. Null unless the rows are sessions. */
            project?: string | null;
            /**
             * @description Whether the row may count too much: it includes a forked session whose parent's log is
             *     missing, so the parent's tokens could not be left out.
             */
            uncertain: boolean;
        };
        /** @description Token counts by kind, which do not overlap, and their cost. */
        UsageTotals: {
            /**
             * Format: int64
             * @description The input tokens that were written to the prompt cache.
             */
            cacheCreationTokens: number;
            /**
             * Format: int64
             * @description The input tokens that were read from the prompt cache.
             */
            cacheReadTokens: number;
            /**
             * Format: double
             * @description The cost in US dollars at API list prices. Null if none of the tokens has a price.
             */
            costUsd?: number | null;
            /**
             * Format: int64
             * @description The input tokens that were neither read from the prompt cache nor written to it.
             */
            inputTokens: number;
            /**
             * Format: int64
             * @description The tokens that the model wrote, including its reasoning.
             */
            outputTokens: number;
            /**
             * Format: int64
             * @description The sum of the four counts.
             */
            totalTokens: number;
            /**
             * Format: int64
             * @description How many of the tokens are missing from the cost, since their model has no known price.
             */
            unpricedTokens: number;
        };
        /**
         * @description The JSON type of a setting or of a template's argument.
         * @enum {string}
         */
        ValueType: "string" | "number" | "boolean" | "list";
        /**
         * @description The outcome of a check.
         * @enum {string}
         */
        Verdict: "ok" | "warning" | "failed";
        /**
         * @description Whether a stream's events can be read at the provider without the host's credential.
         * @enum {string}
         */
        Visibility: "unknown" | "public" | "private";
        /** @description The number and the length of some waits. Times of different agents add up. */
        WaitFigures: {
            /**
             * Format: int64
             * @description The time in which the user was at the desk.
             */
            atDeskMs: number;
            /**
             * Format: int64
             * @description The time in which the user was away.
             */
            awayMs: number;
            /**
             * Format: int64
             * @description How many waits there were. One that spans midnight counts on its first day.
             */
            count: number;
            /**
             * Format: int64
             * @description The median length of the waits that the user ended. Null if there were none.
             */
            medianMs?: number | null;
            /**
             * Format: int64
             * @description The sum of the next three times, in milliseconds.
             */
            totalMs: number;
            /**
             * Format: int64
             * @description The time in which it is not known where the user was.
             */
            unknownMs: number;
        };
        /** @description The waits of one day or project. */
        WaitGroup: components["schemas"]["WaitFigures"] & {
            /** @description The day, as `2026-05-26`, or the project. It is empty for the waits that had no project. */
            key: string;
        };
        /** @description How long agents waited for the user in a period, and what for. */
        WaitReport: {
            /** @description The commands that were approved most often. */
            commands: components["schemas"]["ApprovedCommand"][];
            /** @description The days on which an agent waited, oldest first. */
            days: components["schemas"]["WaitGroup"][];
            /** @description A sentence for each thing that the figures leave out or cannot tell. */
            notes: string[];
            /** @description The projects, longest wait first. */
            projects: components["schemas"]["WaitGroup"][];
            /** @description The figures of the waits at permission prompts and questions. */
            prompts: components["schemas"]["WaitFigures"];
            /** @description The start of the period. */
            since: components["schemas"]["Timestamp"];
            /** @description Where the user ended the waits, commonest first. */
            sources: components["schemas"]["WaitSource"][];
            /** @description The IANA name of the zone in which days were counted, or `local`. */
            timezone: string;
            /** @description The figures of all waits. */
            totals: components["schemas"]["WaitFigures"];
            /** @description The figures of the waits after finished turns. */
            turns: components["schemas"]["WaitFigures"];
            /** @description The end of the period. */
            until: components["schemas"]["Timestamp"];
        };
        /** @description One place in which the user ended waits. */
        WaitSource: {
            /**
             * Format: int64
             * @description How many waits were ended there.
             */
            count: number;
            /** @description The place's name on screen. */
            label: string;
            /**
             * Format: int64
             * @description The median length of those waits, in milliseconds.
             */
            medianMs: number;
            /** @description `terminal`, or an answer's or a reply's `source`, such as `toast` or `telegram`. */
            source: string;
        };
        /** @description The reason why an attempt did not wake an agent. */
        WakeError: {
            /** @enum {string} */
            code: "terminal_busy";
            /** @description The agent or the user is using the terminal, so nothing was submitted. It is retried. */
            reason: string;
        } | {
            /** @enum {string} */
            code: "failed";
            /** @description Typing or posting failed. It is retried. */
            reason: string;
        } | {
            /** @enum {string} */
            code: "offline";
            /** @description The terminal or webhook is gone for good, and is not tried again. */
            reason: string;
        };
        /** @description The stored progress of waking one agent. */
        WakeState: {
            /**
             * Format: int64
             * @description The sequence of the last entry that a wake-up has announced.
             * @default 0
             */
            announcedThrough?: number;
            /**
             * Format: int32
             * @description How many attempts in a row have failed.
             * @default 0
             */
            attempts?: number;
            /** @default null */
            lastMiss?: components["schemas"]["WakeError"] | null;
            /** @default null */
            leaseExpiresAt?: components["schemas"]["Timestamp"] | null;
            /** @default null */
            nextAttemptAt?: components["schemas"]["Timestamp"] | null;
            /**
             * @description Whether wake-ups are paused because `recent` reached [`MAX_WAKE_UPS_PER_HOUR`].
             * @default false
             */
            paused?: boolean;
            /**
             * @description The times of the last hour's wake-ups since the user last prompted or messaged the agent.
             * @default []
             */
            recent?: components["schemas"]["Timestamp"][];
            /**
             * @description Whether the user has been warned that the agent is not reading its inbox.
             * @default false
             */
            reported?: boolean;
        };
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
    rename_agent: {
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
                "application/json": components["schemas"]["RenameRequest"];
            };
        };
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
            /** @description The name is taken, or it has ended */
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
    list_replies: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description An agent's id or name, or the id of one of its notifications */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The replies */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Reply"][];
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
    send_reply: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description An agent's id or name, or the id of one of its notifications */
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["ReplyRequest"];
            };
        };
        responses: {
            /** @description The reply, which is queued at first */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Reply"];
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
            /** @description The agent has ended, or there is no way to reach it */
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
                "application/json": components["schemas"]["ArcEnvelope"];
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
    read_extension: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Its state */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["GnomeExtension"];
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
    install_extension: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Its new state */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["GnomeExtension"];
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
    uninstall_extension: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Its new state */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["GnomeExtension"];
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
                "application/json": components["schemas"]["HookReport"];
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
    report_session_usage: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["SessionUsageReport"];
            };
        };
        responses: {
            /** @description The figures were recorded */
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
    test_keychain: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Whether the keychain works */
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
    mute: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["MuteRequest"];
            };
        };
        responses: {
            /** @description The mute */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Mute"];
                };
            };
            /** @description No live agent has this name or id */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description Too many mutes are in force */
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
    last_message: {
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
            /** @description The text */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["LastMessage"];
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
    snooze: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The notification's id, or a unique prefix */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["SnoozeRequest"] | null;
            };
        };
        responses: {
            /** @description The snoozed notification */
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
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description It is closed, or only an update */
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
    end_snooze: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The notification's id, or a unique prefix */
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
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description Several ids have this prefix */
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
    popover_activity: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The counts since the start */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["PopoverActivity"];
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
    close_popover: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The popover is closing, if it was open */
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
    next_prompt: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["PromptWait"];
            };
        };
        responses: {
            /** @description The prompt, if one came */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["NextPrompt"];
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
    record_prompt_result: {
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
                "application/json": components["schemas"]["PromptResult"];
            };
        };
        responses: {
            /** @description It is recorded, if it was awaited */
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
                "application/json": components["schemas"]["StatusLineReading"];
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
                "application/json": components["schemas"]["QueuedRecord"][];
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
    show_reply: {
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
            /** @description The reply */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Reply"];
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
    withdraw_reply: {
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
            /** @description The reply, which now counts as failed */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Reply"];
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
            /** @description It has been handed over */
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
    check_toast_permission: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The permission */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ToastPermission"];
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
    request_toast_permission: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The permission */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ToastPermission"];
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
    unmute: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["UnmuteRequest"];
            };
        };
        responses: {
            /** @description The mutes that were ended */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Mute"][];
                };
            };
            /** @description No agent has this name or id */
            404: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
            /** @description It is not muted */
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
    report_waits: {
        parameters: {
            query?: {
                /** @description An RFC 3339 time; the start of the last seven days when absent */
                since?: string;
                /** @description An IANA name; the system's when absent */
                timezone?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The report */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["WaitReport"];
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
}
