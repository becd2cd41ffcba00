/** Sends HTTP requests to the broker, and turns each failure into an `ApiError`. */

import { ApiError, throwUnreachable } from "./error";
import type { Method, PathFor, ReplyBody, RequestParts } from "./operations";
import type { ErrorBody, paths } from "./types";

/** The parts of any request, once the compiler has checked them against its operation. */
interface UncheckedParts {
  id?: string;
  query?: Record<string, string | number | boolean | undefined>;
  body?: unknown;
}

/** Sends requests to the broker that served this page. `token` is null before signing in. */
export class HttpClient {
  constructor(readonly token: string | null) {}

  /** Sends a request, and parses its reply as JSON. */
  async fetchJson<M extends Method, P extends PathFor<M>>(
    method: M,
    path: P,
    parts: RequestParts<paths[P][M]>,
    signal?: AbortSignal,
  ): Promise<ReplyBody<paths[P][M]>> {
    const response = await this.send(method, path, parts, signal);
    return JSON.parse(await response.text().catch(throwUnreachable)) as ReplyBody<paths[P][M]>;
  }

  /** Sends a request, and throws unless its status is a success. */
  async send<M extends Method, P extends PathFor<M>>(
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
