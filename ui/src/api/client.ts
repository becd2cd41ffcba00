/**
 * Calls the HTTP API of the broker, the service that stores notifications and passes answers back.
 * Paths and bodies are checked against its OpenAPI document.
 */

import type { Topic } from "./changes";
import type { ApiError } from "./error";
import { followEvents } from "./event-stream";
import { HttpClient } from "./http";
import type { Query, RequestBody } from "./operations";
import type {
  AgentConnection,
  AgentConnectionPlan,
  AgentView,
  ChannelKind,
  ChannelView,
  Check,
  GnomeExtension,
  Delivery,
  DeliveryState,
  Explanation,
  Health,
  HistoryNames,
  Jump,
  LastMessage,
  LinkView,
  MessageResponse,
  Notification,
  Overview,
  Pairing,
  Question,
  Quota,
  Reply,
  Route,
  ScanProgress,
  Settings,
  Status,
  Stream,
  Subscription,
  Summary,
  Template,
  TestResult,
  Timer,
  ToastPermission,
  UsageReport,
  WaitReport,
} from "./types";

/** An answer to a question: either choices or text. Text that goes with choices is `reason`. */
export type AnswerContent = RequestBody<"AnswerContent">;

/** A new channel, or changes to one. Null removes a setting or a secret; a blank secret is kept. */
export type ChannelEdit = RequestBody<"ChannelRequest">;

/** The editable fields of a route, a rule that says which notifications go to a channel. */
export type RouteSettings = Omit<Route, "id" | "name" | "providerId" | "enabled">;

/** Whether hooks are added to a coding agent's settings, or removed from them. */
export type ConnectionChange = "connect" | "disconnect";

/** The most items that the broker returns for one list. */
export const MAX_LIMIT = 500;
const LOG_LINES = 200;
const DEFAULT_SECTION_SIZE = 100;

/** A client of the broker that served this page. A failed call throws an `ApiError`. */
export class Api {
  private readonly http: HttpClient;

  constructor(token: string | null) {
    this.http = new HttpClient(token);
  }

  /** Reads the active notifications that match a search, up to `limit` in each section. */
  overview(search = "", limit = DEFAULT_SECTION_SIZE): Promise<Overview> {
    return this.http.fetchJson("get", "/v1/overview", { query: { q: search, limit } });
  }

  /** Lists notifications, newest first. */
  notifications(query: Query<"/v1/notifications">): Promise<Notification[]> {
    return this.http.fetchJson("get", "/v1/notifications", { query });
  }

  /** Lists the questions that a notification has shown, oldest first. */
  async notificationQuestions(id: string): Promise<Question[]> {
    // `idPrefix` also matches the id of a question's notification. The reply is newest first.
    const reply = await this.http.fetchJson("get", "/v1/interactions", { query: { idPrefix: id } });
    return reply.toReversed();
  }

  /** Lists the projects and agents by which the history can be filtered. */
  historyNames(): Promise<HistoryNames> {
    return this.http.fetchJson("get", "/v1/history/names", {});
  }

  /** Counts the notifications that would be deleted if history were kept for this many days. */
  async countOldHistory(days: number): Promise<number> {
    const reply = await this.http.fetchJson("get", "/v1/history/old", { query: { days } });
    return reply.count;
  }

  /** Asks the user a question. */
  ask(draft: RequestBody<"QuestionDraft">): Promise<Question> {
    return this.http.fetchJson("post", "/v1/interactions/request", { body: draft });
  }

  /** Waits a while for a question to be settled. Aborting the wait withdraws the question. */
  holdQuestion(id: string, signal: AbortSignal): Promise<Question> {
    const parts = { id, query: { hold: true } };
    return this.http.fetchJson("get", "/v1/interactions/{id}/wait", parts, signal);
  }

  /** Resolves, dismisses or reopens a notification. */
  setStatus(id: string, status: Status): Promise<Notification> {
    return this.http.fetchJson("patch", "/v1/notifications/{id}", { id, body: { status } });
  }

  /** Brings the terminal of a notification or an agent to the front. */
  jump(destination: RequestBody<"JumpRequest">): Promise<Jump> {
    return this.http.fetchJson("post", "/v1/jump", { body: destination });
  }

  /** Explains what each output, such as a toast or a channel, did with a notification. */
  explain(id: string): Promise<Explanation> {
    return this.http.fetchJson("get", "/v1/notifications/{id}/why", { id });
  }

  /** Reads a notification's whole text, which for a finished turn is the agent's last message. */
  lastMessage(id: string): Promise<LastMessage> {
    return this.http.fetchJson("get", "/v1/notifications/{id}/message", { id });
  }

  /** Deletes a notification for good. */
  async deleteNotification(id: string): Promise<void> {
    await this.http.send("delete", "/v1/notifications/{id}", { id });
  }

  /** Answers a question. The digest and the nonce prove which question the user saw. */
  respond(question: Question, reply: AnswerContent): Promise<Question> {
    const { id, request_digest, nonce } = question;
    const proof = { request_digest, nonce: nonce ?? "" };
    // `response_id` is an idempotency key, by which the broker recognises a repeated answer.
    const body = { response_id: crypto.randomUUID(), source: pageSource(), ...proof, ...reply };
    return this.http.fetchJson("post", "/v1/interactions/{id}/respond", { id, body });
  }

  /** Takes a notification that needs the user off the count, for the default time. */
  snooze(id: string): Promise<Notification> {
    return this.http.fetchJson("post", "/v1/notifications/{id}/snooze", { id, body: {} });
  }

  /** Ends a notification's snooze early. */
  endSnooze(id: string): Promise<Notification> {
    return this.http.fetchJson("delete", "/v1/notifications/{id}/snooze", { id });
  }

  /** Mutes a project or an agent. */
  async mute(body: RequestBody<"MuteRequest">): Promise<void> {
    await this.http.send("post", "/v1/mute", { body });
  }

  /** Ends the mute of a project or an agent. */
  async unmute(body: RequestBody<"UnmuteRequest">): Promise<void> {
    await this.http.send("post", "/v1/unmute", { body });
  }

  /** Pauses toasts. With `null`, the pause lasts until it is ended. */
  pause(seconds: number | null): Promise<Summary> {
    return this.http.fetchJson("post", "/v1/pause", { body: { seconds } });
  }

  /** Ends a pause of toasts. */
  resume(): Promise<Summary> {
    return this.http.fetchJson("post", "/v1/resume", {});
  }

  /** Reports that the user has just used this page, and so is not away. */
  async reportInput(): Promise<void> {
    await this.http.send("post", "/v1/presence", {});
  }

  /** Reads the quota that is left, as of the last reading. */
  quota(): Promise<Quota> {
    return this.http.fetchJson("get", "/v1/quota", {});
  }

  /**
   * Asks the agents' CLIs for their quota: those that are due, or all that may be asked.
   */
  refreshQuota(which: "due" | "all"): Promise<Quota> {
    return this.http.fetchJson("post", "/v1/quota/refresh", { query: { now: which === "all" } });
  }

  /** Sums the tokens in the agents' logs. */
  usage(query: Query<"/v1/usage">): Promise<UsageReport> {
    return this.http.fetchJson("get", "/v1/usage", { query });
  }

  /** Downloads the same sums as `usage`, as a CSV file. */
  async usageCsv(query: Query<"/v1/usage">): Promise<Blob> {
    const response = await this.http.send("get", "/v1/usage", { query: { csv: true, ...query } });
    return response.blob();
  }

  /** Reads how far the current scan of the agents' logs has got. */
  scanProgress(): Promise<ScanProgress> {
    return this.http.fetchJson("get", "/v1/usage/progress", {});
  }

  /** Reads how long agents have waited for the user. */
  waits(query: Query<"/v1/waits">): Promise<WaitReport> {
    return this.http.fetchJson("get", "/v1/waits", { query });
  }

  /** Reads the current settings. */
  settings(): Promise<Settings> {
    return this.http.fetchJson("get", "/v1/settings", {});
  }

  /** Changes one setting. `key` may name an entry of a setting, as `toastDurations.info` does. */
  changeSetting(key: string, value: unknown): Promise<Settings> {
    return this.http.fetchJson("patch", "/v1/settings", { body: { [key]: value } });
  }

  /** Replaces the token that agents use. */
  async rotateToken(): Promise<void> {
    await this.http.send("post", "/v1/settings/token", {});
  }

  /** Lists the names of the built-in and the imported sounds. */
  sounds(): Promise<string[]> {
    return this.http.fetchJson("get", "/v1/sounds", {});
  }

  /** Uploads a sound, and returns the name under which it is stored. */
  async importSound(file: File): Promise<string> {
    const reply = await this.http.fetchJson("post", "/v1/sounds", {
      query: { name: file.name },
      body: file,
    });
    return reply.name;
  }

  /** Downloads a sound as WAV, at the configured volume. */
  async sound(name: string): Promise<Blob> {
    const response = await this.http.send("get", "/v1/sounds/{id}", { id: name });
    return response.blob();
  }

  /** Plays a sound on the broker's machine. */
  async playSound(name: string): Promise<void> {
    await this.http.send("post", "/v1/sounds/{id}/play", { id: name });
  }

  /** Lists the supported coding agents, and whether each is connected. */
  connections(): Promise<AgentConnection[]> {
    return this.http.fetchJson("get", "/v1/connections", {});
  }

  /** Reads the state of AgentNotify's extension of GNOME Shell. */
  gnomeExtension(): Promise<GnomeExtension> {
    return this.http.fetchJson("get", "/v1/gnome-extension", {});
  }

  /** Installs or removes the GNOME extension, and returns its new state. */
  changeGnomeExtension(action: "install" | "uninstall"): Promise<GnomeExtension> {
    return this.http.fetchJson(action === "install" ? "post" : "delete", "/v1/gnome-extension", {});
  }

  /** Connects or disconnects a coding agent. With `dryRun`, it only returns what would change. */
  changeConnection(
    id: string,
    change: ConnectionChange,
    { dryRun }: { dryRun: boolean },
  ): Promise<AgentConnectionPlan> {
    return this.http.fetchJson(change === "connect" ? "post" : "delete", "/v1/connections/{id}", {
      id,
      query: { dryRun },
    });
  }

  /** Lists the registered agents, oldest first. */
  async agents(): Promise<AgentView[]> {
    const reply = await this.http.fetchJson("get", "/v1/agents", { query: { limit: MAX_LIMIT } });
    return reply.agents;
  }

  /** Gives an agent a name. An empty one brings the automatic name back. */
  renameAgent(agentId: string, name: string): Promise<AgentView> {
    return this.http.fetchJson("post", "/v1/agents/{id}/rename", { id: agentId, body: { name } });
  }

  /** Sends the reply that starts an agent's next turn. `id` is its own or a notification's. */
  reply(id: string, request: RequestBody<"ReplyRequest">): Promise<Reply> {
    const body = { ...request, source: pageSource() };
    return this.http.fetchJson("post", "/v1/agents/{id}/reply", { id, body });
  }

  /** Reads a queued or failed reply, with its text as it was typed. */
  findReply(replyId: string): Promise<Reply> {
    return this.http.fetchJson("get", "/v1/replies/{id}", { id: replyId });
  }

  /** Withdraws a queued reply, or dismisses a failed one. */
  async withdrawReply(replyId: string): Promise<void> {
    await this.http.send("delete", "/v1/replies/{id}", { id: replyId });
  }

  /** Puts a message in an agent's inbox. */
  sendMessage(agentId: string, message: string): Promise<MessageResponse> {
    return this.http.fetchJson("post", "/v1/agents/{id}/messages", {
      id: agentId,
      body: { message },
    });
  }

  /** Resumes an agent's paused wake-ups. */
  async resumeAgent(agentId: string): Promise<void> {
    await this.http.send("post", "/v1/agents/{id}/resume", { id: agentId });
  }

  /** Lists the agents' timers and the user's reminders. */
  async timers(): Promise<Timer[]> {
    const reply = await this.http.fetchJson("get", "/v1/timers", { query: { limit: MAX_LIMIT } });
    return reply.timers;
  }

  /** Pauses or resumes a timer. */
  setTimerPaused(id: string, paused: boolean): Promise<Timer> {
    return this.http.fetchJson(
      "post",
      paused ? "/v1/timers/{id}/pause" : "/v1/timers/{id}/resume",
      { id },
    );
  }

  /** Removes a timer. */
  async removeTimer(id: string): Promise<void> {
    await this.http.send("delete", "/v1/timers/{id}", { id });
  }

  /** Lists what can be followed, such as a pull request. */
  async templates(): Promise<Template[]> {
    const reply = await this.http.fetchJson("get", "/v1/follow", {});
    return reply.templates;
  }

  /** Follows something for the user, who then gets its events as notifications. */
  async followForMe(templateId: string, args: Record<string, unknown>): Promise<void> {
    await this.http.send("post", "/v1/follow", {
      // The API takes a template's id split at its dots, as the words of `agentnotify follow`.
      body: { me: true, words: templateId.split("."), args },
    });
  }

  /** Lists the subscriptions of all agents and of the user. */
  async subscriptions(): Promise<Subscription[]> {
    const reply = await this.http.fetchJson("get", "/v1/subscriptions", {
      query: { limit: MAX_LIMIT },
    });
    return reply.subscriptions;
  }

  /** Removes a subscription. */
  async unsubscribe(id: string): Promise<void> {
    await this.http.send("delete", "/v1/subscriptions/{id}", { id });
  }

  /** Lists the sources: feeds of events, such as a repository's, that can be subscribed to. */
  async sources(): Promise<Stream[]> {
    const reply = await this.http.fetchJson("get", "/v1/sources", { query: { limit: MAX_LIMIT } });
    return reply.sources;
  }

  /** Lists the links, which are connections that the broker keeps open to other machines. */
  links(): Promise<LinkView[]> {
    return this.http.fetchJson("get", "/v1/links", {});
  }

  /** Adds a link, which then starts to connect. */
  addLink(link: RequestBody<"Link">): Promise<LinkView> {
    return this.http.fetchJson("post", "/v1/links", { body: link });
  }

  /** Makes a link that is down try to connect now. */
  retryLink(name: string): Promise<LinkView> {
    return this.http.fetchJson("post", "/v1/links/{id}/retry", { id: name });
  }

  /** Removes a link and its agents. */
  async removeLink(name: string): Promise<void> {
    await this.http.send("delete", "/v1/links/{id}", { id: name });
  }

  /**
   * Lists the kinds of channel (a service that gets copies of notifications), each with the fields
   * of its form.
   */
  channelKinds(): Promise<ChannelKind[]> {
    return this.http.fetchJson("get", "/v1/channel-kinds", {});
  }

  /** Lists the channels, with their routes and health. */
  channels(): Promise<ChannelView[]> {
    return this.http.fetchJson("get", "/v1/channels", {});
  }

  /** Reads one channel. */
  channel(id: string): Promise<ChannelView> {
    return this.http.fetchJson("get", "/v1/channels/{id}", { id });
  }

  /** Adds a channel. */
  addChannel(edit: ChannelEdit): Promise<ChannelView> {
    return this.http.fetchJson("post", "/v1/channels", { body: edit });
  }

  /** Changes the fields of a channel that `edit` names. */
  changeChannel(id: string, edit: ChannelEdit): Promise<ChannelView> {
    return this.http.fetchJson("patch", "/v1/channels/{id}", { id, body: edit });
  }

  /** Removes a channel, with its secrets, routes and deliveries. */
  async removeChannel(id: string): Promise<void> {
    await this.http.send("delete", "/v1/channels/{id}", { id });
  }

  /** Sends a test message through a channel. */
  testChannel(id: string): Promise<TestResult> {
    return this.http.fetchJson("post", "/v1/channels/{id}/test", { id });
  }

  /** Begins to pair a channel with a phone. */
  pair(id: string): Promise<Pairing> {
    return this.http.fetchJson("post", "/v1/channels/{id}/pair", { id });
  }

  /** Reports how well the stored secrets are protected. */
  secretsProtection(): Promise<Check> {
    return this.http.fetchJson("get", "/v1/secrets", {});
  }

  /** Adds an enabled route to the channel that `providerId` names. */
  addRoute(providerId: string, settings: RouteSettings): Promise<Route> {
    return this.http.fetchJson("post", "/v1/routes", {
      body: { providerId, enabled: true, ...settings },
    });
  }

  /** Changes the fields of a route that `changes` names. */
  changeRoute(id: string, changes: RequestBody<"RouteRequest">): Promise<Route> {
    return this.http.fetchJson("patch", "/v1/routes/{id}", { id, body: changes });
  }

  /** Removes a route, with its deliveries. */
  async removeRoute(id: string): Promise<void> {
    await this.http.send("delete", "/v1/routes/{id}", { id });
  }

  /** Lists the latest deliveries in one state, or in any state if `state` is undefined. */
  deliveries(state: DeliveryState | undefined, limit: number): Promise<Delivery[]> {
    return this.http.fetchJson("get", "/v1/outbox", { query: { state, limit } });
  }

  /** Tries a failed delivery again now. */
  retryDelivery(id: string): Promise<Delivery> {
    return this.http.fetchJson("post", "/v1/outbox/{id}/retry", { id });
  }

  /** Reads the broker's version, process and uptime. */
  health(): Promise<Health> {
    return this.http.fetchJson("get", "/v1/health", {});
  }

  /** Reads the broker's checks of its own parts. Unlike `doctor`, this is cheap. */
  diagnostics(): Promise<Check[]> {
    return this.http.fetchJson("get", "/v1/diagnostics", {});
  }

  /** Runs every check of `agentnotify doctor`, some of which start programs. */
  doctor(): Promise<Check[]> {
    return this.http.fetchJson("get", "/v1/doctor", {});
  }

  /** Reads whether the system lets AgentNotify show toasts. */
  toastPermission(): Promise<ToastPermission> {
    return this.http.fetchJson("get", "/v1/toasts/permission", {});
  }

  /** Has the system ask the user to allow toasts, if it has yet to, and waits for the answer. */
  requestToastPermission(): Promise<ToastPermission> {
    return this.http.fetchJson("post", "/v1/toasts/permission", {});
  }

  /** Reads the last lines of the broker's log. */
  logs(): Promise<string[]> {
    return this.http.fetchJson("get", "/v1/logs", { query: { limit: LOG_LINES } });
  }

  /** Exchanges a sign-in link's code for a session's token. */
  async signIn(code: string): Promise<string> {
    const reply = await this.http.fetchJson("post", "/ui/session", { body: { code } });
    return reply.token;
  }

  /** Ends the session of every browser, including this one. */
  async signOutBrowsers(): Promise<void> {
    await this.http.send("delete", "/v1/sessions", {});
  }

  /**
   * Follows the broker's event stream, and reconnects until `signal` is aborted.
   *
   * `onChange` gets the topics that events have made stale, and every topic on each connection.
   * `onLoss` is called whenever the stream breaks.
   */
  followEvents(
    onChange: (stale: Topic[]) => void,
    onLoss: (error: ApiError) => void,
    signal: AbortSignal,
  ): Promise<void> {
    return followEvents(this.http, { onChange, onLoss }, signal);
  }
}

/** Returns the word that tells the broker where an answer was given or a reply was written. */
function pageSource(): string {
  return location.pathname.endsWith("/popover.html") ? "popover" : "ui";
}
