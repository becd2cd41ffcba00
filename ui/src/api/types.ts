// Generated from the model crate: UPDATE=1 scripts/test

export type Timestamp = string;

export type NotificationId = string;

export type NotificationType = string;

export type Priority = "low" | "normal" | "high" | "critical";

export type Status = "active" | "dismissed" | "resolved";

export type Source = "local" | "remote" | "fallback";

export type Scope = "api" | "hook";

export type AgentId = string;

export type AgentState = "waiting" | "failed" | "unknown" | "working" | "finished" | "idle";

export type AgentRow = { agentId: AgentId, 
/**
 * Such as `Claude Code`.
 */
name: string, state: AgentState, 
/**
 * Null unless `state` is `unknown`.
 */
lastKnownState: AgentState | null, since: Timestamp, project: string | null, branch: string | null, cwd: string | null, 
/**
 * The machine that it runs on, unless that is this one.
 */
host: string | null, canJump: boolean, };

export type QuestionId = string;

export type QuestionKind = "permission" | "single_choice" | "text";

export type QuestionStatus = "pending" | "answered" | "expired" | "cancelled" | "superseded";

export type Choice = { id: string, label: string, detail: string | null, };

export type DetailFormat = "code" | "diff" | "prose";

export type Detail = { format: DetailFormat, text: string, };

export type QuestionResponse = { response_id: string, 
/**
 * Several are joined by commas, where the question takes several.
 */
choice_id: string | null, text: string | null, 
/**
 * Why a permission was denied.
 */
reason: string | null, source: string, device_id: string | null, created_at: Timestamp, };

export type Question = { id: QuestionId, key: string | null, agent: string, agent_instance: string | null, project: string | null, session_id: string | null, turn_id: string | null, native_request_id: string | null, status: QuestionStatus, request_digest: string, 
/**
 * Null for a hook's question, unless the operator asks.
 */
nonce: string | null, created_at: Timestamp, updated_at: Timestamp, expires_at: Timestamp, answered_at: Timestamp | null, response: QuestionResponse | null, notification_id: NotificationId, scope: Scope, 
/**
 * An answer would reach nobody unless someone holds it.
 */
needs_holder: boolean, 
/**
 * Its agent shows no prompt of its own while this is pending.
 */
withholds_prompt: boolean, 
/**
 * When that prompt shows after all, and this takes no more answers. Null while the person is away.
 */
releases_at: Timestamp | null, kind: QuestionKind, prompt: string, choices: Array<Choice>, text_max_length: number, 
/**
 * Only hooks set this and the next two.
 */
detail: Detail | null, 
/**
 * Several choices may be given together.
 */
multiple: boolean, 
/**
 * Text may be given in place of a choice.
 */
accepts_text: boolean, };

export type Notification = { id: NotificationId, key: string | null, agent: string, agentInstance: string | null, project: string | null, type: NotificationType, priority: Priority, title: string, message: string, cwd: string | null, pid: number | null, status: Status, createdAt: Timestamp, updatedAt: Timestamp, resolvedAt: Timestamp | null, metadata: Record<string, unknown> | null, source: Source, scope: Scope, 
/**
 * The registered agent that it came from, where that is known.
 */
agentId: AgentId | null, branch: string | null, 
/**
 * The machine that it came from, unless that is this one.
 */
host: string | null, 
/**
 * Its sender's terminal is on record.
 */
canJump: boolean, };

export type Reach = "nothing" | "window" | "pane";

export type Jump = { reached: Reach, 
/**
 * A window came to the front. A pane can be selected without that.
 */
raised: boolean, 
/**
 * A sentence for the person: where they are now, or what was in the way.
 */
detail: string, };

export type AgentList = { currentAgentId: AgentId | null, agents: Array<AgentView>, 
/**
 * Present, and true, when the limit left some out.
 */
hasMore?: boolean, };

export type AgentView = { agentId: AgentId, bindingKind: BindingKind, isCurrent: boolean, matchesCurrentTerminal: boolean, matchesCurrentRuntime: boolean, terminalIdentity: string | null, 
/**
 * It has a target through which it could be woken.
 */
notifyCapable: boolean, activeTargetCount: number, offlineTargetCount: number, status: Liveness, offlineSince: Timestamp | null, runtimeKind: RuntimeKind, runtimeSessionId: string | null, runtimePid: number | null, lastSeenAt: Timestamp, itemCounts: ItemCounts, 
/**
 * It was woken too often without a word from a person.
 */
wakeUpsPaused: boolean, 
/**
 * The machine that it runs on, unless that is this one.
 */
host: string | null, 
/**
 * Null unless it is live and reports through hooks, like the next two.
 */
state: AgentState | null, project: string | null, branch: string | null, 
/**
 * Null unless `state` is `unknown`.
 */
lastKnownState: AgentState | null, 
/**
 * The project that it worked in when it ended.
 */
lastProject: string | null, };

export type BindingKind = "session_bound" | "detached";

export type Liveness = "active" | "offline";

export type RuntimeKind = "claude_code" | "codex" | "gemini" | "cursor" | "copilot" | "opencode" | "unknown";

export type ItemCounts = { total: number, unacked: number, acked: number, };

export type ValueType = "string" | "number" | "boolean" | "list";

export type Argument = { name: string, type: ValueType, required: boolean, };

export type Template = { 
/**
 * Such as `github.pr`, which `follow github pr` names.
 */
templateId: string, label: string, description: string, 
/**
 * Its words, such as `github pr OWNER/REPO NUMBER [--with-ci]`.
 */
usage: string, arguments: Array<Argument>, };

export type SourceStatus = "active" | "paused" | "error";

export type Visibility = "unknown" | "public" | "private";

export type Audience = { visibility: Visibility, 
/**
 * The provider's id for the thing that the stream is about. A rename does not change it.
 */
resourceId: string, 
/**
 * The present name of that thing, as the person is shown it.
 */
name: string, 
/**
 * The git remotes, as `host/path`, whose checkouts may read the stream unasked.
 */
remotes: Array<string>, };

export type Access = "checking" | "waiting" | "unanswered" | "denied" | "allowed";

export type Stream = { sourceId: string, hostId: string, streamKind: string, streamKey: string, sourceType: string, isLocal: boolean, config: Record<string, unknown>, status: SourceStatus, 
/**
 * Why its last poll failed.
 */
problem: string | null, lastPolledAt: Timestamp | null, 
/**
 * That of its newest event. The first has 1. To agents it is 0 unless the stream is public.
 */
lastOffset: number, 
/**
 * Who may read it, as of its last poll.
 */
audience: Audience, 
/**
 * The events up to this offset are those of a private resource that had the same name.
 */
sealedThrough: number, 
/**
 * Since when it has had no subscribers.
 */
idleSince: Timestamp | null, 
/**
 * It was paused for that, and resumes with the next subscriber.
 */
isDormant: boolean, createdAt: Timestamp, };

export type CleanupMode = "manual" | "at" | "on_terminal" | "on_terminal_or_at";

export type CleanupPolicy = { mode: CleanupMode, at: Timestamp | null, gracePeriodSecs: number | null, };

export type StartPolicy = "latest" | "earliest" | "at_offset" | "at_time";

export type Subscription = { subscriptionId: string, 
/**
 * Null for the person's own, which makes notifications.
 */
agentId: AgentId | null, sourceId: string, filter: unknown, trackedResourceRef: string | null, cleanupPolicy: CleanupPolicy, 
/**
 * When it goes, as far as that is known.
 */
retiresAt: Timestamp | null, 
/**
 * Whether its events reach its agent. The broker works this out for each reply.
 */
access: Access, 
/**
 * The person made it with `follow --allow`, and so is not asked about it.
 */
approved: boolean, createdAt: Timestamp, startPolicy: StartPolicy, startOffset: number | null, startTime: Timestamp | null, };

export type TimerMode = "at" | "every" | "cron";

export type TimerStatus = "active" | "paused" | "fired";

export type Timer = { scheduleId: string, 
/**
 * Null for a reminder, which reaches the person as a notification.
 */
agentId: AgentId | null, 
/**
 * The linked machine on which a reminder was set.
 */
host: LinkName | null, status: TimerStatus, mode: TimerMode, at: Timestamp | null, intervalMs: number | null, cronExpr: string | null, 
/**
 * Null for a system whose zone has no name.
 */
timezone: string | null, message: string, sender: string, nextFireAt: Timestamp | null, lastFiredAt: Timestamp | null, 
/**
 * Its own agent or the person set it.
 */
isTrusted: boolean, };

export type LinkName = string;

export type LinkKind = "ssh" | "docker" | "wsl" | "command";

export type LinkState = "connecting" | "up" | "silent" | "down" | "missing";

export type Link = { name: LinkName, kind: LinkKind, 
/**
 * The ssh host, the container or the distribution.
 */
target: string | null, 
/**
 * For the kind `command`, all of it. For the others, at most the path of their program.
 */
command: Array<string>, 
/**
 * Its agents may `follow`, which uses this machine's credentials.
 */
allowFollow: boolean, };

export type FarEnd = { protocol: number, version: string, host: string, system: string, };

export type LinkView = { 
/**
 * Its live agents.
 */
agents: number, name: LinkName, kind: LinkKind, 
/**
 * The ssh host, the container or the distribution.
 */
target: string | null, 
/**
 * For the kind `command`, all of it. For the others, at most the path of their program.
 */
command: Array<string>, 
/**
 * Its agents may `follow`, which uses this machine's credentials.
 */
allowFollow: boolean, 
/**
 * `silent`: it is connected, but has not answered the last ping. `missing`: the machine
 * answers, but has no `agentnotify`.
 */
state: LinkState, since: Timestamp, 
/**
 * Why it is not up.
 */
problem: string | null, remedy: string | null, farEnd: FarEnd | null, };

export type OutOfReach = { name: LinkName, state: LinkState, 
/**
 * When the link was last up, or first tried.
 */
since: Timestamp, 
/**
 * It has a forwarded socket and no link, so only the person can reconnect it.
 */
isForwarded: boolean, };

export type JumpRequest = { 
/**
 * A notification's.
 */
id: string | null, agentId: AgentId | null, };

export type Outcome = "shown" | "held" | "skipped" | "failed" | "done";

export type Decision = { at: Timestamp, 
/**
 * Such as `toast`, `sound` or `jump`.
 */
surface: string, outcome: Outcome, reason: string, };

export type Explanation = { decisions: Array<Decision>, };

export type PauseReason = "requested" | "quietHours";

export type Pause = { reason: PauseReason, 
/**
 * Null when it lasts until the person resumes.
 */
until: Timestamp | null, };

export type PauseRequest = { 
/**
 * Absent for a pause that lasts until it is ended.
 */
seconds: number | null, };

export type Summary = { 
/**
 * Active notifications of the attention types.
 */
waiting: number, 
/**
 * All active notifications.
 */
active: number, pause: Pause | null, 
/**
 * The machines that cannot be heard. While there are any, more may be waiting.
 */
outOfReach: Array<OutOfReach>, 
/**
 * This machine's agents report through a link or a forwarded socket, past this broker.
 */
reportsElsewhere: boolean, };

export type TypeStyle = { label: string, 
/**
 * `#RRGGBB` for a custom type. The others take their colour from the theme.
 */
accentColor: string | null, };

export type Overview = { summary: Summary, 
/**
 * Those of the attention types, longest wait first.
 */
waiting: Array<Notification>, 
/**
 * The others, newest first.
 */
recent: Array<Notification>, 
/**
 * How each type in the two lists looks.
 */
styles: { [key in NotificationType]: TypeStyle }, 
/**
 * The pending questions of those notifications.
 */
questions: Array<Question>, 
/**
 * Those of the notifications whose machine is out of reach.
 */
outOfReachIds: Array<NotificationId>, 
/**
 * The coding agents that report through hooks, those that wait first.
 */
agents: Array<AgentRow>, 
/**
 * True until a notification is stored, other than one with the key `welcome`.
 */
firstRun: boolean, };

export type HistoryNames = { 
/**
 * The projects, and the folders of notifications that name none.
 */
places: Array<string>, agents: Array<string>, };

export type OldHistory = { count: number, };

export type Health = { status: string, version: string, pid: number, uptimeSeconds: number, activeCount: number, apiVersion: string, serverTimeUtc: Timestamp, 
/**
 * It shows notifications on a tray, or as toasts.
 */
hasDesktop: boolean, };

export type Verdict = "ok" | "warning" | "failed";

export type Check = { name: string, verdict: Verdict, detail: string, remedy: string | null, };

export type Connection = { id: string, name: string, 
/**
 * It is installed on this machine.
 */
present: boolean, connected: boolean, 
/**
 * Connecting it again would mend one of its problems.
 */
repairable: boolean, problems: Array<Check>, };

export type FileChange = { path: string, description: string, diff: string, };

export type ConnectionPlan = { changes: Array<FileChange>, 
/**
 * What is left for the person to do.
 */
notes: Array<string>, };

export type ChannelId = string;

export type Traits = { 
/**
 * Each message costs money, so none is sent again on a guess.
 */
billed: boolean, 
/**
 * Nothing below this is sent, whatever a route says.
 */
minimumPriority: Priority | null, 
/**
 * It carries questions out and answers back.
 */
answers: boolean, 
/**
 * It is set to carry answers but does not, because strangers could read and answer too.
 */
exposed: boolean, 
/**
 * It has no recipient until a phone is paired.
 */
needsPairing: boolean, };

export type Channel = { id: ChannelId, name: string, kind: string, enabled: boolean, config: Record<string, unknown>, 
/**
 * The names of those that are set. Their values cannot be read back.
 */
secrets: Array<string>, traits: Traits, pairedAt: Timestamp | null, };

export type RouteId = string;

export type Route = { id: RouteId, name: string, providerId: ChannelId, enabled: boolean, minimumPriority: Priority, typeId: NotificationType | null, project: string | null, agent: string | null, 
/**
 * Without it the message stays on this machine, and so does any question.
 */
includeMessage: boolean, 
/**
 * A delivery waits while the person is at the desk.
 */
onlyWhenAway: boolean, 
/**
 * A delivery goes out only if its notification is still open after this long.
 */
delaySeconds: number, };

export type ChannelView = { routes: Array<Route>, health: Check, id: ChannelId, name: string, kind: string, enabled: boolean, config: Record<string, unknown>, 
/**
 * The names of those that are set. Their values cannot be read back.
 */
secrets: Array<string>, traits: Traits, pairedAt: Timestamp | null, };

export type Input = "text" | "lines" | "flag" | "number" | "choice" | "list" | "json" | "secret_names";

export type Need = "required" | "paired" | "optional" | "advanced";

export type FormField = { name: string, label: string, help: string, input: Input, 
/**
 * It belongs in `secrets`, not in `config`.
 */
secret: boolean, need: Need, 
/**
 * What a choice or a list is limited to.
 */
choices: Array<string>, 
/**
 * As it would be typed.
 */
default: string | null, };

export type ChannelKind = { id: string, name: string, summary: string, billed: boolean, 
/**
 * It can be paired with a phone, and carry answers.
 */
pairs: boolean, fields: Array<FormField>, };

export type Pairing = { link: string, 
/**
 * The link as a QR code: rows of `0` and `1`, without a margin.
 */
qr: Array<string>, steps: Array<string>, 
/**
 * Until then the broker waits to hear from the phone. Null where it need not.
 */
expiresAt: Timestamp | null, };

export type DeliveryId = string;

export type DeliveryState = "pending" | "processing" | "retry" | "delivered" | "cancelled" | "dead_letter";

export type Fault = "network_error" | "timeout" | "tls_error" | "proxy_error" | "address_refused" | "private_address" | "redirected" | "unauthorized" | "passwords_disabled" | "protocol_unsupported" | "not_found" | "rejected" | "rate_limited" | "provider_error" | "bad_acknowledgement" | "receiver_conflict" | "configuration_invalid" | "provider_disabled" | "provider_secrets_unreadable" | "interrupted";

export type Attempt = { number: number, success: boolean, statusCode: number | null, errorCode: Fault | null, startedAt: Timestamp, finishedAt: Timestamp, };

export type Trouble = { since: Timestamp, failures: number, 
/**
 * The last one, in words.
 */
reason: string, 
/**
 * It is the channel that fails, so its later deliveries wait behind this one.
 */
holdsLine: boolean, 
/**
 * The provider named the time of the next attempt.
 */
isToldToWait: boolean, };

export type Delivery = { id: DeliveryId, notificationId: NotificationId, routeId: RouteId, providerId: ChannelId, 
/**
 * The question that it carries, with its answers.
 */
questionId: QuestionId | null, title: string, state: DeliveryState, onlyWhenAway: boolean, createdAt: Timestamp, updatedAt: Timestamp, 
/**
 * Nothing is tried before this.
 */
dueAt: Timestamp, 
/**
 * The present run of failures, if there is one.
 */
trouble: Trouble | null, 
/**
 * The latest ones, oldest first.
 */
attempts: Array<Attempt>, };

export type TestResult = { success: boolean, statusCode: number | null, errorCode: Fault | null, 
/**
 * For people.
 */
detail: string, };

export type Hours = { start: string, end: string, 
/**
 * False turns them off, and keeps the times.
 */
enabled: boolean, };

export type CustomType = { id: NotificationType, displayName: string, accentColor: string, defaultPriority: Priority, durationSeconds: number, enabled: boolean, };

export type Settings = { port: number, hotkey: string | null, launchAtStartup: boolean, maxVisibleToasts: number, toastDurations: { [key in NotificationType]: number }, customNotificationTypes: Array<CustomType>, pauseNotifications: boolean, quietHours: Hours | null, quietWhileLooking: boolean, awayAfterSeconds: number, withholdPromptSeconds: number, inboxAddr: string | null, 
/**
 * Zero keeps the history for ever.
 */
historyRetentionDays: number, maxRequestBodyBytes: number, rateLimitPerSecond: number, maxMetadataBytes: number, soundsEnabled: boolean, soundVolume: number, 
/**
 * It stops only sounds.
 */
doNotDisturb: boolean, playCriticalSoundsDuringDoNotDisturb: boolean, defaultSoundFile: string | null, typeSoundFiles: { [key in NotificationType]: string }, quotaEnabled: boolean, 
/**
 * Whether the agents' CLIs are run to ask for it.
 */
quotaPolling: boolean, quotaRefreshMinutes: number, 
/**
 * Percentages left, highest first.
 */
quotaAlertPercents: Array<number>, quotaAccounts: Array<AccountChoice>, 
/**
 * By model, in place of the prices that come with the program.
 */
usagePrices: { [key in string]: Rates }, };

export type AccountChoice = { id: string, label: string | null, hidden: boolean, inTray: boolean, };

export type Provider = "claude" | "codex" | "gemini";

export type Standing = "known" | "unknown" | "notInstalled" | "signedOut" | "expired" | "noLimits" | "blocked";

export type Level = "ample" | "low" | "critical";

export type PaceBand = "farBehind" | "behind" | "slightlyBehind" | "onPace" | "slightlyAhead" | "ahead" | "farAhead";

export type Pace = { band: PaceBand, 
/**
 * What even use would have taken by the time of the reading.
 */
expectedPercent: number, 
/**
 * When nothing will be left at this rate, if that is before the reset.
 */
emptyAt: Timestamp | null, };

export type QuotaWindow = { 
/**
 * Such as `5-hour` or `Weekly Opus`.
 */
name: string, minutes: number, 
/**
 * The model that it is limited to.
 */
scope: string | null, 
/**
 * Null once it has reset, until the next reading.
 */
leftPercent: number | null, level: Level, resetsAt: Timestamp | null, 
/**
 * When the provider gave the figure.
 */
readAt: Timestamp, stale: boolean, pace: Pace | null, };

export type QuotaAccount = { 
/**
 * `claude`, `claude:FOLDER`, or either after `MACHINE/`.
 */
id: string, provider: Provider, 
/**
 * The person's label, or else one such as `Claude work`.
 */
name: string, email: string | null, plan: string | null, 
/**
 * Null for the usual one.
 */
folder: string | null, 
/**
 * Null for this one.
 */
machine: string | null, standing: Standing, 
/**
 * What is amiss and what to do about it, as sentences.
 */
advice: string | null, 
/**
 * Such as credits and spending caps.
 */
notes: Array<string>, windows: Array<QuotaWindow>, hidden: boolean, inTray: boolean, };

export type Quota = { enabled: boolean, accounts: Array<QuotaAccount>, };

export type Rates = { input: number, output: number, cacheRead: number | null, cacheWrite: number | null, cacheWrite1h: number | null, };

export type Grouping = "day" | "model" | "project" | "session" | "account";

export type Tally = { 
/**
 * Those that were neither read from the cache nor written to it.
 */
inputTokens: number, outputTokens: number, cacheReadTokens: number, cacheCreationTokens: number, totalTokens: number, 
/**
 * At API list prices. Null if none of the tokens has a price.
 */
costUsd: number | null, unpricedTokens: number, };

export type UsageRow = { 
/**
 * The day, model, project folder, session id or account id.
 */
key: string, 
/**
 * A session's.
 */
project: string | null, 
/**
 * `totalTokens`, by agent.
 */
agents: { [key in Provider]?: number }, 
/**
 * It includes a fork whose parent's log is missing, so may count the parent's tokens too.
 */
uncertain: boolean, 
/**
 * Those that were neither read from the cache nor written to it.
 */
inputTokens: number, outputTokens: number, cacheReadTokens: number, cacheCreationTokens: number, totalTokens: number, 
/**
 * At API list prices. Null if none of the tokens has a price.
 */
costUsd: number | null, unpricedTokens: number, };

export type UsageReport = { by: Grouping, timezone: string, 
/**
 * Days in order; anything else by its tokens, most first.
 */
rows: Array<UsageRow>, totals: Tally, 
/**
 * The models whose tokens are in no cost.
 */
unpricedModels: Array<string>, 
/**
 * The day on which the built-in prices were taken.
 */
pricesDate: string, 
/**
 * Lines of the logs that could not be read.
 */
skippedLines: number, 
/**
 * Logs that could not be opened, or not be read to their end.
 */
unreadableLogs: number, };

export type ScanProgress = { readBytes: number, totalBytes: number, };

export type ErrorCode = "invalid" | "unauthorized" | "forbidden" | "notFound" | "methodNotAllowed" | "timeout" | "conflict" | "tooLarge" | "rateLimited" | "internal";

export type ErrorBody = { 
/**
 * For people; it may change.
 */
error: string, 
/**
 * For programs.
 */
code: ErrorCode, };
