// This OpenCode plugin passes OpenCode's events to `agentnotify hook opencode`, and passes the
// user's answers and replies back. V1 and V2 are OpenCode's major versions, whose APIs differ.
// Nothing here throws into OpenCode or holds up a turn. The installer declares PROGRAM above.

import { spawn } from "node:child_process";

const REPORT_TIMEOUT_MS = 10_000;
// With `--auto`, and in `opencode run`, OpenCode raises a prompt and answers it a moment later.
const AUTO_REPLY_MS = 750;
// A prompt's hook keeps running, so later events wait only this long for it to report first.
const HEAD_START_MS = 300;
// A turn that retries for this long counts as failed, until the model answers.
const LONG_RETRY_MS = 30_000;
// A session that takes no new turn this soon after its last subagent has ended is finished.
const RESUME_MS = 3000;
// A server is not told when a session's terminal closes, so the hook checks, less and less often.
const FIRST_LOOK_MS = 2000;
const SLOWEST_LOOK_MS = 300_000;
const LONGEST_REST_MS = 86_400_000;
// How long OpenCode's exit waits for the last events to be delivered.
const DRAIN_MS = 2000;
const MAX_QUEUED = 1000;
const MAX_REMEMBERED = 1000;
// More than the hook keeps of a message or a prompt, so that the hook is the one that cuts it.
const MAX_TEXT_CHARS = 100_000;
const MAX_REPLY_CHARS = 1 << 20;

// V2 sets the plugin up once for each open folder. Each such setup is a `host`, with its
// `directory` and the functions that pass an answer on. All hosts share the state below.
const sessions = new Map();
const prompts = new Map();
const seenEvents = new Map();
const takers = new Map();
let queue = Promise.resolve();
let queued = 0;
// The top-level session that was the last to begin a turn.
let latestSession;

export default {
  id: "agentnotify",

  // V1's entry point. Its client has no method for the two reply routes, so its transport is used.
  async server({ client, directory }) {
    const post = (kind, { id }, body) =>
      client._client.post({ url: `/${kind}/${encodeURIComponent(id)}/reply`, body });
    const host = {
      directory,
      permit: (request, body) => post("permission", request, body),
      answer: (request, answers) => post("question", request, { answers }),
      async submit({ id, choices }, text, synthetic) {
        const body = { ...choices, parts: [{ type: "text", text, synthetic }] };
        const { error } = await client.session.promptAsync({ path: { id }, body });
        if (error) throw new Error(error.data?.message ?? error.name);
      },
    };
    return {
      async event(input) {
        try {
          hearV1(host, input.event);
        } catch {
          // An event of a shape that we do not know.
        }
      },
      // A command that runs `agentnotify` must tell which of the process's sessions it is from.
      async "shell.env"(input, output) {
        const session = sessions.get(input?.sessionID);
        if (session && output?.env) output.env.OPENCODE_SESSION_ID = rootOf(session);
      },
      dispose: () => close(host),
    };
  },

  // V2's entry point. Its releases differ on the name of the reply's field, so both are sent.
  setup(context) {
    const stop = new AbortController();
    const host = {
      directory: context.location?.directory,
      permit: ({ id, sessionID }, body) =>
        context.permission.reply({ sessionID, requestID: id, decision: body.reply, ...body }),
      // Only the background service can be reached by OpenCode's own CLI.
      answer: process.argv.includes("--service") ? answerForm : undefined,
      submit: ({ id }, text) => context.session.prompt({ sessionID: id, text }),
    };
    const listen = async () => {
      for await (const event of context.event.subscribe({ signal: stop.signal })) {
        await hearV2(host, event, context).catch(ignore);
      }
    };
    listen().catch(ignore);
    return () => {
      stop.abort();
      return close(host);
    };
  },
};

/** Handles one of V1's events. */
function hearV1(host, { type, properties }) {
  const { info, part, status } = properties;
  const isAboutSession = type.startsWith("session.");
  const id = properties.sessionID ?? part?.sessionID ?? info?.sessionID ?? (isAboutSession && info?.id);
  if (!id) return;
  const session = sessionOf(id, host);
  switch (type) {
    case "session.created":
      session.parentID = info?.parentID;
      if (!session.parentID && !isServer()) expire(session);
      return report(session, type);
    case "session.updated":
      session.parentID = info?.parentID;
      return;
    case "session.deleted":
      return forget(session);
    case "session.status":
      if (status.type === "busy") beginTurn(session);
      if (status.type === "retry") noteRetry(session, status.message, status.next);
      return;
    case "message.updated":
      if (info.role === "user") noteChoices(session, info);
      if (info.role !== "assistant" || info.id === session.messageID || info.time?.completed) return;
      Object.assign(session, { messageID: info.id, isCompacting: info.summary === true });
      session.model = info.modelID;
      // The turn goes on, as it does after an overflow of the context.
      Object.assign(session.turn ?? {}, { error: undefined, wasRefused: false, denialReason: undefined });
      return noteStep(session, session.isCompacting);
    case "message.part.updated":
      return hearPart(session, part);
    case "session.error":
      // Whether it ends the turn shows only when the session goes idle.
      if (session.turn) session.turn.error = properties.error ?? {};
      else report(session, type, { error: properties.error });
      return;
    case "session.idle":
      return endTurn(session);
    case "permission.asked":
      return raise(session, type, properties, properties.tool?.callID);
    case "question.asked":
      return raise(session, type, properties);
    case "permission.replied":
    case "question.replied":
    case "question.rejected": {
      const isRefusal = type === "question.rejected" || properties.reply === "reject";
      // A refusal ends the turn. In `opencode run` that is a normal end, not an interruption.
      if (isRefusal && session.turn && !isPrintMode()) session.turn.wasRefused = true;
      return settle(properties.requestID);
    }
  }
}

/** Handles an update to a part of a V1 message: a tool call, the model's text or a prompt. */
function hearPart(session, part) {
  if (part.type === "tool") {
    if (part.state.status === "running") noteCall(session, part.callID, part.tool, part.state.input);
    if (part.state.status === "completed") endCall(session, part.callID);
    if (part.state.status === "error") endCall(session, part.callID, FAILED);
  }
  if (part.messageID === session.messageID) {
    noteOutput(session, part.type === "text" && !session.isCompacting ? part.text : undefined);
  } else if (part.type === "text") {
    notePrompt(session, !part.synthetic, part.text);
  }
}

/** Handles one of V2's events. */
async function hearV2(host, { id: eventID, type, data, location }, context) {
  const id = data?.sessionID ?? data?.form?.sessionID;
  if (!id) return;
  // A session that is new to us may have been resumed, and may be a subagent's.
  const lookUp = async () => context.session.get({ sessionID: id });
  const stored = sessions.has(id) ? undefined : await lookUp().catch(ignore);
  // An event without a location reaches every host.
  const { directory } = location ?? sessions.get(id)?.host ?? stored?.location ?? host;
  if (directory !== host.directory || seenEvents.has(eventID)) return;
  if (eventID) remember(seenEvents, eventID, true);
  const session = sessionOf(id, host);
  session.parentID ??= stored?.parentID;
  switch (type) {
    case "session.created":
      session.parentID = data.parentID;
      return report(session, type);
    case "session.deleted":
      return forget(session);
    case "session.inbox.enqueued":
      return notePrompt(session, data.item.type !== "synthetic", data.item.payload?.text);
    case "session.execution.started":
      return beginTurn(session);
    case "session.step.started":
      // The first turn in a folder can begin before its plugins have loaded.
      beginTurn(session);
      session.model = data.model?.id;
      return noteStep(session, false);
    case "session.compaction.started":
      return noteStep(session, true);
    case "session.retry.scheduled":
      return noteRetry(session, data.error?.message, data.at);
    case "session.reasoning.started":
    case "session.text.started":
    case "session.text.ended":
      return noteOutput(session, data.text);
    case "session.tool.input.started":
      noteOutput(session);
      return noteCall(session, data.id, data.name);
    case "session.tool.called":
      return noteCall(session, data.id, undefined, data.input);
    case "session.tool.success":
      return endCall(session, data.id);
    case "session.tool.failed":
      return endCall(session, data.id, FAILED);
    case "session.execution.succeeded":
      return endTurn(session);
    case "session.execution.failed":
      beginTurn(session);
      return endTurn(session, { name: "UnknownError", data: { message: data.error?.message } });
    case "session.execution.interrupted":
      return endTurn(session, ABORTED);
    case "permission.asked": {
      const { action: permission, resources: patterns, save: always, metadata } = data;
      const request = { id: data.id, sessionID: id, permission, patterns, always, metadata };
      return raise(session, type, { ...request, alwaysIsSaved: true }, data.source?.id);
    }
    case "permission.replied":
      return settle(data.requestID);
    case "form.created":
      return raiseForm(session, data.form);
    case "form.replied":
    case "form.cancelled":
      return settle(data.id);
  }
}

// Turns

const ABORTED = { name: "MessageAbortedError" };
const FAILED = { error: true };

const limitText = (text) => text?.slice(0, MAX_TEXT_CHARS).toWellFormed();

const isServer = () => ["serve", "web", "acp"].includes(process.argv[2]);

/** Returns our record of a session, which is created if it is new. */
function sessionOf(id, host) {
  return remember(sessions, id, Object.assign(sessions.get(id) ?? { id }, { host }));
}

/** Returns the id of the top-level session that a subagent's session works for. */
function rootOf(session) {
  let { id, parentID } = session;
  for (let depth = 0; parentID && depth < MAX_REMEMBERED; depth++) {
    [id, parentID] = [parentID, sessions.get(parentID)?.parentID];
  }
  return id;
}

/** Returns the ids of a session's subagents that are in a turn. */
function busySubagents(rootID) {
  const busy = [...sessions.values()].filter((it) => it.turn && it.parentID && rootOf(it) === rootID);
  return busy.map((it) => it.id);
}

/** Notes who asks for the next turn. The user's prompt can have parts that OpenCode adds. */
function notePrompt(session, isByPerson, text) {
  if (session.turn) return;
  if (isByPerson) session.prompt = limitText(text);
  session.isByPerson ||= isByPerson;
}

function beginTurn(session) {
  if (session.turn) return;
  clearTimeout(session.restTimer);
  if (!session.parentID) latestSession = session;
  const type = session.isByPerson === false ? "session.resumed" : "session.status";
  report(session, type, { status: { type: "busy" } }, { prompt: session.prompt });
  session.prompt = undefined;
  Object.assign(session, { turn: { calls: new Map() }, isByPerson: undefined, isHeld: false });
  startTaker(session);
}

/** Notes a request to the model. A turn that only compacts, as `/compact` does, never notifies. */
function noteStep({ turn }, isCompaction) {
  if (turn) turn.onlyCompacts = isCompaction && turn.onlyCompacts !== false;
}

/** Notes a retry of a model request, and reports a turn that has been retrying for long. */
function noteRetry(session, message, nextAt) {
  const { turn } = session;
  if (!turn || turn.hasStalled) return;
  turn.retryingSince ??= Date.now();
  if (nextAt - turn.retryingSince < LONG_RETRY_MS) return;
  turn.hasStalled = true;
  report(session, "session.stalled", { message });
}

/** Notes that the model answers, perhaps with what will be the turn's last message. */
function noteOutput(session, text) {
  const { turn } = session;
  if (!turn) return;
  if (turn.hasStalled) report(session, "session.recovered");
  Object.assign(turn, { retryingSince: undefined, hasStalled: false });
  if (text) turn.summary = limitText(text);
}

/** Notes a tool call, and reports its start once its input is known. */
function noteCall(session, id, tool, input) {
  const { turn } = session;
  if (!turn) return;
  const earlier = turn.calls.get(id);
  const call = remember(turn.calls, id, { tool: tool ?? earlier?.tool, input });
  if (input && !earlier?.input) reportCall(session, "tool.started", call);
}

function reportCall(session, type, { tool, input }, outcome) {
  report(session, type, { tool }, { tool_name: tool, tool_input: input, ...outcome });
}

function endCall(session, id, outcome) {
  const call = session.turn?.calls.get(id);
  if (!call) return;
  session.turn.calls.delete(id);
  reportCall(session, "tool.ended", call, outcome);
}

/** Reports a turn's end only once. V1 reports idle after an error too, and then again. */
function endTurn(session, error = session.turn?.error) {
  const { turn } = session;
  if (!turn) return;
  session.turn = undefined;
  for (const [id, prompt] of prompts) if (prompt.session === session) settle(id);
  if (turn.hasStalled) report(session, "session.recovered");

  if (!error && turn.wasRefused && turn.denialReason) passOnReason(session, turn.denialReason);
  if (session.parentID) return endSubagent(session, turn.summary);
  // After Esc between two retries, V1 only goes idle.
  if (!error && (turn.wasRefused || turn.retryingSince || turn.onlyCompacts)) error = ABORTED;
  session.summary = turn.summary;
  if (error) report(session, "session.error", { error });
  else finish(session);
  if (isServer()) rest(session, FIRST_LOOK_MS, Date.now() + LONGEST_REST_MS);
  else expire(session);
}

/** Ends a terminal's session that stays idle for long, once the user has gone on to another. */
function expire(session) {
  const look = () => (session === latestSession || session.isHeld ? expire(session) : forget(session));
  clearTimeout(session.restTimer);
  session.restTimer = setTimeout(look, LONGEST_REST_MS).unref();
}

/** Makes the hook end an idle session once its terminal is gone, or else at the deadline. */
function rest(session, delay, deadline) {
  const look = () => {
    const isOver = Date.now() >= deadline;
    if (!session.isHeld) report(session, isOver ? "session.deleted" : "session.resting");
    if (!isOver) rest(session, Math.min(delay * 2, SLOWEST_LOOK_MS), deadline);
  };
  session.restTimer = setTimeout(look, delay).unref();
}

/** Reports a finished turn. The session is held while any of its subagents still works. */
function finish(session) {
  const subagents = busySubagents(session.id);
  session.isHeld = subagents.length > 0;
  report(session, "session.idle", {}, { summary: session.summary, subagents });
}

/** Reports a subagent's end, and finishes its held session unless that starts a new turn. */
function endSubagent(session, summary) {
  report(session, "session.idle", {}, { summary });
  const root = sessions.get(rootOf(session));
  const finishUnlessResumed = () => root?.isHeld && busySubagents(root.id).length === 0 && finish(root);
  setTimeout(finishUnlessResumed, RESUME_MS).unref();
}

function forget(session) {
  endTurn(session, ABORTED);
  clearTimeout(session.restTimer);
  report(session, "session.deleted");
  sessions.delete(session.id);
  stopTaker(session.id);
}

/** Stops a host's sessions, and waits for what is queued: OpenCode may be about to exit. */
function close(host) {
  for (const session of sessions.values()) {
    if (session.host !== host) continue;
    if (session.isHeld) report(session, "session.error", { error: ABORTED });
    session.isHeld = false;
    endTurn(session, ABORTED);
  }
  for (const [key, taker] of takers) if (taker.session.host === host) stopTaker(key);
  return within(DRAIN_MS, queue);
}

// Prompts

const isPrintMode = () => process.argv[2] === "run";

/** Reports a prompt, with the tool call that it is about, unless OpenCode settles it itself. */
function raise(session, type, request, callID) {
  if (isPrintMode()) return;
  const prompt = { session, type, request };
  prompt.timer = setTimeout(() => {
    prompt.isReported = true;
    const input = session.turn?.calls.get(callID)?.input;
    const payload = payloadOf(session, type, { ...request, input });
    enqueue(() => prompts.get(request.id) === prompt && waitForAnswer(prompt, payload));
  }, AUTO_REPLY_MS);
  prompts.set(request.id, prompt);
}

/** Reports one of V2's forms: as V1's questions if it can take an answer, and else only as a wait. */
function raiseForm(session, { id, title, metadata, fields }) {
  const request = { id, sessionID: session.id };
  if (metadata?.kind !== "question") return raise(session, "form.created", { ...request, title });
  const questions = fields.map(({ key, description, type, options }) => {
    return { key, question: description, multiple: type === "multiselect", options };
  });
  // The answer goes on a command line, where other users could read any typed text.
  const limits = { takesNoAnswer: !session.host.answer, takesOnlyChoices: true };
  raise(session, "question.asked", { ...request, questions, ...limits });
}

/** Starts the hook that waits. It runs until the prompt is settled, however long that takes. */
function waitForAnswer(prompt, payload) {
  const { session, type, request } = prompt;
  const { child, output } = runHook(payload);
  prompt.hook = child;
  const passOn = (text) => {
    const { reply, message, answers } = JSON.parse(text);
    if (type === "permission.asked" && ["once", "always", "reject"].includes(reply)) {
      if (reply === "reject" && message && session.turn) session.turn.denialReason = message;
      return session.host.permit(request, { reply, message });
    }
    if (type === "question.asked" && Array.isArray(answers)) return session.host.answer(request, answers);
  };
  output.then(passOn).catch(ignore);
  return within(HEAD_START_MS, output);
}

/**
 * Starts a turn that gives the model the reason for a denial. V1 refuses a session's other open
 * requests along with the denied one, but without a reason, and that ends the turn unread.
 */
function passOnReason(session, reason) {
  const root = sessions.get(rootOf(session));
  const text = `The user denied a request, which also cancelled those beside it. Their reason: ${reason}`;
  const synthetic = true;
  root?.host.submit(root, text, synthetic).catch(ignore);
}

/** Ends a prompt that OpenCode has closed, and stops the hook that waits for its answer. */
function settle(id) {
  const prompt = prompts.get(id);
  if (!prompt) return;
  prompts.delete(id);
  clearTimeout(prompt.timer);
  if (!prompt.isReported) return;
  report(prompt.session, "permission.replied", { requestID: id });
  enqueue(() => prompt.hook?.kill());
}

/** Answers a form through OpenCode's CLI, since V2 gives plugins no way to. */
function answerForm({ id, sessionID, questions }, answers) {
  const answer = {};
  for (const [index, { key, multiple }] of questions.entries()) {
    answer[key] = multiple ? answers[index] : answers[index].join(", ");
  }
  const path = `/api/session/${encodeURIComponent(sessionID)}/form/${encodeURIComponent(id)}/reply`;
  const words = ["api", "POST", path, "--data", JSON.stringify({ answer })];
  spawn(process.execPath, words, { stdio: "ignore", windowsHide: true }).on("error", ignore);
}

// Replies and wake-ups

/** Notes a V1 prompt's agent and model, so that a reply does not switch from Plan to Build. */
function noteChoices(session, { id, agent, model, variant }) {
  // Earlier prompts are updated too. Their ids sort by time.
  if (id < session.lastPromptID) return;
  const choices = { agent, model, variant: model?.variant ?? variant };
  Object.assign(session, { lastPromptID: id, choices });
}

/** Starts a session's taker: the loop that waits for its replies and submits them. */
function startTaker(session) {
  const key = session.id;
  if (session.parentID || isPrintMode() || takers.has(key)) return;
  const taker = { session };
  takers.set(key, taker);
  // It starts once the turn has been reported. If it ends, the next turn starts another.
  enqueue(() => {
    takeReplies(taker)
      .catch(ignore)
      .then(() => takers.get(key) === taker && takers.delete(key));
  });
}

function stopTaker(key) {
  const taker = takers.get(key);
  if (!taker) return;
  takers.delete(key);
  taker.isStopped = true;
  taker.child?.kill();
}

/** Submits each text that the CLI prints. The CLI prints nothing once the session has ended. */
async function takeReplies(taker) {
  while (!taker.isStopped) {
    const { id, host } = taker.session;
    const { child, output } = runHook({ session: id, cwd: host.directory }, "--next-prompt");
    taker.child = child;
    const { prompt } = JSON.parse(await output);
    if (!prompt) continue;
    const result = await submit(sessions.get(prompt.session ?? taker.session.id), prompt.text);
    await runHook({ id: prompt.id, ...result }, "--prompt-result").output;
  }
}

/** Starts a session's next turn with this text, and returns the result to report. */
async function submit(session, text) {
  if (!session) return { result: "failed", reason: "its conversation has been deleted" };
  if (session.turn) return { result: "notSubmitted", reason: "it is still in a turn" };
  try {
    await session.host.submit(session, text);
    return { result: "submitted" };
  } catch (error) {
    return { result: "failed", reason: `OpenCode refused it: ${error?.message}` };
  }
}

// Running the hook

function payloadOf(session, type, properties, extra) {
  const root = rootOf(session);
  const cwd = (sessions.get(root) ?? session).host.directory;
  const common = { type, cwd, model: session.model };
  const payload = { ...common, properties: { sessionID: session.id, ...properties }, ...extra };
  return session.parentID ? { ...payload, subagent: true, root } : payload;
}

/** Queues a run of the hook for one event. */
function report(session, type, properties, extra) {
  const payload = payloadOf(session, type, properties, extra);
  enqueue(async () => {
    const { child, output } = runHook(payload);
    await within(REPORT_TIMEOUT_MS, output);
    child.kill("SIGKILL");
  });
}

/** Runs tasks one after another, so that events arrive in order. */
function enqueue(task) {
  if (queued >= MAX_QUEUED) return;
  queued += 1;
  queue = queue
    .then(task)
    .catch(ignore)
    .then(() => (queued -= 1));
}

/** Runs the CLI. `output` is what it printed, or nothing if it failed. */
function runHook(payload, ...flags) {
  const child = spawn(PROGRAM, ["hook", "opencode", ...flags], {
    stdio: ["pipe", "pipe", "ignore"],
    windowsHide: true,
  });
  const output = new Promise((resolve) => {
    let text = "";
    child.on("error", () => resolve(""));
    child.on("exit", (code) => code === 0 || resolve(""));
    child.on("close", () => resolve(text));
    child.stdout?.setEncoding("utf8").on("data", (chunk) => {
      if (text.length < MAX_REPLY_CHARS) text += chunk;
    });
    child.stdin?.on("error", ignore).end(JSON.stringify(payload));
  });
  return { child, output };
}

/** Waits for a promise, but no longer than this. */
function within(milliseconds, promise) {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, milliseconds);
    promise.then(() => resolve(clearTimeout(timer)));
  });
}

/** Sets a key in a map, and removes the oldest key when there are too many. */
function remember(map, key, value) {
  map.delete(key);
  map.set(key, value);
  if (map.size > MAX_REMEMBERED) map.delete(map.keys().next().value);
  return value;
}

function ignore() {}
