// Calls to the server, which ask for an API key when one is needed.

const KEY = "hyperplain-key";
// A proxy may show the server under a path of its own.
const ROOT = new URL("..", import.meta.url);
const UNANSWERED = "hyperplain-unanswered";
let asking = null;
let hasDeclined = false;

/** Resolves to whether a key was given. Calls that fail together share one question. */
export function askForKey(reason) {
  const [dialog, field] = [document.querySelector("#key-dialog"), document.querySelector("#key")];
  asking ??= new Promise((resolve) => {
    document.querySelector("#key-reason").textContent = reason;
    [field.value, dialog.returnValue] = ["", ""];
    dialog.onclose = () => {
      // A header can hold nothing but ASCII.
      if (dialog.returnValue) sessionStorage.setItem(KEY, field.value.trim().replace(/[^ -~]/g, "?"));
      [asking, hasDeclined] = [null, !dialog.returnValue];
      resolve(Boolean(dialog.returnValue));
    };
    dialog.showModal();
  });
  return asking;
}

/** As `fetch`, which cannot tell how much of a body has been sent. */
function fetchWithProgress(url, { method, headers, body, signal }, onProgress) {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const request = new XMLHttpRequest();
    request.open(method, url);
    for (const [name, value] of Object.entries(headers)) request.setRequestHeader(name, value);
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.onload = () => resolve(new Response(request.response, { status: request.status }));
    request.onerror = request.onabort = reject;
    signal.onabort = () => request.abort();
    request.send(body);
  });
}

/** A failure has the server's `code`. Among the options, aborting `signal` ends the call, and `onProgress` gets the
 * share of the body that is sent. A call that `isPoll` does not ask again for a key that the user has declined. */
export async function send(method, path, body, options = {}) {
  const { headers, signal, onProgress, isPoll } = options;
  const key = sessionStorage.getItem(KEY);
  const request = {
    method,
    signal,
    headers: { ...headers, ...(key && { authorization: `Bearer ${key}` }) },
    body: body === undefined || body instanceof Blob ? body : JSON.stringify(body),
  };
  const url = new URL(`.${path}`, ROOT);
  const reply = await (onProgress ? fetchWithProgress(url, request, onProgress) : fetch(url, request)).catch(
    async () => {
      if (body instanceof File && !(await isReadable(body)))
        throw new Error(`${body.name} has changed on disk. Choose it again.`);
      throw new Error("The server does not answer. Check that it is running, and try again.");
    },
  );
  if (reply.ok) return reply;
  const problem = await reply.json().catch(() => ({ detail: `The server answered ${reply.status}.` }));
  if (problem.code === "unauthorized" || problem.code === "forbidden") {
    const reason = key ? problem.detail : "This server needs an API key.";
    if (!(isPoll && hasDeclined) && (await askForKey(reason))) return send(method, path, body, options);
    problem.detail = `${reason} Give one under “API key”, at the top.`;
  }
  throw Object.assign(new Error(problem.detail), { code: problem.code, status: reply.status });
}

/** Posts what makes a table, a job or a model. Until the server has answered it, a repeat of the same request has the
 * same idempotency key, also after a reload. So a double click or a retry makes one item. */
export async function create(path, body, options) {
  const content = body instanceof File ? [body.name, body.size, body.lastModified] : body;
  const slot = `${UNANSWERED} ${path} ${JSON.stringify(content)}`;
  // `crypto.randomUUID` is absent on a page that comes by plain HTTP.
  const key = sessionStorage.getItem(slot) ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
  sessionStorage.setItem(slot, key);
  try {
    const made = await post(path, body, { ...options, headers: { "idempotency-key": key } });
    sessionStorage.removeItem(slot);
    return made;
  } catch (error) {
    if (error.status < 500) sessionStorage.removeItem(slot);
    throw error;
  }
}

/** A browser may read a chosen file only as it was when it was chosen. */
export const isReadable = (file) =>
  file
    .slice(0, 1)
    .arrayBuffer()
    .then(
      () => true,
      () => false,
    );

export const get = async (path, options) => (await send("GET", path, undefined, options)).json();
export const post = async (path, body, options) => (await send("POST", path, body, options)).json();
export const put = async (path, body, options) => (await send("PUT", path, body, options)).json();
export const query = (fields) =>
  new URLSearchParams(Object.entries(fields).filter(([, value]) => value != null)).toString();
export const newest = async (kind, filters = {}) =>
  (await get(`/v1/${kind}?${query({ order: "newest", ...filters })}`)).results;

/** Null for what has been deleted. */
export const find = (path, options) =>
  get(path, options).catch((error) => (error.code === "not_found" ? null : Promise.reject(error)));

/** A plain link could not carry the API key. */
export async function save(reply, name) {
  const href = URL.createObjectURL(await reply.blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
