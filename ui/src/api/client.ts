/**
 * Calls the HTTP API of the broker, the service that stores notifications and passes answers back.
 * Paths and bodies are checked against its OpenAPI document.
 */

import { host } from "../host";
import { createEventParser, staleTopics, TOPICS, type Topic } from "./changes";
import { ApiError, asApiError } from "./error";
import { watchHeartbeat } from "./heartbeat";
import type { Method, PathFor, Query, ReplyBody, RequestBody, RequestParts } from "./operations";
import { shareStream } from "./shared-stream";
import type {
  AgentConnection,
  AgentConnectionPlan,
  AgentView,
  ChannelKind,
  ChannelView,
  Check,
  Delivery,
  DeliveryState,
  ErrorBody,
  Explanation,
  Health,
  HistoryNames,
  Jump,
  LinkView,
  MessageResponse,
  Notification,
  Overview,
  Pairing,
  paths,
  Question,
  Quota,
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
  UsageReport,
} from "./types";

/** An answer to a question: either choices or text. Text that goes with choices is `reason`. */
export type Reply = RequestBody<"Reply">;

/** A new channel, or changes to one. Null removes a setting or a secret; a blank secret is kept. */
export type ChannelEdit = RequestBody<"ChannelRequest">;

/** The editable fields of a route, a rule that says which notifications go to a channel. */
export type RouteSettings = Omit<Route, "id" | "name" | "providerId" | "enabled">;

/** What the tab that reads the event stream passes to the other tabs. */
type StreamReport = { stale: Topic[] } | Pick<ApiError, "message" | "code">;

/** The parts of any request, once the compiler has checked them against its operation. */
interface UncheckedParts {
  id?: string;
  query?: Record<string, string | number | boolean | undefined>;
  body?: unknown;
}

/** The most items that the broker returns for one list. */
export const MAX_LIMIT = 500;
const LOG_LINES = 200;
const MIN_RECONNECT_DELAY_MS = 250;
const MAX_RECONNECT_DELAY_MS = 2000;

/** A client of the broker that served this page. A failed call throws an `ApiError`. */
export class Api {
  constructor(private readonly token: string | null) {}

  /** Reads the active notifications that match a search, up to `limit` in each section. */
  overview(search: string, limit = 100): Promise<Overview> {
    return this.json("get", "/v1/overview", { query: { q: search, limit } });
  }

  /** Lists notifications, newest first. */
  notifications(query: Query<"/v1/notifications">): Promise<Notification[]> {
    return this.json("get", "/v1/notifications", { query });
  }

  /** Lists the questions that a notification has shown, oldest first. */
  async questionsOf(id: string): Promise<Question[]> {
    // `idPrefix` also matches the id of a question's notification. The reply is newest first.
    const reply = await this.json("get", "/v1/interactions", { query: { idPrefix: id } });
    return reply.toReversed();
  }

  /** Lists the projects and agents by which the history can be filtered. */
  historyNames(): Promise<HistoryNames> {
    return this.json("get", "/v1/history/names", {});
  }

  /** Counts the notifications that would be deleted if history were kept for this many days. */
  async countOldHistory(days: number): Promise<number> {
    const reply = await this.json("get", "/v1/history/old", { query: { days } });
    return reply.count;
  }

  /** Creates a notification. */
  notify(draft: RequestBody<"Draft">): Promise<Notification> {
    return this.json("post", "/v1/notifications", { body: draft });
  }

  /** Resolves, dismisses or reopens a notification. */
  setStatus(id: string, status: Status): Promise<Notification> {
    return this.json("patch", "/v1/notifications/{id}", { id, body: { status } });
  }

  /** Brings the terminal of a notification or an agent to the front. */
  jump(destination: RequestBody<"JumpRequest">): Promise<Jump> {
    return this.json("post", "/v1/jump", { body: destination });
  }

  /** Explains what each output, such as a toast or a channel, did with a notification. */
  why(id: string): Promise<Explanation> {
    return this.json("get", "/v1/notifications/{id}/why", { id });
  }

  /** Deletes a notification for good. */
  async remove(id: string): Promise<void> {
    await this.send("delete", "/v1/notifications/{id}", { id });
  }

  /** Answers a question. The digest and the nonce prove which question the user saw. */
  respond(question: Question, reply: Reply): Promise<Question> {
    const { id, request_digest, nonce } = question;
    const proof = { request_digest, nonce: nonce ?? "" };
    // `response_id` is an idempotency key, by which the broker recognises a repeated answer.
    const body = { response_id: crypto.randomUUID(), source: "ui", ...proof, ...reply };
    return this.json("post", "/v1/interactions/{id}/respond", { id, body });
  }

  /** Pauses toasts. With `null`, the pause lasts until it is ended. */
  pause(seconds: number | null): Promise<Summary> {
    return this.json("post", "/v1/pause", { body: { seconds } });
  }

  /** Ends a pause of toasts. */
  resume(): Promise<Summary> {
    return this.json("post", "/v1/resume", {});
  }

  /** Reports that the user has just used this page, and so is not away. */
  async reportInput(): Promise<void> {
    await this.send("post", "/v1/presence", {});
  }

  /** Reads the quota that is left, as of the last reading. */
  quota(): Promise<Quota> {
    return this.json("get", "/v1/quota", {});
  }

  /**
   * Asks the agents' CLIs for their quota: those that are due, or with `now` all that may be asked.
   */
  refreshQuota(now: boolean): Promise<Quota> {
    return this.json("post", "/v1/quota/refresh", { query: { now } });
  }

  /** Sums the tokens in the agents' logs. */
  usage(query: Query<"/v1/usage">): Promise<UsageReport> {
    return this.json("get", "/v1/usage", { query });
  }

  /** Downloads the same sums as `usage`, as a CSV file. */
  async usageCsv(query: Query<"/v1/usage">): Promise<Blob> {
    const response = await this.send("get", "/v1/usage", { query: { csv: true, ...query } });
    return response.blob();
  }

  /** Reads how far the current scan of the agents' logs has got. */
  scanProgress(): Promise<ScanProgress> {
    return this.json("get", "/v1/usage/progress", {});
  }

  /** Reads the current settings. */
  settings(): Promise<Settings> {
    return this.json("get", "/v1/settings", {});
  }

  /** Changes one setting. `key` may name an entry of a setting, as `toastDurations.info` does. */
  changeSetting(key: string, value: unknown): Promise<Settings> {
    return this.json("patch", "/v1/settings", { body: { [key]: value } });
  }

  /** Replaces the token that agents use. */
  async rotateToken(): Promise<void> {
    await this.send("post", "/v1/settings/token", {});
  }

  /** Lists the names of the built-in and the imported sounds. */
  sounds(): Promise<string[]> {
    return this.json("get", "/v1/sounds", {});
  }

  /** Uploads a sound, and returns the name under which it is stored. */
  async importSound(file: File): Promise<string> {
    const reply = await this.json("post", "/v1/sounds", { query: { name: file.name }, body: file });
    return reply.name;
  }

  /** Downloads a sound as WAV, at the configured volume. */
  async sound(name: string): Promise<Blob> {
    const response = await this.send("get", "/v1/sounds/{id}", { id: name });
    return response.blob();
  }

  /** Plays a sound on the broker's machine. */
  async playSound(name: string): Promise<void> {
    await this.send("post", "/v1/sounds/{id}/play", { id: name });
  }

  /** Lists the supported coding agents, and whether each is connected. */
  connections(): Promise<AgentConnection[]> {
    return this.json("get", "/v1/connections", {});
  }

  /** Connects or disconnects a coding agent. With `dryRun`, it only returns what would change. */
  setConnected(id: string, connected: boolean, dryRun: boolean): Promise<AgentConnectionPlan> {
    return this.json(connected ? "post" : "delete", "/v1/connections/{id}", {
      id,
      query: { dryRun },
    });
  }

  /** Lists the registered agents, oldest first. */
  async agents(): Promise<AgentView[]> {
    const reply = await this.json("get", "/v1/agents", { query: { limit: MAX_LIMIT } });
    return reply.agents;
  }

  /** Puts a message in an agent's inbox. */
  message(agentId: string, message: string): Promise<MessageResponse> {
    return this.json("post", "/v1/agents/{id}/messages", { id: agentId, body: { message } });
  }

  /** Resumes an agent's paused wake-ups. */
  async resumeAgent(agentId: string): Promise<void> {
    await this.send("post", "/v1/agents/{id}/resume", { id: agentId });
  }

  /** Lists the agents' timers and the user's reminders. */
  async timers(): Promise<Timer[]> {
    const reply = await this.json("get", "/v1/timers", { query: { limit: MAX_LIMIT } });
    return reply.timers;
  }

  /** Pauses or resumes a timer. */
  pauseTimer(id: string, paused: boolean): Promise<Timer> {
    return this.json("post", paused ? "/v1/timers/{id}/pause" : "/v1/timers/{id}/resume", { id });
  }

  /** Removes a timer. */
  async removeTimer(id: string): Promise<void> {
    await this.send("delete", "/v1/timers/{id}", { id });
  }

  /** Lists what can be followed, such as a pull request. */
  async templates(): Promise<Template[]> {
    const reply = await this.json("get", "/v1/follow", {});
    return reply.templates;
  }

  /** Follows something for the user, who then gets its events as notifications. */
  async followForMe(templateId: string, args: Record<string, unknown>): Promise<void> {
    await this.send("post", "/v1/follow", {
      // The API takes a template's id split at its dots, as the words of `agentnotify follow`.
      body: { me: true, words: templateId.split("."), args },
    });
  }

  /** Lists the subscriptions of all agents and of the user. */
  async subscriptions(): Promise<Subscription[]> {
    const reply = await this.json("get", "/v1/subscriptions", { query: { limit: MAX_LIMIT } });
    return reply.subscriptions;
  }

  /** Removes a subscription. */
  async unsubscribe(id: string): Promise<void> {
    await this.send("delete", "/v1/subscriptions/{id}", { id });
  }

  /** Lists the feeds of events, such as a repository's, that can be subscribed to. */
  async streams(): Promise<Stream[]> {
    const reply = await this.json("get", "/v1/sources", { query: { limit: MAX_LIMIT } });
    return reply.sources;
  }

  /** Lists the links, which are connections that the broker keeps open to other machines. */
  links(): Promise<LinkView[]> {
    return this.json("get", "/v1/links", {});
  }

  /** Adds a link, which then starts to connect. */
  addLink(link: RequestBody<"Link">): Promise<LinkView> {
    return this.json("post", "/v1/links", { body: link });
  }

  /** Makes a link that is down try to connect now. */
  retryLink(name: string): Promise<LinkView> {
    return this.json("post", "/v1/links/{id}/retry", { id: name });
  }

  /** Removes a link and its agents. */
  async removeLink(name: string): Promise<void> {
    await this.send("delete", "/v1/links/{id}", { id: name });
  }

  /**
   * Lists the kinds of channel (a service that gets copies of notifications), each with the fields
   * of its form.
   */
  channelKinds(): Promise<ChannelKind[]> {
    return this.json("get", "/v1/channel-kinds", {});
  }

  /** Lists the channels, with their routes and health. */
  channels(): Promise<ChannelView[]> {
    return this.json("get", "/v1/channels", {});
  }

  /** Reads one channel. */
  channel(id: string): Promise<ChannelView> {
    return this.json("get", "/v1/channels/{id}", { id });
  }

  /** Adds a channel. */
  addChannel(edit: ChannelEdit): Promise<ChannelView> {
    return this.json("post", "/v1/channels", { body: edit });
  }

  /** Changes the fields of a channel that `edit` names. */
  changeChannel(id: string, edit: ChannelEdit): Promise<ChannelView> {
    return this.json("patch", "/v1/channels/{id}", { id, body: edit });
  }

  /** Removes a channel, with its secrets, routes and deliveries. */
  async removeChannel(id: string): Promise<void> {
    await this.send("delete", "/v1/channels/{id}", { id });
  }

  /** Sends a test message through a channel. */
  testChannel(id: string): Promise<TestResult> {
    return this.json("post", "/v1/channels/{id}/test", { id });
  }

  /** Begins to pair a channel with a phone. */
  pair(id: string): Promise<Pairing> {
    return this.json("post", "/v1/channels/{id}/pair", { id });
  }

  /** Reports how well the stored secrets are protected. */
  protection(): Promise<Check> {
    return this.json("get", "/v1/secrets", {});
  }

  /** Adds an enabled route to the channel that `providerId` names. */
  addRoute(providerId: string, settings: RouteSettings): Promise<Route> {
    return this.json("post", "/v1/routes", { body: { providerId, enabled: true, ...settings } });
  }

  /** Changes the fields of a route that `changes` names. */
  changeRoute(id: string, changes: RequestBody<"RouteRequest">): Promise<Route> {
    return this.json("patch", "/v1/routes/{id}", { id, body: changes });
  }

  /** Removes a route, with its deliveries. */
  async removeRoute(id: string): Promise<void> {
    await this.send("delete", "/v1/routes/{id}", { id });
  }

  /** Lists the latest deliveries in one state, or in any state if `state` is undefined. */
  deliveries(state: DeliveryState | undefined, limit: number): Promise<Delivery[]> {
    return this.json("get", "/v1/outbox", { query: { state, limit } });
  }

  /** Tries a failed delivery again now. */
  retryDelivery(id: string): Promise<Delivery> {
    return this.json("post", "/v1/outbox/{id}/retry", { id });
  }

  /** Reads the broker's version, process and uptime. */
  health(): Promise<Health> {
    return this.json("get", "/v1/health", {});
  }

  /** Reads the broker's checks of its own parts. Unlike `doctor`, this is cheap. */
  diagnostics(): Promise<Check[]> {
    return this.json("get", "/v1/diagnostics", {});
  }

  /** Runs every check of `agentnotify doctor`, some of which start programs. */
  doctor(): Promise<Check[]> {
    return this.json("get", "/v1/doctor", {});
  }

  /** Reads the last lines of the broker's log. */
  logs(): Promise<string[]> {
    return this.json("get", "/v1/logs", { query: { limit: LOG_LINES } });
  }

  /** Exchanges a sign-in link's code for a session's token. */
  async signIn(code: string): Promise<string> {
    const reply = await this.json("post", "/ui/session", { body: { code } });
    return reply.token;
  }

  /** Ends the session of every browser, including this one. */
  async signOutBrowsers(): Promise<void> {
    await this.send("delete", "/v1/sessions", {});
  }

  /**
   * Follows the broker's event stream, and reconnects until `signal` is aborted.
   *
   * `onChange` gets the topics that events have made stale, and every topic on each connection.
   * `onLoss` is called whenever the stream breaks.
   */
  async follow(
    onChange: (stale: Topic[]) => void,
    onLoss: (error: ApiError) => void,
    signal: AbortSignal,
  ): Promise<void> {
    // The tray app has two windows at most, so each can have its own connection.
    if (host.isShell) return this.readStream(onChange, onLoss, signal);
    await shareStream<StreamReport>({
      name: `agentnotify.stream.${this.token ?? ""}`,
      read: (report, readSignal) =>
        this.readStream(
          (stale) => report({ stale }),
          ({ message, code }) => report({ message, code }),
          readSignal,
        ),
      listen: (report) => {
        if ("stale" in report) onChange(report.stale);
        else onLoss(new ApiError(report.message, report.code));
      },
      // A tab that may have missed reports reads everything again, or learns of the broken stream.
      catchUp: (latest) => ("stale" in latest ? { stale: TOPICS } : latest),
      signal,
    });
  }

  /** Does the work of `follow` with `fetch`, because `EventSource` cannot send the token. */
  private async readStream(
    onChange: (stale: Topic[]) => void,
    onLoss: (error: ApiError) => void,
    signal: AbortSignal,
  ): Promise<void> {
    let delay = MIN_RECONNECT_DELAY_MS;
    while (!signal.aborted) {
      const connection = new AbortController();
      const disconnect = (): void => connection.abort();
      signal.addEventListener("abort", disconnect, { signal: connection.signal });
      // The tray app's windows cannot outlive their broker, and no tunnel lies in between.
      if (!host.isShell) watchHeartbeat(disconnect, connection.signal);

      try {
        const response = await this.send("get", "/v1/stream", {}, connection.signal);
        const reader = response.body?.getReader();
        const parseEvents = createEventParser();
        // `reader` never changes. A response without a body counts as a stream that has ended.
        while (reader) {
          const chunk = await reader.read().catch(throwUnreachable);
          if (chunk.done) break;
          delay = MIN_RECONNECT_DELAY_MS;
          onChange(staleTopics(parseEvents(chunk.value)));
        }
        onLoss(unreachableError());
      } catch (error) {
        onLoss(asApiError(error));
      }

      disconnect();
      await new Promise((resolve) => setTimeout(resolve, delay));
      delay = Math.min(delay * 2, MAX_RECONNECT_DELAY_MS);
    }
  }

  /** Sends a request, and parses its reply as JSON. */
  private async json<M extends Method, P extends PathFor<M>>(
    method: M,
    path: P,
    parts: RequestParts<paths[P][M]>,
  ): Promise<ReplyBody<paths[P][M]>> {
    const response = await this.send(method, path, parts);
    return JSON.parse(await response.text().catch(throwUnreachable)) as ReplyBody<paths[P][M]>;
  }

  /** Sends a request, and throws unless its status is a success. */
  private async send<M extends Method, P extends PathFor<M>>(
    method: M,
    path: P,
    parts: RequestParts<paths[P][M]>,
    signal?: AbortSignal,
  ): Promise<Response> {
    const { id, query, body } = parts as UncheckedParts;
    const response = await fetch(buildUrl(path, id, query), {
      method: method.toUpperCase(),
      headers: { Authorization: `Bearer ${this.token ?? ""}` },
      body: body === undefined || body instanceof Blob ? body : JSON.stringify(body),
      signal,
    }).catch(throwUnreachable);
    if (response.ok) return response;

    // An error from a proxy in between does not have the broker's format.
    const refusal = (await response.json().catch(() => null)) as Partial<ErrorBody> | null;
    const message = refusal?.error ?? `The request was refused with status ${response.status}.`;
    throw new ApiError(message, refusal?.code ?? "internal");
  }
}

/** Fills in a path's `{id}`, and appends the query parameters that have a value. */
function buildUrl(path: string, id = "", query: UncheckedParts["query"] = {}): string {
  const parameters = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) {
    if (value !== undefined) parameters.set(name, String(value));
  }
  const url = path.replace("{id}", encodeURIComponent(id));
  const search = parameters.toString();
  return search ? `${url}?${search}` : url;
}

function throwUnreachable(): never {
  throw unreachableError();
}

function unreachableError(): ApiError {
  return new ApiError("AgentNotify is not answering.", "unreachable");
}
